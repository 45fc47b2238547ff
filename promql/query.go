package promql

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"plimsoll.dev/plimsoll/config"
)

// Millis is an instant in Unix milliseconds, or a length of time in milliseconds.
type Millis = int64

// Lengths of time.
const (
	Second Millis = 1000
	Minute        = 60 * Second
	Hour          = 60 * Minute
)

// Sample is a finite value at an instant.
type Sample struct {
	At    Millis
	Value float64
}

// Series is valid during the call that it is passed to, except for its strings and labels, which may be kept.
type Series struct {
	// Namespace, Pod and Container are taken from whichever labels hold them on this server.
	Namespace, Pod, Container string
	Labels                    map[string]string
	// Samples rise in time, and there is at least one.
	Samples []Sample
}

// Source is the exporter of a metric.
type Source int

// The exporters.
const (
	CAdvisor Source = iota
	KubeState
)

// Detail says which of a series's samples are wanted.
type Detail int

// The hourly details give one sample an hour, stamped with the hour's end.
const (
	Raw Detail = iota
	HourlyMax
	// HourlyPresence is HourlyMax for a series whose value means nothing.
	HourlyPresence
)

// Query selects the samples of one metric after From, up to and with To.
type Query struct {
	Metric string
	Source Source
	// Equal holds further labels that the series must have.
	Equal      map[string]string
	Namespaces []string
	Names      NameFilter
	// NameLabel is the label that Names applies to. It is empty for the pod's.
	NameLabel string
	// From is a whole hour unless Detail is Raw.
	From, To Millis
	Detail   Detail
	// Exported reads the series whose labels a scrape job renamed to exported_namespace and so on.
	Exported bool
}

// NameFilter narrows a query to some names, in text that does not grow with their number. The zero value passes all.
// It only spares the server work: it never says whose a pod is.
type NameFilter struct {
	Prefixes []string
	// endings holds, for the last character and the one before it, a range of nameCharacters. Zero means any.
	endings [2]struct{ from, to int }
}

// nameCharacters are those of an object's name.
const nameCharacters = "0123456789abcdefghijklmnopqrstuvwxyz.-"

// Halves cuts the filter in two by how names end. It is false when that can be done no more.
func (f NameFilter) Halves() (first, second NameFilter, ok bool) {
	for i, ending := range f.endings {
		ending.to = cmp.Or(ending.to, len(nameCharacters))
		if middle := (ending.from + ending.to) / 2; middle > ending.from {
			first, second = f, f
			first.endings[i].to = middle
			second.endings[i].from, second.endings[i].to = middle, ending.to
			return first, second, true
		}
	}
	return f, f, false
}

// Passes reports whether the filter lets a name through.
func (f NameFilter) Passes(name string) bool {
	for i, ending := range f.endings {
		place := 0 // where a name that is too short goes
		if i < len(name) {
			place = strings.IndexByte(nameCharacters, name[len(name)-1-i])
		}
		if ending.to > 0 && (place < ending.from || place >= ending.to) {
			return false
		}
	}
	return len(f.Prefixes) == 0 || slices.ContainsFunc(f.Prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (f NameFilter) matchers(label string) (all []*labels.Matcher) {
	if len(f.Prefixes) > 0 {
		all = append(all, matcher(label, labels.MatchRegexp, "("+anyOf(f.Prefixes)+").*"))
	}
	class := func(i int) string { return "[" + nameCharacters[f.endings[i].from:f.endings[i].to] + "]" }
	switch {
	case f.endings[1].to > 0 && f.endings[1].from == 0:
		all = append(all, matcher(label, labels.MatchRegexp, "(.*"+class(1)+")?"+class(0)))
	case f.endings[1].to > 0:
		all = append(all, matcher(label, labels.MatchRegexp, ".*"+class(1)+class(0)))
	case f.endings[0].to > 0:
		all = append(all, matcher(label, labels.MatchRegexp, ".*"+class(0)))
	}
	return all
}

// matcher is only ever spelled or sent, so its expression is not compiled.
func matcher(name string, kind labels.MatchType, value string) *labels.Matcher {
	return &labels.Matcher{Name: name, Type: kind, Value: value}
}

func anyOf(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	return strings.Join(quoted, "|")
}

func oneOf(label string, values []string) *labels.Matcher {
	if len(values) == 1 {
		return matcher(label, labels.MatchEqual, values[0])
	}
	return matcher(label, labels.MatchRegexp, anyOf(values))
}

// exported is the name that Prometheus gives a scraped label when the target has one of the same name.
func exported(label string) string { return "exported_" + label }

func (c *Client) labelsOf(source Source) config.ObjectLabels {
	if source == KubeState {
		return c.settings.Labels.State
	}
	return c.settings.Labels.ObjectLabels
}

// realContainers leaves out the rows of a pod's own cgroup and of its pause container.
func realContainers(label string) []*labels.Matcher {
	return []*labels.Matcher{matcher(label, labels.MatchNotEqual, ""), matcher(label, labels.MatchNotEqual, pauseContainer)}
}

const pauseContainer = "POD"

func parseSelector(selector string) ([]*labels.Matcher, error) {
	text := strings.TrimSpace(selector)
	if text == "" {
		return nil, nil
	}
	if !strings.HasPrefix(text, "{") {
		text = "{" + text + "}"
	}
	matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(text)
	if err != nil || slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel }) {
		return nil, fmt.Errorf(`prometheus.selector (--prometheus-selector) is %q, which is not a list of label matchers: write it like cluster="east",env!="test"`, selector)
	}
	slices.SortFunc(matchers, func(a, b *labels.Matcher) int { return cmp.Compare(a.String(), b.String()) })
	return matchers, nil
}

func joinMatchers(matchers []*labels.Matcher) string {
	texts := make([]string, len(matchers))
	for i, m := range matchers {
		texts[i] = m.String()
	}
	return strings.Join(texts, ",")
}

// selection is one exact metric name with its matchers.
type selection struct {
	metric   string
	matchers []*labels.Matcher
}

func (c *Client) selection(metric string, matchers ...*labels.Matcher) selection {
	return selection{metric: metric, matchers: slices.Concat(c.selector, matchers)}
}

func (s selection) with(matchers ...*labels.Matcher) selection {
	return selection{metric: s.metric, matchers: slices.Concat(s.matchers, matchers)}
}

func (s selection) String() string {
	if model.LegacyValidation.IsValidMetricName(s.metric) {
		return s.metric + "{" + joinMatchers(s.matchers) + "}"
	}
	return "{" + joinMatchers(s.with(matcher(model.MetricNameLabel, labels.MatchEqual, s.metric)).matchers) + "}"
}

// over is the range selector.
func (s selection) over(length Millis) string {
	if length%Second == 0 {
		return fmt.Sprintf("%s[%ds]", s, length/Second)
	}
	return fmt.Sprintf("%s[%dms]", s, length)
}

func seconds(at Millis) string { return strconv.FormatFloat(float64(at)/1000, 'f', -1, 64) }

func duration(length Millis) time.Duration { return time.Duration(length) * time.Millisecond }

// HourEnd is the end of the hour that holds an instant. An hour includes its end.
func HourEnd(at Millis) Millis { return (at + Hour - 1) / Hour * Hour }
