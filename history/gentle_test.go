package history_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/history"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
	"plimsoll.dev/plimsoll/usage"
)

func TestHowTimeAndNamesAreCutChangesNothing(t *testing.T) {
	r := messy(t).by(config.ReadPromQL).only("timing", "kills", "recurring")
	r.MaxSamples = 3000 // less than an hour of these pods
	got := r.whole(t)
	same(t, got, reference(t))
	if got.Stats.Queries < 48*2*5 {
		t.Errorf("%d queries: the read was not cut into parts of hours", got.Stats.Queries)
	}
}

// asks reports whether a call is a PromQL query of the read proper, not of the survey, for a metric.
func (c call) asks(metric string) bool {
	query := c.form.Get("query")
	return strings.Contains(query, metric+"{") && strings.Contains(query, `exported_namespace=""`) && !strings.HasPrefix(query, "count")
}

func TestASampleLimitIsAskedForOrLearnt(t *testing.T) {
	w := world.New(1)
	cart := w.Deployment("cart", 60)
	for i := range 60 {
		cart.Pod("n1").Use(0.25, float64(100+i)*mi)
	}
	s := serve(t, w, "--query.max-samples=12000")
	want := s.by(config.ReadRemote).whole(t)
	for _, told := range []bool{true, false} {
		var refusals atomic.Int64
		got := s.by(config.ReadPromQL).through(t, func(c call) {
			if !told && strings.HasSuffix(c.request.URL.Path, "/flags") {
				http.NotFound(c, c.request)
				return
			}
			body := c.fetch()
			if bytes.Contains(body, []byte("too many samples")) {
				refusals.Add(1)
				c.WriteHeader(http.StatusUnprocessableEntity)
			}
			_, _ = c.Write(body)
		}).whole(t)
		same(t, got, want)
		if n := refusals.Load(); (n == 0) != told || n > 6 {
			t.Errorf("told the limit: %v; refused %d times", told, n)
		}
	}
}

func TestTheSurveyNarrowsUnderALimitOnSeries(t *testing.T) {
	w := world.New(1)
	w.Scrape = 5 * minute
	set := w.Workload(world.Spec{Name: "db", Kind: "StatefulSet"}) // every name ends in a digit
	for range 40 {
		set.AddPod(world.Life{Start: -hour}).Use(0.25, mi)
	}
	r := serve(t, w).by(config.ReadPromQL)
	got := r.through(t, func(c call) {
		query := c.form.Get("query")
		selectsNone := strings.Contains(query, `exported_namespace="shop"`)
		if strings.Contains(query, cpuMetric) && !strings.Contains(query, ",pod") && !selectsNone {
			http.Error(c, "the query exceeded the maximum number of series", http.StatusUnprocessableEntity)
			return
		}
		c.pass()
	}).whole(t)
	same(t, got, r.whole(t))
}

func TestASeriesLimitCutsByName(t *testing.T) {
	got := messy(t).by(config.ReadPromQL).only("dups").through(t, func(c call) {
		body := c.fetch()
		if bytes.Count(body, []byte(`"metric"`)) > 4 && !strings.HasPrefix(c.form.Get("query"), "count") {
			http.Error(c, "the query exceeded the maximum number of series (limit: 4) (err-mimir-max-series-per-query)", http.StatusUnprocessableEntity)
			return
		}
		_, _ = c.Write(body)
	}).whole(t)
	same(t, got, reference(t))
}

