package e2e

import (
	"fmt"
	"strings"
	"testing"

	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
	"plimsoll.dev/plimsoll/internal/world"
)

func startShard(t *testing.T, args []string, runID string, index int) *Running {
	cmd := Command(t, append([]string{args[0], "--shards", "4"}, args[1:]...)...)
	cmd.Env = append(cmd.Env, fmt.Sprint("JOB_COMPLETION_INDEX=", index), "PLIMSOLL_RUN_ID="+runID)
	return Start(t, cmd)
}

func TestFourShardsGiveWhatOneProcessDoes(t *testing.T) {
	e, c, database := estate(t), emptyEstateCluster(t), pgtest.Database(t)
	want := resultOf(Run(t, e.runOnFile("2")...).Exits(0))
	args := e.runOnFile("2", "--database-url", database, "--kubeconfig", c.Kubeconfig, "--publish")

	var shards []*Running
	for index := range 4 {
		shards = append(shards, startShard(t, args, "job-1", index))
	}
	publishers := 0
	for _, shard := range shards {
		if r := shard.Wait().Exits(0); strings.Contains(r.Stderr, "created=") {
			wantSameAdvice(t, resultOf(r), want)
			publishers++
		}
	}
	if got := published(t, c); publishers != 1 || len(got) != estateWorkloads {
		t.Errorf("%d shards published %q", publishers, got)
	}
	wantWholeRun(t, database, "2")

	// A shard that runs again, on a cluster that has changed since, leaves the finished run alone.
	startShard(t, e.runOnFile("3", "--database-url", database), "job-1", 2).Wait().Exits(0)
	wantWholeRun(t, database, "2")
	wantSQL(t, database, runStatuses, "complete")
}

func TestAnUnfinishedShardLeavesTheLastGoodResults(t *testing.T) {
	database := pgtest.Database(t)
	args := storedEarlier(t, database)
	for _, index := range []int{0, 1, 1, 3} {
		r := startShard(t, args, "job-2", index).Wait().Exits(0)
		if warnings := r.JSON().Run.Warnings; index == 3 && !strings.Contains(fmt.Sprint(warnings), "shards [2]") {
			t.Errorf("the warnings are %q", warnings)
		}
	}
	startShard(t, append(args, "--cluster-file", "absent.json"), "job-2", 2).Wait().Exits(1)
	wantWholeRun(t, database, "2")
	wantSQL(t, database, runStatuses, "complete", "failed")

	// Its retry takes the clock of the first shard, whatever its own says.
	last := startShard(t, append(args, "--now", "2030-01-01T00:00:00Z"), "job-2", 2).Wait().Exits(0)
	if now := resultOf(last).Run.Now; !now.Equal(estate(t).Now) {
		t.Errorf("the run's clock is %s", now)
	}
	wantWholeRun(t, database, "3")
	wantSQL(t, database, runStatuses, "complete", "complete")
}

// Each shard lists the cluster at its own time, so the last one plans nodes with advice for workloads that it never saw.
func TestShardsThatSawDifferentClustersComplete(t *testing.T) {
	e, database := estate(t), pgtest.Database(t)
	for index := range 3 {
		startShard(t, e.runOnFile("2", "--database-url", database), "job-3", index).Wait().Exits(0)
	}
	since := world.New(3)
	since.Nodes(6)
	for team := range estateTeams {
		since.Workload(world.Spec{Name: "new", Namespace: fmt.Sprint("team-", team)}).Pod("n1")
	}
	last := resultOf(startShard(t, e.run("--database-url", database, "--cluster-file", ClusterFile(t, since)), "job-3", 3).Wait().Exits(0))
	if len(last.NodePools) != 1 || len(last.Workloads) <= estateTeams {
		t.Errorf("got %d pools and %d workloads, with the warnings %q", len(last.NodePools), len(last.Workloads), last.Run.Warnings)
	}
	wantSQL(t, database, runStatuses, "complete")
}
