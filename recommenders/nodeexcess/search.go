package nodeexcess

import (
	"cmp"
	"math"
	"slices"
)

// Effort is counted in nodes looked at, of which a core manages about thirty million a second.
const (
	// proofWork is for the rehearsals of one plan, and searchWork for finding a better one.
	proofWork  = 20_000_000
	searchWork = 40_000_000
	// largeProofWork is for a cluster on which proofWork is not thorough. It has no search to pay for.
	largeProofWork = 80_000_000

	mostRehearsals = 500
	// Below thoroughRehearsals a rare failure could go unseen, so each moved pod must have nodes to spare.
	thoroughRehearsals = 50
	// A plan that leaves every pod ampleChoice nodes, ampleRehearsals times in a row, is far from failing and needs no more.
	ampleChoice, ampleRehearsals = 10, 24
	// A proposal asks for more to spare than its proof, so that it is not cut down one rehearsal at a time.
	spareInProposal, spareInProof = 12, 2
)

// plan is the units that go, in the order of their drains.
type plan []*unit

func (p plan) worth() (nodes int, monthlyCost float64) {
	for _, u := range p {
		nodes, monthlyCost = nodes+len(u.nodes), monthlyCost+u.monthlyCost
	}
	return nodes, monthlyCost
}

// compare puts the plan with more nodes first, then the one that saves more, then the one that evicts fewer pods.
func (p plan) compare(other plan) int {
	nodes, cost := p.worth()
	otherNodes, otherCost := other.worth()
	return cmp.Or(cmp.Compare(otherNodes, nodes), cmp.Compare(math.Round(otherCost), math.Round(cost)), cmp.Compare(p.evictions(), other.evictions()))
}

func (p plan) evictions() (pods int) {
	for _, u := range p {
		pods += u.evictions
	}
	return pods
}

func (p plan) without(units ...*unit) plan {
	left := setOf(units)
	return slices.DeleteFunc(slices.Clone(p), func(u *unit) bool { return left[u] })
}

func (p plan) sortedBy(key func(*unit) float64) plan {
	return slices.SortedStableFunc(slices.Values(p), func(a, b *unit) int { return cmp.Compare(key(a), key(b)) })
}

// hardestFirst drains the most difficult pods while there is still most room.
func (p plan) hardestFirst() plan { return p.sortedBy(func(u *unit) float64 { return -u.hardest }) }

// planner looks for the largest plan that passes all of its rehearsals.
type planner struct {
	*scheduler
	ledger *ledger
	units  plan
	// rehearsals is how many a plan must pass, and cutShort is true once one was let off with ampleRehearsals.
	rehearsals int
	cutShort   bool
}

func newPlanner(m *model) *planner {
	p := &planner{scheduler: newScheduler(m)}
	pods := len(m.waiting)
	for _, tenants := range m.tenants {
		pods += len(tenants)
	}
	for _, at := range slices.Concat(m.peaks, m.bursts) {
		pods += len(at.arriving) / 2 // they come in every other rehearsal
	}
	each := max(1, pods*(podWork+min(m.targets.size(), fullSample)))
	if p.rehearsals = min(proofWork/each, mostRehearsals); !p.thorough() {
		p.rehearsals, p.sample = min(max(largeProofWork/each, harshStyles), thoroughRehearsals-1), smallSample
	}
	p.probe(p.spare())
	p.ledger, p.units, p.work = newLedger(m), m.candidates(), 0
	return p
}

func (p *planner) thorough() bool { return p.rehearsals >= thoroughRehearsals }

// spare is how many further nodes a pod must have to choose from in a proof.
func (p *planner) spare() int {
	if p.thorough() {
		return 0
	}
	return spareInProof
}

// proven reports whether a plan has passed enough rehearsals in a row, out of those that were asked.
func (p *planner) proven(passed, asked int) bool {
	if passed == 0 {
		p.leastChoice = math.MaxInt
	}
	early := passed < asked && passed >= ampleRehearsals && p.leastChoice >= ampleChoice
	p.cutShort = p.cutShort || early
	return early || passed >= asked
}

// passed is the fewest rehearsals that any proven plan has passed.
func (p *planner) passed() int {
	if p.cutShort {
		return ampleRehearsals
	}
	return p.rehearsals
}

func (p *planner) mayGoOn() bool { return p.work < searchWork }

// search starts from a few greedy plans.
func (p *planner) search() (best plan) {
	type attempt struct{ ranked, proposal plan }
	var attempts []attempt
	for _, ranked := range p.rankings() {
		if len(attempts) < 2 || p.work < searchWork/4 {
			attempts = append(attempts, attempt{ranked, p.propose(ranked)})
		}
	}
	slices.SortStableFunc(attempts, func(a, b attempt) int { return a.proposal.compare(b.proposal) })
	for i, a := range attempts {
		if i == 0 || (p.work < searchWork/2 && a.proposal.compare(best) < 0) {
			best = better(best, p.prove(a.proposal, a.ranked))
		}
	}
	if p.thorough() {
		return p.improve(best)
	}
	return best
}

func better(a, b plan) plan { return slices.MinFunc([]plan{a, b}, plan.compare) }

