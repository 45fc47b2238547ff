package vpa

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/usage"
)

const (
	// fewestPeriods is ten seconds of work: a share of fewer is noise.
	fewestPeriods = 100
	// smallestRaise is the least by which a limit that throttles grows.
	smallestRaise = 1.25
	// atLimit is how close to a limit usage is when the limit holds it there.
	atLimit = 0.07
)

// throttling is what a CPU limit did to a container.
type throttling struct {
	// hours counts the throttled hours, and is zero when they are too few to matter.
	hours int
	last  usage.Hour
	// share is of the periods in those hours, and level is the usage in them, which the limit held down.
	share, level float64
	// current says that the present limit did it, and not an earlier one.
	current bool
	// pinned says that usage sat at the limit, where Prometheus has no throttling series to tell more.
	pinned bool
}

func (c *container) measureThrottling() throttling {
	t, limit := c.throttledIn(c.series), float64(c.cpu.limit)
	if limit == 0 {
		return t
	}
	if !slices.ContainsFunc(c.series.hours, hasPeriods) {
		t.pinned = c.series.cpuUse(0).exceeded(0.05) >= limit*(1-atLimit)
		return t
	}
	_, underPresent := c.series.split(c.presentLimitSince())
	if lately := c.throttledIn(underPresent); lately.hours > 0 {
		if t.hours == 0 {
			t = lately
		}
		t.current = true
	}
	stillAdvised := c.cpu.previous.limit == c.cpu.ownLimit && c.cpu.previous.newLimit > c.cpu.limit // a rollout forgets nothing
	// Between a job's runs no pod tells its limit. Without earlier advice to know better, the last run had this one.
	lastRun := len(c.pods) == 0 && c.cpu.previous.newLimit == 0 && t.last == c.series.only(hasPeriods).last()
	t.current = t.current || (t.hours > 0 && (t.level >= limit*(1-atLimit) || stillAdvised || lastRun))
	return t
}

func hasPeriods(h hour) bool { return h.Periods > 0 }

// throttledIn finds the throttled hours. They matter when they are more of the time than the user's risk.
func (c *container) throttledIn(s series) throttling {
	var periods, cut uint64
	throttled := s.only(func(h hour) bool {
		working := s.job || h.Steady.Histogram.Minutes() >= h.Starting.Histogram.Minutes()
		return h.Periods >= fewestPeriods && float64(h.ThrottledPeriods) >= c.settings.ThrottledShare*float64(h.Periods) && working
	})
	if float64(len(throttled.hours)) <= c.settings.CPURisk*float64(len(s.hours)) {
		return throttling{}
	}
	for _, h := range throttled.hours {
		periods, cut = periods+h.Periods, cut+h.ThrottledPeriods
	}
	return throttling{hours: len(throttled.hours), last: throttled.last(), share: min(1, float64(cut)/float64(periods)), level: throttled.cpuUse(0).exceeded(0.1)}
}

// presentLimitSince is the first hour from which every pod is known to have had the present CPU limit.
// History does not hold CPU limits, so only the pods that still exist can vouch for one.
func (c *container) presentLimitSince() usage.Hour {
	const never = usage.Hour(math.MaxInt64)
	born, first := map[string]usage.Hour{}, never
	for _, pod := range c.pods {
		if c.limitIn(pod, cpu) == c.cpu.limit {
			born[pod.Name] = usage.HourOf(cluster.Born(pod))
			first = min(first, born[pod.Name])
		}
	}
	since, older := first, map[string]bool{}
	for _, h := range c.series.hours {
		for _, peak := range h.MemoryPeaks {
			if created, exists := born[peak.Pod]; exists && created < h.at {
				continue
			}
			if h.at <= first {
				older[peak.Pod] = true
			}
			if older[peak.Pod] { // a rollout under way, or a StatefulSet's earlier pod of that name
				since = max(since, h.at)
			}
		}
	}
	if since == never {
		return never
	}
	return since + 1
}

func (c *container) limitIn(pod *corev1.Pod, d dimension) amount {
	limits := c.resourcesIn(pod).Limits
	if !d.listed(limits) && c.slot(d).ownLimit == 0 {
		return c.slot(d).limit
	}
	return d.in(limits)
}

func (c *container) resourcesIn(pod *corev1.Pod) corev1.ResourceRequirements {
	for _, running := range cluster.LongRunning(&pod.Spec) {
		if running.Name == c.Name {
			return running.Resources
		}
	}
	return corev1.ResourceRequirements{}
}
