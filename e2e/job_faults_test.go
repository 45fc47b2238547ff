package e2e

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
)

var kills = flag.Int("kills", 20, "how many runs to kill at random instants")

// Each run has one more hour to store, and other requests than the last, so that it has everything to write.
func TestSIGKILLAtAnyInstantLeavesAWholeRun(t *testing.T) {
	e, c, database := estate(t), emptyEstateCluster(t), pgtest.Database(t)
	random := rand.New(rand.NewPCG(8, 8))
	args := func(cpuRequest string, hoursAgo int) []string {
		now := e.Now.Add(-time.Duration(hoursAgo) * time.Hour).Format(time.RFC3339)
		return e.runOnFile(cpuRequest, "--database-url", database, "--kubeconfig", c.Kubeconfig, "--publish", "--now", now)
	}
	killAfter := func(delay time.Duration, args []string) (killed bool) {
		process := Start(t, Command(t, args...))
		timer := time.AfterFunc(delay, func() { _ = process.Kill() })
		defer timer.Stop()
		r := process.Wait()
		if r.Code != -1 {
			r.Exits(0)
		}
		return r.Code == -1
	}
	const hours = 24
	for i := range 3 { // these meet the migrations and the first objects
		killAfter(time.Duration(i+1)*100*time.Millisecond, args("2", hours))
	}
	started := time.Now()
	Run(t, args("2", hours)...).Exits(0)
	longest, visible := time.Since(started), "2"

	for killed := 0; killed < *kills; {
		other := map[string]string{"2": "3", "3": "2"}[visible]
		delay := time.Duration(random.Int64N(int64(longest)))
		if killAfter(delay, args(other, hours - killed*hours / *kills)) {
			killed++
		} else {
			longest = delay
		}
		// One statement, so that a commit still in flight cannot fall between the two views.
		seen := sqlLines(t, database, `select cpu_request::int, count(*), (select (cpu_requests / 24)::int from reporting.node_pools)
			from reporting.containers group by 1`)
		if visible = seen[0][:1]; !slices.Equal(seen, []string{fmt.Sprint(visible, " ", estateWorkloads, " ", visible)}) {
			t.Fatalf("after a kill at %s, readers see parts of two runs: %q", delay, seen)
		}
	}

	last, fresh := resultOf(Run(t, args("2", 0)...).Exits(0)), resultOf(Run(t, e.runOnFile("2")...).Exits(0))
	for i, w := range fresh.Workloads {
		got, want := last.Workloads[i].Containers[0], w.Containers[0]
		if last.Workloads[i].PodHours != w.PodHours || !reflect.DeepEqual(got.CPU.P95, want.CPU.P95) || got.Memory.CoveredHours != want.Memory.CoveredHours {
			t.Errorf("the stored history of %s is not what Prometheus has", w.Key)
		}
	}
	if got := published(t, c); len(got) != estateWorkloads {
		t.Errorf("the objects did not catch up: %q", got)
	}
}

