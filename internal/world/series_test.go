package world_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"plimsoll.dev/plimsoll/internal/world"
)

// only prints the one series of a metric as "minute=value …".
func only(t *testing.T, w *world.World, metric string) string {
	t.Helper()
	var found []string
	for _, s := range w.Series() {
		if s.Labels.Get("__name__") != metric {
			continue
		}
		var samples []string
		for at, v := range s.Samples {
			samples = append(samples, fmt.Sprint(time.UnixMilli(at).Sub(w.Now).Minutes(), "=", v))
		}
		found = append(found, strings.Join(samples, " "))
	}
	if len(found) != 1 {
		t.Fatalf("%s has %d series, want 1", metric, len(found))
	}
	return found[0]
}

func TestSamples(t *testing.T) {
	const m = time.Minute
	w := world.New(1)
	w.StaleMarkers = true
	w.Gauge("between_scrapes", nil, world.Const(1), -150*time.Second, -30*time.Second)
	w.Counter("with_a_gap", nil, func(t time.Duration) float64 {
		if t == -2*m {
			return math.NaN()
		}
		return 0.5
	}, -3*m, 0)
	w.State("overlaid", nil, world.Const(1), -5*m, -m)
	w.State("overlaid", nil, world.Const(2), -4*m, -3*m)
	w.Deployment("cart", 1).AddPod(world.Life{Start: -3 * m}).OOMKilled("app", -2*m, -m/2)

	for metric, want := range map[string]string{
		"between_scrapes": "-2=1 -1=1",
		"with_a_gap":      "-3=0 -1=30 0=60",
		"overlaid":        "-5=1 -4=2 -3=2 -2=1 -1=1 0=NaN",
		"kube_pod_container_status_restarts_total":         "-3=0 -2=1 -1=1 0=2",
		"kube_pod_container_status_last_terminated_reason": "-2=1 -1=1 0=1",
	} {
		if got := only(t, w, metric); got != want {
			t.Errorf("%s is %s, want %s", metric, got, want)
		}
	}
}

func TestOnlyLivePodsAndTheirOwnersAreInTheCluster(t *testing.T) {
	w := world.New(2)
	cart := w.Deployment("cart", 1)
	cart.AddPod(world.Life{End: -world.Day})
	cart.AddPod(world.Life{Start: -world.Day, Revision: 2})

	var kinds []string
	for _, o := range w.Objects() {
		apiVersion, kind := o.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
		kinds = append(kinds, apiVersion+" "+kind)
	}
	if got, want := strings.Join(kinds, ", "), "v1 Namespace, apps/v1 Deployment, apps/v1 ReplicaSet, v1 Pod"; got != want {
		t.Errorf("objects are %s, want %s", got, want)
	}
}

func TestABlockThatFailsLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := world.WriteBlock(dir, []world.Series{{
		Labels:  labels.FromStrings("__name__", "backwards"),
		Samples: func(yield func(int64, float64) bool) { _ = yield(2, 0) && yield(1, 0) },
	}})
	if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
		t.Errorf("error %v, left %v", err, left)
	}
}
