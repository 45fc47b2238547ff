package nodeexcess

import (
	"cmp"
	"math"
	"slices"
)

// Effort is counted in nodes looked at, of which a core manages about fifty million a second.
const (
	// proofWork is for the rehearsals of one plan, and searchWork for finding a better one.
	proofWork  = 20_000_000
	searchWork = 40_000_000

	mostRehearsals, fewestRehearsals = 500, 5
	// Below thoroughRehearsals a rare failure could go unseen, so each moved pod must have nodes to spare.
	thoroughRehearsals = 50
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

// compare puts the plan with more nodes first, and of two with as many, the one that saves more.
func (p plan) compare(other plan) int {
	nodes, cost := p.worth()
	otherNodes, otherCost := other.worth()
	return cmp.Or(cmp.Compare(otherNodes, nodes), cmp.Compare(math.Round(otherCost), math.Round(cost)))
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
	// rehearsals is how many a plan must pass.
	rehearsals int
}

func newPlanner(m *model) *planner {
	p := &planner{scheduler: newScheduler(m)}
	p.probe()
	p.ledger, p.units = newLedger(m), m.candidates()
	pods := len(m.waiting)
	for _, u := range p.units {
		pods += len(u.pods)
	}
	for _, at := range slices.Concat(m.peaks, m.bursts) {
		pods += len(at.arriving) / 2 // they come in every other rehearsal
	}
	each := max(1, pods*(podWork+min(m.targets.size(), sampleSize)))
	p.rehearsals, p.work = min(max(proofWork/each, fewestRehearsals), mostRehearsals), 0
	return p
}

func (p *planner) thorough() bool { return p.rehearsals >= thoroughRehearsals }

func (p *planner) mayGoOn() bool { return p.work < searchWork }

// search starts from a few greedy plans, and from the nodes of a plan that is known to be good in another scenario.
func (p *planner) search(known []*node) plan {
	var proposals []plan
	for _, ranked := range p.rankings(known) {
		if len(proposals) < 2 || p.mayGoOn() {
			proposals = append(proposals, p.propose(ranked))
		}
	}
	slices.SortStableFunc(proposals, plan.compare)
	best := p.prove(proposals[0])
	for _, proposal := range proposals[1:] {
		if p.mayGoOn() && proposal.compare(best) < 0 {
			best = slices.MinFunc([]plan{best, p.prove(proposal)}, plan.compare)
		}
	}
	if !p.thorough() {
		return best
	}
	return p.improve(best)
}

// rankings lists orders in which to try the candidates.
func (p *planner) rankings(known []*node) []plan {
	dearest := p.units.sortedBy(func(u *unit) float64 { return -u.monthlyCost })
	emptiest := dearest.sortedBy(func(u *unit) float64 { return u.moved.share(u.allocatable) })
	smallest := emptiest.sortedBy(func(u *unit) float64 { return u.allocatable.share(p.averageNode) / float64(len(u.nodes)) })
	easiest := smallest.sortedBy(func(u *unit) float64 { return u.hardest })
	p.units = emptiest
	rankings := []plan{p.hardestAffordableFirst(smallest), emptiest, p.hardestAffordableFirst(easiest), smallest, p.hardestAffordableFirst(emptiest)}
	if len(known) > 0 {
		place := map[*node]int{}
		for i, n := range known {
			place[n] = i - len(known)
		}
		rankings = slices.Insert(rankings, 1, smallest.sortedBy(func(u *unit) float64 { return float64(place[u.nodes[0]]) }))
	}
	return rankings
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
	for _, u := range ranked {
		if p.ledger.admit(u) != nil {
			continue
		}
		if r.drain([]*unit{u}) {
			proposal = append(proposal, u)
		} else {
			p.ledger.restore(u)
		}
	}
	p.ledger.restore(proposal...)
	for _, f := range r.failures {
		f.unit.failure = f.failure
	}
	return proposal
}

func (p *planner) rehearse(waves [][]*unit, number int, firstOnly bool) []setback {
	how := p.style(number)
	if !p.thorough() {
		how.spare = spareInProof
	}
	r := p.begin(how)
	defer r.end()
	r.firstOnly = firstOnly
	r.run(waves)
	for _, f := range r.failures {
		f.unlucky = f.unlucky || (number > 0 && !f.busy)
	}
	return r.failures
}

// prove drops the units that fail until the rest passes enough rehearsals in a row.
func (p *planner) prove(proposal plan) plan {
	waves := p.waves(proposal)
	for number, passed := 0, 0; passed < p.rehearsals && len(proposal) > 0; number++ {
		failures := p.rehearse(waves, number, false)
		if passed++; len(failures) > 0 {
			var failed []*unit
			for _, f := range failures {
				f.unit.failure, failed = f.failure, append(failed, f.unit)
			}
			proposal = p.affordable(proposal.without(failed...))
			waves, passed = p.waves(proposal), 0
		}
	}
	return proposal
}
