package e2e

import (
	"math"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/internal/world"
)

// Eight cores over 10 pods at an 80% target. A smaller request at the same target would only add pods.
func TestAutoscalerAndRequestsAreOneChange(t *testing.T) {
	t.Parallel()
	w := oneNode(3)
	api := w.Deployment("api", 10)
	api.Autoscale(2, 20, 80)
	for range 10 {
		api.Pod("n1").Use(0.8, 100*world.Mi)
	}

	r := Advise(t, w)
	target := 80.0
	if hpa := r.Workload("api").Autoscaler; hpa.Action != "None" {
		target = Number(t, hpa.TargetCPUUtilization)
	}
	replicas := math.Ceil(8 / (Number(t, r.App("api").CPU.RecommendedRequest) * target / 100))
	Between(t, &replicas, 6, 11)
}

func TestAutoscalerIsProposedForADailyCycleOnly(t *testing.T) {
	t.Parallel()
	w := oneNode(7)
	w.Scrape = 2 * time.Minute
	daily := func(t time.Duration) float64 { return 0.5 + 0.4*math.Sin(2*math.Pi*t.Hours()/24) }
	front, ledger := w.Deployment("front", 4), w.Deployment("ledger", 4)
	for range 4 {
		front.Pod("n1").Record(world.Usage{CPU: daily, Memory: world.Const(100 * world.Mi)})
		ledger.Pod("n1").Use(0.5, 100*world.Mi)
	}

	r := Advise(t, w)
	if action := r.Workload("ledger").Autoscaler.Action; action != "None" {
		t.Errorf("the flat workload gets %s, want None", action)
	}
	hpa := r.Workload("front").Autoscaler
	if hpa.Action != "Create" {
		t.Fatalf("the cyclic workload gets %s (%s), want Create", hpa.Action, hpa.Reason)
	}
	AtLeast(t, hpa.MaxReplicas, Number(t, hpa.MinReplicas)+1)
	capacity := Number(t, hpa.MaxReplicas) * Number(t, r.App("front").CPU.RecommendedRequest) * Number(t, hpa.TargetCPUUtilization) / 100
	AtLeast(t, &capacity, 3.6)
}
