package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"plimsoll.dev/plimsoll/persistence/postgres"
)

// Shard is one process's share of the namespaces. The zero value has them all.
type Shard struct{ Index, Count int }

func (s Shard) isOneOfMany() bool { return s.Count > 1 }

// Has goes by the namespace's name alone, so that shards agree even when they list the cluster at different times.
func (s Shard) Has(namespace string) bool {
	if !s.isOneOfMany() {
		return true
	}
	sum := sha256.Sum256([]byte(namespace))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index)
}

// shareClock gives every shard, and every retry of one, the clock of the first to start.
func (r *run) shareClock(ctx context.Context) error {
	if !r.Shard.isOneOfMany() {
		return nil
	}
	now, err := r.DB.Clock(ctx, r.Settings.Cluster.Name, r.RunID)
	if err == nil {
		r.setClock(now)
	}
	return err
}

// joinShards stages this shard's part. The shard that finds all parts staged goes on with the whole result.
func (r *run) joinShards(ctx context.Context) error {
	if !r.Shard.isOneOfMany() {
		return nil
	}
	if err := r.DB.SaveShard(ctx, r.Shard.Index, r.Shard.Count, &r.result); err != nil {
		return err
	}
	whole, missing, err := r.DB.Gather(ctx, r.Settings.Cluster.Name, r.RunID, r.Shard.Count)
	switch {
	case errors.Is(err, postgres.ErrAlreadyComplete):
		r.standAside()
	case err != nil:
		return err
	case len(missing) > 0:
		r.tally.leftToOthers = true
		r.warn(ShardsPending, "this is shard %d of %d alone: the last good results stand until shards %v finish too", r.Shard.Index, r.Shard.Count, missing)
	default:
		r.result = *whole
	}
	return nil
}

func (r *run) standAside() {
	r.tally.leftToOthers = true
	r.warn(AlreadyComplete, "run %s is complete already, so this process stored and published nothing: a new run needs a new --run-id", r.RunID)
}
