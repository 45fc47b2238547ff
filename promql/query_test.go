package promql

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"pgregory.net/rapid"

	"plimsoll.dev/plimsoll/config"
)

func client(selector string) (*Client, error) {
	return NewClient(&url.URL{Scheme: "http", Host: "prometheus.invalid"}, nil, selector, config.Default().History)
}

func TestSelectorsAreParsedNotPasted(t *testing.T) {
	for _, text := range []string{`cluster="east",env!~"a|b"`, ` { env!~'a|b' , cluster = "east", } `} {
		if c, err := client(text); err != nil || c.Selector() != `cluster="east",env!~"a|b"` {
			t.Errorf("%s: got %v", text, err)
		}
	}
	for _, text := range []string{`east`, `cluster=east`, `a="b"} or up{`, `__name__="up"`, `a=~"("`, `up{a="b"}`} {
		if _, err := client(text); err == nil || !strings.Contains(err.Error(), "--prometheus-selector") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func parsed(t rapid.TB, s selection) []*labels.Matcher {
	matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(s.String())
	if err != nil {
		t.Fatalf("%s: %v", s, err)
	}
	return matchers
}

func TestNamesStayText(t *testing.T) {
	const odd = `a"} or up{b=~".*\`
	c, _ := client("")
	r := &Reader{client: c, Survey: &Survey{}}
	matchers := parsed(t, r.selection(Query{Metric: "k8s.cpu.time", Namespaces: []string{odd, "shop"}, Names: NameFilter{Prefixes: []string{odd}}}))
	accepts := func(namespace string) bool {
		series := map[string]string{"__name__": "k8s.cpu.time", "namespace": namespace, "pod": odd + "-1", "container": "app"}
		return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(series[m.Name]) })
	}
	if !accepts(odd) || accepts("other") {
		t.Errorf("got %v", matchers)
	}
}

// However far a filter is halved, a name passes just one half, here and on the server, and known names end up apart.
func TestHalvesPartitionNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.StringMatching(`([ab0][-.ab0]{0,2})?[a-z0-9](-pg-0)?`)
		name, known := names.Draw(t, "name"), rapid.SliceOfNDistinct(names, 0, 12, rapid.ID).Draw(t, "known")
		var filter NameFilter
		if prefixes := rapid.SliceOfN(rapid.StringMatching(`[ab0][-.ab0]?`), 0, 4).Draw(t, "prefixes"); len(prefixes) > 0 {
			filter = WithPrefixes(append(prefixes, name)...)
		}
		for {
			known = slices.DeleteFunc(known, func(other string) bool { return !filter.Passes(other) })
			first, second, ok := filter.Halves(known)
			if !ok {
				break
			}
			if first.Passes(name) == second.Passes(name) {
				t.Fatalf("%+v and %+v agree", first, second)
			}
			for _, half := range []NameFilter{first, second} {
				matchers := parsed(t, selection{metric: "up", matchers: half.matchers("pod")})
				if refused := slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.Name == "pod" && !m.Matches(name) }); refused == half.Passes(name) {
					t.Fatalf("%v disagrees with %+v", matchers, half)
				}
				if half.Passes(name) {
					filter = half
				}
			}
		}
		if len(known) > 1 {
			t.Fatalf("%+v cannot part %q", filter, known)
		}
	})
}

func TestSamplesOutOfOrderAreSortedAndCountOnce(t *testing.T) {
	got := usable([]Sample{{30, 3}, {10, 1}, {20, 2}, {30, 4}, {40, 5}}, 10, 30)
	if want := []Sample{{20, 2}, {30, 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRetryAfterInBothSpellings(t *testing.T) {
	inAnHour := retryAfter(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
	if retryAfter("7") != 7*time.Second || retryAfter("soon") != 0 || retryAfter("-1") != 0 || inAnHour.Round(10*time.Minute) != time.Hour {
		t.Errorf("got %v, %v, %v and %v", retryAfter("7"), retryAfter("soon"), retryAfter("-1"), inAnHour)
	}
}
