package promql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"plimsoll.dev/plimsoll/config"
)

// Scope says where a survey looks.
type Scope struct {
	Now time.Time
	// Namespaces, if any, are looked at alone when the server refuses a question about all of them.
	Namespaces []string
}

// Survey is what a server has.
type Survey struct {
	// Version is empty for a server that does not say.
	Version string
	// SampleLimit is the server's limit for one query, or zero if it does not say.
	SampleLimit int
	// ClosedRanges is true where a range includes its start, as before Prometheus 3.
	ClosedRanges bool
	// RemoteRead says that streamed remote read works, and RemoteReadProblem why not. With --read promql, a run tries neither.
	RemoteRead        bool
	RemoteReadProblem string

	// Problem is why no run can use the server, with the cure. The fields below may then be unset.
	Problem error
	// SampledAt is a time that the newest cAdvisor samples are not much older than. It is the scope's Now when all is well.
	SampledAt time.Time
	// ScrapeInterval is zero when no series has two samples.
	ScrapeInterval time.Duration
	// Copies is how many series report one container: more than one with doubled scrape jobs or HA replicas.
	Copies int
	// OldLabels says that the series have pod_name and container_name, as before Kubernetes 1.16.
	OldLabels bool
	// Clusters holds, sorted, the values of ClusterLabel when there are several.
	ClusterLabel string
	Clusters     []string
	// Sources is indexed by Source.
	Sources [2]Labelling
	// Metrics is filled by Client.Survey only.
	Metrics []Metric
	// Warnings are the server's own, sorted.
	Warnings []string

	// clusterLabels are those that the selector leaves open.
	clusterLabels []string
}

// Labelling says how an exporter's series name their container. Both ways can be met on one server.
type Labelling struct {
	Plain bool
	// Exported says that a scrape job without honor_labels has renamed them to ExportedLabels.
	Exported       bool
	ExportedLabels config.ObjectLabels
}

// recent is how far back a survey looks first.
const recent = 15 * Minute

// surveyor asks a survey's questions. The first failure sticks, and later questions are not sent.
type surveyor struct {
	*Client
	found *Survey
	scope Scope
	// The questions are about the length of time up to at.
	at, length Millis
	err        error
}

// Survey finds what the server has. An error means that it could not be asked; see also Survey.Problem.
func (c *Client) Survey(ctx context.Context, scope Scope) (*Survey, error) {
	s := c.surveyor(ctx, scope, true)
	for _, metric := range metrics(c.settings.Metrics) {
		if s.err != nil {
			break
		}
		selected := c.selection(metric.Name)
		for _, row := range s.askOrNarrow(ctx, "count(count_over_time(%s))", selected, metric.Source) {
			metric.Series = int(row.Samples[0].Value)
		}
		if errors.Is(s.err, ErrTooLarge) {
			metric.Series, s.err = -1, nil
		}
		s.found.Metrics = append(s.found.Metrics, metric)
	}
	return s.result()
}

func (c *Client) essentials(ctx context.Context, scope Scope) (*Survey, error) {
	return c.surveyor(ctx, scope, c.settings.Read != config.ReadPromQL).result()
}

func (s *surveyor) result() (*Survey, error) {
	switch {
	case errors.Is(s.err, ErrRefused) && statusOf(s.err) != 0:
		return nil, failf(ErrRefused, "%v: give the URL under which /api/v1/query lies, with any path prefix", s.err)
	case s.err != nil && statusOf(s.err) != 0 && !errors.Is(s.err, ErrDenied):
		return nil, fmt.Errorf("%w: see to the server's health and limits, then run again", s.err)
	case s.err != nil:
		return nil, s.err
	}
	slices.Sort(s.found.Warnings)
	s.found.Warnings = slices.Compact(s.found.Warnings)
	return s.found, nil
}

func statusOf(err error) int {
	if f := (*failure)(nil); errors.As(err, &f) {
		return f.status
	}
	return 0
}

func (c *Client) surveyor(ctx context.Context, scope Scope, tryRemote bool) *surveyor {
	c.resume()
	s := &surveyor{Client: c, found: &Survey{SampledAt: scope.Now, Copies: 1}, scope: scope, at: scope.Now.UnixMilli(), length: recent}
	for _, label := range c.settings.Labels.Clusters {
		if !slices.ContainsFunc(c.selector, func(m *labels.Matcher) bool { return m.Name == label }) {
			s.found.clusterLabels = append(s.found.clusterLabels, label)
		}
	}
	if s.greet(ctx); s.err != nil {
		return s
	}
	s.describeServer(ctx)
	metric, namespaces := s.findContainers(ctx)
	if len(namespaces) == 0 {
		s.explainAbsence(ctx)
		return s
	}
	s.findClusters(namespaces)
	s.findLabelling(ctx, metric, namespaces)
	if witness := s.measureScrapes(ctx, metric, namespaces); tryRemote && s.err == nil {
		s.tryRemoteRead(ctx, witness)
	}
	return s
}