// borrow tries another scenario's plan if that is better, so that luck in the search does not make advice look like a loss.
func (p *planner) borrow(best, other plan) plan {
	own := map[*node]*unit{}
	for _, u := range p.units {
		own[u.nodes[0]] = u
	}
	var borrowed plan
	for _, u := range other {
		if same := own[u.nodes[0]]; same != nil {
			borrowed = append(borrowed, same)
		}
	}
	if borrowed = p.affordable(borrowed); borrowed.compare(best) >= 0 {
		return best
	}
	return better(best, p.prove(borrowed, nil))
}

// rankings lists orders in which to try the candidates.
func (p *planner) rankings() []plan {
	dearest := p.units.sortedBy(func(u *unit) float64 { return -u.monthlyCost })
	emptiest := dearest.sortedBy(func(u *unit) float64 { return u.moved.share(u.allocatable) })
	smallest := emptiest.sortedBy(func(u *unit) float64 { return u.allocatable.share(p.averageNode) / float64(len(u.nodes)) })
	easiest := smallest.sortedBy(func(u *unit) float64 { return u.hardest })
	p.units = emptiest
	return []plan{p.hardestAffordableFirst(smallest), emptiest, p.hardestAffordableFirst(easiest), smallest, p.hardestAffordableFirst(emptiest)}
}

// hardestAffordableFirst chooses by the ranking, but drains by difficulty. The others follow, in case some fail.
func (p *planner) hardestAffordableFirst(ranked plan) plan {
	chosen := p.affordable(ranked)
	return append(chosen.hardestFirst(), ranked.without(chosen...)...)
}

// affordable is the units that, taken in order, leave the minimums and the headroom.
func (p *planner) affordable(units plan) (chosen plan) {
	for _, u := range units {
		if p.ledger.admit(u) == nil {
			chosen = append(chosen, u)
		}
	}
	p.ledger.restore(chosen...)
	return chosen
}

// propose drains the units one by one at the first peak, and returns those that went.
func (p *planner) propose(ranked plan) (proposal plan) {
	how := style{order: hardestLast, noise: 2, during: p.firstPeak()}
	if !p.thorough() {
		how.spare = spareInProposal
	}
	r := p.begin(how)
	defer r.end()
	proposal = r.drainAffordable(p.ledger, ranked)
	for _, f := range r.failures {
		f.unit.failure = f.failure
	}
	return proposal
}

func (p *planner) rehearse(waves [][]*unit, how style, firstOnly bool) []setback {
	r := p.begin(how)
	defer r.end()
	r.firstOnly = firstOnly
	r.run(waves)
	for _, f := range r.failures {
		f.unlucky = f.unlucky || how.order != largestFirst
	}
	return r.failures
}

// prove drops the units that fail until the rest passes enough rehearsals in a row. If that is many, the
// others of a ranking get one chance to take their place.
func (p *planner) prove(proposal, ranked plan) plan {
	proposed, waves, relapses := proposal, p.waves(proposal), map[*region]int{}
	for number, seed, passed := 0, 0, 0; !p.proven(passed, p.rehearsals) && len(proposal) > 0; seed++ {
		how := p.style(seed)
		if !p.thorough() {
			how = p.sparingStyle(number%p.rehearsals, seed) // the one that failed comes again
		}
		failures := p.rehearse(waves, how, false)
		switch {
		case len(failures) > 0:
			proposal = p.affordable(p.retreat(proposal, failures, relapses))
		case ranked != nil && !p.thorough() && 20*len(proposal) < 19*len(proposed):
			proposal, ranked = p.propose(append(proposal, elsewhere(ranked.without(proposed...), relapses)...)), nil
			clear(relapses)
		default:
			number, passed = number+1, passed+1
			continue
		}
		waves, passed = p.waves(proposal), 0
	}
	return proposal
}

// elsewhere leaves out the units of the narrowest regions whose pods have failed again and again.
func elsewhere(units plan, relapses map[*region]int) plan {
	for in, times := range relapses {
		narrowest := times > 1
		for other, times := range relapses {
			narrowest = narrowest && (other == in || times <= 1 || !in.contains(other))
		}
		if narrowest {
			units = slices.DeleteFunc(units, func(u *unit) bool { return u.within(in.nodes) })
		}
	}
	return units
}

// retreat drops the units that failed. Where rehearsals are dear and one region's pods keep failing, it also gives up
// the last units that crowd them, twice as many each time, so that the number of rehearsals stays small.
func (p *planner) retreat(proposal plan, failures []setback, relapses map[*region]int) plan {
	var dropped plan
	var firsts []setback
	counts := map[*region]int{}
	for _, f := range failures {
		f.unit.failure, dropped = f.failure, append(dropped, f.unit)
		if counts[f.class.reach.region]++; counts[f.class.reach.region] == 1 {
			firsts = append(firsts, f)
		}
	}
	if proposal = proposal.without(dropped...); p.thorough() {
		return proposal
	}
	for _, f := range firsts {
		in := f.class.reach.region
		if relapses[in]++; relapses[in] == 1 {
			continue
		}
		crowding := slices.DeleteFunc(slices.Clone(proposal), func(u *unit) bool { return !u.within(f.class.reach.nodes) })
		if len(crowding) == 0 {
			crowding = slices.DeleteFunc(slices.Clone(proposal), func(u *unit) bool { return !u.crowds(f.class) })
		}
		dropped = crowding[max(0, len(crowding)-counts[in]-len(crowding)<<min(relapses[in], 8)/256):]
		for _, u := range dropped {
			u.failure = f.failure
		}
		proposal = proposal.without(dropped...)
	}
	return proposal
}
