package hpa

import (
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// noLimit stands for a missing CPU limit, in millicores.
const noLimit = math.MaxInt32

// requests is each container's CPU request in millicores, in the input's order. Zero is none.
type requests []int

// plan is requests together with the autoscaler settings that suit them.
type plan struct {
	requests requests
	min, max int
	// target is that of the tuned metric: a percentage, or millicores for an average value.
	target int
}

func (p plan) equal(other plan) bool {
	return p.min == other.min && p.max == other.max && p.target == other.target && slices.Equal(p.requests, other.requests)
}

// study is what is known about one workload while its advice is made.
type study struct {
	Input
	// active sets the count today, and may be nil. The advice is for scaler, which is usually the same.
	active, scaler *scaler
	// present has equal bounds and no target for a fixed count.
	present plan
	// podRequest is the pod-level CPU request, which takes the place of the containers' sum, or zero.
	podRequest int

	demand *demand
	hours  []podHour
	cycle  *cycle

	// cpu is the scaler's CPU metrics, and the first is the one to tune.
	cpu      []reading
	behavior behavior
	delay    int
	bounds   bounds
	// heldPods is the count that metrics other than CPU keep up, below which no setting saves anything.
	heldPods int
	// heldByMemory is the count from which a memory metric lets no pod go.
	heldByMemory int
	// scratch is the latest replay, and replayed its plan if it was of one.
	scratch  track
	replayed plan
}

func newStudy(in Input) *study {
	s := &study{Input: in, active: activeScaler(in.Workload), demand: newDemand(in.History, in.Containers)}
	s.scaler = advisedScaler(in.Workload, s.active, in.Settings)
	s.behavior = newBehavior(s.scaler.behavior, in.Settings)
	s.Containers = slices.Clone(in.Containers)
	keepInReach(s, s.Containers, corev1.ResourceMemory, memoryOf)
	for _, c := range in.Containers {
		s.present.requests = append(s.present.requests, presentRequest(in.Workload, c))
	}
	if pod := in.Workload.Template.Spec.Resources; pod != nil {
		s.podRequest = int(pod.Requests.Cpu().MilliValue())
	}
	s.present.min = valueOr(in.Workload.Replicas, 0)
	s.present.max = s.present.min
	if s.active != nil {
		s.present.min, s.present.max = max(s.active.min, 1), s.active.max
	}
	if s.cpu = s.tunable(s.scaler); len(s.cpu) > 0 && s.scaler == s.active {
		s.present.target = s.cpu[0].percent + s.cpu[0].milliValue
	}
	return s
}

// presentRequest also finds a request that a LimitRange gives to the pods.
func presentRequest(w *cluster.Workload, c advice.Container) int {
	if request := c.CPU.PresentRequest(); request > 0 {
		return int(request.Milli())
	}
	for _, pod := range w.Pods {
		for _, running := range cluster.LongRunning(&pod.Spec) {
			if request := running.Resources.Requests.Cpu(); running.Name == c.Name && !request.IsZero() && !cluster.IsTerminal(pod) {
				return int(request.MilliValue())
			}
		}
	}
	return 0
}

// tunable lists a scaler's CPU metrics with the one that covers the most demand first. It is empty when that one
// cannot be set: advice has no way to spell an average value for KEDA.
func (s *study) tunable(of *scaler) []reading {
	if s.demand == nil {
		return nil
	}
	found := slices.DeleteFunc(of.readings(corev1.ResourceCPU), func(r reading) bool {
		return r.container != "" && s.containerIndex(r.container) < 0
	})
	for i := range found {
		if s.share(found[i]) > s.share(found[0]) {
			found[0], found[i] = found[i], found[0]
		}
	}
	if len(found) > 0 && found[0].percent == 0 && of.object.Kind == kindScaledObject {
		return nil
	}
	return found
}

func (s *study) containerIndex(name string) int {
	return slices.IndexFunc(s.Containers, func(c advice.Container) bool { return c.Name == name })
}

// share is the part of the total demand that a metric reads.
func (s *study) share(r reading) float64 {
	if r.container == "" {
		return 1
	}
	return s.demand.shares[s.containerIndex(r.container)]
}

func (s *study) use(r reading) series {
	if r.container == "" {
		return s.demand.total
	}
	return s.demand.byContainer[s.containerIndex(r.container)]
}

// reserved is what one pod requests.
func (s *study) reserved(of requests) (sum int) {
	if s.podRequest > 0 {
		return s.podRequest
	}
	for _, request := range of {
		sum += request
	}
	return sum
}

// requested is what a metric's utilisation is a share of.
func (s *study) requested(r reading, of requests) int {
	if r.container == "" {
		return s.reserved(of)
	}
	return of[s.containerIndex(r.container)]
}

// lacking names a container without the request that one of the metrics needs, or is empty.
func (s *study) lacking(metrics []reading, of requests) string {
	for _, r := range metrics {
		for i, c := range s.Containers {
			if of[i] == 0 && r.percent > 0 && r.covers(c.Name) && (r.container != "" || s.podRequest == 0) {
				return c.Name
			}
		}
	}
	return ""
}

// capacity is the total demand that one pod carries before the pod, or its busiest container, exceeds its request.
func (s *study) capacity(of requests) int {
	capacity, main := s.reserved(of), s.demand.main
	if s.podRequest == 0 && of[main] > 0 {
		capacity = min(capacity, int(math.Round(float64(of[main])/s.demand.shares[main])))
	}
	return capacity
}

// ceiling is the most that a metric can read from one pod. Limits are advised later, so a smaller request is taken
// to lower its limit in proportion, and a larger one to raise it no further than it must.
func (s *study) ceiling(r reading, of requests) int {
	i := s.demand.main
	if r.container != "" {
		i = s.containerIndex(r.container)
	}
	limit := presentLimit(cpuOf(&s.Containers[i]))
	if limit == nil || *limit == 0 {
		return noLimit
	}
	ceiling := float64(limit.Milli())
	if of[i] < s.present.requests[i] {
		ceiling *= float64(of[i]) / float64(s.present.requests[i])
	}
	return int(min(noLimit, max(ceiling, float64(of[i]))*s.share(r)/s.demand.shares[i]))
}

// targetOf is the target of one of the CPU metrics under a plan. Those that are not tuned go on scaling at the same use.
func (s *study) targetOf(r reading, p plan) int {
	switch {
	case r.index == s.cpu[0].index:
		return p.target
	case r.percent == 0:
		return r.milliValue
	}
	return rescaled(r.percent, float64(s.requested(r, s.present.requests)), float64(s.requested(r, p.requests)))
}

// rescaled is the percentage of a new request that is the same amount as a percentage of the old one.
func rescaled(percent int, from, to float64) int {
	if from == 0 || to == 0 {
		return percent
	}
	return max(1, int(min(math.Round(float64(percent)*from/to), math.MaxInt32)))
}

// spell turns a percentage of the request into the tuned metric's own unit.
func (s *study) spell(percent int, of requests) int {
	if s.cpu[0].percent > 0 {
		return percent
	}
	return max(1, percent*s.requested(s.cpu[0], of)/100)
}

func (s *study) gauge(r reading, of requests, target int) gauge {
	g := gauge{use: s.use(r), request: 100, target: target, ceiling: s.ceiling(r, of)}
	if r.percent > 0 {
		g.request = s.requested(r, of)
	}
	return g
}

func (s *study) loop(p plan) *loop {
	l := &loop{behavior: &s.behavior, min: p.min, max: p.max, delay: s.delay}
	for _, r := range s.cpu {
		l.gauges = append(l.gauges, s.gauge(r, p.requests, s.targetOf(r, p)))
	}
	return l
}

// replay is valid until the next one.
func (s *study) replay(p plan) track {
	if !p.equal(s.replayed) {
		s.run(s.loop(p))
		s.replayed = p
	}
	return s.scratch
}

func (s *study) run(l *loop) track {
	s.scratch, s.replayed = l.replay(s.scratch), plan{}
	return s.scratch
}

// presentTrack is the pods under today's settings. Where those cannot be replayed, it is the pods that ran.
func (s *study) presentTrack() track {
	if s.active == nil {
		return s.fixedTrack(s.present.min)
	}
	if metrics := s.tunable(s.active); len(metrics) > 0 && s.lacking(metrics, s.present.requests) == "" {
		l := loop{behavior: new(newBehavior(s.active.behavior, s.Settings)), min: s.present.min, max: s.present.max, delay: s.delay}
		for _, r := range metrics {
			l.gauges = append(l.gauges, s.gauge(r, s.present.requests, r.percent+r.milliValue))
		}
		return l.replay(nil)
	}
	ran := make(track, len(s.demand.pods))
	for t, pods := range s.demand.pods {
		ran[t] = count{asked: int32(pods), ready: int32(pods)}
	}
	return ran
}

func (s *study) fixedTrack(pods int) track {
	return slices.Repeat(track{{asked: int32(pods), ready: int32(pods)}}, len(s.demand.total))
}

func (s *study) judge(tr track, p plan) outcome {
	return tr.judge(s.demand.total, s.capacity(p.requests), p.max)
}

// loadAtTarget is the total demand on each pod at which the first of a plan's metrics is on target.
func (s *study) loadAtTarget(p plan) float64 {
	load := math.Inf(1)
	for i, g := range s.loop(p).gauges {
		load = min(load, float64(g.request)*float64(g.target)/100/s.share(s.cpu[i]))
	}
	return load
}

// peak is the highest total demand, past or forecast.
func (s *study) peak() float64 {
	if s.cycle == nil {
		return s.demand.peak
	}
	return max(s.demand.peak, s.cycle.peak())
}

// slack is the factor by which a request must be off before it changes. It restarts every pod, so it takes twice the threshold.
func (s *study) slack() float64 { return 1 + 2*s.Threshold }

// metrics is the scaler's, with the targets that go with a plan and with the advised memory requests.
func (s *study) metrics(p plan, containers []advice.Container) []autoscalingv2.MetricSpec {
	metrics := slices.Clone(s.scaler.metrics)
	for _, r := range s.cpu {
		target := utilization(s.targetOf(r, p))
		if r.percent == 0 {
			value := resource.NewMilliQuantity(int64(s.targetOf(r, p)), resource.DecimalSI)
			target = autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: value}
		}
		metrics[r.index] = resourceMetric(r.resource, r.container, target)
	}
	for _, r := range s.scaler.readings(corev1.ResourceMemory) {
		if r.percent > 0 {
			metrics[r.index] = resourceMetric(r.resource, r.container, utilization(s.memoryTarget(r, containers)))
		}
	}
	return metrics
}
