package nodeexcess

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// rehearsal is one simulated drain of a plan. A unit whose pods find no place is put back, and the rest goes on.
type rehearsal struct {
	*scheduler
	style
	// firstOnly ends it at the first failure.
	firstOnly bool
	failures  []setback
	done      []removal
	// touched is the nodes that have gone or taken moved pods.
	touched nodeSet
	// unplaced is the early arrivals that found no node.
	unplaced []*pod
	start    int
}

// setback is a unit that has to stay.
type setback struct {
	unit *unit
	*failure
}

// removal is a unit that has gone, with the nodes that its wave's pods went to.
type removal struct {
	unit     *unit
	landings []int
}

// begin starts a rehearsal, which end must undo.
func (s *scheduler) begin(how style) *rehearsal {
	s.random, s.noise = rand.New(rand.NewPCG(how.seed, 3)), how.noise
	r := &rehearsal{scheduler: s, style: how, touched: newNodeSet(len(s.nodes)), start: s.mark()}
	if how.during != nil {
		r.unplaced = r.arrive(how.during, s.waiting)
	}
	return r
}

func (r *rehearsal) end() { r.undo(r.start) }

func (r *rehearsal) stopped() bool { return r.firstOnly && len(r.failures) > 0 }

// run drains the waves, and then gives every pod that is still to come its place.
func (r *rehearsal) run(waves [][]*unit) {
	if r.cordonAll {
		r.turnAll(slices.Concat(waves...), cordoned)
	}
	for _, wave := range waves {
		if r.drain(wave); r.stopped() {
			return
		}
	}
	if r.during != nil {
		r.makeRoom(r.place(r.unplaced), r.during)
		return
	}
	r.makeRoom(r.arrive(r.peaks[0], r.waiting), r.peaks[0])
	for _, p := range r.after {
		if r.stopped() {
			return
		}
		mark, failed := r.mark(), len(r.failures)
		r.makeRoom(r.arrive(p, nil), p)
		r.undo(mark)
		for _, f := range r.failures[failed:] {
			r.turnAll([]*unit{f.unit}, open)
		}
	}
}

func (r *rehearsal) turnAll(units []*unit, to status) {
	for _, u := range units {
		for _, n := range u.nodes {
			r.setStatus(n.index, to)
		}
	}
}

// drain removes as many of a wave's units as it can, and reports whether that was all of them.
func (r *rehearsal) drain(wave []*unit) bool {
	mark := r.mark()
	r.turnAll(wave, cordoned)
	var evicted []*pod
	for _, u := range wave {
		for _, n := range u.nodes {
			for _, p := range r.pods[n.index] {
				if p.moves {
					evicted = append(evicted, p)
				}
			}
		}
	}
	if stuck := r.evict(evicted); stuck != nil {
		why := r.diagnose(stuck.class)
		why.busy = r.during != nil && len(r.during.arriving) > 0
		r.undo(mark)
		at := slices.IndexFunc(wave, func(u *unit) bool { return slices.Contains(u.nodes, r.nodes[stuck.node]) })
		r.keep(wave[at], why)
		if len(wave) > 1 && !r.stopped() {
			r.drain(slices.Delete(slices.Clone(wave), at, at+1))
		}
		return false
	}
	r.turnAll(wave, gone)
	landings := make([]int, len(evicted))
	for i, p := range evicted {
		landings[i] = p.node
		r.touched.add(p.node)
	}
	for _, u := range wave {
		r.done = append(r.done, removal{u, landings})
		for _, n := range u.nodes {
			r.touched.add(n.index)
		}
	}
	return true
}

// drainAffordable tries the units one by one, and returns those that went. It leaves the ledger as it was.
func (r *rehearsal) drainAffordable(l *ledger, units plan) (went plan) {
	for _, u := range units {
		if l.admit(u) != nil {
			continue
		}
		if r.drain([]*unit{u}) {
			went = append(went, u)
		} else {
			l.restore(u)
		}
	}
	l.restore(went...)
	return went
}

func (r *rehearsal) keep(u *unit, why *failure) {
	r.failures = append(r.failures, setback{u, why})
	r.turnAll([]*unit{u}, open)
}

// evict moves pods off their nodes, and returns one that is left pending, or nil.
func (r *rehearsal) evict(pods []*pod) *pod {
	r.arrange(pods)
	if !r.oneByOne {
		r.unbind(pods)
	}
	var pending []*pod
	for i, p := range pods {
		r.unbind(pods[i : i+1])
		if !r.schedule(p, r.spareFor(p)) {
			if !p.hasRules() {
				return p
			}
			pending = append(pending, p)
		}
	}
	if pending = r.retry(pending, r.spareFor); len(pending) > 0 {
		return pending[0]
	}
	return nil
}

// spareFor asks less of a pod that has few nodes in reach.
func (r *rehearsal) spareFor(p *pod) int { return min(r.spare, 1+p.reach.size/50) }

func (r *rehearsal) unbind(pods []*pod) {
	for _, p := range pods {
		if p.node != nowhere {
			r.move(p, nowhere)
		}
	}
}

// retry goes on while any pod finds a place, because that can be what another's rule waits for.
func (r *rehearsal) retry(pending []*pod, spare func(*pod) int) []*pod {
	for before := -1; before != len(pending); {
		before = len(pending)
		var full *class // spares the rest of a class the search that its first pod lost
		pending = slices.DeleteFunc(pending, func(p *pod) bool {
			if p.class != full && r.schedule(p, spare(p)) {
				return true
			}
			full = p.class
			return false
		})
	}
	return pending
}

// place returns the pods that it found no node for.
func (r *rehearsal) place(pods []*pod) []*pod { return r.retry(pods, r.spareOnArrival) }

// spareOnArrival asks nothing of a pod that has little choice even with every node there.
func (r *rehearsal) spareOnArrival(p *pod) int {
	if p.tight {
		return 0
	}
	return min(r.spareFor(p), spareInProof)
}

// arrive brings the cluster to a peak's load, with some more pods, and returns those that find no node.
func (r *rehearsal) arrive(at *peak, more []*pod) []*pod {
	pods := slices.Concat(more, at.arriving)
	r.unbind(pods)
	r.unbind(at.leaving)
	if len(more) > 0 && len(at.leaving) > 0 {
		leaving := setOf(at.leaving)
		pods = slices.DeleteFunc(pods, func(p *pod) bool { return leaving[p] })
	}
	r.arrange(pods)
	return r.place(pods)
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}

func (r *rehearsal) arrange(pods []*pod) {
	shuffle(r.random, pods)
	switch r.order {
	case largestFirst:
		slices.SortStableFunc(pods, func(a, b *pod) int {
			return cmp.Or(cmp.Compare(a.reach.size, b.reach.size), cmp.Compare(b.size, a.size))
		})
	case smallestFirst:
		slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Compare(a.size, b.size) })
	case hardestLast:
		slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Compare(a.difficulty(), b.difficulty()) })
	}
}

// difficulty grows with a pod's size, and with how few nodes it may use.
func (c *class) difficulty() float64 {
	return (c.size + 0.05) * float64(1+len(c.avoids)+2*len(c.seeks)+2*len(c.spreads)) / float64(1+c.reach.size)
}
