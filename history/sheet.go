package history

import (
	"context"
	"slices"

	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

// sheet gathers one page. Nothing reaches a history until all of it has been read.
type sheet struct {
	*target
	ctx  context.Context
	page page
	// from and to bound the page's own samples.
	from, to promql.Millis
	// err is the worst so far. After a failure nothing more is read.
	err error

	usage  map[*stint]*podUsage
	strays map[podKey]*pod
	starts map[containerKey]*starts
	// births holds, by metric, when each pod began. A metric is read when it is first needed.
	births map[string]map[podInstance][]promql.Millis
}

type containerKey struct {
	pod  *pod
	name string
}

// podUsage is what a page has of one stint.
type podUsage struct {
	*stint
	containers map[string]*containerUsage
	ready      track[usage.Minute, readiness]
	startups   []startup
}

type containerUsage struct {
	cpu track[usage.Minute, microcores]
	// memory is in bytes.
	memory, periods, throttled track[usage.Hour, uint64]
	kills                      []kill
}

func (t *target) read(ctx context.Context, p page) error {
	s := &sheet{
		target: t, ctx: ctx, page: p, from: startOf(p.span.From), to: min(startOf(p.span.To), t.Now.UnixMilli()),
		usage: map[*stint]*podUsage{}, strays: map[podKey]*pod{}, starts: map[containerKey]*starts{},
		births: map[string]map[podInstance][]promql.Millis{},
	}
	s.readCPU()
	s.readMemory()
	if len(s.usage) > 0 {
		s.readStartTimes()
		s.readThrottling()
	}
	s.readReadiness()
	s.readKills(promql.Containers)
	if s.hasSidecars() {
		s.readKills(promql.InitContainers)
	}
	if delivered(s.err) {
		s.commit()
	}
	return s.err
}

func (t *target) hasSidecars() bool {
	for w := range t.recorders {
		for _, c := range w.Containers() {
			if c.Sidecar {
				return true
			}
		}
	}
	return false
}

// around is a query for the page's raw samples, with some from before it and those that may complete its last minutes.
func (s *sheet) around(metric string, before promql.Millis) promql.Query {
	return promql.Query{Metric: metric, Names: s.page.names, From: s.from - before, To: min(s.to+s.reach, s.Now.UnixMilli())}
}

// hourly is a query for the maximum in each of the page's hours, and in some before them.
func (s *sheet) hourly(metric string, hoursBefore promql.Millis) promql.Query {
	return promql.Query{Metric: metric, Names: s.page.names, From: s.from - hoursBefore*promql.Hour, To: s.to, Detail: promql.HourlyMax}
}

// divisible is like hourly, but asks for raw samples if some pod changes hands in or near the page.
func (s *sheet) divisible(metric string, hoursBefore promql.Millis) promql.Query {
	near := func(st *stint) bool {
		return st.after > s.from-2*promql.Hour-s.reach && st.after < s.to+promql.Hour+s.reach
	}
	if slices.ContainsFunc(s.pods, func(p sizedPod) bool { return slices.ContainsFunc(p.stints, near) }) {
		return s.around(metric, hoursBefore*promql.Hour+s.reach)
	}
	return s.hourly(metric, hoursBefore)
}

// containerSeries visits cAdvisor's series, with their pods.
func (s *sheet) containerSeries(q promql.Query, visit func(*pod, *promql.Series)) {
	q.Source = promql.CAdvisor
	for _, q.Exported = range s.roll.containersExported {
		s.series(q, visit)
	}
}

// stateSeries visits kube-state-metrics's series, with their pods. The query's metric lacks the prefix.
func (s *sheet) stateSeries(q promql.Query, visit func(*pod, *promql.Series)) {
	q.Source, q.Metric = promql.KubeState, s.Settings.Metrics.StatePrefix+q.Metric
	for _, q.Exported = range s.roll.exported {
		s.series(q, visit)
	}
}

func (s *sheet) series(q promql.Query, visit func(*pod, *promql.Series)) {
	if !delivered(s.err) {
		return
	}
	q.Namespaces = s.page.namespaces
	s.err = worse(s.err, s.reader.Read(s.ctx, q, func(series *promql.Series) {
		s.firstSeen = min(s.firstSeen, hourOf(series.Samples[0].At))
		key := podKey{series.Namespace, series.Pod}
		p := s.roll.pods[key]
		if p == nil {
			if p = s.strays[key]; p == nil {
				p = &pod{podKey: key}
				p.stints, s.strays[key] = []*stint{{pod: p, stray: true}}, p
			}
		}
		if slices.ContainsFunc(p.stints, s.wants) {
			visit(p, series)
		}
	}))
}

func (s *sheet) wants(st *stint) bool { return st.stray || s.recorders[st.workload] != nil }

// shares visits the parts of a series that are wanted, each with where it goes.
func (s *sheet) shares(p *pod, series *promql.Series, visit func(*podUsage, []promql.Sample)) {
	p.divide(series.Samples, s.reach, func(st *stint, samples []promql.Sample) {
		if s.wants(st) {
			visit(s.of(st), samples)
		}
	})
}

func (s *sheet) of(st *stint) *podUsage {
	u := made(s.usage, st)
	u.stint = st
	return u
}

func (u *podUsage) container(name string) *containerUsage {
	if u.containers == nil {
		u.containers = map[string]*containerUsage{}
	}
	return made(u.containers, name)
}

// made finds an entry, and makes it on first use.
func made[K comparable, V any](entries map[K]*V, key K) *V {
	entry := entries[key]
	if entry == nil {
		entry = new(V)
		entries[key] = entry
	}
	return entry
}

// mostBytes is far above any machine's memory: a value past it is an exporter's "unknown".
const mostBytes = 1 << 50

func (s *sheet) readMemory() {
	s.containerSeries(s.divisible(s.Settings.Metrics.Memory, 0), func(p *pod, series *promql.Series) {
		s.shares(p, series, func(u *podUsage, samples []promql.Sample) {
			peaks := &u.container(series.Container).memory
			for _, sample := range samples {
				// Zero is what cAdvisor reports of a container that is no more.
				if sample.Value >= 1 && sample.Value < mostBytes {
					peaks.raise(hourOf(sample.At), uint64(sample.Value))
				}
			}
		})
	})
}

func (s *sheet) readThrottling() {
	limited := false
	read := func(metric string, into func(*containerUsage) *track[usage.Hour, uint64]) {
		s.containerSeries(s.divisible(metric, 1), func(p *pod, series *promql.Series) {
			limited = true
			s.shares(p, series, func(u *podUsage, samples []promql.Sample) {
				started := s.starts[containerKey{p, series.Container}]
				hourlyIncreases(samples, started.inHour, into(u.container(series.Container)))
			})
		})
	}
	read(s.Settings.Metrics.Periods, func(c *containerUsage) *track[usage.Hour, uint64] { return &c.periods })
	if limited {
		read(s.Settings.Metrics.ThrottledPeriods, func(c *containerUsage) *track[usage.Hour, uint64] { return &c.throttled })
	}
}

// hourlyIncreases finds a counter's growth in each hour. Where the hour before is missing, that is known
// only if the container started in this one.
func hourlyIncreases(samples []promql.Sample, startedIn func(usage.Hour) bool, into *track[usage.Hour, uint64]) {
	var totals track[usage.Hour, uint64] // one above the count, to tell zero from none
	for _, sample := range samples {
		if sample.Value >= 0 && sample.Value < mostBytes {
			totals.raise(hourOf(sample.At), uint64(sample.Value)+1)
		}
	}
	for i, total := range totals.values {
		hour := totals.first + usage.Hour(i)
		switch before := totals.at(hour - 1); {
		case total == 0:
		case before > 0 && total >= before:
			into.raise(hour, total-before)
		case before == 0 && startedIn(hour):
			into.raise(hour, total-1)
		}
	}
}