// ask evaluates a query at the survey's instant.
func (s *surveyor) ask(ctx context.Context, query string) []Series {
	return s.collect(func(visit visitor) error { return s.instant(ctx, query, s.at, visit) })
}

func (s *surveyor) collect(send func(visitor) error) (rows []Series) {
	if s.err != nil {
		return nil
	}
	s.err = send(func(found map[string]string, samples []Sample) {
		if samples = usable(samples, 0, HourEnd(s.at)+Hour); len(samples) > 0 {
			rows = append(rows, Series{Labels: found, Samples: slices.Clone(samples)})
		}
	})
	if errors.Is(s.err, ErrIncomplete) {
		s.found.Warnings, s.err = append(s.found.Warnings, s.err.Error()), nil
	}
	slices.SortFunc(rows, func(a, b Series) int { return labels.Compare(labels.FromMap(a.Labels), labels.FromMap(b.Labels)) })
	return rows
}

// askOrNarrow asks about all series or, if that is too much, about some. The format takes a range selector.
func (s *surveyor) askOrNarrow(ctx context.Context, format string, selected selection, source Source) []Series {
	ask := func(narrowing ...*labels.Matcher) []Series {
		return s.ask(ctx, fmt.Sprintf(format, selected.with(narrowing...).over(s.length)))
	}
	rows := ask()
	if !errors.Is(s.err, ErrTooLarge) {
		return rows
	}
	names := s.labelsOf(source)
	if few := s.scope.Namespaces[:min(16, len(s.scope.Namespaces))]; len(few) > 0 {
		s.err = nil
		if rows = ask(oneOf(names.Namespace, few)); len(rows) > 0 || (s.err != nil && !errors.Is(s.err, ErrTooLarge)) {
			return rows
		}
	}
	// What remains is to take ever fewer pods. Where one half has none, they are in the other.
	for first, second, more := (NameFilter{}).Halves(); more; first, second, more = first.Halves() {
		s.err = nil
		if rows = ask(first.matchers(names.Pod)...); len(rows) == 0 && s.err == nil {
			first = second
			rows = ask(first.matchers(names.Pod)...)
		}
		if !errors.Is(s.err, ErrTooLarge) {
			break
		}
	}
	return rows
}

// greet makes first contact, with a question that needs no data: how many steps a one-step range holds.
func (s *surveyor) greet(ctx context.Context) {
	ask := func() []Series {
		const always = "(count(plimsoll_greeting) or vector(1))" // Azure refuses a query that names no metric
		return s.collect(func(visit visitor) error {
			return s.instant(ctx, "count_over_time("+always+"[1m:1m])", s.at/Hour*Hour-Hour, visit)
		})
	}
	rows := ask()
	if statusOf(s.err) == http.StatusBadRequest && !s.plain.Swap(true) {
		s.err = nil
		if rows = ask(); s.err != nil {
			s.plain.Store(false) // the parameters were not the cause
		}
	}
	if status := statusOf(s.err); status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		s.err = nil // a server without subqueries is taken to have open ranges, which loses no sample
	}
	s.found.ClosedRanges = len(rows) == 1 && rows[0].Samples[0].Value == 2
}

// describeServer asks what only some servers tell.
func (s *surveyor) describeServer(ctx context.Context) {
	client, err := api.NewClient(api.Config{Address: s.base.String(), Client: s.http})
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(5*time.Second, s.settings.Timeout.Std()))
	defer cancel()
	status := v1.NewAPI(client)
	if build, err := status.Buildinfo(ctx); err == nil {
		s.found.Version = build.Version
	}
	if flags, err := status.Flags(ctx); err == nil {
		s.found.SampleLimit, _ = strconv.Atoi(flags["query.max-samples"]) // zero says that it is not known
	}
}

func (s *surveyor) containers(metric string) selection {
	names := s.labelsOf(CAdvisor)
	return s.selection(metric, realContainers(names.Container)...)
}

