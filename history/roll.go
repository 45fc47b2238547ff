package history

import (
	"slices"
	"sort"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

type podKey struct{ namespace, name string }

// roll is the pods that a group had in a span. It is not changed once made.
type roll struct {
	pods       map[podKey]*pod
	byWorkload map[*cluster.Workload][]*pod
	// exported and containersExported list the values of Query.Exported under which kube-state-metrics's series and cAdvisor's are found.
	exported, containersExported []bool
	// firstSeen is the first hour with any owner series, or the span's end.
	firstSeen usage.Hour
}

// pod is a name, which several pods may have had in turn.
type pod struct {
	podKey
	// stints holds at least one, in order of time.
	stints []*stint
	// life is roughly when it existed, for sizing queries.
	life usage.Span
}

// stint is a stretch of time in which a pod's usage is one workload's.
type stint struct {
	pod   *pod
	after promql.Millis
	// workload is nil when it no longer exists or is not known.
	workload *cluster.Workload
	// stray says that it is not known.
	stray bool
	run   string
}

func (c *census) roll() *roll {
	r := &roll{pods: map[podKey]*pod{}, byWorkload: map[*cluster.Workload][]*pod{}, exported: c.exported(), firstSeen: c.span.To}
	extend := func(key podKey, life usage.Span) {
		if known := r.pods[key]; known != nil {
			known.life = usage.Span{From: min(known.life.From, life.From), To: max(known.life.To, life.To)}
		} else {
			r.pods[key] = &pod{podKey: key, life: life}
		}
	}
	owners := &lineage{snapshot: c.snapshot, timelines: make(map[subject][]change, len(c.sightings))}
	for about, sightings := range c.sightings {
		owners.timelines[about] = c.timeline(about)
		if len(sightings) == 0 {
			sightings = []sighting{{span: usage.Span{From: c.span.To, To: c.span.To}}}
		}
		for _, s := range sightings {
			if r.firstSeen = min(r.firstSeen, s.span.From); about.object.Kind == cluster.KindPod {
				extend(podKey{about.object.Namespace, about.object.Name}, s.span)
			}
		}
	}
	for _, w := range c.group.workloads {
		for _, live := range w.Pods {
			created := cluster.Born(live).UnixMilli()
			life := c.span // without owner series, it also stands for the pods before it, which are read but not known
			if len(c.sightings) > 0 {
				life.From = max(life.From, hourOf(created))
			}
			extend(podKey{live.Namespace, live.Name}, life)
			// A pod may be too new for kube-state-metrics to have seen that its name has another owner.
			about := subject{object: cluster.Key{Namespace: live.Namespace, Kind: cluster.KindPod, Name: live.Name}}
			if line := owners.timelines[about]; len(line) > 0 && line[len(line)-1].after < created {
				owner, _ := c.snapshot.Controller(about.object)
				owners.timelines[about] = append(line, change{answer: answer{kind: owner.Kind, name: owner.Name}, after: created})
			}
		}
	}
	for _, p := range r.pods {
		c.attribute(p, owners)
		for _, s := range p.stints {
			if known := r.byWorkload[s.workload]; s.workload != nil && (len(known) == 0 || known[len(known)-1] != p) {
				r.byWorkload[s.workload] = append(known, p)
			}
		}
	}
	return r
}

// attribute follows a pod's owner chain anew after each change of a link in it.
func (c *census) attribute(p *pod, owners *lineage) {
	for owners.after = 0; owners.after != never; owners.after = owners.until {
		owners.until = never
		found := c.Grouping.Attribute(p.namespace, p.name, owners)
		next := &stint{pod: p, after: owners.after, workload: c.snapshot.Workload(found.Workload), run: found.Run}
		if next.workload == nil && slices.ContainsFunc(parentOwners, func(s ownerSeries) bool { return s.kind == found.Workload.Kind }) {
			_, seen := owners.timelines[subject{object: found.Workload}]
			next.stray = !seen && !c.snapshot.Exists(found.Workload)
		}
		if n := len(p.stints); n == 0 || p.stints[n-1].workload != next.workload || p.stints[n-1].run != next.run {
			p.stints = append(p.stints, next)
		}
	}
}

// stintAt is the stint that holds an instant.
func (p *pod) stintAt(at promql.Millis) *stint {
	later := sort.Search(len(p.stints), func(i int) bool { return p.stints[i].after >= at })
	return p.stints[max(0, later-1)]
}

// divide shares a series's samples out among the stints. A series that only just crosses a change is of a container
// that kube-state-metrics saw come or go a little late, and stays whole.
func (p *pod) divide(samples []promql.Sample, slack promql.Millis, visit func(*stint, []promql.Sample)) {
	for i, s := range p.stints {
		n := len(samples)
		if i+1 < len(p.stints) {
			end := p.stints[i+1].after
			switch before, after := end-samples[0].At, samples[n-1].At-end; {
			case after < slack && after <= before:
			case before < slack:
				continue
			default:
				n = sort.Search(n, func(j int) bool { return samples[j].At > end })
			}
		}
		if visit(s, samples[:n]); n == len(samples) {
			return
		}
		samples = samples[n:]
	}
}
