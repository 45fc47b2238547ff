package jobs

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

func TestEachNamespaceHasOneShardAndSharesAreEven(t *testing.T) {
	const namespaces, count = 2000, 4
	var shares [count]int
	for n := range namespaces {
		owners := 0
		for index := range count {
			if (Shard{Index: index, Count: count}).Has(fmt.Sprint("team-", n)) {
				owners++
				shares[index]++
			}
		}
		if owners != 1 {
			t.Fatalf("team-%d has %d shards", n, owners)
		}
	}
	for _, share := range shares {
		if share < 0.85*namespaces/count || share > 1.15*namespaces/count {
			t.Errorf("the shares are %v", shares)
		}
	}
}

func TestANodePlanThatCrashesLeavesAPartialRun(t *testing.T) {
	r := Job{Log: slog.New(slog.DiscardHandler)}.newRun() // without a snapshot, planning panics
	testenv.Must(t, r.planNodes(t.Context()))
	if run := r.result.Run; run.Status != advice.Partial || run.Warnings[0].Reason != InternalError {
		t.Errorf("got %+v", run)
	}
}

func TestAlertRules(t *testing.T) {
	folder := filepath.Join(testenv.Root(), "deploy", "alerts")
	if out, err := exec.Command(testenv.Program(t, "promtool"), "test", "rules", filepath.Join(folder, "rules_test.yaml")).CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}

	metrics := NewMetrics("east")
	metrics.observe(&advice.Result{Run: advice.Run{Status: advice.Complete}}, tally{})
	families, err := metrics.served.Gather()
	testenv.Must(t, err)
	served := map[string]bool{}
	for _, family := range families {
		served[family.GetName()] = true
	}
	rules, err := os.ReadFile(filepath.Join(folder, "rules.yaml"))
	testenv.Must(t, err)
	for _, name := range regexp.MustCompile(`plimsoll_\w+`).FindAllString(string(rules), -1) {
		if !served[name] {
			t.Errorf("the rules use %s, which a run does not report", name)
		}
	}
}
