package postgres

import (
	"slices"
	"time"

	"gorm.io/gorm"

	"plimsoll.dev/plimsoll/config"
)

// savingsRow is one namespace and team in one month: monthly rates as of an instant, and the money that the realised
// rate has come to since the month began.
type savingsRow struct {
	Cluster         string
	Month           time.Time
	Namespace, Team string
	AsOf            time.Time
	Workloads       int

	Cost, Proposed, Growth, Approved, Realised, Accrued float64
}

func (savingsRow) TableName() string { return "plimsoll.savings" }

// advance counts the realised rate up to an instant.
func (r *savingsRow) advance(to time.Time) {
	if to.After(r.AsOf) {
		r.Accrued += r.Realised * to.Sub(r.AsOf).Hours() / config.HoursPerMonth
		r.AsOf = to
	}
}

func monthOf(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// updateSavings brings now's month up to date from the stored workloads, and closes the month before it.
func (t tx) updateSavings(clusterName string, now time.Time) error {
	month := monthOf(now)
	twoMonths := t.Where("cluster = ? AND month IN (?, ?)", text(clusterName), month.AddDate(0, -1, 0), month).Session(&gorm.Session{})
	var stored []savingsRow
	if err := twoMonths.Find(&stored).Error; err != nil {
		return err
	}
	for _, row := range stored {
		if row.Month.Equal(month) && row.AsOf.After(now) {
			now = row.AsOf // no hour is counted twice
		}
	}
	if !monthOf(now).Equal(month) {
		return nil // the month is closed
	}
	rates, err := t.rates(clusterName)
	if err != nil {
		return err
	}
	if err := twoMonths.Delete(&savingsRow{}).Error; err != nil {
		return err
	}
	return copyRows(t, restate(clusterName, stored, rates, now))
}

// restate counts the stored rates of two months up to now, and puts the present rates in their place.
func restate(clusterName string, stored, rates []savingsRow, now time.Time) (rows []savingsRow) {
	type owner struct{ namespace, team string }
	month, accrued := monthOf(now), map[owner]float64{}
	opened := slices.ContainsFunc(stored, func(row savingsRow) bool { return row.Month.Equal(month) })
	for _, row := range stored {
		if row.Month.Before(month) {
			row.advance(month)
			rows = append(rows, row)
			if opened {
				continue
			}
			row.Accrued = 0 // its rate runs on into this month
		}
		row.advance(now)
		accrued[owner{row.Namespace, row.Team}] += row.Accrued
	}
	for _, row := range rates {
		o := owner{row.Namespace, row.Team}
		row.Cluster, row.Month, row.AsOf, row.Accrued = clusterName, month, now, accrued[o]
		rows = append(rows, row)
		delete(accrued, o)
	}
	for o, amount := range accrued { // the workloads have gone, and what they saved was still saved
		if amount != 0 {
			rows = append(rows, savingsRow{Cluster: clusterName, Month: month, Namespace: o.namespace, Team: o.team, AsOf: now, Accrued: amount})
		}
	}
	return rows
}

// rates adds up the stored workloads by namespace and team.
func (t tx) rates(clusterName string) (rows []savingsRow, err error) {
	err = t.Raw(`SELECT w.namespace, coalesce(w.team, '') AS team, count(*) AS workloads,
			coalesce(sum(w.cost), 0) AS cost,
			coalesce(sum(w.savings), 0) AS proposed,
			coalesce(sum(-w.savings) FILTER (WHERE w.savings < 0), 0) AS growth,
			coalesce(sum(w.savings) FILTER (WHERE (w.id, w.revision) IN (
				SELECT workload_id, revision FROM plimsoll.reviews WHERE ended_at IS NULL AND decision = 'Approved')), 0) AS approved,
			coalesce(sum(w.realised), 0) AS realised
		FROM plimsoll.workloads w WHERE w.cluster = ? GROUP BY 1, 2`, text(clusterName)).Scan(&rows).Error
	return rows, err
}

// restateLatestSavings takes new decisions into the month of the last run, without moving its clock.
func (t tx) restateLatestSavings(clusterName string) error {
	last, err := query[struct{ Clock time.Time }](t,
		`SELECT clock FROM plimsoll.runs WHERE cluster = $1 AND saved_by IS NOT NULL ORDER BY seq DESC LIMIT 1`, text(clusterName))
	if err != nil || len(last) == 0 {
		return err
	}
	return t.updateSavings(clusterName, last[0].Clock)
}
