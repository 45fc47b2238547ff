package sample

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/internal/world"
)

const (
	general  = "general"
	taintKey = "dedicated"
)

// builder adds workloads to the namespace that team named last, and schedules their pods.
type builder struct {
	*world.World
	nodes            []*node
	namespace, owner string
}

type pool struct {
	name, instanceType string
	nodes              int
	cpu, memory        string
	tainted            bool
}

type node struct {
	name, pool string
	milliCPU   int64 // requested so far
}

// workload is a workload with a node for each of its replicas.
type workload struct {
	*world.Workload
	pool  string
	nodes []*node
}

func (b *builder) addPool(p pool) {
	for i := range p.nodes {
		n := b.Node(fmt.Sprintf("%s-%d", p.name, i+1), p.cpu, p.memory)
		n.Labels[world.PoolLabel] = p.name
		n.Labels[corev1.LabelInstanceTypeStable] = p.instanceType
		n.Labels[corev1.LabelTopologyZone] = "eu-west-1" + string(rune('a'+i%3))
		if p.tainted {
			n.Spec.Taints = []corev1.Taint{{Key: taintKey, Value: p.name, Effect: corev1.TaintEffectNoSchedule}}
		}
		b.nodes = append(b.nodes, &node{name: n.Name, pool: p.name})
	}
}

func (b *builder) team(namespace, team string) {
	b.namespace, b.owner = namespace, team
	b.Add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace, Labels: world.Labels{"team": team}}})
}

func (b *builder) add(spec world.Spec, c corev1.Container) *world.Workload {
	spec.Namespace, spec.Labels, spec.Containers = b.namespace, world.Labels{"team": b.owner}, []corev1.Container{c}
	return b.Workload(spec)
}

func (b *builder) workload(pool string, spec world.Spec, c corev1.Container) *workload {
	if pool != general {
		spec.Pod.NodeSelector = world.Labels{world.PoolLabel: pool}
		spec.Pod.Tolerations = []corev1.Toleration{{Key: taintKey, Value: pool, Effect: corev1.TaintEffectNoSchedule}}
	}
	wl := &workload{Workload: b.add(spec, c), pool: pool}
	b.reserve(wl, int(cmp.Or(spec.Replicas, 1)))
	return wl
}

// reserve gives the workload nodes for so many replicas, emptiest first as the scheduler does.
func (b *builder) reserve(wl *workload, replicas int) {
	candidates := slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return n.pool != wl.pool })
	for len(wl.nodes) < replicas {
		emptiest := slices.MinFunc(candidates, func(a, b *node) int { return cmp.Compare(a.milliCPU, b.milliCPU) })
		emptiest.milliCPU += wl.Template.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
		wl.nodes = append(wl.nodes, emptiest)
	}
}

// run adds a pod for each replica. Each uses about as much as the others.
func (b *builder) run(wl *workload, life world.Life, containers ...world.Usage) (pods []*world.Pod) {
	for _, n := range wl.nodes {
		life.Node = n.name
		pod := wl.AddPod(life)
		for _, usage := range containers {
			pod.Record(b.varied(pod, usage))
		}
		pods = append(pods, pod)
	}
	return pods
}

func (b *builder) daemonSet(name string, c corev1.Container, usage world.Usage) {
	everywhere := corev1.PodSpec{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	wl := b.add(world.Spec{Name: name, Kind: "DaemonSet", Replicas: int32(len(b.nodes)), Pod: everywhere}, c)
	b.run(&workload{Workload: wl, nodes: b.nodes}, world.Life{}, usage)
}

func onePerNode(wl *workload) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: wl.Selector},
		}},
	}}
}

// autoscaled adds a Deployment with an HPA, and the pods that it would have run for the demand in cores.
func (b *builder) autoscaled(name string, c corev1.Container, low, high, target int32, demand world.Signal, memory float64) {
	perPod := c.Resources.Requests.Cpu().AsApproximateFloat64() * float64(target) / 100
	counts := b.replicaCounts(demand, perPod, low, high)
	replicasAt := func(t time.Duration) int32 { return counts[(t+b.History)/time.Minute] }
	share := world.Usage{
		CPU:    func(t time.Duration) float64 { return demand(t) / float64(replicasAt(t)) },
		Memory: world.Const(memory),
	}

	wl := b.workload(general, world.Spec{Name: name, Replicas: replicasAt(0)}, c)
	wl.Autoscale(low, high, target)
	b.reserve(wl, int(slices.Max(counts)))
	for i, n := range wl.nodes {
		for _, life := range b.spells(func(t time.Duration) bool { return int(replicasAt(t)) > i }) {
			life.Node = n.name
			pod := wl.AddPod(life)
			pod.Record(b.varied(pod, share))
		}
	}
}

// replicaCounts follows the demand minute by minute, with the HPA's tolerance of a tenth.
func (b *builder) replicaCounts(demand world.Signal, perPod float64, low, high int32) (counts []int32) {
	replicas := low
	for t := -b.History; t <= 0; t += time.Minute {
		if needed := demand(t-time.Minute) / perPod; t < 0 && math.Abs(needed/float64(replicas)-1) > 0.1 {
			replicas = min(max(int32(math.Ceil(needed)), low), high)
		}
		counts = append(counts, replicas)
	}
	return counts
}

// spells lists the stretches of history in which running holds.
func (b *builder) spells(running func(time.Duration) bool) (lives []world.Life) {
	for t := -b.History; t <= 0; t += time.Minute {
		switch {
		case !running(t):
		case t == -b.History || !running(t-time.Minute):
			lives = append(lives, world.Life{Start: t, End: t})
		default:
			lives[len(lives)-1].End = t
		}
	}
	return lives
}

// timeOfDay is a UTC time of day, so many days from today.
func (b *builder) timeOfDay(days int, sinceMidnight time.Duration) time.Duration {
	return b.Now.Truncate(day).Sub(b.Now) + time.Duration(days)*day + sinceMidnight
}

func (b *builder) stamp(t time.Duration) metav1.Time { return metav1.NewTime(b.At(t)) }
