package vpa

import (
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// mostHeldOutDays is reached with twelve days of history: a quarter of the days is held back.
const mostHeldOutDays = 3

func (c *container) addEvidence(to *advice.Container) {
	c.describeCPU(&to.CPU)
	c.describeMemory(&to.Memory)
	to.CPU.Backtest, to.Memory.Backtest = c.backtestCPU(), c.backtestMemory()
}

func (c *container) describeCPU(to *advice.CPU) {
	var periods, cut uint64
	for _, h := range c.series.hours {
		periods, cut = periods+h.Periods, cut+h.ThrottledPeriods
	}
	if periods > 0 {
		to.Throttled = new(min(1, float64(cut)/float64(periods)))
	}
	sampled := c.series.sampled(cpu)
	to.CoveredHours = len(sampled.hours)
	notePeak := func(samples usage.CPUSamples, at usage.Hour) {
		if len(samples.Histogram) > 0 && (to.Max == nil || samples.Max > *to.Max) {
			to.Max, to.MaxAt = new(samples.Max), new(at.Start())
		}
	}
	for _, h := range sampled.hours {
		notePeak(h.Steady, h.at)
		if sampled.job {
			notePeak(h.Starting, h.at)
		} else if len(h.Starting.Histogram) > 0 && (to.StartupMax == nil || h.Starting.Max > *to.StartupMax) {
			to.StartupMax = new(h.Starting.Max)
		}
	}
	if use := sampled.cpuUse(0); use.Total > 0 {
		to.P50 = new(min(*to.Max, *measured[usage.Cores](use.exceeded(0.5))))
		to.P95 = new(min(*to.Max, *measured[usage.Cores](use.exceeded(0.05))))
		if c.cpu.request > 0 {
			to.AboveRequest = new(use.above(c.cpu.request))
		}
	}
}

func (c *container) describeMemory(to *advice.Memory) {
	sampled := c.series.sampled(memory)
	to.OOMKills, to.CoveredHours = c.kills.count, len(sampled.hours)
	if len(sampled.hours) == 0 {
		return
	}
	use := sampled.memoryUse(0)
	peak, at := sampled.memoryPeak()
	to.P50, to.P95 = measured[usage.Bytes](use.quantile(0.5)), measured[usage.Bytes](use.quantile(0.95))
	to.Max, to.MaxAt = measured[usage.Bytes](peak), new(at.Start())
	if c.memory.request > 0 {
		var above float64
		for _, h := range sampled.hours {
			for _, peak := range h.MemoryPeaks {
				if amount(peak.Bytes) > c.memory.request {
					above++
				}
			}
		}
		to.AboveRequest = new(above / use.Total)
	}
}

// holdOut keeps the last days back. days is zero without advice, and when the rest would be too little to size from.
func (c *container) holdOut(d dimension) (past, held series, days int) {
	sampled := c.series.sampled(d)
	if len(sampled.hours) == 0 || !c.slot(d).advised() {
		return past, held, 0
	}
	days = min(max(1, int(sampled.last()-sampled.first()+1)/hoursPerDay/4), mostHeldOutDays)
	past, held = c.series.split(sampled.last() + 1 - usage.Hour(days*hoursPerDay))
	if reason, _ := past.shortfall(d); reason != "" {
		return past, held, 0
	}
	return past, held, days
}

// requestFrom is the advice that a shorter history gives. It does not stay put, since the values that it would
// stay at may have come from the days that are held back.
func (c container) requestFrom(past series, d dimension) amount {
	s := c.slot(d)
	c.series, s.threshold = past, 0
	if c.measure(d); d == cpu {
		c.adviseCPU()
	} else {
		c.adviseMemory()
	}
	return s.newRequest
}

func (c *container) backtestCPU() *advice.Backtest[usage.Cores] {
	past, held, days := c.holdOut(cpu)
	use := held.cpuUse(0)
	if days == 0 || use.Total == 0 {
		return nil
	}
	request := c.requestFrom(past, cpu)
	return &advice.Backtest[usage.Cores]{HeldOutDays: days, Request: *optional[usage.Cores](request), Exceeded: use.above(request)}
}

func (c *container) backtestMemory() *advice.Backtest[usage.Bytes] {
	past, held, days := c.holdOut(memory)
	if days == 0 {
		return nil
	}
	request := c.requestFrom(past, memory)
	var seen, exceeded float64
	end := held.sampled(memory).last() + 1
	for back := days - 1; back >= 0; back-- {
		var one series
		if one, held = held.split(end - usage.Hour(back*hoursPerDay)); len(one.sampled(memory).hours) == 0 {
			continue
		}
		seen++
		if peak, _ := one.memoryPeak(); peak > float64(request) || c.countKills(one).limit >= request {
			exceeded++
		}
	}
	return &advice.Backtest[usage.Bytes]{HeldOutDays: days, Request: usage.Bytes(request), Exceeded: exceeded / seen}
}
