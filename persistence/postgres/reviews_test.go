package postgres

import (
	"fmt"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

const (
	decisions   = `SELECT decision, ended_at IS NULL FROM reporting.reviews ORDER BY recorded_at`
	reviewState = `SELECT review, (SELECT approved FROM reporting.savings) FROM reporting.workloads`
)

func TestADecisionIsKeptOnceAndBoundToItsRevision(t *testing.T) {
	s, w := newStore(t), deployment("shop", "web", 1)
	s.save(resultOf("1", march, w))
	approved := decide("Approved", w)
	testenv.Must(t, s.SaveReviews(t.Context(), "east", []advice.Review{approved, approved}))
	s.expect(reviewState, "Approved|100.00")
	s.expect(`SELECT namespace, kind, name, team, monthly_savings FROM reporting.reviews`, "shop|Deployment|web|shop-team|100.00")

	s.save(resultOf("2", march, w), approved)
	s.save(resultOf("3 did not read decisions", march, w))
	s.expect(decisions, "Approved|t")

	w = deployment("shop", "web", 0.5)
	s.save(resultOf("4", march, w), approved)
	s.expect(reviewState, "Open|0.00")

	snoozed := decide("Snoozed", w)
	snoozed.Until = new(march.Add(time.Hour + time.Nanosecond))
	s.save(resultOf("5", march, w), snoozed)
	s.expect(reviewState, "Snoozed|0.00")
	s.save(resultOf("6", march.Add(2*time.Hour), w), snoozed)
	s.expect(reviewState, "Open|0.00")
	s.expect(decisions, "Approved|f", "Snoozed|t")

	filtered := resultOf("7", march)
	filtered.Run.Namespaces = []string{"data"}
	s.save(filtered, []advice.Review{}...)
	s.expect(decisions, "Approved|f", "Snoozed|t")
	s.save(resultOf("8 withdrawn", march, w), []advice.Review{}...)
	s.expect(decisions, "Approved|f", "Snoozed|f")
}

func TestADecisionMadeDuringARunBeatsWhatTheRunRead(t *testing.T) {
	s, w := newStore(t), deployment("shop", "web", 1)
	s.save(resultOf("1", march, w), decide("Approved", w))
	running := s.begin(resultOf("2", march, w))
	testenv.Must(t, s.SaveReviews(t.Context(), "east", []advice.Review{decide("Rejected", w)}))
	s.save(running, decide("Approved", w))
	s.expect(decisions, "Approved|f", "Rejected|t")
	s.expect(reviewState, "Rejected|0.00")
}

func TestSavingsAreRatesAndAddUpByTheHour(t *testing.T) {
	s := newStore(t)
	const savings = `SELECT month, team, proposed, proposed_growth, realised, realised_in_month FROM reporting.savings ORDER BY month, team`
	april, runs := time.Date(2026, time.April, 1, 0, 0, 0, 0, time.UTC), 0
	run := func(hoursFromApril int, workloads ...advice.Workload) {
		runs++
		s.save(withNodes(resultOf(fmt.Sprint(runs), april.Add(time.Duration(hoursFromApril)*time.Hour), workloads...), "general"))
	}
	perHour := applied("shop", "done", 730)
	shrink, grow := deployment("shop", "shrink", 1), deployment("shop", "grow", 2.25)
	shrink.Team, grow.Team = nil, nil

	run(-100, perHour, shrink, grow)
	run(-60, perHour, shrink, grow)
	run(-80, perHour, shrink, grow) // a clock that goes back counts no hour twice
	run(-60, perHour, shrink, grow)
	s.expect(savings, "2026-03-01|shop-team|0.00|0.00|730.00|40.00", "2026-03-01|-|75.00|25.00|0.00|0.00")

	closed := []string{"2026-03-01|shop-team|0.00|0.00|730.00|100.00", "2026-03-01|-|75.00|25.00|0.00|0.00"}
	run(10, applied("shop", "done", 1460))
	run(15, applied("shop", "done", 1460))
	s.expect(savings, append(closed, "2026-04-01|shop-team|0.00|0.00|1460.00|20.00")...)

	run(20)           // the workload is deleted, and what it saved stays
	run(-50, perHour) // and March is closed
	s.expect(savings, append(closed, "2026-04-01|shop-team|0.00|0.00|0.00|30.00")...)
}
