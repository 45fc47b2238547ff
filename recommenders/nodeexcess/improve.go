package nodeexcess

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
)

const (
	// Up to exhaustiveUnits candidates, every set of them is considered.
	exhaustiveUnits = 12
	// patience is how many changes to a plan may bring nothing before the search ends.
	patience = 150
	// firstScreening is how many rehearsals a plan passes before it is worth all of them.
	firstScreening = 12
)

// effort is how hard to try a set: in how many orders, each with how many rehearsals.
type effort struct{ orders, rehearsals int }

// improve searches beyond the greedy plans, where rehearsals are cheap enough for that.
func (p *planner) improve(best plan) plan {
	random := rand.New(rand.NewPCG(4, 4))
	if len(p.units) <= exhaustiveUnits {
		best = p.tryEverySet(best, random)
	} else {
		best = p.wander(best, random)
	}
	// This also leaves each unit that stays with a failure that is true of this plan.
	return p.extend(best, p.units.without(best...), effort{3, p.rehearsals}, random)
}

// check is the first setback in a plan's rehearsals, or nil.
func (p *planner) check(proposal plan, rehearsals int) *setback {
	waves := p.waves(proposal)
	for number := 0; !p.proven(number, rehearsals); number++ {
		if failures := p.rehearse(waves, p.style(number), true); len(failures) > 0 {
			return &failures[0]
		}
	}
	return nil
}

// arrange looks for an order in which a set passes: it drains earlier whatever failed, and else tries its luck.
// Without one it returns the first failure.
func (p *planner) arrange(set plan, how effort, random *rand.Rand) (plan, *failure) {
	var first *failure
	var tried []plan
	untried := func(next plan) bool {
		return !slices.ContainsFunc(tried, func(old plan) bool { return slices.Equal(old, next) })
	}
	for range how.orders {
		failed := p.check(set, how.rehearsals)
		if failed == nil {
			return set, nil
		}
		first, tried = cmp.Or(first, failed.failure), append(tried, set)
		options := []plan{append(plan{failed.unit}, set.without(failed.unit)...), set.hardestFirst(), set.shuffled(random), set.shuffled(random)}
		at := slices.IndexFunc(options, untried)
		if at < 0 || !p.mayGoOn() {
			break
		}
		set = options[at]
	}
	return nil, first
}

func (p plan) shuffled(random *rand.Rand) plan {
	mixed := slices.Clone(p)
	shuffle(random, mixed)
	return mixed
}

// extend adds whichever of some units can go too.
func (p *planner) extend(best, units plan, how effort, random *rand.Rand) plan {
	p.ledger.remove(best...)
	for _, u := range units {
		if p.ledger.admit(u) != nil {
			continue
		}
		if larger, failure := p.arrange(append(slices.Clone(best), u), how, random); failure == nil {
			best = larger
		} else {
			u.failure = failure
			p.ledger.restore(u)
		}
	}
	p.ledger.restore(best...)
	return best
}

// tryEverySet goes through the affordable sets that would be better, a size at a time, the dearest first.
func (p *planner) tryEverySet(best plan, random *rand.Rand) plan {
	bySize := map[int][]plan{}
	var visit func(set, rest plan)
	visit = func(set, rest plan) {
		if nodes, _ := set.worth(); set.compare(best) < 0 && p.ledger.shortage() == nil {
			bySize[nodes] = append(bySize[nodes], set)
		}
		for i, u := range rest {
			p.ledger.remove(u)
			visit(append(slices.Clone(set), u), rest[i+1:])
			p.ledger.restore(u)
		}
	}
	visit(nil, p.units)
	for _, size := range slices.Sorted(maps.Keys(bySize)) {
		slices.SortStableFunc(bySize[size], plan.compare)
		for _, set := range bySize[size] {
			if !p.mayGoOn() {
				return best
			}
			if arranged, failure := p.arrange(set.hardestFirst(), effort{12, p.rehearsals}, random); failure == nil {
				best = arranged
				break
			}
		}
	}
	return best
}

// wander keeps a few of a plan's units at a time, to see whether more can go in their place. It moves among plans
// that have passed a short screening, and puts only a better one through all the rehearsals.
func (p *planner) wander(best plan, random *rand.Rand) plan {
	current, screening := best, firstScreening
	for idle := 0; idle < patience && p.mayGoOn(); idle++ {
		kept := current.shuffled(random)[:min(len(current), 1+random.IntN(3))]
		base, others := p.affordable(current.without(kept...)), append(p.units.without(current...).shuffled(random), kept...)
		if p.affordable(slices.Concat(base, others)).compare(best) >= 0 {
			continue // no better even if every pod found its place
		}
		next := p.extend(base, others, effort{2, screening}, random)
		if len(next) >= len(current) {
			current = next
		}
		if current.compare(best) >= 0 {
			continue
		}
		if arranged, failure := p.arrange(current, effort{6, p.rehearsals}, random); failure == nil {
			best, current, idle = arranged, arranged, 0
		} else {
			current, screening = best, min(screening+firstScreening/2, p.rehearsals)
		}
	}
	return best
}