// prometheusThat answers reads of samples in its own way, and the rest as the estate's Prometheus does.
func prometheusThat(t *testing.T, answer func(http.ResponseWriter, *http.Request, http.Handler)) []string {
	url := faulty(t, estate(t).prometheus, nil, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if readsSamples(r) {
			answer(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	return []string{"--prometheus-url", url, "--read", "promql"}
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // the server notices a client leaving only after the body
	<-r.Context().Done()
}

// storedEarlier is a database with one good run, a day before the estate's present.
func storedEarlier(t *testing.T, database string) []string {
	e := estate(t)
	Run(t, e.runOnFile("2", "--database-url", database, "--now", e.Now.Add(-24*time.Hour).Format(time.RFC3339))...).Exits(0)
	return e.runOnFile("3", "--database-url", database)
}

const runStatuses = "select status from reporting.runs order by started_at"

func TestSIGTERMEndsARunAndSaysSo(t *testing.T) {
	database := pgtest.Database(t)
	args, reading := storedEarlier(t, database), make(chan struct{})
	signal := sync.OnceFunc(func() { close(reading) })
	process := Start(t, Command(t, append(args, prometheusThat(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		signal()
		hang(w, r, server)
	})...)...))
	<-reading
	testenv.Must(t, process.Signal(syscall.SIGTERM))
	if r := process.Wait().Exits(1); !strings.Contains(r.Stderr, "stopped") {
		t.Errorf("it said %q", r.Stderr)
	}
	wantWholeRun(t, database, "2")
	wantSQL(t, database, runStatuses, "complete", "failed")
}

func TestPrometheusFaultsLeaveTheLastGoodResults(t *testing.T) {
	database := pgtest.Database(t)
	args := storedEarlier(t, database)
	with := func(more ...string) *Result { return Run(t, slices.Concat(args, more)...) }

	if r := with(append(prometheusThat(t, hang), "--timeout", "2s")...).Exits(1); !strings.Contains(r.Stderr, "--timeout") {
		t.Errorf("a hanging Prometheus gave %q", r.Stderr)
	}
	wantWholeRun(t, database, "2")

	cut := with(prometheusThat(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		whole := httptest.NewRecorder()
		server.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	})...).Exits(3)
	if cpu := resultOf(cut).Workloads[0].Containers[0].CPU; cpu.AdvisedRequest() < 3 {
		t.Errorf("answers that were cut off lowered a request to %v", cpu.AdvisedRequest())
	}
	wantWholeRun(t, database, "2")

	with(prometheusThat(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(100 * time.Millisecond)
		server.ServeHTTP(w, r)
	})...).Exits(0)
	wantWholeRun(t, database, "3")
	wantSQL(t, database, "select distinct cpu_covered_hours from reporting.containers", "72")
	wantSQL(t, database, runStatuses, "complete", "failed", "partial", "complete")
}

func TestTwoRunsAndTwoMigrationsAtOnce(t *testing.T) {
	for name, reach := range map[string]func(string) string{
		"directly":         func(url string) string { return url },
		"behind PgBouncer": func(url string) string { return pgtest.PgBouncer(t, url, "default_pool_size = 2") },
	} {
		t.Run(name, func(t *testing.T) {
			e, c, database := estate(t), emptyEstateCluster(t), pgtest.Database(t)
			url := reach(database)
			var processes []*Running
			for _, request := range []string{"2", "3"} {
				processes = append(processes,
					Start(t, Command(t, "migrate", "--database-url", url)),
					Start(t, Command(t, e.runOnFile(request, "--database-url", url, "--kubeconfig", c.Kubeconfig, "--publish")...)))
			}
			for _, process := range processes {
				process.Wait().Exits(0)
			}
			wantWholeRun(t, database, sqlLines(t, database, requestsInSQL)[0][:1])
			if got := published(t, c); len(got) != estateWorkloads {
				t.Errorf("the objects are %q", got)
			}
		})
	}
}

func TestARunThatIsOvertakenLeavesTheLaterOnesResults(t *testing.T) {
	e, c, database := estate(t), emptyEstateCluster(t), pgtest.Database(t)
	outputs := []string{"--database-url", database, "--kubeconfig", c.Kubeconfig, "--publish"}
	reading, overtaken := make(chan struct{}), make(chan struct{})
	signal := sync.OnceFunc(func() { close(reading) })
	slow := prometheusThat(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		signal()
		select {
		case <-overtaken:
			server.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})
	earlier := Start(t, Command(t, slices.Concat(e.runOnFile("2", "--now", e.Now.Add(-time.Hour).Format(time.RFC3339)), outputs, slow)...))
	<-reading
	Run(t, e.runOnFile("3", outputs...)...).Exits(0)
	objects := c.Kubectl(t, "get", "recommendations", "-A", "-o", "jsonpath={.items[*].status}")
	close(overtaken)
	earlier.Wait().Exits(0)
	wantWholeRun(t, database, "3")
	if c.Kubectl(t, "get", "recommendations", "-A", "-o", "jsonpath={.items[*].status}") != objects {
		t.Error("the earlier run wrote over the later one's objects")
	}
}

