package nodeexcess

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// ledger checks pool minimums and headroom for a set of removals. It treats requests as a fluid, so its
// verdict does not depend on where the scheduler puts each pod.
type ledger struct {
	*model
	// regions is sorted from the narrowest, whose pods have the least choice.
	regions  []*region
	regionAt map[*region]int
	// These are by pool.
	allocatable   []load
	staying, lost []int
	// displaced is by region: how many of the removed units send pods there.
	displaced []int
	// books is by peak.
	books   []book
	entries map[*unit][]entry
	// waived is a pool whose minimum is set aside, to see what it costs.
	waived *pool
	room   []float64
}

// book is the requests at one peak.
type book struct {
	// settled is by pool, and homeless by region.
	settled, homeless []load
	absent            map[*pod]bool
}

// entry is the requests, by peak, of those of a unit's pods that go to one region, or that end with their node.
type entry struct {
	region int
	loads  []load
}

const ending = -1

// shortage is a pool that a set of removals leaves too small.
type shortage struct {
	pool           *pool
	belowMinimum   bool
	resource, peak int
	// share is how much of what remains would be requested.
	share float64
}

func newLedger(m *model) *ledger {
	pools := len(m.pools)
	l := &ledger{
		model: m, regionAt: map[*region]int{}, entries: map[*unit][]entry{},
		allocatable: make([]load, pools), staying: make([]int, pools), lost: make([]int, pools), room: make([]float64, pools),
	}
	for _, c := range m.classes {
		if c.reach != nil {
			l.regionAt[c.reach.region], l.regionAt[c.untied.region] = 0, 0
		}
	}
	for r := range l.regionAt {
		l.regions = append(l.regions, r)
	}
	slices.SortFunc(l.regions, func(a, b *region) int {
		return cmp.Or(cmp.Compare(len(a.pools), len(b.pools)), slices.Compare(a.pools, b.pools))
	})
	for i, r := range l.regions {
		l.regionAt[r] = i
	}
	l.displaced = make([]int, len(l.regions))
	for n := range m.targets.all() {
		at := m.nodes[n].pool.index
		l.allocatable[at], l.staying[at] = l.allocatable[at].plus(loadOf(m.nodes[n].Status.Allocatable)), l.staying[at]+1
	}
	for _, p := range m.peaks {
		l.books = append(l.books, l.open(p))
	}
	return l
}

func (l *ledger) open(at *peak) book {
	b := book{settled: make([]load, len(l.pools)), homeless: make([]load, len(l.regions)), absent: setOf(at.leaving)}
	for n := range l.targets.all() {
		in := l.nodes[n].pool.index
		for _, p := range l.pods[n] {
			if !b.absent[p] {
				b.settled[in] = b.settled[in].plus(p.load)
			}
		}
	}
	for _, p := range slices.Concat(l.waiting, at.arriving) {
		if in := l.regionAt[p.reach.region]; !b.absent[p] {
			b.homeless[in] = b.homeless[in].plus(p.load)
		}
	}
	return b
}

// remove books a unit's nodes as gone, and restore takes that back.
func (l *ledger) remove(units ...*unit)  { l.post(units, 1) }
func (l *ledger) restore(units ...*unit) { l.post(units, -1) }

func (l *ledger) post(units []*unit, sign int) {
	for _, u := range units {
		in := u.pool.index
		l.allocatable[in] = l.allocatable[in].plus(u.allocatable.times(int64(-sign)))
		l.staying[in], l.lost[in] = l.staying[in]-sign*len(u.nodes), l.lost[in]+sign
		for _, e := range remember(l.entries, u, func() []entry { return l.entriesOf(u) }) {
			if e.region != ending {
				l.displaced[e.region] += sign
			}
			for i, b := range l.books {
				if b.settled[in] = b.settled[in].plus(e.loads[i].times(int64(-sign))); e.region != ending {
					b.homeless[e.region] = b.homeless[e.region].plus(e.loads[i].times(int64(sign)))
				}
			}
		}
	}
}

