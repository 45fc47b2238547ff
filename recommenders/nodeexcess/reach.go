package nodeexcess

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// reach is the targets that a pod may run on, whatever else runs there.
type reach struct {
	nodes  nodeSet
	size   int
	region *region
}

// region is the pools that a reach touches.
type region struct {
	// pools is sorted.
	pools []int
	// nodes is all of those pools' nodes.
	nodes nodeSet
}

func (r *region) contains(other *region) bool {
	return !slices.ContainsFunc(other.pools, func(p int) bool { return !slices.Contains(r.pools, p) })
}

func (f *fleet) reachOf(nodes nodeSet) *reach {
	return remember(f.reaches, nodes.key(), func() *reach {
		var pools []int
		for n := range nodes.all() {
			pools = append(pools, f.nodes[n].pool.index)
		}
		slices.Sort(pools)
		pools = slices.Compact(pools)
		return &reach{nodes: nodes, size: nodes.size(), region: remember(f.regions, fmt.Sprint(pools), func() *region {
			return &region{pools: pools, nodes: f.where(func(n *node) bool { return slices.Contains(pools, n.pool.index) })}
		})}
	})
}

func (f *fleet) where(holds func(*node) bool) nodeSet {
	set := newNodeSet(len(f.nodes))
	for i, n := range f.nodes {
		if holds(n) {
			set.add(i)
		}
	}
	return set
}

// keyOf is equal for equal parts of Kubernetes objects.
func keyOf(parts ...any) string {
	text, _ := json.Marshal(parts) // these types always encode
	return string(text)
}

// selected is the nodes that a pod's selector and required node affinity allow.
func (f *fleet) selected(spec *corev1.PodSpec) nodeSet {
	var required *corev1.NodeSelector
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		required = spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return remember(f.sets, keyOf("selected", spec.NodeSelector, required), func() nodeSet {
		selector := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
		return f.where(func(n *node) bool {
			matches, _ := selector.Match(n.Node) // a term that cannot be parsed matches nothing, as in the scheduler
			return matches
		})
	})
}

// tolerated is the nodes whose taints let a pod in.
func (f *fleet) tolerated(tolerations []corev1.Toleration) nodeSet {
	return remember(f.sets, keyOf("tolerated", tolerations), func() nodeSet {
		return f.where(func(n *node) bool {
			return (!n.Spec.Unschedulable || tolerates(tolerations, cordonTaint)) && !slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool {
				return t.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(tolerations, t)
			})
		})
	})
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	const numericOperators = true // the API server admits them only where the scheduler knows them
	return schedulinghelper.TolerationsTolerateTaint(logr.Discard(), tolerations, &taint, numericOperators)
}

// offering is the nodes that have any of a resource.
func (f *fleet) offering(name corev1.ResourceName) nodeSet {
	return remember(f.sets, "offering "+string(name), func() nodeSet {
		return f.where(func(n *node) bool { return !n.Status.Allocatable.Name(name, "").IsZero() })
	})
}

// preference is what a pod's preferred node affinity and the PreferNoSchedule taints add to each node's score,
// with the scheduler's default weights. It is nil when they add nothing.
func (m *model) preference(spec *corev1.PodSpec) []int16 {
	var terms []corev1.PreferredSchedulingTerm
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		terms = spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	}
	return remember(m.preferences, keyOf(terms, spec.Tolerations), func() []int16 {
		preferred, err := nodeaffinity.NewPreferredSchedulingTerms(terms)
		weights, highest := make([]int64, len(m.nodes)), int64(1)
		for i, n := range m.nodes {
			if err == nil {
				weights[i] = preferred.Score(n.Node)
				highest = max(highest, weights[i])
			}
		}
		points := make([]int16, len(m.nodes))
		for i, n := range m.nodes {
			points[i] = int16(200 * weights[i] / highest)
			if slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool {
				return !tolerates(spec.Tolerations, t) && t.Effect == corev1.TaintEffectPreferNoSchedule
			}) {
				points[i] -= 300
			}
		}
		if !slices.ContainsFunc(points, func(p int16) bool { return p != 0 }) {
			return nil
		}
		return points
	})
}