// findContainers counts the newest series of CPU, or else of memory, by namespace and cluster.
func (s *surveyor) findContainers(ctx context.Context) (metric string, namespaces []Series) {
	names := s.labelsOf(CAdvisor)
	by := append([]string{names.Namespace, exported(names.Namespace)}, s.found.clusterLabels...)
	for i, label := range by {
		if !model.LegacyValidation.IsValidLabelName(label) {
			by[i] = strings.ReplaceAll(strconv.Quote(label), "%", "%%")
		}
	}
	count := func(metric string) []Series {
		rows := s.askOrNarrow(ctx, "count by ("+strings.Join(by, ",")+") (count_over_time(%s))", s.containers(metric), CAdvisor)
		return slices.DeleteFunc(rows, func(row Series) bool { return s.identify(CAdvisor, row.Labels).Namespace == "" })
	}
	usage := []string{s.settings.Metrics.CPU, s.settings.Metrics.Memory}
	for _, metric := range usage {
		if rows := count(metric); len(rows) > 0 {
			return metric, rows
		}
	}
	for _, metric := range usage {
		if end := s.lastHourWithSamples(ctx, s.containers(metric)); end > 0 {
			s.at, s.length, s.found.SampledAt = min(end, s.at), Hour, time.UnixMilli(end-Hour)
			return metric, count(metric)
		}
	}
	return "", nil
}

// lastHourWithSamples searches the window backwards, a day at a time. It gives the hour's end, or zero.
func (s *surveyor) lastHourWithSamples(ctx context.Context, selected selection) (end Millis) {
	const day = 24 * Hour
	oldest, length := s.at-s.settings.Window.Std().Milliseconds(), Hour
	if s.found.ClosedRanges {
		length-- // or a last sample on the hour would stand for the next hour, alone
	}
	for last := HourEnd(s.at); last > oldest && end == 0 && s.err == nil; last -= day {
		for _, row := range s.collect(func(visit visitor) error {
			return s.hourly(ctx, "count(count_over_time("+selected.over(length)+"))", last-day+Hour, last, visit)
		}) {
			end = row.Samples[len(row.Samples)-1].At
		}
	}
	return end
}

func (s *surveyor) explainAbsence(ctx context.Context) {
	cpu := s.settings.Metrics.CPU
	exists := func(selected selection) bool {
		return len(s.askOrNarrow(ctx, "count(count_over_time(%s))", selected, CAdvisor)) > 0
	}
	problem := func(format string, args ...any) {
		s.found.Problem = failf(ErrNoSeries, "Prometheus at %s %s", s.address, fmt.Sprintf(format, args...))
	}
	names := s.labelsOf(CAdvisor)
	switch {
	case names.Container != "container_name" && exists(s.selection(cpu, realContainers("container_name")...)):
		s.found.OldLabels = true
		problem("labels %s with the old pod_name and container_name: set history.labels.pod to pod_name and history.labels.container to container_name", cpu)
	case exists(s.selection(cpu)):
		problem("has %s, but not with the labels %s and %s: scrape the kubelets' /metrics/cadvisor, or give the labels' names in history.labels",
			cpu, names.Namespace, names.Container)
	case len(s.selector) > 0 && exists(selection{metric: cpu}):
		problem("has %s, but none that matches %s: correct --prometheus-selector, or leave it out if that is only an external label", cpu, s.Selector())
	case len(s.found.Warnings) > 0:
		s.found.Problem = failf(ErrNoSeries, "%s, and without any series of %s: mend the store that it names, then run again", s.found.Warnings[0], cpu)
	default:
		problem("has no cAdvisor series (%s) in the %s before %s: have it scrape the kubelets' /metrics/cadvisor, or point --prometheus-url at one that does",
			cpu, s.settings.Window, s.scope.Now.UTC().Format(time.RFC3339))
	}
}

func (s *surveyor) findClusters(namespaces []Series) {
	for _, label := range s.found.clusterLabels {
		values := map[string]bool{}
		for _, row := range namespaces {
			values[row.Labels[label]] = true
		}
		if len(values) > 1 {
			s.found.ClusterLabel, s.found.Clusters = label, slices.Sorted(maps.Keys(values))
			s.found.Problem = s.severalClusters(label, s.found.Clusters)
			return
		}
	}
}

func (c *Client) severalClusters(label string, values []string) error {
	const most = 20
	values = slices.Sorted(slices.Values(values))
	list := fmt.Sprintf("%q", values[:min(most, len(values))])
	if len(values) > most {
		list += fmt.Sprintf(" and %d more", len(values)-most)
	}
	return failf(ErrSeveralClusters, "Prometheus at %s holds several clusters, with %s %s: choose one with --prometheus-selector '%s'",
		c.address, label, list, matcher(label, labels.MatchEqual, cmp.Or(values...)))
}

