package recommenders

import (
	"time"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// price extends the pod-hours that really ran to a month. advisedPodHours is nil when the advice leaves them as they were.
func price(w *advice.Workload, history usage.History, advisedPodHours *float64, prices config.Prices, now time.Time) {
	if len(history.Slices) == 0 {
		return
	}
	// Counted from the first sample, because a young workload, or a short retention, is no sign of running seldom.
	observed := now.Sub(history.Since()).Hours()
	if observed <= 0 {
		return
	}
	monthly := func(requests advice.Requests, podHours float64) float64 {
		return prices.Hourly(requests.CPU, requests.Memory) * podHours / observed * config.HoursPerMonth
	}
	present, advised := w.PodRequests()
	cost := monthly(present, w.PodHours)
	w.MonthlyCost = new(advice.RoundMoney(cost))
	if !w.HasAdvice() {
		return
	}
	if w.Revision == nil {
		w.MonthlySavings = new(0.0)
		return
	}
	if advisedPodHours == nil {
		advisedPodHours = &w.PodHours
	}
	w.MonthlySavings = new(advice.RoundMoney(cost - monthly(advised, *advisedPodHours)))
}
