package postgres

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// wholeRuns is one row when every view tells of the same run.
const wholeRuns = `SELECT run_id, count(*) FROM (
	SELECT run_id FROM reporting.containers UNION ALL SELECT run_id FROM reporting.autoscalers UNION ALL SELECT run_id FROM reporting.node_pools) r GROUP BY 1`

// stall makes every Save wait just before its end, until the returned function is called.
func (s *store) stall() (release func()) {
	conn := pgtest.Connect(s.t, s.url)
	_, err := conn.Exec(s.t.Context(), `BEGIN; LOCK plimsoll.shards`)
	testenv.Must(s.t, err)
	return func() { _ = conn.Close(s.t.Context()) }
}

func (s *store) awaitStalled() {
	for len(s.ask(`SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'plimsoll.shards'::regclass`)) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestASaveOutlivesARestartAndACrash(t *testing.T) {
	server := pgtest.Start(t)
	s := storeAt(t, server.Database(t))
	s.save(withNodes(resultOf("0", march, fleet(10, 2)...), "general"))
	for i, stop := range []func(){server.Stop, server.Crash} {
		s.stall()
		var group errgroup.Group
		group.Go(func() error {
			return s.Save(t.Context(), withNodes(resultOf(fmt.Sprint(i+1), march, fleet(10, usage.Cores(i))...), "general"), nil)
		})
		s.awaitStalled()
		s.expect(wholeRuns, fmt.Sprint(i, "|21"))
		stop()
		server.Resume(t)
		s.reader = nil
		testenv.Must(t, group.Wait())
		s.expect(wholeRuns, fmt.Sprint(i+1, "|21"))
	}
	s.expect(`SELECT count(*) FROM reporting.history`, "30")

	server.Stop()
	s.settings.RetryFor = config.Duration(100 * time.Millisecond)
	expectSentence(t, s.Begin(t.Context(), resultOf("3", march).Run), "could not record the run", "check that it is running")
}

func TestAStoppedSaveLeavesTheLastResults(t *testing.T) {
	s := newStore(t)
	s.save(withNodes(resultOf("good", march, fleet(10, 1)...), "general"))
	release := s.stall()
	ctx, stop := context.WithCancel(t.Context())
	var group errgroup.Group
	group.Go(func() error { return s.Save(ctx, resultOf("stopped", march, fleet(3, 0.5)...), nil) })
	s.awaitStalled()
	stop()
	expectSentence(t, group.Wait(), "was stopped")
	release()
	s.expect(wholeRuns, "good|21")
	s.save(withNodes(resultOf("next", march, fleet(10, 1)...), "general"))
	s.expect(wholeRuns, "next|21")
}

func TestAFrozenWriterIsTimedOutAndNoSettingOutlivesIt(t *testing.T) {
	s := storeAt(t, pgtest.PgBouncer(t, pgtest.Database(t), "default_pool_size = 1"))
	const timeout = `SELECT current_setting('idle_in_transaction_session_timeout')`
	var during string
	testenv.Must(t, s.write(t.Context(), "look", func(t tx) error { return t.Raw(timeout).Scan(&during).Error }))
	if during != "2min" {
		t.Errorf("the timeout is %q", during)
	}
	s.expect(timeout, "0")
	s.expect(`SELECT count(*) FROM pg_prepared_statements`, "0")
}

func TestAFullServerIsWaitedFor(t *testing.T) {
	url := pgtest.Database(t)
	user, own := newUser(t, url, "CONNECTION LIMIT 1")
	pgtest.Exec(t, url, fmt.Sprintf(`CREATE SCHEMA plimsoll AUTHORIZATION %[1]s; CREATE SCHEMA reporting AUTHORIZATION %[1]s`, user))
	hog := pgtest.Connect(t, own)
	_, err := Open(t.Context(), config.Database{URL: own, RetryFor: config.Duration(100 * time.Millisecond)})
	expectSentence(t, err, "out of connections", "database.retryFor")

	time.AfterFunc(300*time.Millisecond, func() { _ = hog.Close(context.Background()) })
	storeAt(t, own).save(resultOf("1", march, fleet(3, 1)...)) // and one connection is enough for everything
}

func TestRunsAtOnceTakeTurns(t *testing.T) {
	for name, url := range map[string]string{
		"direct": pgtest.Database(t),
		"pooled": pgtest.PgBouncer(t, pgtest.Database(t), "default_pool_size = 3"),
	} {
		t.Run(name, func(t *testing.T) {
			s := storeAt(t, url)
			s.save(withNodes(resultOf("0", march, fleet(40, 1)...), "general"))
			var results []*advice.Result
			for i := 1; i <= 6; i++ {
				results = append(results, s.begin(withNodes(resultOf(fmt.Sprint(i), march, fleet(40, usage.Cores(i)/10)...), "general")))
			}
			var group errgroup.Group
			var left atomic.Int64
			left.Store(int64(len(results)))
			for _, result := range results {
				db := connect(t, url)
				group.Go(func() error {
					defer left.Add(-1)
					return inOrder(
						func() error { _, err := db.Previous(t.Context(), "east", nil); return err },
						func() error { return db.SaveShard(t.Context(), 0, 1, result) },
						func() error {
							return db.Save(t.Context(), result, []advice.Review{decide("Approved", result.Workloads[0])})
						},
						func() error { return db.Expire(t.Context(), "east", march) })
				})
			}
			for left.Load() > 0 {
				if seen := s.ask(wholeRuns); len(seen) != 1 || !strings.HasSuffix(seen[0], "|81") {
					t.Errorf("a reader saw %q", seen)
				}
			}
			testenv.Must(t, group.Wait())
			s.expect(wholeRuns, "6|81")
			s.expect(`SELECT status, count(*) FROM reporting.runs GROUP BY 1`, "complete|7")
			s.expect(`SELECT proposed, approved FROM reporting.savings`, "5600.00|140.00")
			s.expect(`SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE locktype = 'advisory' AND datname = current_database()`, "0")
		})
	}
}

// relay stands between the product and the server at url, and returns the URL that goes through it. pass sees
// what the product sends, and says how much of it to forward and whether to cut the connection then.
func relay(t *testing.T, url string, pass func(sent []byte) (forward int, cut bool)) string {
	parsed, err := pgx.ParseConfig(url)
	testenv.Must(t, err)
	address := testenv.Address(int(parsed.Port))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
		for buffer := make([]byte, 1<<16); ; {
			n, err := client.Read(buffer)
			forward, cut := pass(buffer[:n])
			if cut {
				_ = client.Close() // first, so that no answer gets through
			}
			if _, failed := server.Write(buffer[:forward]); failed != nil || err != nil || cut {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return strings.Replace(url, address, listener.Addr().String(), 1)
}

func TestACommitWhoseAnswerIsLostCountsOnce(t *testing.T) {
	s := newStore(t)
	var commits atomic.Int64
	db := connect(t, relay(t, s.url, func(sent []byte) (int, bool) {
		return len(sent), bytes.Contains(sent, []byte("commit\x00")) && commits.Add(1) == 1
	}))
	testenv.Must(t, db.Save(t.Context(), resultOf("1", march, fleet(3, 1)...), nil))
	if commits.Load() != 2 {
		t.Errorf("%d commits were sent, want the lost one and its repeat", commits.Load())
	}
	s.expect(`SELECT count(*) FROM reporting.history`, "3")
}

// To the server, a killed process is a connection that ends at some byte.
func TestAProcessKilledAtAnyByteLeavesWholeRunsAndBlocksNone(t *testing.T) {
	s := &store{t: t, url: pgtest.Database(t)}
	var budget atomic.Int64
	url := relay(t, s.url, func(sent []byte) (int, bool) {
		left := budget.Add(-int64(len(sent)))
		return int(max(0, int64(len(sent))+min(0, left))), left < 0
	})
	process := func(bytes int64, id string) error {
		budget.Store(bytes)
		db, err := Open(t.Context(), config.Database{URL: url})
		if err != nil {
			return err
		}
		defer db.Close()
		result := withNodes(resultOf(id, march, fleet(10, 1)...), "general")
		return inOrder(
			func() error { return db.Migrate(t.Context()) },
			func() error { return db.Begin(t.Context(), result.Run) },
			func() error { return db.Save(t.Context(), result, nil) })
	}
	random := rand.New(rand.NewPCG(1, 2))
	err := io.EOF
	kills := -1
	for bytes := int64(500); err != nil; bytes += 2000 + random.Int64N(4000) { // further into the migrations each time
		if kills++; kills > 100 {
			t.Fatal(err)
		}
		err = process(bytes, fmt.Sprint("first-", kills))
	}
	if kills < 3 {
		t.Errorf("only %d processes were killed while migrating", kills)
	}

	const plenty = 1 << 30
	testenv.Must(t, process(plenty, "good"))
	needed := plenty - budget.Load()
	for i := range 20 {
		if err := process(random.Int64N(needed-200), fmt.Sprint("killed-", i)); err == nil {
			t.Fatal("the process was not killed")
		}
		s.expect(wholeRuns, "good|21")
	}
	testenv.Must(t, process(plenty, "last"))
	s.expect(wholeRuns, "last|21")
	s.expect(`SELECT DISTINCT status FROM reporting.runs WHERE id LIKE 'killed%'`, "abandoned")
}
