package report

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/internal/testenv"
)

// markup tries to leave each place that text has in the page.
const markup = `</script></title><!--"'><img id=injected src=/injected onerror=alert(1)>&amp;{{.}} #+%`

// inChromium runs a function of testdata/browser.js over the pages, and decodes what it returns.
func inChromium(t testing.TB, function string, pages map[string]string, answer any) {
	answers := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/":
			_, _ = io.WriteString(w, `<!doctype html><link rel=icon href="data:,"><body><script src=/browser.js></script>`)
		case path == "/browser.js":
			http.ServeFile(w, r, "testdata/browser.js")
		case path == "/answer":
			body, _ := io.ReadAll(r.Body)
			answers <- body
		case pages[path] != "":
			_, _ = io.WriteString(w, pages[path])
		default:
			t.Errorf("the report asked for %s", path)
		}
	}))
	t.Cleanup(server.Close)
	testenv.Start(t, testenv.ChromiumCommand(t, "--window-size=1400,1000", server.URL+"/?"+function))
	select {
	case body := <-answers:
		if err := json.Unmarshal(body, answer); err != nil {
			t.Fatalf("the browser answered %s", body)
		}
	case <-time.After(3 * time.Minute):
		t.Fatalf("the browser did not answer")
	}
}

func TestHTMLInChromium(t *testing.T) {
	html := Options{Format: HTML}
	var seen map[string]any
	inChromium(t, "tour", map[string]string{
		"/fleet": written(t, fleet(150, 10), html), "/empty": written(t, fleet(0, 0), html),
		"/hostile": written(t, withText(markup), html), "/long": written(t, withText(strings.Repeat("x", 253)), html),
	}, &seen)
	for what, want := range map[string]any{
		"totals":               "30|113,250 a month|777 a month",
		"first page":           "100 from app-0150",
		"after more":           "150 from app-0150",
		"by name":              "100 from app-0001",
		"by name, reversed":    "100 from app-0150",
		"in a namespace":       "75 from app-0150",
		"of a team":            "25 from app-0148",
		"of a kind":            "13 from app-0148",
		"searched":             "1 from app-0016",
		"tally":                "Showing 1 of 1. Requests freed by all that match: 160 a month.",
		"all risks":            "30 from app-0150",
		"pool":                 "10 → 10 nodes|10 → 8 nodes|777",
		"waves":                "Wave 1|node-0|Wave 2|node-5",
		"pool's blockers":      "400 a monthPodDisruptionBudget shop/auth allows no eviction.",
		"title":                "app-0150 Deployment in data",
		"charts drawn":         6.0,
		"first legend":         "UTC|95th percentile of each hour|median|request 1|advised 250m",
		"replay":               "Core-hours reserved|2,688|510",
		"patches":              "data_deployment_app-0150.yaml|data_horizontalpodautoscaler_app-0150.yaml",
		"copied the patch":     true,
		"closes and reopens":   true,
		"linked":               "app-0007 Deployment in shop",
		"dark differs":         true,
		"overflow on a phone":  0.0,
		"empty":                "No workload matches.",
		"hostile title":        markup + " " + markup + " in " + markup,
		"hostile cluster":      "Cluster " + markup,
		"elements injected":    0.0,
		"resources fetched":    0.0,
		"errors while touring": "",
	} {
		if seen[what] != want {
			t.Errorf("%s: got %v, want %v", what, seen[what], want)
		}
	}
}

func TestHTMLIsRepeatableAndCarriesTheChartLibrarysLicence(t *testing.T) {
	page := written(t, fleet(5, 5), Options{Format: HTML})
	if page != written(t, fleet(5, 5), Options{Format: HTML}) || !strings.Contains(page, "Copyright (c) 2022 Leon Sorokin") {
		t.Error("two reports differ, or the licence is missing")
	}
}

// BenchmarkHTMLOpens times a report of 2,000 workloads and 500 nodes from its request to its first frame with the table.
// A report of ten goes first, for comparison, and takes the browser's own start-up.
func BenchmarkHTMLOpens(b *testing.B) {
	started := time.Now()
	page := written(b, fleet(2000, 500), Options{Format: HTML})
	writing := time.Since(started)
	var took struct{ Small, Open, Sort, Detail float64 }
	for b.Loop() {
		inChromium(b, "time", map[string]string{"/small": written(b, fleet(10, 5), Options{Format: HTML}), "/fleet": page}, &took)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(page))/1e6, "MB")
	b.ReportMetric(float64(writing.Milliseconds()), "write-ms")
	b.ReportMetric(took.Small, "small-ms")
	b.ReportMetric(took.Open, "open-ms")
	b.ReportMetric(took.Sort, "sort-ms")
	b.ReportMetric(took.Detail, "detail-ms")
}