func TestALargeNamespaceIsReadInBatchesWithShortQueries(t *testing.T) {
	w := world.New(1)
	w.Scrape = 5 * minute
	for i := range 150 {
		wl := w.Deployment(fmt.Sprint("service-", i), 1) // service-1 is a prefix of service-10
		wl.AddPod(world.Life{Start: -3 * hour, End: -hour}).Use(0.1, float64(1+i)*mi)
	}
	crowd := w.Deployment("crowd", 400)
	for range 400 {
		crowd.AddPod(world.Life{Start: -hour}).Use(0.1, mi)
	}
	var mu sync.Mutex
	var longest, inFlight, mostInFlight int
	r := serve(t, w).by(config.ReadPromQL).through(t, func(c call) {
		mu.Lock()
		inFlight++
		longest, mostInFlight = max(longest, len(c.form.Get("query"))), max(mostInFlight, inFlight)
		mu.Unlock()
		body := c.fetch()
		mu.Lock()
		inFlight--
		mu.Unlock()
		_, _ = c.Write(body)
	})
	r.Concurrency = 2
	got := r.whole(t)
	for i := range 150 {
		sum := total(got.of(t, fmt.Sprint("service-", i)), "app")
		equal(t, "memory", sum.memory, usage.Bytes(1+i)*mi)
		equal(t, "pod-minutes", sum.steady+sum.starting, 120)
	}
	equal(t, "the crowd's pods", got.of(t, "crowd").Slices[1].PeakPods(), 400)
	if longest > 1200 || mostInFlight > 2 {
		t.Errorf("the longest query has %d bytes, and %d were in flight", longest, mostInFlight)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	status := func(code int) func(call) { return func(c call) { http.Error(c, "not now", code) } }
	for name, fault := range map[string]func(call){
		"429": status(429), "500": status(500), "502": status(502), "503": status(503), "504": status(504),
		"no answer": func(call) { panic(http.ErrAbortHandler) },
		"cut off": func(c call) {
			body := c.fetch()
			_, _ = c.Write(body[:len(body)*2/3])
			_ = http.NewResponseController(c.ResponseWriter).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		for _, path := range []config.ReadPath{config.ReadPromQL, config.ReadRemote} {
			t.Run(name+"/"+string(path), func(t *testing.T) {
				var seen sync.Map
				var faults atomic.Int64
				same(t, messy(t).by(path).only("recurring").through(t, func(c call) {
					// The first try of each of the first few requests fails.
					isRead := c.asks(cpuMetric) || c.asks(memoryMetric) || (c.form == nil && name != "504")
					if _, again := seen.LoadOrStore(string(c.body), true); isRead && !again && faults.Add(1) <= 12 {
						fault(c)
						return
					}
					c.pass()
				}).whole(t), reference(t))
			})
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	var refused atomic.Pointer[time.Time]
	messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
		if at := refused.Load(); at != nil && time.Since(*at) < time.Second {
			t.Errorf("asked again after %s", time.Since(*at))
		}
		if c.asks(cpuMetric) && refused.CompareAndSwap(nil, new(time.Now())) {
			c.Header().Set("Retry-After", "1")
			http.Error(c, "slow down", http.StatusTooManyRequests)
			return
		}
		c.pass()
	}).whole(t)
	equal(t, "refused", refused.Load() != nil, true)
}

func TestASlowAnswerIsWaitedFor(t *testing.T) {
	t.Parallel()
	r := messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
		body := c.fetch()
		for ; c.asks(cpuMetric) && len(body) > 10_000; body = body[10_000:] {
			_, _ = c.Write(body[:10_000])
			_ = http.NewResponseController(c.ResponseWriter).Flush()
			time.Sleep(250 * time.Millisecond)
		}
		_, _ = c.Write(body)
	})
	r.Timeout = config.Duration(2 * time.Second) // shorter than the whole answer takes
	same(t, r.whole(t), reference(t))
}

func TestLastingFaultsMakeHistoriesPartialAndStoreNothing(t *testing.T) {
	t.Parallel()
	amend := func(field string) func(call) {
		return func(c call) { _, _ = c.Write(bytes.Replace(c.fetch(), []byte("{"), []byte("{"+field+","), 1)) }
	}
	for name, c := range map[string]struct {
		fault func(call)
		says  string
	}{
		"warning":   {amend(`"warnings":["store-1 is\u001b[31m down"]`), `store-1 is\x1b[31m down`},
		"isPartial": {amend(`"isPartial":true`), "partial"},
		"500":       {func(c call) { http.Error(c, "broken", http.StatusInternalServerError) }, "500"},
		"403":       {func(c call) { http.Error(c, "no", http.StatusForbidden) }, "credentials"},
		"too large": {func(c call) { http.Error(c, "too many samples", http.StatusUnprocessableEntity) }, "too many samples"},
		"truncated": {func(c call) { _, _ = c.Write(bytes.TrimSuffix(c.fetch(), []byte("}"))) }, "cut off"},
		"hanging":   {func(c call) { <-c.request.Context().Done() }, "sent nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := newStore(t)
			r := messy(t).by(config.ReadPromQL).only("recurring").with(store)
			faulty := r.through(t, func(call call) {
				if call.asks(memoryMetric) {
					c.fault(call)
					return
				}
				call.pass()
			})
			if name == "hanging" {
				faulty.Timeout = config.Duration(2 * time.Second)
			}
			got, err := faulty.try(t)
			testenv.Must(t, err)
			equal(t, "partial", []bool{got.Partial, got.of(t, "Database/db").Partial}, []bool{true, true})
			contains(t, got.warning(history.ReadFailed), "2 of 2 workloads", c.says)

			after := r.whole(t)
			equal(t, "hours from the store", after.Stats.StoredHours, 0)
			same(t, after, reference(t))
		})
	}
}

