package e2e

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTheDemoShowsWhatTheSampleIsFor(t *testing.T) {
	t.Parallel()
	table := Run(t, "demo", "--now", "2026-03-09T00:00:00Z").Exits(0).Stdout
	wantText(t, table, "At risk deployment/indexer in search", "-> HPA", "BLOCKER 229 PodDisruptionBudget analytics/stream-joiner holds 2 nodes")
	for line := range strings.SplitSeq(table, "\n") {
		if utf8.RuneCountInString(line) > 120 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestShellsCompleteTheValuesOfFlags(t *testing.T) {
	t.Parallel()
	// The last line tells the shell to offer files (:0), nothing more (:4), or folders (:16).
	for typed, want := range map[string]string{
		"run -o":                "table json yaml csv html :4",
		"check -o":              "text json :4",
		"demo --sort":           "savings cost cpu memory risk name :4",
		"explain --read":        "auto promql remote :4",
		"run --strategy":        "balanced vpa percentile :4",
		"review --log-format":   "text json :4",
		"review":                "approve reject snooze :4",
		"review approve --note": ":4",
		"export --dir":          ":16",
		"run --cluster-file":    ":0",
	} {
		offered := Run(t, append(strings.Fields("__complete "+typed), "")...).Exits(0).Stdout
		if got := strings.Join(strings.Fields(offered), " "); got != want {
			t.Errorf("%s completes to %q, want %q", typed, got, want)
		}
	}
}
