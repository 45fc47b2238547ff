package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/internal/world"
)

func wantRemovable(t *testing.T, plan Plan, nodes ...string) {
	t.Helper()
	if got := plan.Removable(); !slices.Equal(got, nodes) {
		t.Errorf("removable = %v, want %v; kept: %v", got, nodes, plan.Kept)
	}
}

func TestNodesStayForALocalVolume(t *testing.T) {
	t.Parallel()
	w := world.New(2)
	w.Nodes(2)
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	once := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	onN1 := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{"n1"}}
	w.Add(&corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "disk"},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: once, ClaimRef: &corev1.ObjectReference{Namespace: world.Namespace, Name: "data"},
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{onN1}}},
			}},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound},
	}, &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Name: "data", Namespace: world.Namespace, Annotations: map[string]string{"pv.kubernetes.io/bind-completed": "yes"},
		},
		Spec:   corev1.PersistentVolumeClaimSpec{AccessModes: once, VolumeName: "disk", Resources: corev1.VolumeResourceRequirements{Requests: size}},
		Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound},
	})
	store := ofKind(w, "StatefulSet", "store", world.Container("app", "500m", "1Gi"))
	store.Template.Spec.Volumes = []corev1.Volume{{
		Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}},
	}}
	store.Pod("n1").Use(0.1, 100*world.Mi)
	w.Deployment("cart", 1, world.Container("app", "2", "1Gi")).Pod("n2").Use(0.1, 100*world.Mi)

	wantRemovable(t, Advise(t, w).Pool(world.Pool).Current, "n2")
}

func TestNodesStayForADisruptionBudget(t *testing.T) {
	t.Parallel()
	w := world.New(2)
	w.Nodes(3)
	guarded := []struct{ node, name string }{{"n1", "auth"}, {"n2", "mail"}}
	for _, g := range guarded {
		workload := w.Deployment(g.name, 1)
		workload.Pod(g.node).Use(0.1, 100*world.Mi)
		workload.Budget("keep-"+g.name, 1)
	}
	w.Deployment("cart", 1, world.Container("app", "3", "1Gi")).Pod("n3").Use(0.1, 100*world.Mi)

	plan := Advise(t, w).Pool(world.Pool).Current
	wantRemovable(t, plan, "n3")
	for _, g := range guarded {
		if why := plan.WhyKept(g.node); !strings.Contains(why, "keep-"+g.name) {
			t.Errorf("%s stays because %q, want its budget named", g.node, why)
		}
	}
}

// A cordoned node is still an empty topology domain, unless the constraint honours taints.
func TestNodesCountInASpreadWhileTheyDrain(t *testing.T) {
	t.Parallel()
	for policy, want := range map[corev1.NodeInclusionPolicy]bool{corev1.NodeInclusionPolicyIgnore: false, corev1.NodeInclusionPolicyHonor: true} {
		w := world.New(2)
		edge := w.Deployment("edge", 3)
		edge.Template.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
			NodeTaintsPolicy: &policy, LabelSelector: &metav1.LabelSelector{MatchLabels: world.Labels{"app": "edge"}},
		}}
		for _, node := range w.Nodes(3) {
			edge.Pod(node.Name).Use(0.1, 100*world.Mi)
		}

		if removable := Advise(t, w).Pool(world.Pool).Current.Removable(); (len(removable) > 0) != want {
			t.Errorf("with nodeTaintsPolicy %s, removable = %v", policy, removable)
		}
	}
}

// Five nodes are 56% full: 2.19 are spare on paper and no pod fits beside another, until requests shrink.
func TestNodesInExcessAreNotAlwaysRemovable(t *testing.T) {
	t.Parallel()
	w := world.New(3)
	for i, node := range w.Nodes(5) {
		w.Deployment(fmt.Sprint("big-", i+1), 1, world.Container("app", "9", "1Gi")).Pod(node.Name).Use(1, 100*world.Mi)
	}

	pool := Advise(t, w).Pool(world.Pool)
	Near(t, pool.ExcessNodes, 35.0/16, Exactly)
	wantRemovable(t, pool.Current)
	if removable := pool.Rightsized.Removable(); len(removable) != 4 {
		t.Errorf("once rightsized, removable = %v, want four nodes", removable)
	}
}