func TestPostgresRestartedOrFullInMidRun(t *testing.T) {
	server := pgtest.Start(t, "max_connections=6", "superuser_reserved_connections=0")
	// Each fault strikes while the run waits for Prometheus, and returns how to end it.
	for name, strike := range map[string]func(database string) (end func()){
		"crashed": func(string) func() {
			server.Crash()
			return func() { server.Resume(t) }
		},
		"out of connections": func(database string) func() {
			pgtest.Exec(t, database, "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()")
			var held []*pgx.Conn
			for conn, err := pgx.Connect(t.Context(), database); err == nil; conn, err = pgx.Connect(t.Context(), database) {
				held = append(held, conn)
			}
			return func() {
				for _, conn := range held {
					conn.Close(t.Context())
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			database := server.Database(t)
			args, reading, struck := storedEarlier(t, database), make(chan struct{}), make(chan struct{})
			signal := sync.OnceFunc(func() { close(reading) })
			process := Start(t, Command(t, append(args, prometheusThat(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				signal()
				<-struck
				server.ServeHTTP(w, r)
			})...)...))
			<-reading
			end := strike(database)
			close(struck)
			time.Sleep(1500 * time.Millisecond)
			end()
			process.Wait().Exits(0)
			wantWholeRun(t, database, "3")
		})
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	database := pgtest.Database(t)
	args := storedEarlier(t, database)
	pgtest.Exec(t, database, "insert into plimsoll.migrations (version_id, is_applied) values (9999, true)")
	if r := Run(t, args...).Exits(1); !strings.Contains(r.Stderr, "upgrade plimsoll") {
		t.Errorf("it said %q", r.Stderr)
	}
	wantWholeRun(t, database, "2")
	wantSQL(t, database, runStatuses, "complete")
}

func refuse(w http.ResponseWriter, code int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q,"message":"injected"}`, code, reason)
}

func TestAPIServerRefusalsAreOutlasted(t *testing.T) {
	e, c := estate(t), emptyEstateCluster(t)
	var conflicts, expiries, requests atomic.Int32
	kubeconfig := faultyKubeconfig(t, c, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case requests.Add(1)%7 == 0:
			w.Header().Set("Retry-After", "0")
			refuse(w, http.StatusTooManyRequests, "TooManyRequests")
		case strings.HasSuffix(r.URL.Path, "/status") && conflicts.Add(1) <= 2:
			refuse(w, http.StatusConflict, "Conflict")
		case r.URL.Query().Has("continue") && expiries.Add(1) == 1:
			refuse(w, http.StatusGone, "Expired")
		default:
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=10", 1)
			server.ServeHTTP(w, r)
		}
	})
	Run(t, e.run("--kubeconfig", kubeconfig, "--publish")...).Exits(0)
	if got := published(t, c); len(got) != estateWorkloads || conflicts.Load() < 3 || expiries.Load() < 2 {
		t.Errorf("after %d status writes and %d later pages, the objects are %q", conflicts.Load(), expiries.Load(), got)
	}
}

func TestANamespaceBeingDeletedIsNoFailure(t *testing.T) {
	e, c := estate(t), emptyEstateCluster(t)
	c.Kubectl(t, "create", "namespace", "leaving")
	c.Kubectl(t, "-n", "leaving", "create", "deployment", "last", "--image", "none")
	t.Cleanup(func() { c.Kubectl(t, "-n", "leaving", "delete", "deployment", "last") })
	c.Kubectl(t, "delete", "namespace", "leaving", "--wait=false")
	Run(t, e.run("--kubeconfig", c.Kubeconfig, "--publish")...).Exits(0).Workload("last")
	if got := published(t, c); len(got) != estateWorkloads {
		t.Errorf("the objects are %q", got)
	}
}

func TestWhenPublishingFailsTheRunIsPartialAndTheNextCatchesUp(t *testing.T) {
	e, c, database := estate(t), emptyEstateCluster(t), pgtest.Database(t)
	kubeconfig := faultyKubeconfig(t, c, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/team-3/recommendations") {
			refuse(w, http.StatusForbidden, "Forbidden")
		} else {
			server.ServeHTTP(w, r)
		}
	})
	args := e.run("--database-url", database, "--publish", "--kubeconfig")
	if run := Run(t, append(args, kubeconfig)...).Exits(3).JSON().Run; run.Status != "partial" || len(published(t, c)) != estateWorkloads-2 {
		t.Errorf("the run is %+v, and the objects are %q", run, published(t, c))
	}
	wantWholeRun(t, database, "2")
	Run(t, append(args, c.Kubeconfig)...).Exits(0)
	wantSQL(t, database, runStatuses, "partial", "complete")
	if got := published(t, c); len(got) != estateWorkloads {
		t.Errorf("the objects are %q", got)
	}
}