func (l *ledger) entriesOf(u *unit) (entries []entry) {
	for _, p := range u.pods {
		to := ending
		if p.moves {
			to = l.regionAt[p.reach.region]
		}
		at := slices.IndexFunc(entries, func(e entry) bool { return e.region == to })
		if at < 0 {
			at, entries = len(entries), append(entries, entry{to, make([]load, len(l.books))})
		}
		for i, b := range l.books {
			if !b.absent[p] {
				entries[at].loads[i] = entries[at].loads[i].plus(p.load)
			}
		}
	}
	return entries
}

// admit books a unit as gone unless that leaves a shortage.
func (l *ledger) admit(u *unit) *shortage {
	l.remove(u)
	short := l.shortage()
	if short != nil {
		l.restore(u)
	}
	return short
}

// shortage is nil when what remains is enough. A pool that is too full already matters only once it is touched.
func (l *ledger) shortage() *shortage {
	for i, p := range l.pools {
		if l.lost[i] > 0 && p != l.waived && l.staying[i] < l.Settings.Minimum(p.name) {
			return &shortage{pool: p, belowMinimum: true}
		}
	}
	var found *shortage
	for peak, b := range l.books {
		for resource := range len(load{}) {
			l.pour(b, resource, l.Settings.MaxUtilization, func(pools []int, moved bool, excess float64) {
				if found == nil && (moved || slices.ContainsFunc(pools, func(p int) bool { return l.lost[p] > 0 })) {
					var remaining int64
					for _, p := range pools {
						remaining += l.allocatable[p][resource]
					}
					found = &shortage{pool: l.largest(pools), resource: resource, peak: peak, share: l.Settings.MaxUtilization + excess/float64(remaining)}
				}
			})
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// pour fills the pools up to a share of one resource, each region's pods in proportion to the room that its
// pools have left. It calls overflow for what does not fit, and says whether removals have moved pods there.
func (l *ledger) pour(b book, resource int, share float64, overflow func(pools []int, moved bool, excess float64)) {
	const rounding = 1e-3
	for i := range l.pools {
		room := share*float64(l.allocatable[i][resource]) - float64(b.settled[i][resource])
		if l.room[i] = max(0, room); room < -rounding {
			overflow([]int{i}, false, -room)
		}
	}
	for i, r := range l.regions {
		wanted, room := float64(b.homeless[i][resource]), 0.0
		if wanted == 0 || len(r.pools) == 0 {
			continue
		}
		for _, p := range r.pools {
			room += l.room[p]
		}
		if wanted > room+rounding {
			overflow(r.pools, l.displaced[i] > 0, wanted-room)
		}
		for _, p := range r.pools {
			l.room[p] *= 1 - wanted/max(room, wanted)
		}
	}
}

func (l *ledger) largest(pools []int) *pool {
	return l.pools[slices.MaxFunc(pools, func(a, b int) int { return cmp.Compare(l.allocatable[a][cpu], l.allocatable[b][cpu]) })]
}

// shortfalls is by pool: how many nodes it lacks at its worst peak. What several pools lack together goes to the largest.
func (l *ledger) shortfalls() []float64 {
	worst := make([]float64, len(l.pools))
	for _, b := range l.books {
		for resource := range len(load{}) {
			lacking := make([]float64, len(l.pools))
			l.pour(b, resource, 1, func(pools []int, _ bool, excess float64) {
				if p := l.largest(pools); p.unit[resource] > 0 {
					lacking[p.index] += excess / float64(p.unit[resource])
					worst[p.index] = max(worst[p.index], lacking[p.index])
				}
			})
		}
	}
	return worst
}

func (l *ledger) refusal(s *shortage) *refusal {
	if s.belowMinimum {
		return refuse(PoolMinimum, "Minimum of pool "+s.pool.name, "Pool %s keeps at least %s.", s.pool.name, plural(l.Settings.Minimum(s.pool.name), "usable node"))
	}
	reason, when := Headroom, ""
	if s.peak > 0 {
		reason, when = BusiestHour, " at the busiest hour"
	}
	name := resourceText([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}[s.resource])
	if math.IsInf(s.share, 0) {
		return refuse(reason, "", "Without it, pool %s would have no node for its pods%s.", s.pool.name, when)
	}
	return refuse(reason, "", "Without it, requests%s would take %.0f%% of the %s that remains for pool %s's pods; the most allowed is %.4g%%.",
		when, math.Ceil(100*s.share-1e-9), name, s.pool.name, 100*l.Settings.MaxUtilization)
}
