package jobs

import (
	"context"
	"time"

	"plimsoll.dev/plimsoll/history"
	"plimsoll.dev/plimsoll/persistence/kube"
)

// tally is what a run did, for its log line and its metrics.
type tally struct {
	started time.Time
	stages  []stageTime
	read    history.Stats
	written kube.Written
	// leftToOthers is true when another shard completes the run.
	leftToOthers bool
}

type stageTime struct {
	name string
	took time.Duration
}

// report logs the one-line summary of a run that has a result, and updates the metrics of any run.
func (r *run) report(ctx context.Context, failure error) {
	if failure == nil {
		r.Log.Info("run finished", r.summary()...)
	}
	if r.Metrics == nil || (failure == nil && r.tally.leftToOthers) {
		return
	}
	if failure != nil {
		r.Metrics.observe(nil, r.tally)
	} else {
		r.Metrics.observe(&r.result, r.tally)
	}
	if address := r.Settings.Monitoring.PushgatewayURL; address != "" {
		ctx, cancel := afterwards(ctx)
		defer cancel()
		if err := r.Metrics.push(ctx, address); err != nil {
			r.Log.Warn("the run's metrics were not pushed: check --pushgateway-url", "cause", err)
		}
	}
}

func (r *run) summary() []any {
	totals := r.result.Totals
	line := []any{
		"run", r.RunID, "status", r.result.Run.Status, "took", time.Since(r.tally.started).Round(time.Millisecond).String(),
		"workloads", totals.Workloads, "changes", totals.WithChanges, "atRisk", totals.AtRisk,
		"read", r.tally.read.Path, "queries", r.tally.read.Queries,
	}
	if r.Shard.isOneOfMany() {
		line = append(line, "shard", r.Shard.Index)
	}
	if written := r.tally.written; r.objects != nil && !r.tally.leftToOthers {
		line = append(line, "created", written.Created, "updated", written.Updated, "deleted", written.Deleted)
	}
	return line
}
