package hpa

import (
	"math"
	"slices"
	"time"

	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

const (
	minutesPerDay = 24 * usage.MinutesPerHour
	// unknown marks a minute without samples.
	unknown = -1
	// sustainedMinutes is how long a surge must last to count as a peak, however rare it is.
	sustainedMinutes = 5
	// atLimit is the share of its CPU limit from which a container is pressed against it.
	atLimit = 0.9
)

// series is millicores by the minute, over all pods.
type series []int32

// demand is the CPU that a workload's work took, whatever the number of pods that shared it.
type demand struct {
	// start is midnight UTC, so that an index also tells the time of day. The series end with a known minute.
	start usage.Hour
	total series
	// byContainer is in the order of the input's containers, and shares is each one's part of the total.
	byContainer []series
	shares      []float64
	// main is the busiest container. A minute is known when it has samples.
	main int
	// pods is how many ran.
	pods         []uint16
	first, known int
	levels
}

// levels describes a series, in millicores. The peak leaves out glitches of a minute or two.
type levels struct{ median, p95, peak float64 }

// newDemand is nil when some container has no samples.
func newDemand(history usage.History, containers []advice.Container) *demand {
	if len(history.Slices) == 0 || len(containers) == 0 {
		return nil
	}
	start := history.Slices[0].Hour - history.Slices[0].Hour%24
	minutes := int(history.Slices[len(history.Slices)-1].Hour+1-start) * usage.MinutesPerHour
	d := &demand{start: start, pods: make([]uint16, minutes), shares: make([]float64, len(containers))}
	for i := range history.Slices {
		copy(d.pods[d.index(history.Slices[i].Hour):], history.Slices[i].Pods[:])
	}
	var sum float64
	for i := range containers {
		use, mean, seen := d.read(history, &containers[i])
		if !seen {
			return nil
		}
		d.byContainer, d.shares[i], sum = append(d.byContainer, use), mean, sum+mean
		if mean > d.shares[d.main] {
			d.main = i
		}
	}
	for i := range d.shares {
		d.shares[i] /= sum
	}
	d.addUp()
	d.levels = d.total.levels()
	return d
}

func (d *demand) index(hour usage.Hour) int { return int(hour-d.start) * usage.MinutesPerHour }

// read gathers one container's demand and its mean, which is never quite zero.
func (d *demand) read(history usage.History, container *advice.Container) (use series, mean float64, seen bool) {
	use = slices.Repeat(series{unknown}, len(d.pods))
	var sum, known int
	pressed := math.MaxInt32
	if limit := container.CPU.Limit; limit != nil && *limit > 0 {
		pressed = int(atLimit * float64(limit.Milli()))
	}
	for i := range history.Slices {
		slice := &history.Slices[i]
		c := slice.Container(container.Name)
		if c == nil || c.Steady.ByMinute == nil {
			continue
		}
		hour := use[d.index(slice.Hour):]
		for m, pods := range &c.Steady.ByMinute.Pods {
			if pods == 0 {
				continue
			}
			cpu := int(c.Steady.ByMinute.CPU[m])
			if cpu >= pressed*int(pods) && c.Periods > 0 {
				// The limit held use down, so demand was higher: by a guess, as much as the share of periods cut short.
				cpu += int(float64(cpu) * min(1, float64(c.ThrottledPeriods)/float64(c.Periods)))
			}
			if c.Starting.ByMinute != nil {
				cpu += servedWhileStarting(slice, c, m)
			}
			hour[m] = int32(min(cpu, math.MaxInt32/64))
			sum, known = sum+cpu, known+1
		}
	}
	return use, float64(sum+1) / float64(known), known > 0
}

// servedWhileStarting is the part of the starting pods' CPU that was real work. Pods that are not ready have none, and
// the others have no more than their steady neighbours: the rest is the spike of a start or of a crash loop.
func servedWhileStarting(slice *usage.Slice, c *usage.ContainerSlice, minute int) int {
	steady, starting := int(c.Steady.ByMinute.Pods[minute]), int(c.Starting.ByMinute.Pods[minute])
	if starting == 0 {
		return 0
	}
	serving := starting
	if slice.Ready != nil && slice.Ready[minute] > 0 {
		serving = min(max(0, int(slice.Ready[minute])-steady), starting)
	}
	return min(int(c.Starting.ByMinute.CPU[minute])*serving/starting, int(c.Steady.ByMinute.CPU[minute])*serving/steady)
}

// addUp makes the total. A lesser container that lacks a minute is given its usual share of it.
func (d *demand) addUp() {
	main := d.byContainer[d.main]
	end := len(main)
	for main[end-1] == unknown {
		end--
	}
	main, d.pods = main[:end], d.pods[:end]
	d.first = slices.IndexFunc(main, func(use int32) bool { return use != unknown })
	for _, use := range main {
		d.known += oneIf(use != unknown)
	}
	if d.total = main; len(d.byContainer) > 1 {
		d.total = slices.Clone(main)
	}
	for i, use := range d.byContainer {
		if d.byContainer[i] = use[:end]; i == d.main {
			continue
		}
		for t, lead := range main {
			switch {
			case lead == unknown:
				use[t] = unknown
				continue
			case use[t] == unknown:
				use[t] = int32(float64(lead) * d.shares[i] / d.shares[d.main])
			}
			d.total[t] += use[t]
		}
	}
}

// span is the minutes from the first known one to the last.
func (d *demand) span() int { return len(d.total) - d.first }

// enough asks for samples that span a day, give or take the slowest scrapes, and that fill half of one.
func (d *demand) enough() bool { return d.span() >= minutesPerDay-15 && d.known >= minutesPerDay/2 }

// usualPods is the median count.
func (d *demand) usualPods() int {
	minutes := make([]int, int(slices.Max(d.pods))+1)
	for t, pods := range d.pods {
		minutes[pods] += oneIf(d.total[t] != unknown)
	}
	pods, sum := 0, minutes[0]
	for sum*2 < d.known {
		pods++
		sum += minutes[pods]
	}
	return max(pods, 1)
}

// hourlyMedians is the lowest and the highest of the medians for each hour of the UTC day, in millicores.
// Of a long history it reads every seventh minute, which is in step with no common schedule.
func (s series) hourlyMedians() (lowest, highest float64) {
	lowest = math.Inf(1)
	stride := 1
	if len(s) > 4*minutesPerDay {
		stride = 7
	}
	values := make([]int32, 0, len(s)/24+usage.MinutesPerHour)
	for hour := 0; hour < minutesPerDay; hour += usage.MinutesPerHour {
		values = values[:0]
		for from := hour; from < len(s); from += minutesPerDay {
			for t := ceilDiv(from, stride) * stride; t < min(len(s), from+usage.MinutesPerHour); t += stride {
				if s[t] != unknown {
					values = append(values, s[t])
				}
			}
		}
		if n := len(values); n > 0 {
			slices.Sort(values)
			median := (float64(values[(n-1)/2]) + float64(values[n/2])) / 2
			lowest, highest = min(lowest, median), max(highest, median)
		}
	}
	return lowest, highest
}

func (s series) levels() levels {
	var spread usage.Distribution
	var sustained int32
	for t, use := range s {
		if use == unknown {
			continue
		}
		spread.Add(usage.CPUScale.Bucket(float64(use)/1000), 1)
		if use > sustained && t+sustainedMinutes <= len(s) {
			sustained = max(sustained, slices.Min(s[t:t+sustainedMinutes]))
		}
	}
	highest := float64(slices.Max(s))
	at := func(q float64) float64 { return min(highest, quantile(&spread, q, usage.CPUScale.Upper)) }
	return levels{median: at(0.5), p95: at(0.95), peak: max(at(0.999), float64(sustained))}
}

// quantile is in millicores, at the given edge of its bucket. It is zero for an empty distribution.
func quantile(spread *usage.Distribution, q float64, edge func(usage.Bucket) float64) float64 {
	bucket, found := spread.Quantile(q)
	if !found {
		return 0
	}
	return edge(bucket) * 1000
}

// startupTime is what three pods in four needed to become ready, or the fallback where that was not measured.
func startupTime(history usage.History, fallback time.Duration) time.Duration {
	var measured []time.Duration
	for i := range history.Slices {
		measured = append(measured, history.Slices[i].Startups...)
	}
	if len(measured) == 0 {
		return fallback
	}
	slices.Sort(measured)
	return min(measured[(3*len(measured)-1)/4], time.Hour)
}
