package nodeexcess

import (
	"math"
	"math/rand/v2"
	"slices"
)

// fullSample is how many feasible nodes are scored: kube-scheduler also stops early, at 100 or more.
// The best of a smallSample spreads almost as evenly, in a third of the time.
const fullSample, smallSample = 100, 32

// scheduler places pods as kube-scheduler's default profile does: by its filters exactly, and by its scores roughly.
type scheduler struct {
	*model
	random *rand.Rand
	sample int
	// noise is the most points that chance adds to a node's score. It stands for ties, and for scores that are not modelled.
	noise float64
	// lifted names a workload whose volumes, rules and arrivals are set aside, to see what they cost.
	lifted string
	// work counts the nodes looked at. It bounds the search as a clock would, but gives the same result everywhere.
	work int
	// leastChoice is the fewest nodes that a placed pod has had to choose from.
	leastChoice int

	perAllocatable [][2]float64
	// The rest is scratch space.
	feasible       []int
	most           []int32
	crowding       []float64
	onNode, inZone []int32
}

func newScheduler(m *model) *scheduler {
	s := &scheduler{model: m, sample: fullSample, onNode: make([]int32, len(m.nodes)), inZone: make([]int32, len(m.nodes))}
	for _, n := range m.nodes {
		size := loadOf(n.Status.Allocatable).atLeast(load{1, 1})
		s.perAllocatable = append(s.perAllocatable, [2]float64{1 / float64(size[cpu]), 1 / float64(size[memory])})
	}
	return s
}

// lacking is a resource of which a node has too little for a pod, or nil.
func (c *class) lacking(node int) *resource {
	for _, n := range c.needs {
		if n.amount > n.resource.free[node] {
			return n.resource
		}
	}
	return nil
}

// prepare works out what holds for a pod on every node. It must come before broken.
func (s *scheduler) prepare(c *class) {
	s.most = s.most[:0]
	for _, rule := range c.spreads {
		s.most = append(s.most, rule.most())
	}
}

// broken is the counter of a rule that forbids the node, or nil.
func (s *scheduler) broken(c *class, node int) *counter {
	for i, rule := range c.spreads {
		if rule.topology.domain[node] == noDomain || rule.at(node) > s.most[i] {
			return rule.counter
		}
	}
	for _, avoided := range c.avoids {
		if avoided.at(node) > 0 && (avoided.owner == "" || avoided.owner != s.lifted) {
			return avoided
		}
	}
	for _, sought := range c.seeks {
		if sought.topology.domain[node] == noDomain || (sought.at(node) == 0 && !c.isFirstOfGroup()) {
			return sought
		}
	}
	return nil
}

func (c *class) isFirstOfGroup() bool {
	return c.seeksItself && !slices.ContainsFunc(c.seeks, func(sought *counter) bool { return sought.pods.occupied > 0 })
}

// schedule binds a pod, provided that it has spare more nodes to choose from than the one that it needs.
func (s *scheduler) schedule(p *pod, spare int) bool {
	c, within, ruled := p.class, p.reach, p.hasRules()
	if c.owner == s.lifted {
		within, ruled = c.untied, false
	}
	s.prepare(c)
	feasible, looked := s.feasible[:0], 0
	for node := range within.nodes.shared(s.accepting, s.random.IntN(len(s.nodes))) {
		if looked++; c.lacking(node) == nil && (!ruled || s.broken(c, node) == nil) {
			if feasible = append(feasible, node); len(feasible) == s.sample {
				break
			}
		}
	}
	s.feasible, s.work = feasible, s.work+looked+podWork
	if len(feasible) <= spare {
		return false
	}
	s.leastChoice = min(s.leastChoice, len(feasible))
	s.move(p, s.best(c))
	return true
}

// podWork is what moving a pod costs beside the search for its node, in nodes looked at.
const podWork = 16

// best scores the feasible nodes: least allocated, balanced, apart from the pod's siblings, and as the pod prefers.
func (s *scheduler) best(c *class) int {
	chosen, highest := s.feasible[0], math.Inf(-1)
	if len(s.feasible) == 1 {
		return chosen
	}
	noise, added, worst := s.noise, c.scoredLoad(), s.measureCrowding(c)
	if c.whimsical {
		noise += 200
	}
	chance := s.random.Uint64() | 1
	for i, node := range s.feasible {
		cores := min(1, float64(s.scored[node][cpu]+added[cpu])*s.perAllocatable[node][cpu])
		bytes := min(1, float64(s.scored[node][memory]+added[memory])*s.perAllocatable[node][memory])
		chance = chance*6364136223846793005 + 1442695040888963407 // a draw for each node from rand would take a third of the time
		score := -50*(cores+bytes) - 50*math.Abs(cores-bytes) + noise*float64(chance>>40)/(1<<24)
		if worst > 0 {
			score -= 200 * s.crowding[i] / worst
		}
		if c.preference != nil {
			score += float64(c.preference[node])
		}
		if score > highest {
			chosen, highest = node, score
		}
	}
	return chosen
}

// measureCrowding scores the feasible nodes by the default spread constraints, which allow a skew of
// 3 over nodes and 5 over zones. It returns the worst score, or zero when they do not apply.
func (s *scheduler) measureCrowding(c *class) (worst float64) {
	if c.family == nil || len(c.family.nodes) < 2 {
		return 0
	}
	count := func(by int32) {
		for _, node := range c.family.nodes {
			if node != nowhere {
				s.onNode[node] += by
				if zone := s.zones.domain[node]; zone != noDomain {
					s.inZone[zone] += by
				}
			}
		}
	}
	count(1)
	perNode, perZone := math.Log(float64(len(s.feasible)+2)), math.Log(float64(len(s.zones.members)+2))
	s.crowding = s.crowding[:0]
	for _, node := range s.feasible {
		crowding := float64(s.onNode[node])*perNode + 2
		if zone := s.zones.domain[node]; zone != noDomain {
			crowding += float64(s.inZone[zone])*perZone + 4
		}
		if s.crowding = append(s.crowding, crowding); crowding > worst {
			worst = crowding
		}
	}
	count(-1)
	return worst
}
