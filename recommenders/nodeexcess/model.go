package nodeexcess

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
)

// model is the cluster in one scenario: with today's requests, or with all advice applied.
type model struct {
	*fleet
	state
	rightsized  bool
	changes     map[cluster.Key]v1alpha1.Change
	averageNode load
	claimUsers  map[cluster.Key]int

	classes     []*class
	resources   map[corev1.ResourceName]*resource
	preferences map[string][]int16
	families    map[*cluster.Workload]*family

	// tenants is by node: the pods that a drain has to evict as things are.
	tenants [][]*pod
	// holds is by node: what forbids its removal, whatever else goes.
	holds [][]*refusal
	// waiting is the pods that need a node already: pending ones, and those of nodes that are failing or leaving.
	waiting []*pod
	// peaks is the loads that the plan must hold under. The first is the present.
	peaks []*peak
	// bursts is the highest counts of single workloads that no peak has.
	bursts      []*peak
	busiestHour *time.Time
}

// resident is one of the snapshot's pods.
type resident struct {
	*pod
	object *corev1.Pod
	// home is nil for a pod that is pending.
	home *node
	// surplus is true for a pod that the advised replicas leave out.
	surplus bool
}

func newModel(f *fleet, rightsized bool) *model {
	count := len(f.nodes)
	m := &model{
		fleet: f, rightsized: rightsized, changes: map[cluster.Key]v1alpha1.Change{}, claimUsers: claimUsers(f.Snapshot.Pods),
		resources: map[corev1.ResourceName]*resource{}, preferences: map[string][]int16{}, families: map[*cluster.Workload]*family{},
		state:   state{status: make([]status, count), accepting: slices.Clone(f.targets), pods: make([][]*pod, count), scored: make([]load, count)},
		tenants: make([][]*pod, count), holds: make([][]*refusal, count),
	}
	for _, n := range f.nodes {
		m.averageNode = m.averageNode.plus(loadOf(n.Status.Allocatable))
	}
	m.averageNode = load{m.averageNode[cpu] / int64(count), m.averageNode[memory] / int64(count)}
	if rightsized {
		for i := range f.Workloads {
			m.changes[f.Workloads[i].Key] = f.Workloads[i].Change()
		}
	}
	residents, byWorkload := m.residents()
	demands := m.demands(byWorkload)
	surplus := map[*class]int{}
	for _, r := range residents {
		if r.surplus {
			surplus[r.class]++
		}
	}
	index := newClassIndex(m.classes)
	m.addRules(index)
	m.addBudgets(index, surplus)
	m.settle(residents)
	m.addPeaks(demands)
	return m
}

func (m *model) newPod(c *class) *pod {
	p := &pod{class: c, node: nowhere, moves: c.reach != nil}
	if c.family != nil {
		p.sibling, c.family.nodes = int32(len(c.family.nodes)), append(c.family.nodes, nowhere)
	}
	return p
}

// residents lists the pods that hold a place or want one, and by workload, those that count as its replicas.
func (m *model) residents() (all []*resident, byWorkload map[*cluster.Workload][]*resident) {
	byWorkload = map[*cluster.Workload][]*resident{}
	latest := map[*cluster.Workload]*class{}
	for _, object := range m.Snapshot.Pods {
		home := m.byName[object.Spec.NodeName]
		// A StatefulSet starts a pod's successor only once it is gone; the others have done so already.
		owner := metav1.GetControllerOfNoCopy(object)
		replaced := object.DeletionTimestamp != nil && (owner == nil || owner.Kind != cluster.KindStatefulSet)
		if cluster.IsTerminal(object) || (home == nil && (replaced || belongsToNode(object) || len(object.Spec.SchedulingGates) > 0)) {
			continue
		}
		workload := m.Snapshot.WorkloadOf(object)
		if c := latest[workload]; c == nil || workload == nil || !alike(c.pod, object) {
			latest[workload] = m.newClass(object, workload)
		}
		r := &resident{pod: m.newPod(latest[workload]), object: object, home: home}
		r.moves = r.moves && !replaced
		if all = append(all, r); r.moves {
			byWorkload[workload] = append(byWorkload[workload], r)
		}
	}
	return all, byWorkload
}

// settle puts the pods on their nodes, and notes what holds each node.
func (m *model) settle(residents []*resident) {
	for _, n := range m.nodes {
		if hold := m.nodeHold(n); hold != nil {
			m.hold(n.index, hold)
		}
	}
	for _, r := range residents {
		if !r.surplus && r.moves && (r.home == nil || r.home.is(BeingDeleted, NotReady)) {
			m.waiting = append(m.waiting, r.pod)
		}
		if r.home == nil {
			continue
		}
		at := r.home.index
		if !r.surplus {
			m.put(r.pod, at)
		}
		if r.moves {
			m.tenants[at] = append(m.tenants[at], r.pod)
		} else {
			for _, n := range r.needs {
				n.resource.usable[at] -= n.amount
			}
		}
		if r.home.noTarget == nil {
			for _, hold := range m.podHolds(r.object, r.pod, r.home) {
				m.hold(at, hold)
			}
		}
	}
	for n := range m.targets.all() {
		m.shedOverflow(n)
	}
}

func (m *model) hold(node int, why *refusal) {
	if !slices.ContainsFunc(m.holds[node], func(other *refusal) bool { return other.reason == why.reason && other.object == why.object }) {
		m.holds[node] = append(m.holds[node], why)
	}
}

// shedOverflow makes pods that advice has grown look for another node when their own no longer holds them.
// One that fits no node at all stays, and so keeps its node.
func (m *model) shedOverflow(node int) {
	grown := slices.DeleteFunc(slices.Clone(m.pods[node]), func(p *pod) bool { return !p.grown || !p.moves })
	slices.SortStableFunc(grown, func(a, b *pod) int { return cmp.Compare(a.size, b.size) })
	for _, p := range grown {
		over := slices.ContainsFunc(p.needs, func(n need) bool { return n.resource.free[node] < 0 })
		if over && m.largeEnough(p.class).size() > 0 {
			m.put(p, nowhere)
			m.waiting = append(m.waiting, p)
		}
	}
}

// largeEnough is the nodes in reach that could hold a pod if they ran nothing but their own.
func (m *model) largeEnough(c *class) nodeSet {
	large := newNodeSet(len(m.nodes))
	for node := range c.reach.nodes.all() {
		if !slices.ContainsFunc(c.needs, func(n need) bool { return n.amount > n.resource.usable[node] }) {
			large.add(node)
		}
	}
	return large
}
