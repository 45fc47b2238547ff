package history

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

// target is the workloads of a batch that lack one span, with their pods.
type target struct {
	*run
	batch      batch
	span       usage.Span
	roll       *roll
	recorders  map[*cluster.Workload]*usage.Recorder
	namespaces []string
	names      promql.NameFilter
	pods       []sizedPod
	// firstSeen is the first hour in which the server had anything.
	firstSeen usage.Hour
}

type sizedPod struct {
	*pod
	containers int
}

func newTarget(r *run, b batch, g gap, pods *roll) *target {
	t := &target{run: r, batch: b, span: g.span, roll: pods, recorders: map[*cluster.Workload]*usage.Recorder{}, firstSeen: pods.firstSeen}
	var prefixes []string
	for _, l := range g.ledgers {
		w := l.workload
		t.recorders[w] = &l.fresh
		containers := len(w.Containers())
		var names []string
		for _, p := range pods.byWorkload[w] {
			t.pods, names = append(t.pods, sizedPod{p, containers}), append(names, p.name)
		}
		if len(names) > 0 {
			// No longer than the workload's name, so that pods whose owner is not known are met and counted.
			prefix := commonPrefix(names)
			prefixes, t.namespaces = append(prefixes, prefix[:min(len(prefix), len(w.Name)+1)]), append(t.namespaces, w.Namespace)
		}
	}
	t.namespaces = slices.Compact(t.namespaces)
	if len(g.ledgers) < len(b.group.workloads) {
		t.names = promql.WithPrefixes(prefixes...)
	} else {
		t.namespaces = b.group.namespaces
	}
	return t
}

// commonPrefix is bounded, since it goes into a query's text.
func commonPrefix(names []string) string {
	const longest = 63
	prefix := promql.CommonPrefix(names)
	return prefix[:min(len(prefix), longest)]
}

func (t *target) podsIn(p page) (names []string) {
	for _, pod := range t.pods {
		if p.holds(pod.podKey) {
			names = append(names, pod.name)
		}
	}
	return names
}

// cost estimates the samples in a page's largest answer.
func (t *target) cost(p page) int {
	var hours int
	for _, pod := range t.pods {
		// The hour added is for what is read to either side.
		alive := usage.Span{From: max(p.span.From, pod.life.From), To: min(p.span.To, pod.life.To)}
		if alive.Hours() > 0 && p.holds(pod.podKey) {
			hours += (alive.Hours() + 1) * pod.containers
		}
	}
	return hours * t.samplesPerHour()
}

// trustedFrom is the first hour whose emptiness can be believed. A server may shorten a range without saying so,
// which shows as a pod that was running before anything at all was recorded. Such hours are asked for again next time.
func (t *target) trustedFrom() usage.Hour {
	for w := range t.recorders {
		if since, running := runningSince(w); running && since+1 < t.firstSeen {
			return max(t.span.From, t.firstSeen)
		}
	}
	return t.span.From
}

// runningSince is the hour in which the oldest of a workload's running pods started.
func runningSince(w *cluster.Workload) (since usage.Hour, running bool) {
	for _, pod := range w.Pods {
		if start := pod.Status.StartTime; start != nil && pod.Status.Phase == corev1.PodRunning && (!running || usage.HourOf(start.Time) < since) {
			since, running = usage.HourOf(start.Time), true
		}
	}
	return since, running
}
