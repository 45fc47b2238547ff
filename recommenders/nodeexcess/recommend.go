// Package nodeexcess finds the nodes that can go, in what order, and what keeps the others.
//
// A plan is a set of nodes that leaves the pools' minimums and headroom (ledger), cut into waves (waves), that
// passes many simulated drains (rehearsal) under a scheduler that picks its own nodes (scheduler).
package nodeexcess

import (
	"slices"
	"time"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// Input is all that the node plans depend on.
type Input struct {
	Snapshot *cluster.Snapshot
	// Workloads is sorted by key. Each brings its advised requests and replicas, and its Footprint.
	Workloads []advice.Workload
	Settings  config.Nodes
	Prices    config.Prices
	Now       time.Time
}

// Recommend plans twice: with today's requests, and with all advice applied. The settings must be valid.
func Recommend(in Input) advice.NodePlan {
	if len(in.Snapshot.Nodes) == 0 {
		return advice.NodePlan{}
	}
	f := newFleet(in)
	result := f.describe()
	current := solve(newModel(f, false), nil)
	rightsized := current
	if slices.ContainsFunc(in.Workloads, func(w advice.Workload) bool { return !w.Change().Empty() || len(w.Footprint.AdvisedPods) > 0 }) {
		rightsized = solve(newModel(f, true), current.removed)
	}
	result.Cluster.Current, result.Cluster.Rightsized = current.cluster, rightsized.cluster
	for i := range result.NodePools {
		result.NodePools[i].Current, result.NodePools[i].Rightsized = current.pools[i], rightsized.pools[i]
	}
	return result
}

// solution is the plan of one scenario.
type solution struct {
	cluster advice.ClusterScenario
	pools   []advice.Scenario
	// removed is in the order of the drains.
	removed []*node
}

func solve(m *model, known []*node) solution {
	p := newPlanner(m)
	best := p.search(known)
	kept := p.whyKept(best)
	s := solution{
		cluster: advice.ClusterScenario{BusiestHour: m.busiestHour, Blockers: p.blockers(best, kept)},
		pools:   make([]advice.Scenario, len(m.pools)),
	}
	for _, wave := range m.waves(best) {
		s.addWave(wave)
		s.cluster.Rehearsals = p.rehearsals
	}
	for i, shortfall := range p.ledger.shortfalls() {
		scenario := &s.pools[i]
		scenario.ShortfallNodes, scenario.MonthlySavings = roundFraction(shortfall), advice.RoundMoney(scenario.MonthlySavings)
		s.cluster.MonthlySavings = advice.RoundMoney(s.cluster.MonthlySavings + scenario.MonthlySavings)
		for _, n := range m.pools[i].nodes {
			if why := kept[n.index]; len(why) > 0 {
				scenario.Kept = append(scenario.Kept, advice.KeptNode{Node: n.Name, Reason: why[0].reason, Message: why[0].message})
			}
		}
	}
	return s
}

func (s *solution) addWave(wave []*unit) {
	var all []*node
	byPool := map[*pool][]*node{}
	for _, u := range wave {
		all, byPool[u.pool] = append(all, u.nodes...), append(byPool[u.pool], u.nodes...)
		s.pools[u.pool.index].MonthlySavings += u.monthlyCost
	}
	for in, nodes := range byPool {
		s.pools[in.index].Waves = append(s.pools[in.index].Waves, names(nodes))
	}
	s.removed, s.cluster.Waves = append(s.removed, all...), append(s.cluster.Waves, names(all))
	s.cluster.RemovableNodes += len(all)
}
