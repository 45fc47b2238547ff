package vpa

import (
	"math"
	"slices"
	"strings"

	"plimsoll.dev/plimsoll/usage"
)

const (
	// growthSteps is how many stretches of time, of up to a day, must each peak above the one before.
	// Noise does that once in 720 times, and a daily cycle never.
	growthSteps = 6
	daysPerWeek = 7
)

// growth is a pod's memory that keeps rising, as in a leak. It is the zero value where there is none.
type growth struct {
	pod string
	// perDay is the slowest pace seen, and inAWeek is where it leads.
	perDay, inAWeek float64
}

// memoryGrowth follows the pod that is heaviest at the end. Its growth counts if it would pass the peak and the
// margin within a week.
func (s series) memoryGrowth(margin float64) growth {
	var pod string
	var held []usage.Bytes // newest first
	for _, h := range slices.Backward(s.hours) {
		if pod == "" {
			pod = h.PeakMemory().Pod
		}
		if i, found := slices.BinarySearchFunc(h.MemoryPeaks, pod, func(p usage.MemoryPeak, name string) int { return strings.Compare(p.Pod, name) }); found {
			if held = append(held, h.MemoryPeaks[i].Bytes); len(held) == growthSteps*hoursPerDay {
				break
			}
		}
	}
	if len(held) < hoursPerDay {
		return growth{}
	}
	hours := len(held) / growthSteps
	peakOf := func(step int) float64 { return float64(slices.Max(held[step*hours : (step+1)*hours])) }
	perDay := math.Inf(1)
	for step := range growthSteps - 1 {
		perDay = min(perDay, (peakOf(step)-peakOf(step+1))*hoursPerDay/float64(hours))
	}
	inAWeek := peakOf(0) + daysPerWeek*perDay
	if peak, _ := s.memoryPeak(); inAWeek <= peak*(1+margin) {
		return growth{}
	}
	return growth{pod, perDay, inAWeek}
}
