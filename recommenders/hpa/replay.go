package hpa

import (
	"math"

	"plimsoll.dev/plimsoll/usage"
)

// longestBridgedGap is the most unknown minutes after which a replay goes on with the pods that it had.
const longestBridgedGap = 5

// gauge is a CPU metric as the controller reads it.
type gauge struct {
	use series
	// request is one pod's, and target a percentage of it. For an average value they are 100 and millicores.
	request, target int
	// ceiling is the most that the limits let one pod use: the controller never sees demand beyond it.
	ceiling int
}

// loop is an autoscaler at work on some demand.
type loop struct {
	*behavior
	min, max int
	// gauges is not empty, and all of them know the same minutes.
	gauges []gauge
	// delay is the minutes from asking for a pod until it serves, at least one.
	delay int
	// minimums replaces min by the slot of the day. It is nil without a schedule.
	minimums *[slotsPerDay]int32
}

// count is the pods of one minute: those that were asked for by its end, and those that served it.
type count struct{ asked, ready int32 }

// track is the pods by the minute. A minute of unknown demand has none.
type track []count

// order is pods that are starting.
type order struct{ pods, readyAt int }

// replay runs the controller over the demand, and reuses into's memory. Demand holds for a minute at a time, so the
// minute's four syncs make the same proposal, and the later ones matter only where a rate limit held the first back.
func (l *loop) replay(into track) track {
	lead := l.gauges[0].use
	if cap(into) < len(lead) {
		into = make(track, len(lead))
	}
	into = into[:len(lead)]
	c := controller{behavior: l.behavior, min: l.min, max: l.max}
	var starting []order
	ready, lastKnown := 0, -longestBridgedGap-2
	for t, use := range lead {
		if use == unknown {
			into[t] = count{}
			continue
		}
		now := t * 60
		if l.minimums != nil {
			c.min = int(l.minimums[t%minutesPerDay/slotMinutes])
		}
		if t-lastKnown > longestBridgedGap+1 {
			ready, starting = min(max(l.settled(t), c.min), c.max), starting[:0]
			c.reset(now-60, ready)
		}
		lastKnown = t
		for len(starting) > 0 && starting[0].readyAt <= t {
			ready += starting[0].pods
			starting = starting[:copy(starting, starting[1:])]
		}

		proposal, before := 0, c.replicas
		for i := range l.gauges {
			g := &l.gauges[i]
			proposal = max(proposal, l.propose(min(int(g.use[t]), ready*g.ceiling), g.request, g.target, ready, before))
		}
		wanted := c.stabilise(now, proposal)
		for at := now; at < now+60 && wanted != c.replicas; at += syncSeconds {
			c.move(at, wanted)
		}
		into[t] = count{asked: int32(c.replicas), ready: int32(ready)}

		if c.replicas > before {
			starting = append(starting, order{pods: c.replicas - before, readyAt: t + l.delay})
		} else if c.replicas < before {
			ready = min(ready, c.replicas)
			starting = cancel(starting, before-c.replicas)
		}
	}
	return into
}

// cancel takes pods off the newest orders, since a ReplicaSet deletes the pods that are not ready first.
func cancel(starting []order, pods int) []order {
	for len(starting) > 0 {
		newest := &starting[len(starting)-1]
		if newest.pods > pods {
			newest.pods -= pods
			break
		}
		pods -= newest.pods
		starting = starting[:len(starting)-1]
	}
	return starting
}

// settled is the count at which a minute's demand meets the targets.
func (l *loop) settled(t int) (pods int) {
	for _, g := range l.gauges {
		pods = max(pods, ceilDiv(100*int(g.use[t]), g.request*g.target))
	}
	return pods
}

// outcome is how a track fared.
type outcome struct {
	minutes, podMinutes, overloaded, atMaximum, scaleEvents int
}

// judge adds up a track. A minute is overloaded when demand exceeds the ready pods' capacity, in millicores each.
func (tr track) judge(use series, capacity, maximum int) (o outcome) {
	var last int32
	for t, c := range tr {
		if use[t] == unknown {
			continue
		}
		o.minutes++
		o.podMinutes += int(c.asked)
		o.overloaded += oneIf(int(use[t]) > int(c.ready)*capacity)
		o.atMaximum += oneIf(int(c.asked) >= maximum)
		o.scaleEvents += oneIf(c.asked != last)
		last = c.asked
	}
	o.scaleEvents = max(0, o.scaleEvents-1)
	return o
}

// coreHours is what the pods reserved, at so many millicores each.
func (o outcome) coreHours(request int) float64 {
	return float64(o.podMinutes) * float64(request) / 1000 / usage.MinutesPerHour
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// roundUp is the ceiling of a computed value, which noise in its last bits must not push over a whole number.
func roundUp(v float64) int { return int(math.Ceil(v - 1e-9)) }
