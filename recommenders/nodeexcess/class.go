package nodeexcess

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
)

// class is what the scheduler sees in a pod. Pods that are alike share one.
type class struct {
	// pod is one of them, and owner names their workload for people.
	pod   *corev1.Pod
	owner string

	needs []need
	load  load
	// size compares pods: the larger share of an average node.
	size float64
	// grown is true when advice raises a request.
	grown bool

	// reach is nil for pods that belong to their node. untied is the same without the volumes, of which tiedBy is a claim.
	reach, untied *reach
	tiedBy        string
	// unmodelled completes "A pod of X …" with a constraint that the rehearsals know nothing of.
	unmodelled string
	rules
	budgets []*budget

	preference []int16
	// family is the pods that the scheduler prefers to keep apart, or nil.
	family *family
	// whimsical is true for a pod with preferences about other pods, which could lead it to any node.
	whimsical bool
	// tight is true when such pods have few nodes to choose from even with every node there.
	tight bool
	// short is set when such pods lack room even with every node there. It is the nodes that are large enough.
	short nodeSet
}

type need struct {
	resource *resource
	amount   int64
}

// resource is anything that a node has only so much of. Its slices are by node.
type resource struct {
	name corev1.ResourceName
	free []int64
	// usable is what a node has beside the pods that belong to it.
	usable []int64
}

// family is where each of a workload's pods is.
type family struct{ nodes []int32 }

func (m *model) resource(name corev1.ResourceName) *resource {
	return remember(m.resources, name, func() *resource {
		r := &resource{name: name, free: make([]int64, len(m.nodes))}
		driver, isDisk := strings.CutPrefix(string(name), attachments)
		for i, n := range m.nodes {
			if r.free[i] = amountOf(n.Status.Allocatable, name); isDisk {
				r.free[i] = m.volumeLimit(n, driver)
			}
		}
		r.usable = slices.Clone(r.free)
		return r
	})
}

func amountOf(list corev1.ResourceList, name corev1.ResourceName) int64 {
	quantity := list[name]
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func (c *class) require(r *resource, amount int64) {
	if i := slices.IndexFunc(c.needs, func(n need) bool { return n.resource == r }); i >= 0 {
		c.needs[i].amount += amount
	} else if amount > 0 {
		c.needs = append(c.needs, need{r, amount})
	}
}

// newClass describes a pod, with the advised requests in the rightsized plan.
func (m *model) newClass(object *corev1.Pod, workload *cluster.Workload) *class {
	c := &class{pod: object, owner: "Pod " + object.Namespace + "/" + object.Name}
	var changes []v1alpha1.ContainerChange
	if workload != nil {
		c.owner, changes = workload.Kind+" "+workload.Namespace+"/"+workload.Name, m.changes[workload.Key].Containers
	}
	complete := withDefaultRequests(object)
	requests := cluster.PodRequests(complete)
	c.load = loadOf(requests)
	if len(changes) > 0 {
		requests = cluster.PodRequests(withChanges(complete, changes))
		c.load, c.grown = loadOf(requests), c.load.atLeast(loadOf(requests)) != c.load
	}
	c.size = c.load.share(m.averageNode)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		c.require(m.resource(name), amountOf(requests, name))
	}
	if !belongsToNode(object) {
		m.addPlacement(c, workload)
	}
	c.require(m.resource(corev1.ResourcePods), 1)
	m.addVolumes(c)
	m.classes = append(m.classes, c)
	return c
}

// addPlacement works out where a pod may go, and where it would like to.
func (m *model) addPlacement(c *class, workload *cluster.Workload) {
	spec := &c.pod.Spec
	nodes := m.targets.and(m.selected(spec)).and(m.tolerated(spec.Tolerations))
	for _, n := range c.needs {
		if name := n.resource.name; name != corev1.ResourceCPU && name != corev1.ResourceMemory {
			nodes = nodes.and(m.offering(name))
		}
	}
	c.reach = m.reachOf(nodes)
	c.untied, c.preference, c.unmodelled = c.reach, m.preference(spec), unmodelled(spec, workload)
	if a := spec.Affinity; a != nil {
		c.whimsical = (a.PodAffinity != nil && len(a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0) ||
			(a.PodAntiAffinity != nil && len(a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0)
	}
	softSpread := slices.ContainsFunc(spec.TopologySpreadConstraints, func(s corev1.TopologySpreadConstraint) bool {
		return s.WhenUnsatisfiable == corev1.ScheduleAnyway
	})
	c.whimsical = c.whimsical || softSpread
	if workload != nil && !workload.IsJob() && (softSpread || len(spec.TopologySpreadConstraints) == 0) {
		c.family = remember(m.families, workload, func() *family { return &family{} })
	}
}

// unmodelled also looks at the template, which has what a running pod has lost or been given.
func unmodelled(spec *corev1.PodSpec, workload *cluster.Workload) string {
	switch {
	case spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
		return "is placed by the scheduler " + spec.SchedulerName
	case len(spec.ResourceClaims) > 0:
		return "has the resource claim " + spec.ResourceClaims[0].Name
	case workload == nil:
		return ""
	case len(workload.Template.Spec.SchedulingGates) > 0:
		return "starts behind the scheduling gate " + workload.Template.Spec.SchedulingGates[0].Name
	case workload.Template.Spec.NodeName != "":
		return "has a nodeName in its template"
	}
	return ""
}

// belongsToNode tells the pods that end with their node and start nowhere else.
func belongsToNode(pod *corev1.Pod) bool {
	if cluster.IsMirror(pod) || pod.Annotations[daemonSetPodAnnotation] == "true" {
		return true
	}
	return slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == cluster.KindDaemonSet || owner.Kind == cluster.KindNode
	})
}

