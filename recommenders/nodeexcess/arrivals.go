package nodeexcess

import "slices"

// makeRoom takes back the latest removals that could be why arrivals have no node. One that the plan
// has not come near would be pending without the plan too, and holds nothing.
func (r *rehearsal) makeRoom(unplaced []*pod, at *peak) {
	excused := map[*class]bool{}
	for _, p := range unplaced {
		if p.owner == r.lifted {
			continue
		}
		near := p.near()
		for !r.stopped() && !excused[p.class] && !r.schedule(p, r.spareOnArrival(p)) {
			culprit := r.culprit(p.reach.nodes.and(near), near)
			if culprit < 0 {
				excused[p.class] = true
				break
			}
			why := r.diagnose(p.class)
			why.hour, why.busy = at.hours[p.class], slices.Contains(at.arriving, p)
			why.arrival = true
			r.keep(r.done[culprit].unit, why)
			r.done = slices.Delete(r.done, culprit, culprit+1)
		}
	}
}

// near is the nodes whose removal or filling could take a pod's place away.
func (c *class) near() nodeSet {
	if c.short != nil {
		return c.short
	}
	return c.reach.region.nodes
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
func (s *scheduler) probe(spare int) {
	for _, how := range []order{largestFirst, hardestLast} {
		r := s.begin(style{order: how, noise: 2, spare: spare})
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
	unplaced := r.arrive(&peak{leaving: at.leaving, arriving: *arrivals}, nil)
	for _, p := range unplaced {
		p.tight = true
	}
	for _, p := range r.place(unplaced) {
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
	why := refuse(PendingPods, c.owner, "%s (%s) needs a node that it may not find even with all of them there.", sentence(c.subject()), c.requests())
	if hour, busy := at.hours[c]; busy {
		why = refuse(BusiestHour, c.owner, "At a load like that of %s, a further pod of %s (%s) may find no room even with all nodes there.", hourText(hour), c.owner, c.requests())
	}
	for node := range large.all() {
		r.hold(node, why)
	}
	return true
}
