package fleet

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTheFleetHasTheReferenceShape(t *testing.T) {
	w, workloads := Build(Spec{Scale: 1})
	ever, live, spread := 0, 0, map[string]bool{}
	for _, workload := range workloads {
		ever, spread[workload.Namespace] = ever+len(workload.Pods), true
	}
	for _, object := range w.Objects() {
		if _, isPod := object.(*corev1.Pod); isPod {
			live++
		}
	}
	if len(workloads) != 250 || len(spread) != 20 || live != 1000 || ever < 4900 || ever > 5200 {
		t.Errorf("%d workloads in %d namespaces, with %d pods now and %d in all", len(workloads), len(spread), live, ever)
	}
}
