package nodeexcess

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// order is how the pods of a wave reach the scheduler.
type order int

const (
	largestFirst order = iota
	// hardestLast lets small and free pods take the places that large and constrained ones need.
	hardestLast
	smallestFirst
	anyOrder
)

// style is one way in which a drain could go.
type style struct {
	seed  uint64
	order order
	noise float64
	// oneByOne replaces each pod before the next is evicted.
	oneByOne bool
	// cordonAll cordons every node of the plan at the start. Otherwise pods may land on a later wave's node, and move again.
	cordonAll bool
	// during is the load at which the nodes are drained. When it is nil they are drained now, and every peak comes afterwards.
	during *peak
	// spare is the most further nodes that a moved pod must have to choose from.
	spare int
}

// style number 0 is the kindest, so that what fails there fails for a plain reason. The next few are the harshest.
func (m *model) style(number int) style {
	random := rand.New(rand.NewPCG(uint64(number), 2))
	s := style{seed: uint64(number), order: anyOrder, noise: 2}
	if number < 4 {
		s.order = []order{largestFirst, hardestLast, smallestFirst, hardestLast}[number]
		s.cordonAll = number == 3
	} else {
		s.order = []order{hardestLast, smallestFirst, anyOrder, anyOrder}[random.IntN(4)]
		s.noise = []float64{2, 2, 10, 40}[random.IntN(4)]
		s.oneByOne, s.cordonAll = random.IntN(3) == 0, random.IntN(4) == 0
	}
	if number > 0 && number%2 == 0 {
		s.during = m.peaks[number/2%len(m.peaks)]
	}
	return s
}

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
	for _, p := range slices.Concat(r.peaks[1:], r.bursts) {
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
func (r *rehearsal) place(pods []*pod) []*pod {
	return r.retry(pods, func(*pod) int { return 0 })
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

// makeRoom takes back the latest removals that could be why arrivals have no node. One that the plan
// has not come near would be pending without the plan too, and holds nothing.
func (r *rehearsal) makeRoom(unplaced []*pod, at *peak) {
	excused := map[*class]bool{}
	for _, p := range unplaced {
		near := p.reach.region.nodes
		if p.short != nil {
			near = p.short
		}
		for !r.stopped() && !excused[p.class] && !r.schedule(p, 0) {
			culprit := r.culprit(p.reach.nodes.and(near), near)
			if culprit < 0 {
				excused[p.class] = true
				break
			}
			why := r.diagnose(p.class)
			why.hour, why.busy = at.hours[p.class], slices.Contains(at.arriving, p)
			why.waiting = !why.busy
			r.keep(r.done[culprit].unit, why)
			r.done = slices.Delete(r.done, culprit, culprit+1)
		}
	}
}

// culprit is the place in done of the latest removal of a usable node, or else of one that took or filled a near node.
func (r *rehearsal) culprit(usable, near nodeSet) int {
	if !near.overlaps(r.touched) {
		return -1
	}
	for i, d := range slices.Backward(r.done) {
		if d.unit.within(usable) {
			return i
		}
	}
	for i, d := range slices.Backward(r.done) {
		if d.unit.within(near) || slices.ContainsFunc(d.landings, near.has) {
			return i
		}
	}
	return -1
}

// probe rehearses the arrivals with every node there. Those that no spare room would help are given up.
// Those that lack room already hold every node that could give them some.
func (s *scheduler) probe() {
	for _, how := range []order{largestFirst, hardestLast} {
		r := s.begin(style{order: how, noise: 2})
		r.probePeak(s.peaks[0], &s.waiting)
		for _, p := range slices.Concat(s.peaks[1:], s.bursts) {
			mark := r.mark()
			r.probePeak(p, &p.arriving)
			r.undo(mark)
		}
		r.end()
	}
}

func (r *rehearsal) probePeak(at *peak, arrivals *[]*pod) {
	hopeless, verdicts := map[*pod]bool{}, map[*class]bool{}
	for _, p := range r.arrive(&peak{leaving: at.leaving, arriving: *arrivals}, nil) {
		hopeless[p] = remember(verdicts, p.class, func() bool { return !r.holdFor(p.class, at) }) && r.order == largestFirst
	}
	*arrivals = slices.DeleteFunc(slices.Clone(*arrivals), func(p *pod) bool { return hopeless[p] })
}

// holdFor keeps the nodes on which only room stands in a pod's way, and reports whether there are any.
func (r *rehearsal) holdFor(c *class, at *peak) bool {
	if c.short != nil {
		return true
	}
	large := r.largeEnough(c)
	r.prepare(c)
	if !slices.ContainsFunc(slices.Collect(large.all()), func(node int) bool { return r.broken(c, node) == nil }) {
		return false
	}
	c.short = large
	why := refuse(PendingPods, "", "%s (%s) needs a node that it may not find even with all of them there.", sentence(c.subject()), c.requests())
	if hour, busy := at.hours[c]; busy {
		why = refuse(BusiestHour, "", "At a load like that of %s, %s (%s) may find no room even with all nodes there.", hourText(hour), c.subject(), c.requests())
	}
	for node := range large.all() {
		r.hold(node, why)
	}
	return true
}