func TestOnlyTheBatchThatFailedIsPartial(t *testing.T) {
	r := messy(t).by(config.ReadPromQL).only("recurring", "renamed").through(t, func(c call) {
		if c.asks(cpuMetric) && strings.Contains(c.form.Get("query"), "renamed") {
			http.Error(c, "broken", http.StatusInternalServerError)
			return
		}
		c.pass()
	})
	r.Window = 70 * config.Day // so long that two workloads fill a batch
	got, err := r.try(t)
	testenv.Must(t, err)
	equal(t, "partial", []bool{got.of(t, "Database/db").Partial, got.of(t, "exported").Partial}, []bool{false, true})
}

// failsForEveryWorkload reads a window so long that there are many batches to give up on.
func (r reading) failsForEveryWorkload(t *testing.T) {
	t.Helper()
	r.Window, r.Concurrency = 400*config.Day, 1
	got, err := r.try(t)
	testenv.Must(t, err)
	contains(t, got.warning(history.ReadFailed), fmt.Sprintf("%d of %[1]d workloads", len(got.histories)))
}

func TestAServerThatDiesIsGivenUpOn(t *testing.T) {
	var dead atomic.Bool
	var asked atomic.Int64
	r := messy(t).by(config.ReadPromQL).through(t, func(c call) {
		if dead.Load() || c.asks("kube_pod_owner") {
			dead.Store(true)
			asked.Add(1)
			http.Error(c, "down", http.StatusBadGateway)
			return
		}
		c.pass()
	})
	r.failsForEveryWorkload(t)
	if asked.Load() > 25 {
		t.Errorf("a dead server was asked %d times", asked.Load())
	}
}

func TestAutoTurnsToPromQLWhenRemoteReadFails(t *testing.T) {
	for _, working := range []int64{0, 1, 5} {
		var reads atomic.Int64
		r := messy(t).by(config.ReadAuto).only("recurring").through(t, func(c call) {
			if c.form == nil && reads.Add(1) > working {
				http.Error(c, "unsupported path", http.StatusBadRequest)
				return
			}
			c.pass()
		})
		got := r.whole(t)
		equal(t, "path", got.Stats.Path, config.ReadPromQL)
		same(t, got, reference(t))
		r.Read = config.ReadRemote
		fails(t, r, "remote read does not work", "--read promql")
	}
}

func TestAServerThatRefusesOtherServersParameters(t *testing.T) {
	same(t, messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
		if c.form.Has("partial_response") {
			http.Error(c, `Unknown name "partial_response"`, http.StatusBadRequest)
			return
		}
		c.pass()
	}).whole(t), reference(t))
}

func TestAnUnusableServerEndsTheRunWithOneSentence(t *testing.T) {
	r := messy(t).by(config.ReadAuto)
	fails(t, r.through(t, func(c call) { http.Error(c, "bad token", http.StatusUnauthorized) }), "401", "credentials")
	fails(t, r.through(t, func(c call) { _, _ = fmt.Fprint(c, "<html>Sign in</html>") }), "does not answer as Prometheus does")
	r.url += "/graph-ui"
	fails(t, r, "404", "path prefix")

	stopped := promtest.Start(t, small())
	stopped.Stop(syscall.SIGKILL)
	r.url = strings.Replace(stopped.URL, "//", "//user:hunter2@", 1) + "?key=hunter2"
	fails(t, r, "could not be reached", "--prometheus-url")
	if _, err := r.try(t); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v has the password", err)
	}
}

func TestCancellingEndsTheRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := messy(t).by(config.ReadPromQL).through(t, func(c call) {
		if c.asks(cpuMetric) {
			cancel()
			<-c.request.Context().Done()
			return
		}
		c.pass()
	})
	_, err := r.loader(t).Each(ctx, r.snapshot, r.snapshot.Workloads, func(w *cluster.Workload, _ usage.History) { t.Errorf("visited %s", w.Key) })
	equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}

func TestProgressIsDrawn(t *testing.T) {
	screen := &screen{drawn: make(chan struct{})}
	r := messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
		if c.asks(cpuMetric) {
			<-screen.drawn
		}
		c.pass()
	})
	r.progress = screen
	r.whole(t)
	contains(t, screen.first, "Reading history", "0 of 2 workloads")
}

type screen struct {
	first string
	drawn chan struct{}
}

func (s *screen) Write(text []byte) (int, error) {
	if s.first == "" && len(text) > 0 {
		s.first = string(text)
		close(s.drawn)
	}
	return len(text), nil
}
