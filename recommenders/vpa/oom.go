package vpa

import (
	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/usage"
)

// raisedAfterKill is the Vertical Pod Autoscaler's step.
func raisedAfterKill(held float64) float64 { return max(held+float64(100*mebibyte), held*1.2) }

// kills sums up a container's OOM kills.
type kills struct {
	count int
	last  usage.Hour
	// limit is the highest limit under which one happened, or zero when none is known.
	limit amount
	// held is the most that a killed container is known to have had. It never comes from the present limit,
	// or each raise would be the ground for the next.
	held float64
}

func (c *container) countKills(s series) (k kills) {
	var peak float64
	for _, h := range s.hours {
		peak = max(peak, float64(h.PeakMemory().Bytes))
		for _, killed := range h.OOMKills {
			limit := amount(killed.Limit)
			var request amount
			if limit == 0 {
				request, limit = c.memoryOfPod(killed.Pod, h.at)
			}
			k.count, k.last, k.limit = k.count+int(killed.Count), h.at, max(k.limit, limit)
			if k.held = max(k.held, float64(limit)); limit == 0 {
				// A node that runs out of memory kills those above their request first, whatever was sampled.
				k.held = max(k.held, peak, float64(request))
			}
		}
	}
	return k
}

// memoryOfPod is the request and limit of a pod that was there in the hour and still is, or zeros.
func (c *container) memoryOfPod(name string, at usage.Hour) (request, limit amount) {
	for _, pod := range c.pods {
		if pod.Name == name && !cluster.Born(pod).After(at.End()) {
			return memory.in(c.resourcesIn(pod).Requests), c.limitIn(pod, memory)
		}
	}
	return 0, 0
}

// memoryAfterKills is the least memory that the kills call for, or zero.
func (c *container) memoryAfterKills() float64 {
	switch s := &c.memory; {
	case c.kills.count == 0:
		return 0
	case c.kills.held > 0:
		return raisedAfterKill(c.kills.held)
	case s.previous.newRequest > 0 && s.previous.newRequest == s.request: // the raise was made already
		return float64(s.request)
	default: // killed before any sample, under a limit that nothing recorded
		return raisedAfterKill(float64(max(s.limit, s.request)))
	}
}