// subject starts a sentence about one of the class's pods.
func (c *class) subject() string {
	if name, bare := strings.CutPrefix(c.owner, "Pod "); bare {
		return "pod " + name
	}
	return "a pod of " + c.owner
}

func (c *class) requests() string {
	cores, bytes := cluster.Quantity(c.load.cores()), cluster.Quantity(c.load.bytes())
	return fmt.Sprintf("%s CPU, %s", &cores, &bytes)
}

// withDefaultRequests takes a limit for a missing request, as the API server does for pods but not for templates.
func withDefaultRequests(pod *corev1.Pod) *corev1.Pod {
	limited := func(c corev1.Container) bool { return len(c.Resources.Limits) > 0 }
	if !slices.ContainsFunc(pod.Spec.Containers, limited) && !slices.ContainsFunc(pod.Spec.InitContainers, limited) {
		return pod
	}
	return withRequests(pod, func(c *corev1.Container, requests corev1.ResourceList) {
		for name, limit := range c.Resources.Limits {
			if _, set := requests[name]; !set {
				requests[name] = limit
			}
		}
	})
}

func withChanges(pod *corev1.Pod, changes []v1alpha1.ContainerChange) *corev1.Pod {
	changed := withRequests(pod, func(c *corev1.Container, requests corev1.ResourceList) {
		for _, change := range changes {
			if change.Name == c.Name && change.To.CPURequest != nil {
				requests[corev1.ResourceCPU] = *change.To.CPURequest
			}
			if change.Name == c.Name && change.To.MemoryRequest != nil {
				requests[corev1.ResourceMemory] = *change.To.MemoryRequest
			}
		}
	})
	changed.Status = corev1.PodStatus{} // a resize under way ends with the pod
	return changed
}

// withRequests is a copy of the pod in which edit has changed each container's requests.
func withRequests(pod *corev1.Pod, edit func(*corev1.Container, corev1.ResourceList)) *corev1.Pod {
	edited := *pod
	for _, list := range []*[]corev1.Container{&edited.Spec.Containers, &edited.Spec.InitContainers} {
		*list = slices.Clone(*list)
		for i := range *list {
			c, requests := &(*list)[i], corev1.ResourceList{}
			maps.Copy(requests, c.Resources.Requests)
			edit(c, requests)
			c.Resources.Requests = requests
		}
	}
	return &edited
}

// sameResources is quick for the pods of one owner, which share memory.
func sameResources(a, b *corev1.Pod) bool {
	return !resizing(a) && !resizing(b) &&
		reflect.DeepEqual(&a.Spec.Containers, &b.Spec.Containers) && reflect.DeepEqual(&a.Spec.InitContainers, &b.Spec.InitContainers) &&
		reflect.DeepEqual(a.Spec.Overhead, b.Spec.Overhead) && reflect.DeepEqual(a.Spec.Resources, b.Spec.Resources)
}

func resizing(pod *corev1.Pod) bool {
	differs := func(s corev1.ContainerStatus) bool { return s.Resources != nil }
	return slices.ContainsFunc(pod.Status.ContainerStatuses, differs) || slices.ContainsFunc(pod.Status.InitContainerStatuses, differs)
}

// alike reports whether two pods of one workload can share a class.
func alike(a, b *corev1.Pod) bool {
	if !maps.Equal(a.Labels, b.Labels) || resizing(a) || resizing(b) || belongsToNode(a) != belongsToNode(b) ||
		(a.DeletionTimestamp == nil) != (b.DeletionTimestamp == nil) ||
		slices.ContainsFunc(a.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
		return false
	}
	spec := b.Spec
	spec.NodeName = a.Spec.NodeName
	if belongsToNode(a) && a.Spec.Affinity != nil && spec.Affinity != nil { // each has an affinity for its own node
		affinity := *spec.Affinity
		affinity.NodeAffinity, spec.Affinity = a.Spec.Affinity.NodeAffinity, &affinity
	}
	return reflect.DeepEqual(&a.Spec, &spec)
}
