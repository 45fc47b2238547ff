package history

import (
	"cmp"
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

// subject is what an owner series is about: an object's controller or, with a label, that label of a pod.
type subject struct {
	object cluster.Key
	label  string
}

// answer is a controller, or a label's value under name. The zero value says that there is none.
type answer struct{ kind, name string }

func (a answer) compare(b answer) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
}

// sighting is an answer that was seen in each hour of a span.
type sighting struct {
	answer
	span usage.Span
}

// change is an answer that holds after an instant.
type change struct {
	answer
	after promql.Millis
}

// ownerSeries is one of kube-state-metrics's metrics that tie an object to another or to its labels.
type ownerSeries struct{ metric, kind, nameLabel string }

var (
	podOwners    = ownerSeries{metric: promql.PodOwner, kind: cluster.KindPod}
	podLabels    = ownerSeries{metric: promql.PodLabels, kind: cluster.KindPod}
	parentOwners = []ownerSeries{
		{promql.ReplicaSetOwner, cluster.KindReplicaSet, "replicaset"},
		{promql.JobOwner, cluster.KindJob, "job_name"},
		{promql.ReplicationControllerOwner, cluster.KindReplicationController, "replicationcontroller"},
	}
)

// spellings has kinds by their lower case, because Azure gives label values back in any case.
type spellings map[string]string

func kindsIn(snapshot *cluster.Snapshot, grouping cluster.Grouping) spellings {
	known := spellings{}
	add := func(kinds ...string) {
		for _, kind := range kinds {
			known[strings.ToLower(kind)] = kind
		}
	}
	for _, w := range snapshot.Workloads {
		add(w.Kind)
	}
	add(grouping.OwnerKinds...)
	add(cluster.KindReplicaSet, cluster.KindReplicationController, cluster.KindJob, cluster.KindNode)
	return known
}

func (s spellings) of(kind string) string { return cmp.Or(s[strings.ToLower(kind)], kind) }

// census gathers what the owner series say about a group in a span.
type census struct {
	*run
	group     *group
	span      usage.Span
	sightings map[subject][]sighting
	// changes holds the exact ones, from the hours in which a subject had several answers.
	changes map[subject][]change
	// labellings holds, for each in which owner series were found, whether it is the exported one.
	labellings map[bool]bool
}

// listPods finds the pods that a group had in a span, and whose they were.
func (r *run) listPods(ctx context.Context, g *group, span usage.Span) (*roll, error) {
	// A pod can have samples a little before and after kube-state-metrics sees it.
	span = usage.Span{From: span.From - 1, To: min(span.To+1, r.window.To)}
	c := &census{run: r, group: g, span: span, sightings: map[subject][]sighting{}, changes: map[subject][]change{}, labellings: map[bool]bool{}}
	err := c.list(ctx, podOwners, []bool{false, true})
	if len(r.Grouping.Labels) > 0 && delivered(err) {
		err = worse(err, c.list(ctx, podLabels, []bool{false, true}))
	}
	parents := map[string]bool{}
	for _, sightings := range c.sightings {
		for _, s := range sightings {
			parents[s.kind] = true
		}
	}
	for _, series := range parentOwners {
		if parents[series.kind] && delivered(err) {
			err = worse(err, c.list(ctx, series, c.exported()))
		}
	}
	if !delivered(err) {
		return nil, err
	}
	pods := c.roll()
	var doubt error
	pods.containersExported, doubt = r.reader.Labellings(ctx, g.namespaces, startOf(span.From), min(startOf(span.To), r.Now.UnixMilli()))
	return pods, worse(err, doubt)
}

// exported lists the values of Query.Exported under which this group's kube-state-metrics series are found.
func (c *census) exported() (ways []bool) {
	surveyed := c.reader.Survey.Sources[promql.KubeState]
	if c.labellings[true] || surveyed.Exported {
		ways = append(ways, true)
	}
	if c.labellings[false] || surveyed.Plain || len(ways) == 0 {
		ways = append(ways, false)
	}
	return ways
}

func (c *census) list(ctx context.Context, series ownerSeries, ways []bool) error {
	inPages := func(p page, detail promql.Detail, note func(subject, answer, []promql.Sample)) error {
		read := func(p page) (err error) {
			for _, exported := range ways {
				query := promql.Query{
					Metric: c.Settings.Metrics.StatePrefix + series.metric, Source: promql.KubeState, Exported: exported,
					Namespaces: p.namespaces, Names: p.names, NameLabel: series.nameLabel,
					From: startOf(p.span.From), To: min(startOf(p.span.To), c.Now.UnixMilli()), Detail: detail,
				}
				err = worse(err, c.reader.Read(ctx, query, func(s *promql.Series) {
					c.labellings[exported] = true
					c.answers(series, s, note)
				}))
				if !delivered(err) {
					break
				}
			}
			return err
		}
		p.namespaces = c.group.namespaces
		return pager{run: c.run, budget: &c.owners, podsIn: c.podsIn, cost: func(p page) int { return c.cost(p, detail) }, read: read}.readAll(p)
	}
	seen := map[subject]bool{}
	err := inPages(page{span: c.span}, promql.HourlyPresence, func(about subject, says answer, hours []promql.Sample) {
		seen[about] = true
		c.noteSightings(about, says, hours)
	})
	// Where a name passed from one owner to another, the hour is too coarse.
	contested := map[usage.Hour][]string{}
	for about := range seen {
		for _, hour := range contestedHours(c.sightings[about]) {
			contested[hour] = append(contested[hour], about.object.Name)
		}
	}
	for _, hour := range slices.Sorted(maps.Keys(contested)) {
		if !delivered(err) {
			break
		}
		p := page{span: usage.Span{From: hour, To: hour + 1}, names: promql.WithPrefixes(commonPrefix(contested[hour]))}
		err = worse(err, inPages(p, promql.Raw, func(about subject, says answer, samples []promql.Sample) {
			c.changes[about] = append(c.changes[about], change{answer: says, after: samples[0].At - 1})
		}))
	}
	return err
}

