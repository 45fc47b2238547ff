package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/internal/world"
)

func TestSmallerContainersSaveNothingUnderAPodLevelRequest(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	cart := w.Deployment("cart", 1, world.Container("app", "2", "1Gi"))
	cart.Template.Spec.Resources = &corev1.ResourceRequirements{Requests: world.Container("", "2", "1Gi").Resources.Requests}
	cart.Pod("n1").Use(0.5, 500*world.Mi)

	r := Advise(t, w)
	Between(t, r.App("cart").CPU.RecommendedRequest, 0.5, 0.55)
	Between(t, r.Workload("cart").MonthlySavings, 0, 0)
}
