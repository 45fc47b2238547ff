package config

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSizingQuantities(t *testing.T) {
	s := defaultSizing()
	text := "{minCPU: 0.05, cpuStep: 10m, minMemory: 1e8, memoryStep: 16Mi, percentile: {cpu: 99, halfLife: 1d}}"
	if err := decodeStrictly([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	if s.MinCPU != 50 || s.CPUStep != 10 || s.MinMemory != 1e8 || s.MemoryStep != 16<<20 || s.Percentile.HalfLife != Day || s.Percentile.Memory != 100 {
		t.Errorf("got %+v", s)
	}
	var again Sizing
	if written, err := json.Marshal(s); err != nil || decodeStrictly(written, &again) != nil || again != s {
		t.Errorf("%s was read back as %+v (%v)", written, again, err)
	}
}

func TestSizingRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"minCPU: lots": "not an amount of CPU", "minMemory: 64MB": "not an amount of memory", "minMemory: 64m": "sizing.minMemory is 1",
		"memoryStep: 1M": "whole number of Mi", "cpuStep: 0": "sizing.cpuStep", "limits: none": "choose auto",
		"percentile: {cpu: 0.95}": "from 10 to 100", "memoryMargin: 15": "sizing.memoryMargin",
	} {
		s := defaultSizing()
		var p problems
		if err := decodeStrictly([]byte(text), &s); err != nil {
			p = append(p, err)
		}
		if s.validate(&p); len(p) != 1 || !strings.Contains(p[0].Error(), want) {
			t.Errorf("%s gave %v, want %s", text, p, want)
		}
	}
}
