package hpa

import (
	"math"
	"time"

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
	// delay is the minutes from the one whose demand calls for a pod to the first that the pod serves.
	delay int
	// minimums replaces min by the slot of the day. It is nil without a schedule.
	minimums *[slotsPerDay]int32
}

// delayFor takes a minute's demand to be known only at its end, and a pod to need at least a minute more.
func delayFor(startup time.Duration) int { return 1 + max(1, int(math.Ceil(startup.Minutes()))) }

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
	calm := l.calmRange()
	for t := 0; t < len(lead); t++ {
		if lead[t] == unknown {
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
		} else if calm != nil && ready == before && wanted == before && min(max(proposal, l.min), l.max) == before {
			if lastKnown = l.coast(into, t, calm); lastKnown > t {
				t = lastKnown
				c.stabilise(t*60, before)
			}
		}
	}
	return into
}

// tolerated is the utilisations that ask for no change.
type tolerated struct{ lowest, highest int }

// calmRange is nil where more than one number decides whether the count stays.
func (l *loop) calmRange() *tolerated {
	if len(l.gauges) > 1 || l.minimums != nil || l.up.windowSeconds > 0 {
		return nil
	}
	target := float64(l.gauges[0].target)
	calm := tolerated{lowest: int(target * (1 - l.down.tolerance)), highest: int(target*(1+l.up.tolerance)) + 1}
	for !l.tolerates(float64(calm.lowest) / target) {
		calm.lowest++
	}
	for !l.tolerates(float64(calm.highest) / target) {
		calm.highest--
	}
	return &calm
}

// coast skips ahead from a minute that asked for the count that there is, to the last such minute before the count
// could change. Most minutes change nothing, and this is several times as quick as a sync.
func (l *loop) coast(into track, from int, calm *tolerated) (last int) {
	g, now := &l.gauges[0], into[from]
	pods := int(now.asked)
	// Rounding up keeps a small count at a lower utilisation than the tolerance does.
	holdsFrom := ceilDiv(min(calm.lowest, (pods-1)*g.target/pods+1)*pods*g.request, 100)
	growsFrom := ceilDiv((calm.highest+1)*pods*g.request, 100)
	if pods == l.min {
		holdsFrom = 0
	}
	if pods == l.max {
		growsFrom = math.MaxInt
	}
	ceiling, window := pods*g.ceiling, ceilDiv(l.down.windowSeconds, 60)
	last = from
	for t := from + 1; t < len(into) && t-last <= max(window, 1); t++ {
		use := min(int(g.use[t]), ceiling)
		if use == unknown || use >= growsFrom {
			break
		}
		if into[t] = now; use >= holdsFrom {
			last = t
		}
	}
	return last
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