func (s *surveyor) findLabelling(ctx context.Context, metric string, namespaces []Series) {
	renamed := exported(s.labelsOf(CAdvisor).Namespace)
	s.found.Sources[CAdvisor].Plain = slices.ContainsFunc(namespaces, func(row Series) bool { return row.Labels[renamed] == "" })
	if slices.ContainsFunc(namespaces, func(row Series) bool { return row.Labels[renamed] != "" }) {
		s.findExported(ctx, CAdvisor, s.containers(metric))
	}
	owners := s.selection(s.settings.Metrics.StatePrefix + PodOwner)
	s.findExported(ctx, KubeState, owners)
	plain := owners.with(matcher(exported(s.labelsOf(KubeState).Namespace), labels.MatchEqual, ""))
	s.found.Sources[KubeState].Plain = len(s.askOrNarrow(ctx, "count(count_over_time(%s))", plain, KubeState)) > 0
}

// findExported learns from one series which labels were renamed: only those that the scrape target has too.
func (s *surveyor) findExported(ctx context.Context, source Source, selected selection) {
	names := s.labelsOf(source)
	selected = selected.with(matcher(exported(names.Namespace), labels.MatchNotEqual, ""))
	for _, row := range s.askOrNarrow(ctx, "topk(1, count_over_time(%s))", selected, source) {
		actual := func(label string) string {
			if row.Labels[exported(label)] != "" {
				return exported(label)
			}
			return label
		}
		s.found.Sources[source].Exported = true
		s.found.Sources[source].ExportedLabels = config.ObjectLabels{
			Namespace: exported(names.Namespace), Pod: actual(names.Pod), Container: actual(names.Container),
		}
	}
}

// measureScrapes reads an hour of one long-lived container in a namespace of middling size, which it returns.
func (s *surveyor) measureScrapes(ctx context.Context, metric string, namespaces []Series) selection {
	slices.SortStableFunc(namespaces, func(a, b Series) int { return cmp.Compare(a.Samples[0].Value, b.Samples[0].Value) })
	same := func(selected selection, row Series, names ...string) selection {
		for _, name := range names {
			for _, label := range []string{name, exported(name)} {
				if value := row.Labels[label]; value != "" {
					selected = selected.with(matcher(label, labels.MatchEqual, value))
				}
			}
		}
		return selected
	}
	names := s.labelsOf(CAdvisor)
	namespace := same(s.containers(metric), namespaces[len(namespaces)/2], names.Namespace)
	busiest := s.askOrNarrow(ctx, "topk(1, count_over_time(%s))", namespace, CAdvisor)
	if len(busiest) == 0 {
		return namespace
	}
	if s.identify(CAdvisor, busiest[0].Labels).Pod == "" && s.found.Problem == nil {
		s.found.OldLabels = busiest[0].Labels["pod_name"] != ""
		s.found.Problem = failf(ErrNoSeries, "Prometheus at %s has %s without the label %s: set history.labels.pod to the label that names the pod, such as pod_name",
			s.address, metric, names.Pod)
	}
	witness := same(namespace, busiest[0], names.Pod, names.Container)
	var gaps []Millis
	rows := s.ask(ctx, witness.over(Hour))
	for _, row := range rows {
		for i := 1; i < len(row.Samples); i++ {
			gaps = append(gaps, row.Samples[i].At-row.Samples[i-1].At)
		}
	}
	if slices.Sort(gaps); len(gaps) > 0 {
		s.found.ScrapeInterval = duration(gaps[len(gaps)/2]).Round(time.Second)
		s.found.Copies = max(1, int((s.found.ScrapeInterval*time.Duration(len(gaps))).Round(time.Hour)/time.Hour))
	}
	return witness
}

// tryRemoteRead requires remote read to find series that PromQL found.
func (s *surveyor) tryRemoteRead(ctx context.Context, witness selection) {
	err := s.remoteRead(ctx, witness, s.at-Hour, s.at, Raw, func(map[string]string, []Sample) { s.found.RemoteRead = true })
	if err == nil && !s.found.RemoteRead {
		err = fmt.Errorf("remote read at %s lacks series that PromQL finds", s.address)
	}
	if err == nil {
		return
	}
	s.found.RemoteRead, s.found.RemoteReadProblem = false, err.Error()
	if s.settings.Read == config.ReadRemote && s.found.Problem == nil {
		s.found.Problem = failf(ErrRefused, "remote read does not work (%v): use --read auto or --read promql", err)
	}
}
