package hpa

import (
	"fmt"
	"math"
	"slices"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

// peakMargin is the most that a request for a new count is put above its share of the peak.
const peakMargin = 1.2

// fixCount advises a count for flat demand. Pods keep their size at most: fewer of them take over the requests
// that per-pod usage suggests for all of today's.
func (s *study) fixCount(out *Result) {
	pods := s.count()
	p := plan{requests: slices.Clone(s.present.requests), min: pods, max: pods}
	for i := range p.requests {
		if s.fixedSize(i) {
			continue
		}
		if pods != s.present.min {
			why := fmt.Sprintf("Sized from total demand, which %s carry in place of %d.", plural(pods, "pod"), s.present.min)
			setRequest(&out.Containers[i], s.steadied(i, s.sharedAmong(i, pods)), advice.TotalDemand, why)
		}
		p.requests[i] = int(out.Containers[i].CPU.RecommendedRequest.Milli())
	}
	tr := s.fixedTrack(pods)
	out.Autoscaler.Replicas, out.Autoscaler.Proposed = new(int32(pods)), s.describe(tr, p)
	if pods != s.present.min {
		out.Autoscaler.Message += fmt.Sprintf(" %s carry it, in place of %d.", plural(pods, "pod"), s.present.min)
		s.setPods(out, tr, nil)
	}
}

// count is the fewest pods of today's size that carry the peak and hold the memory. Flat demand cannot show what
// memory follows load, so all of it is taken to. A small gain is not worth the availability that it costs.
func (s *study) count() int {
	now, capacity := s.present.min, float64(s.capacity(s.present.requests))
	if capacity == 0 || s.demand.usualPods() != now {
		return now
	}
	b := s.findBounds()
	fewest := max(s.floor(now), s.sharedMemoryFloor(), roundUp(s.demand.peak/min(capacity*b.usable, b.threadLoad, b.throttleLoad)))
	if s.Previous != nil && valueOr(s.Previous.Replicas, now) == now {
		earlier := valueOr(s.Previous.Autoscaler.Replicas, now)
		if earlier >= fewest && earlier < now && earlier <= roundUp(float64(fewest)*(1+s.Threshold)) {
			return earlier
		}
	}
	if now-fewest < 2 || float64(fewest) > float64(now)*(1-s.Threshold) {
		return now
	}
	return fewest
}

// sharedAmong is a container's request once fewer pods do the work.
func (s *study) sharedAmong(i, pods int) int {
	perPod := float64(s.perPod(i))
	scaled := min(perPod*float64(s.present.min), peakMargin*s.demand.byContainer[i].levels().peak) / float64(pods)
	return s.allowed(i, tidy(max(perPod, scaled)))
}

// steadied is the previous advice or the present request, if the new one is within the threshold of it.
func (s *study) steadied(i, request int) int {
	candidates := []int{s.present.requests[i]}
	if earlier := s.Previous.Container(s.Containers[i].Name); earlier != nil && earlier.CPU.RecommendedRequest != nil {
		candidates = slices.Insert(candidates, 0, int(earlier.CPU.RecommendedRequest.Milli()))
	}
	for _, held := range candidates {
		if held == s.allowed(i, held) && math.Abs(float64(request-held)) <= s.Threshold*float64(held) {
			return held
		}
	}
	return request
}

// guardScaledIn keeps a request from shrinking to what each pod used while there were more of them.
func (s *study) guardScaledIn(out *Result) {
	pods, usual := s.present.min, s.demand.usualPods()
	if pods == 0 || usual <= pods {
		return
	}
	for i, now := range s.present.requests {
		need := s.demand.byContainer[i].levels().p95 / float64(pods)
		if !s.fixedSize(i) && s.perPod(i) < now && float64(s.perPod(i)) < need {
			why := fmt.Sprintf("Sized from total demand: most of the history had %d pods, and there are %d now.", usual, pods)
			setRequest(&out.Containers[i], s.allowed(i, s.steadied(i, min(now, tidy(need*(1+s.Threshold))))), advice.TotalDemand, why)
		}
	}
}