// podsIn goes by today's pods, as nothing else is known yet.
func (c *census) podsIn(p page) (names []string) {
	for _, w := range c.group.workloads {
		for _, pod := range w.Pods {
			if p.holds(podKey{pod.Namespace, pod.Name}) {
				names = append(names, pod.Name)
			}
		}
	}
	return names
}

// cost allows for the server scanning an hourly read's samples without holding them.
func (c *census) cost(p page, detail promql.Detail) int {
	pods := len(c.podsIn(p))
	if detail == promql.Raw {
		return pods * p.span.Hours() * c.samplesPerHour()
	}
	return pods * p.span.Hours() * max(1, c.samplesPerHour()/10)
}

func (c *census) answers(series ownerSeries, s *promql.Series, note func(subject, answer, []promql.Sample)) {
	object := cluster.Key{Namespace: s.Namespace, Kind: series.kind, Name: cmp.Or(s.Labels[series.nameLabel], s.Pod)}
	if series == podLabels {
		for _, label := range c.Grouping.Labels {
			if value := podLabel(s.Labels, label); value != "" {
				note(subject{object: object, label: label}, answer{name: value}, s.Samples)
			}
		}
		return
	}
	owner := answer{kind: c.kinds.of(s.Labels["owner_kind"]), name: s.Labels["owner_name"]}
	if s.Labels["owner_is_controller"] == "false" {
		// It says that the object exists, and nothing of its controller.
		if _, known := c.sightings[subject{object: object}]; !known {
			c.sightings[subject{object: object}] = nil
		}
		return
	}
	if owner.name == "" || owner.name == "<none>" {
		owner = answer{}
	}
	note(subject{object: object}, owner, s.Samples)
}

var (
	notInLabelName = regexp.MustCompile(`[^a-zA-Z0-9_]`)
	wordBreak      = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// podLabel finds a Kubernetes label among kube_pod_labels's. Since 2.0 those are also in snake case.
func podLabel(labels map[string]string, key string) string {
	flat := "label_" + notInLabelName.ReplaceAllString(key, "_")
	return cmp.Or(labels[flat], labels[strings.ToLower(wordBreak.ReplaceAllString(flat, "${1}_${2}"))])
}

func (c *census) noteSightings(about subject, says answer, hours []promql.Sample) {
	all := c.sightings[about]
	for _, sample := range hours {
		hour := hourOf(sample.At)
		if n := len(all) - 1; n >= 0 && all[n].answer == says && all[n].span.From <= hour && hour <= all[n].span.To {
			all[n].span.To = max(all[n].span.To, hour+1)
		} else {
			all = append(all, sighting{answer: says, span: usage.Span{From: hour, To: hour + 1}})
		}
	}
	c.sightings[about] = all
}

// contestedHours lists, sorted, the hours in which there are different answers.
func contestedHours(sightings []sighting) (hours []usage.Hour) {
	for i, a := range sightings {
		for _, b := range sightings[:i] {
			for hour := max(a.span.From, b.span.From); a.answer != b.answer && hour < min(a.span.To, b.span.To); hour++ {
				hours = append(hours, hour)
			}
		}
	}
	slices.Sort(hours)
	return slices.Compact(hours)
}

// timeline puts a subject's answers in order. The first also holds before it was seen, and the last after.
func (c *census) timeline(about subject) []change {
	sightings := c.sightings[about]
	if len(sightings) == 0 {
		return nil
	}
	var line []change
	contested := contestedHours(sightings)
	for _, s := range sightings {
		resumes := true
		for hour := s.span.From; hour < s.span.To; hour++ {
			_, isContested := slices.BinarySearch(contested, hour)
			if resumes && !isContested {
				line = append(line, change{answer: s.answer, after: startOf(hour)})
			}
			resumes = isContested
		}
	}
	line = append(line, c.changes[about]...)
	slices.SortFunc(line, func(a, b change) int { return cmp.Or(cmp.Compare(a.after, b.after), a.compare(b.answer)) })
	return slices.CompactFunc(line, func(a, b change) bool { return a.answer == b.answer })
}

// lineage is the owners just after one instant: those that Prometheus saw, and else the snapshot's.
type lineage struct {
	snapshot  *cluster.Snapshot
	timelines map[subject][]change
	after     promql.Millis
	// until is the next change of any answer that was given.
	until promql.Millis
}

const never = promql.Millis(math.MaxInt64)

func (l *lineage) answer(about subject) (answer, bool) {
	line := l.timelines[about]
	for len(line) > 1 && line[1].after <= l.after {
		line = line[1:]
	}
	if len(line) > 1 {
		l.until = min(l.until, line[1].after)
	}
	if len(line) == 0 {
		return answer{}, false
	}
	return line[0].answer, true
}

// Controller implements cluster.Lineage.
func (l *lineage) Controller(object cluster.Key) (cluster.Ref, bool) {
	if owner, seen := l.answer(subject{object: object}); seen {
		return cluster.Ref{Kind: owner.kind, Name: owner.name}, owner.name != ""
	}
	return l.snapshot.Controller(object)
}

// PodLabel implements cluster.Lineage.
func (l *lineage) PodLabel(pod cluster.Key, label string) string {
	if value, seen := l.answer(subject{object: pod, label: label}); seen {
		return value.name
	}
	return l.snapshot.PodLabel(pod, label)
}
