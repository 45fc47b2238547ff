package vpa

import (
	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// Reserved is what the scheduler sets aside for one of a workload's pods, today and with the advice.
func (s *Surroundings) Reserved(w *cluster.Workload, containers []advice.Container) *advice.Reserved {
	requests := func(pod *corev1.Pod) advice.Requests {
		size := sizeOf(reserved(pod))
		return advice.Requests{CPU: *measured[usage.Cores](float64(size.cpu)), Memory: usage.Bytes(size.memory)}
	}
	now, then := s.pods(w, containers)
	return &advice.Reserved{Now: requests(now), Advised: requests(then)}
}

// pods is what the API server makes of the template, today and with the advice.
func (s *Surroundings) pods(w *cluster.Workload, containers []advice.Container) (now, then *corev1.Pod) {
	now = s.limitRanges(w.Namespace).admit(w, w.Containers())
	then = copyResources(now)
	for _, c := range containers {
		if resources := resourcesOf(then, c.Name); resources != nil && !c.Injected {
			cpu.set(resources, amountOf(c.CPU.RecommendedRequest), amountOf(c.CPU.RecommendedLimit))
			memory.set(resources, amountOf(c.Memory.RecommendedRequest), amountOf(c.Memory.RecommendedLimit))
		}
	}
	return now, then
}

// set leaves alone what is given as zero.
func (d dimension) set(resources *corev1.ResourceRequirements, request, limit amount) {
	if request > 0 {
		resources.Requests[corev1.ResourceName(d)] = d.quantity(request)
	}
	if limit > 0 {
		resources.Limits[corev1.ResourceName(d)] = d.quantity(limit)
	}
}
