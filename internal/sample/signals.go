package sample

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"plimsoll.dev/plimsoll/internal/world"
)

func steady(cores, bytes float64) world.Usage {
	return world.Usage{CPU: world.Const(cores), Memory: world.Const(bytes)}
}

func (b *builder) cyclic(night, peak, bytes float64) world.Usage {
	return world.Usage{CPU: b.traffic(night, peak), Memory: world.Const(bytes)}
}

// traffic follows the shop's customers: fewest at 03:00 UTC, most at 15:00, no two days alike.
func (b *builder) traffic(night, peak float64) world.Signal {
	midnight, wander := b.timeOfDay(0, 0), b.noise("customers", 2*time.Hour)
	return func(t time.Duration) float64 {
		busy := (1 - math.Cos(2*math.Pi*float64(t-midnight-3*time.Hour)/float64(day))) / 2
		return (night + (peak-night)*busy) * (1 + 0.07*wander(t))
	}
}

// varied gives usage the jitter and drift of one pod's own.
func (b *builder) varied(pod *world.Pod, u world.Usage) world.Usage {
	const pageBytes = 4096
	seed, cpu, memory := pod.Object.Name+"/"+u.Container, u.CPU, u.Memory
	jitter, drift := b.noise(seed, time.Minute), b.noise(seed, 3*time.Hour)
	u.CPU = func(t time.Duration) float64 { return cpu(t) * (1 + 0.12*jitter(t) + 0.05*drift(t)) }
	u.Memory = func(t time.Duration) float64 { return math.Round(memory(t)*(1+0.05*drift(t))/pageBytes) * pageBytes }
	return u
}

// noise wanders between -1 and 1, and turns once a period. It goes by the clock, not by Now,
// so that a later sample has the same past.
func (b *builder) noise(seed string, period time.Duration) world.Signal {
	hash := fnv.New64a()
	hash.Write([]byte(seed))
	stream, now := hash.Sum64()+uint64(period), time.Duration(b.Now.UnixNano())
	corner := func(n time.Duration) float64 {
		var source rand.PCG
		source.Seed(stream, uint64(n))
		return float64(int64(source.Uint64())) / math.MaxInt64
	}
	return func(t time.Duration) float64 {
		n, part := (now+t)/period, float64((now+t)%period)/float64(period)
		return corner(n)*(1-part) + corner(n+1)*part
	}
}

// throttledAt holds usage under a CPU limit, and counts the rest as throttling.
func throttledAt(limit float64, u world.Usage) world.Usage {
	wanted := u.CPU
	u.CPU = func(t time.Duration) float64 { return min(wanted(t), limit) }
	u.Throttled = func(t time.Duration) float64 { return min(max(0, wanted(t)/limit-0.85), 0.9) }
	return u
}

// startingWith makes the first two minutes use so many cores.
func startingWith(cores float64, start time.Duration, u world.Usage) world.Usage {
	settled := u.CPU
	u.CPU = func(t time.Duration) float64 {
		if t < start+2*time.Minute {
			return cores
		}
		return settled(t)
	}
	return u
}

func ramp(start, end time.Duration, from, to float64) world.Signal {
	return func(t time.Duration) float64 { return math.Round(from + (to-from)*float64(t-start)/float64(end-start)) }
}
