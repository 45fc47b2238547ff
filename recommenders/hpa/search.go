package hpa

import (
	"math"
	"slices"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

// searchMarginPercent is how much higher the search takes demand to be when it counts overloaded minutes. The
// cheapest settings that just fit one week would not fit the next.
var searchMarginPercent = 5

// choice is a plan with the evidence from its search.
type choice struct {
	plan
	why       string
	coreHours float64
	heldOut   *advice.HeldOut
}

// choose finds the cheapest plan that holds. A smaller pod has to be cheaper by more than the threshold.
func (s *study) choose(floor int, b bounds, presentTrack track) choice {
	var best choice
	for i, size := range s.sizes(max(floor, s.podsForOtherMetrics(presentTrack)), b) {
		c := s.search(size.requests, floor, b)
		if c.why = size.why; i == 0 || c.coreHours*(1+s.Threshold) < best.coreHours {
			best = c
		}
	}
	return best
}

// percents lists the targets to try, highest first, as percentages of what the tuned metric's containers request.
func (s *study) percents(of requests, b bounds) []int {
	load := min(b.usable*float64(s.capacity(of)), b.load())
	highest := int(100*load*s.share(s.cpu[0])/float64(max(1, s.requested(s.cpu[0], of))) + 0.5)
	highest = min(max(highest, 1), s.Settings.MaxTarget)
	step := 5
	if highest < 30 {
		step = 2
	}
	if highest > step && highest != s.Settings.MaxTarget {
		highest -= highest % step
	}
	percents := []int{highest}
	for percent := (highest - 1) / step * step; 3*percent > highest; percent -= step {
		percents = append(percents, percent)
	}
	return percents
}

// search finds the cheapest minimum and target for some requests. One replay per target is enough for all the minimums:
// raising the minimum only lifts the count where it was lower. The choice is made on all but the last days, checked
// on those, and made again with them if need be.
func (s *study) search(of requests, floor int, b bounds) choice {
	use, capacity := s.demand.total, s.capacity(of)
	days := s.heldOutDays()
	split := len(use) - days*minutesPerDay

	var best plan
	var heldOut *advice.HeldOut
	bestCost, blindCost := math.MaxInt, math.MaxInt
	for _, percent := range s.percents(of, b) {
		p := s.bounded(plan{requests: of, min: floor, target: s.spell(percent, of)})
		tr := s.replay(p)
		if tr[:split].podMinutes(floor) >= bestCost {
			break // a lower target only costs more
		}
		blind := max(floor, tr[:split].minimumFor(use[:split], capacity, s.Settings.Overload))
		if cost := tr[:split].podMinutes(blind); days > 0 && cost < blindCost {
			blindCost, heldOut = cost, s.check(tr[split:], use[split:], capacity, blind)
		}
		p.min = max(blind, tr[split:].minimumFor(use[split:], capacity, s.Settings.Overload))
		if cost := tr[:split].podMinutes(p.min); cost < bestCost && (p.min == floor || !s.scaler.sleeps()) {
			best, bestCost = p, cost
		}
	}
	if best.requests == nil { // only a higher minimum would help, and that would end scaling to zero
		best = plan{requests: of, min: floor, target: min(s.present.target, s.spell(s.percents(of, b)[0], of))}
	}
	best, result := s.confirm(s.bounded(best))
	return choice{plan: best, coreHours: result.coreHours(s.reserved(of)), heldOut: heldOut}
}

// heldOutDays is a quarter of the history, in whole days.
func (s *study) heldOutDays() int {
	days := (s.demand.span() + minutesPerDay + minutesPerDay/24) / (4 * minutesPerDay)
	seen := s.demand.total[:len(s.demand.total)-days*minutesPerDay]
	known := 0
	for _, use := range seen {
		known += oneIf(use != unknown)
	}
	if known < minutesPerDay {
		return 0
	}
	return days
}

func (s *study) check(tr track, use series, capacity, minimum int) *advice.HeldOut {
	result := &advice.HeldOut{Days: len(use) / minutesPerDay}
	for t, c := range tr {
		result.Minutes += oneIf(use[t] != unknown)
		result.OverloadedMinutes += oneIf(int(use[t]) > max(int(c.ready), minimum)*capacity)
	}
	result.Passed = result.OverloadedMinutes <= allowedMinutes(result.Minutes, s.Settings.Overload)
	return result
}

// confirm replays a plan as it is, on the history and on the forecast, and raises its minimum until both hold.
func (s *study) confirm(p plan) (plan, outcome) {
	for {
		forecastHolds := s.holdsForecast(p)
		result := s.judge(s.replay(p), p)
		if s.scaler.sleeps() || (forecastHolds && result.overloaded <= allowedMinutes(result.minutes, s.Settings.Overload)) {
			return p, result
		}
		p.min += 1 + p.min/20
		p = s.bounded(p)
	}
}

func (s *study) holdsForecast(p plan) bool {
	capacity := s.capacity(p.requests)
	if s.cycle == nil || s.cycle.peak() <= float64(p.min*capacity) {
		return true
	}
	l, total := s.loop(p), s.cycle.series(1)
	for i, r := range s.cpu {
		if l.gauges[i].use = total; r.container != "" {
			l.gauges[i].use = s.cycle.series(s.share(r))
		}
	}
	s.scratch = l.replay(s.scratch)
	result := s.scratch.judge(total, capacity, p.max)
	return result.overloaded <= allowedMinutes(result.minutes, s.Settings.Overload)
}

// bounded gives a plan its maximum. An existing one is never lowered: it reserves nothing, and may be there for a
// day that the history does not hold.
func (s *study) bounded(p plan) plan {
	p.max = max(s.maximum(p, s.Settings.Growth), p.min+1)
	if s.active != nil {
		p.max = max(p.max, s.present.max)
	}
	return p
}

// maximum is the pods that carry a multiple of the peak at a plan's target.
func (s *study) maximum(p plan, growth float64) int {
	return roundUp(min(growth*s.peak()/s.loadAtTarget(p), math.MaxInt32))
}

func allowedMinutes(minutes int, share float64) int { return int(float64(minutes)*share + 1e-9) }

// podMinutes is what the track would cost with a higher minimum.
func (tr track) podMinutes(minimum int) (sum int) {
	for _, c := range tr {
		if c.asked > 0 {
			sum += max(int(c.asked), minimum)
		}
	}
	return sum
}

// minimumFor is the lowest minimum under which no more than a share of the track's minutes would be overloaded,
// with the search's margin.
func (tr track) minimumFor(use series, capacity int, share float64) int {
	// worst holds the highest demands of overloaded minutes, rising: one more of them than can be allowed.
	keep := allowedMinutes(len(use), share) + 1
	worst, known := make([]int, 0, keep+1), 0
	for t, c := range tr {
		known += oneIf(use[t] != unknown)
		demand := int(use[t]) * (100 + searchMarginPercent)
		if demand <= int(c.ready)*capacity*100 || (len(worst) == keep && demand <= worst[0]) {
			continue
		}
		at, _ := slices.BinarySearch(worst, demand)
		if worst = slices.Insert(worst, at, demand); len(worst) > keep {
			worst = slices.Delete(worst, 0, 1)
		}
	}
	if excess := len(worst) - 1 - allowedMinutes(known, share); excess >= 0 {
		return ceilDiv(worst[excess], capacity*100)
	}
	return 0
}

// podsForOtherMetrics is the count that metrics other than CPU keep up for most of the time, or zero.
func (s *study) podsForOtherMetrics(presentTrack track) int {
	if len(s.active.unseen()) == 0 {
		return 0
	}
	var counts []int
	for t, c := range presentTrack {
		if s.demand.total[t] != unknown {
			counts = append(counts, s.heldByOtherMetrics(t, c))
		}
	}
	slices.Sort(counts)
	return min(counts[len(counts)/4], valueOr(s.Workload.Replicas, 0))
}

// heldByOtherMetrics is the pods that ran in a minute, if that is clearly more than CPU asked for, and else zero.
func (s *study) heldByOtherMetrics(t int, replayed count) int {
	if ran := int(s.demand.pods[t]); float64(ran) > float64(replayed.asked)*(1+2*s.Settings.Tolerance) {
		return ran
	}
	return 0
}
