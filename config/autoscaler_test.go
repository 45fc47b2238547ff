package config

import (
	"strings"
	"testing"
)

func TestBadAutoscalerSettingsNameTheirKey(t *testing.T) {
	for _, setting := range []string{
		"strategy: fast", "output: keda", "minReplicas: 0", "maxTarget: 0", "maxTarget: 150", "overload: 5", "growth: 0.5",
		"minPeakCores: -1", "minFluctuation: 0", "tolerance: 10", "startup: 2h", "downscaleStabilization: 1d",
	} {
		s := Default()
		if err := decodeStrictly([]byte(setting), &s.Autoscaler); err != nil {
			t.Fatal(err)
		}
		key, _, _ := strings.Cut(setting, ":")
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), "autoscaler."+key) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}
