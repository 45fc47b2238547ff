package nodeexcess

import (
	"cmp"
	"fmt"
	"slices"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

// whyKept is by node: all that keeps it, the most telling first. It is empty for a node that goes.
func (p *planner) whyKept(best plan) [][]*refusal {
	kept := slices.Clone(p.holds)
	for i, n := range p.nodes {
		if n.noTarget != nil {
			kept[i] = []*refusal{n.noTarget}
		}
	}
	p.ledger.remove(best...)
	defer p.ledger.restore(best...)
	for _, u := range p.units.without(best...) {
		why := refuse(SearchLimit, "", "The search ended before it had shown that this node can go too: run again once the others have gone.")
		if short := p.ledger.admit(u); short != nil {
			why = p.ledger.refusal(short)
		} else if p.ledger.restore(u); u.failure != nil {
			why = u.failure.refusal()
		}
		if u.whole {
			why.message = fmt.Sprintf("Pool %s goes whole or not at all. %s", u.pool.name, why.message)
		}
		for _, n := range u.nodes {
			kept[n.index] = []*refusal{why}
		}
	}
	return kept
}

// blocker is an object, with the nodes that it holds, and those among them that nothing else does.
type blocker struct {
	*refusal
	nodes, alone []*node
}

func (p *planner) gatherBlockers(kept [][]*refusal) (blockers []*blocker) {
	byObject := map[string]*blocker{}
	for _, in := range p.pools {
		for _, n := range in.nodes {
			for _, why := range kept[n.index] {
				if why.object == "" {
					continue
				}
				b := remember(byObject, why.object, func() *blocker {
					blockers = append(blockers, &blocker{refusal: why})
					return blockers[len(blockers)-1]
				})
				if len(b.nodes) > 0 && b.nodes[len(b.nodes)-1] == n {
					continue
				}
				b.nodes = append(b.nodes, n)
				if !slices.ContainsFunc(kept[n.index], func(other *refusal) bool { return other.object != why.object }) {
					b.alone = append(b.alone, n)
				}
			}
		}
	}
	return blockers
}

// blockers ranks the objects that keep nodes by what more could go, after the plan, if each alone were out of the way.
func (p *planner) blockers(best plan, kept [][]*refusal) (ranked []advice.Blocker) {
	blockers := p.gatherBlockers(kept)
	if len(blockers) == 0 {
		return nil
	}
	units := map[*blocker]plan{}
	for _, b := range blockers {
		units[b] = p.unitsOf(b.alone)
	}
	waves := p.waves(best)
	r := p.begin(style{order: smallestFirst, noise: 2, during: p.firstPeak()})
	defer r.end()
	for _, wave := range waves {
		r.drain(wave)
	}
	p.ledger.remove(best...)
	defer p.ledger.restore(best...)
	for _, b := range blockers {
		freed, worth := p.freedWithout(b, units[b], r).worth()
		if freed > 0 || b.reason != PoolMinimum {
			ranked = append(ranked, b.describe(freed, worth))
		}
	}
	slices.SortFunc(ranked, func(a, b advice.Blocker) int {
		return cmp.Or(cmp.Compare(b.MonthlyWorth, a.MonthlyWorth), cmp.Compare(len(b.Nodes), len(a.Nodes)), cmp.Compare(a.Object, b.Object))
	})
	return ranked
}

// unitsOf is the units that some nodes make up. A pool that goes whole counts when they are all that hold it.
func (p *planner) unitsOf(nodes []*node) (units plan) {
	for i, n := range nodes {
		heldOtherwise := func(other *node) bool {
			holds := p.holds[other.index]
			return !slices.Contains(nodes, other) && (len(holds) == 0 || holds[0].reason != AllOrNothing)
		}
		switch {
		case !p.Settings.Pools[n.pool.name].AllOrNothing:
			units = append(units, p.newUnit(n))
		case (i == 0 || nodes[i-1].pool != n.pool) && !slices.ContainsFunc(n.pool.nodes, heldOtherwise):
			units = append(units, p.newUnit(n.pool.nodes...))
		}
	}
	return units.sortedBy(func(u *unit) float64 { return u.moved.share(u.allocatable) })
}

func (p *planner) freedWithout(b *blocker, units plan, r *rehearsal) (freed plan) {
	mark := p.mark()
	if slices.Contains([]advice.Reason{VolumeAffinity, HostPort, PodAffinity, PodAntiAffinity, TopologySpread}, b.reason) {
		p.lifted = b.object
	}
	if b.reason == PoolMinimum {
		p.ledger.waived = b.nodes[0].pool
	}
	for _, u := range units {
		if p.ledger.admit(u) != nil {
			continue
		}
		if r.drain([]*unit{u}) {
			freed = append(freed, u)
		} else {
			p.ledger.restore(u)
		}
	}
	p.lifted, p.ledger.waived = "", nil
	p.ledger.restore(freed...)
	p.undo(mark)
	return freed
}

func (b *blocker) describe(freed int, worth float64) advice.Blocker {
	described := advice.Blocker{Reason: b.reason, Object: b.object, Nodes: names(b.nodes), FreedNodes: freed, MonthlyWorth: advice.RoundMoney(worth)}
	holds := fmt.Sprintf("%s holds %s", b.object, plural(len(b.nodes), "node"))
	switch freed {
	case 0:
		described.Message = holds + ", but no more could go without it."
	case len(b.nodes):
		described.Message = fmt.Sprintf("%s, %.0f a month.", holds, worth)
	default:
		described.Message = fmt.Sprintf("%s; without it %d more could go, %.0f a month.", holds, freed, worth)
	}
	return described
}

func names(nodes []*node) advice.List[string] {
	list := make([]string, len(nodes))
	for i, n := range nodes {
		list[i] = n.Name
	}
	slices.Sort(list)
	return list
}
