// Package history turns Prometheus's series into each workload's usage history, and keeps it so that it is read once.
//
// Workloads are read in batches of bounded size. For a batch, the owner series say whose each pod was (owners.go),
// and the hours that the store lacks (store.go) are read in pages (pages.go). A page reads a little to either
// side of its hours and keeps no state for the next, so how time is cut never changes a result.
package history

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

// Loader reads the history of one run.
type Loader struct {
	Client *promql.Client
	// Store is nil without a database.
	Store    Store
	Settings config.History
	Grouping cluster.Grouping
	Now      time.Time
	// Progress is a terminal to draw a bar on, or nil.
	Progress io.Writer
}

// run is what the batches of one call to Each share.
type run struct {
	*Loader
	snapshot    *cluster.Snapshot
	reader      *promql.Reader
	window      usage.Span
	fingerprint string
	kinds       spellings
	// reach is the longest gap between two samples of a series that is taken for a slow scrape, not for an outage.
	reach        promql.Millis
	owners, load budget
	tally        tally
	// stalls counts the reads in a row that failed because the server went silent or timed out.
	stalls atomic.Int64
}

// Each calls visit once for each of the workloads, which are all those of some namespaces, from a few goroutines
// at once. An error means that the server is of no use or that ctx has ended. Lesser faults mark histories as partial.
func (l *Loader) Each(ctx context.Context, snapshot *cluster.Snapshot, workloads []*cluster.Workload,
	visit func(*cluster.Workload, usage.History),
) (Outcome, error) {
	before := l.Client.Traffic()
	workloads = slices.SortedFunc(slices.Values(workloads), func(a, b *cluster.Workload) int { return a.Compare(b.Key) })
	reader, err := l.Client.Open(ctx, promql.Scope{Now: l.Now, Namespaces: namespacesOf(workloads)})
	if err != nil {
		return Outcome{}, err
	}
	r := &run{
		Loader: l, snapshot: snapshot, reader: reader, fingerprint: l.Fingerprint(), kinds: kindsIn(snapshot, l.Grouping),
		window: usage.Window(l.Now, l.Settings.Window.Std()),
		reach:  max(6*promql.Minute, reader.Survey.ScrapeInterval.Milliseconds()*11/5),
	}
	bar := startProgress(l.Progress, len(workloads))
	defer bar.stop()

	// One worker more than there are requests keeps those going while it runs the recommenders.
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(l.Settings.Concurrency + 1)
	for b := range batches(workloads, r.window.Hours()) {
		workers.Go(func() error {
			return r.loadBatch(ctx, b, func(w *cluster.Workload, history usage.History) {
				r.tally.noteHistory(w, history)
				visit(w, history)
				bar.advance()
			})
		})
	}
	if err := workers.Wait(); err != nil {
		return Outcome{}, err
	}
	return r.outcome(before), nil
}

func (r *run) loadBatch(ctx context.Context, b batch, visit func(*cluster.Workload, usage.History)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ledgers := r.loadStored(ctx, b.workloads)
	for _, gap := range gaps(ledgers) {
		err := r.fillUnlessHanging(ctx, b, gap)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, promql.ErrSeveralClusters) {
			return err
		}
		if err != nil {
			r.tally.noteFault(ReadFailed, err)
			for _, l := range gap.ledgers {
				l.partial = true
			}
		}
	}
	r.save(ctx, ledgers)
	for i, l := range ledgers {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		ledgers[i] = nil
		visit(l.workload, r.history(l))
	}
	return nil
}

// fillUnlessHanging keeps a server that answers small questions, and hangs on the rest, from costing each batch its timeouts.
func (r *run) fillUnlessHanging(ctx context.Context, b batch, g gap) error {
	const stallsToGiveUp = 3
	r.tally.freshHours.Add(int64(g.span.Hours() * len(g.ledgers)))
	if err := r.tally.fault(ReadFailed); err != nil && r.stalls.Load() >= stallsToGiveUp {
		return err
	}
	err := r.fill(ctx, b, g)
	if promql.TimedOut(err) {
		r.stalls.Add(1)
	} else {
		r.stalls.Store(0)
	}
	return err
}

// fill reads a gap's hours from Prometheus, and marks them for storing if all went well.
func (r *run) fill(ctx context.Context, b batch, g gap) error {
	roll, err := b.group.roll(ctx, r, g.span)
	if !delivered(err) {
		return err
	}
	t := newTarget(r, b, g, roll)
	if len(t.namespaces) > 0 {
		pages := pager{run: r, budget: &r.load, podsIn: t.podsIn, cost: t.cost, read: func(p page) error { return t.read(ctx, p) }}
		err = worse(err, pages.readAll(page{span: g.span, namespaces: t.namespaces, names: t.names}))
	}
	if err == nil {
		storable := usage.Span{From: t.trustedFrom(), To: min(g.span.To, r.settled(r.reader.Survey.SampledAt, time.Now()))}
		for _, l := range g.ledgers {
			l.storable = append(l.storable, storable)
		}
	}
	return err
}

// settled is the first hour that samples may still arrive for, by the earliest of the run's clock and the others.
func (r *run) settled(clocks ...time.Time) usage.Hour {
	now := slices.MinFunc(append(clocks, r.Now), time.Time.Compare)
	return usage.Hour((now.UnixMilli() - max(r.Settings.Overlap.Std().Milliseconds(), r.reach)) / promql.Hour)
}

// history joins the stored hours and the fresh ones.
func (r *run) history(l *ledger) usage.History {
	all := make([]usage.Slice, 0, r.window.Hours())
	for number := DayOf(r.window.From); number <= DayOf(r.window.To-1); number++ {
		day := made(l.days, number)
		for i := range day.slices {
			if l.usable(day.slices[i].Hour) {
				all = append(all, day.slices[i])
			}
		}
	}
	all = append(all, l.fresh.Slices()...)
	sortByHour(all)
	return withLiveKills(usage.History{Window: r.window, Slices: all, Partial: l.partial}, l.workload, r.Now)
}

// delivered reports whether data came, whole or not.
func delivered(err error) bool { return err == nil || errors.Is(err, promql.ErrIncomplete) }

// worse prefers a failure to a doubt, and either to success.
func worse(a, b error) error {
	if a == nil || (delivered(a) && !delivered(b)) {
		return b
	}
	return a
}

func startOf(h usage.Hour) promql.Millis { return promql.Millis(h) * promql.Hour }

// hourOf and minuteOf include an interval's end, as usage does.
func hourOf(at promql.Millis) usage.Hour     { return usage.Hour((at - 1) / promql.Hour) }
func minuteOf(at promql.Millis) usage.Minute { return usage.Minute((at - 1) / promql.Minute) }
