package history_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/history"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/world"
	"plimsoll.dev/plimsoll/usage"
)

// tenants has one-pod StatefulSets, whose pods' names all end alike: 24 in one namespace, and 24 in one each.
var tenants = testenv.Shared(func(t testenv.TB) site {
	w := world.New(1)
	w.Scrape = 30 * time.Second
	for i := range 24 {
		name := fmt.Sprintf("a-tenant-with-a-rather-long-name-%d", i)
		workload(w, "shop", "StatefulSet", name+"-pg").AddPod(world.Life{Start: -hour}).Use(0.25, float64(1+i)*mi)
		workload(w, name, "StatefulSet", "pg").AddPod(world.Life{Start: -hour}).Use(0.25, float64(101+i)*mi)
	}
	return serve(t, w, "--query.max-samples=2000")
})

func TestPodsWhoseNamesEndAlikeFitUnderASampleLimit(t *testing.T) {
	got := tenants(t).by(config.ReadPromQL).whole(t)
	same(t, got, tenants(t).by(config.ReadRemote).whole(t))
	equal(t, "memory", total(got.of(t, "a-tenant-with-a-rather-long-name-7-pg"), "app").memory, usage.Bytes(8*mi))
}

func TestALimitOnAQuerysTextCutsItsLists(t *testing.T) {
	for status, window := range map[int]config.Duration{http.StatusRequestEntityTooLarge: config.Day, http.StatusRequestURITooLong: 10 * config.Day} {
		r := tenants(t).by(config.ReadRemote)
		r.Window = window // the longer one reads the large namespace by prefixes
		want := r.whole(t)
		var refusals atomic.Int64
		same(t, r.through(t, func(c call) {
			if len(c.body) > 500 || (c.form == nil && len(c.body) > 250) {
				refusals.Add(1)
				c.WriteHeader(status)
				return
			}
			c.pass()
		}).whole(t), want)
		equal(t, "some were refused", refusals.Load() > 0, true)
	}
}

func TestPassingTimeoutsAreRetriedFromTheFirstRequestOn(t *testing.T) {
	for status, text := range map[int]string{504: "<h1>Gateway Time-out</h1>", 503: "upstream connect error: connection timeout"} {
		var requests atomic.Int64
		r := messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
			if n := requests.Add(1); n <= 3 || n%3 == 0 {
				http.Error(c, text, status)
				return
			}
			c.pass()
		})
		same(t, r.whole(t), reference(t))
	}
}

func TestAServerThatAlwaysTimesOutIsGivenUpOn(t *testing.T) {
	var asked atomic.Int64
	r := messy(t).by(config.ReadPromQL).through(t, func(c call) {
		if c.asks("kube_pod_owner") {
			asked.Add(1)
			http.Error(c, "", http.StatusGatewayTimeout)
			return
		}
		c.pass()
	})
	r.failsForEveryWorkload(t)
	if asked.Load() > 200 {
		t.Errorf("it was asked %d times", asked.Load())
	}
}

func TestRetryAfterOnTheStatusEndpointIsHonoured(t *testing.T) {
	t.Parallel()
	var refused atomic.Pointer[time.Time]
	messy(t).by(config.ReadPromQL).only("recurring").through(t, func(c call) {
		if at := refused.Load(); at != nil && time.Since(*at) < time.Second {
			t.Errorf("asked again after %s", time.Since(*at))
		}
		if strings.Contains(c.request.URL.Path, "/status/") && refused.CompareAndSwap(nil, new(time.Now())) {
			c.Header().Set("Retry-After", "1")
			c.WriteHeader(http.StatusTooManyRequests)
			return
		}
		c.pass()
	}).whole(t)
	equal(t, "refused", refused.Load() != nil, true)
}

func TestAGatewayThatRefusesPOST(t *testing.T) {
	for _, status := range []int{http.StatusMethodNotAllowed, http.StatusForbidden} {
		same(t, messy(t).by(config.ReadAuto).only("recurring").through(t, func(c call) {
			if c.request.Method != http.MethodGet {
				c.WriteHeader(status)
				return
			}
			c.pass()
		}).whole(t), reference(t))
	}
}

func TestAFailureInTheSurveyCostsNoMoreThanItMust(t *testing.T) {
	failing := func(r reading, part string) result {
		got, err := r.through(t, func(c call) {
			if bytes.Contains(c.body, []byte(part)) {
				http.Error(c, "broken", http.StatusInternalServerError)
				return
			}
			c.pass()
		}).try(t)
		testenv.Must(t, err)
		return got
	}
	r := messy(t).by(config.ReadPromQL).only("recurring")
	for _, metric := range []string{cpuMetric, "kube_pod_owner"} {
		got := failing(r, metric)
		contains(t, got.warning(history.ReadFailed), "2 of 2 workloads", "broken")
		equal(t, "warnings", len(got.Warnings), 1)
	}
	// Whichever namespace the scrape interval is measured in, another can stand in.
	for _, namespace := range []string{"dups", "kills", "owners", "timing"} {
		got := failing(r, namespace)
		equal(t, "partial without "+namespace, got.Partial, false)
		same(t, got, reference(t))
	}
	contains(t, failing(r, "topk").warning(history.ReadFailed), "2 of 2 workloads", "scrape interval")
}

// Prometheus warns in PromQL of a store that it cannot read, and leaves it out of a remote read without a word.
func TestAStoreThatIsDownMakesRemoteReadPartialToo(t *testing.T) {
	w := keeping(small(), func(t time.Duration) bool { return t > -4*hour })
	store := messy(t).by(config.ReadAuto).through(t, func(c call) { http.Error(c, "the store is down", http.StatusServiceUnavailable) })
	settings := testenv.WriteFile(t, "prometheus.yml", fmt.Appendf(nil, "remote_read: [{url: %q}]", store.url+"/api/v1/read"))
	s := newSite(t, w, serveWithSettings(t, w, settings))
	for _, path := range []config.ReadPath{config.ReadPromQL, config.ReadAuto} {
		got, err := s.by(path).try(t)
		testenv.Must(t, err)
		contains(t, got.warning(history.ReadFailed), "1 of 1 workloads", "the store is down")
	}
}
