package nodeexcess

import (
	"cmp"
	"maps"
	"slices"
)

// unit is what goes or stays as one: a node, or an all-or-nothing pool.
type unit struct {
	pool  *pool
	nodes []*node
	whole bool
	// pods is all that are on its nodes, and disrupts how many of each budget's a drain evicts.
	pods      []*pod
	disrupts  map[*budget]int
	evictions int

	allocatable, moved load
	monthlyCost        float64
	// hardest is the difficulty of its most difficult pod.
	hardest float64
	// failure is the last that it met in a rehearsal.
	failure *failure
}

func (m *model) newUnit(nodes ...*node) *unit {
	in := nodes[0].pool
	u := &unit{pool: in, nodes: nodes, whole: m.Settings.Pools[in.name].AllOrNothing, disrupts: map[*budget]int{}}
	for _, n := range nodes {
		u.pods, u.evictions = append(u.pods, m.pods[n.index]...), u.evictions+len(m.tenants[n.index])
		u.allocatable, u.monthlyCost = u.allocatable.plus(loadOf(n.Status.Allocatable)), u.monthlyCost+n.monthlyCost
		for _, p := range m.tenants[n.index] {
			u.moved, u.hardest = u.moved.plus(p.load), max(u.hardest, p.difficulty())
			for _, b := range p.budgets {
				u.disrupts[b]++
			}
		}
	}
	return u
}

func (u *unit) empty() bool { return u.evictions == 0 }

func (u *unit) within(set nodeSet) bool {
	return slices.ContainsFunc(u.nodes, func(n *node) bool { return set.has(n.index) })
}

// crowds reports whether the unit's removal takes or fills nodes that a pod could need.
func (u *unit) crowds(c *class) bool {
	near := c.near()
	return u.within(near) || slices.ContainsFunc(u.pods, func(p *pod) bool { return p.moves && p.reach.nodes.overlaps(near) })
}

// candidates lists the units that nothing holds, by name.
func (m *model) candidates() (units []*unit) {
	held := func(n *node) bool { return n.noTarget != nil || len(m.holds[n.index]) > 0 }
	for _, p := range m.pools {
		if !m.Settings.Pools[p.name].AllOrNothing {
			for _, n := range p.nodes {
				if !held(n) {
					units = append(units, m.newUnit(n))
				}
			}
			continue
		}
		u := m.newUnit(p.nodes...)
		why := u.overdrawnBudget()
		if i := slices.IndexFunc(p.nodes, held); i >= 0 {
			why = refuse(AllOrNothing, "", "Pool %s goes whole or not at all, and its node %s has to stay.", p.name, p.nodes[i].Name)
		}
		if why == nil {
			units = append(units, u)
			continue
		}
		for _, n := range p.nodes {
			if !held(n) {
				m.hold(n.index, why)
			}
		}
	}
	return units
}

// overdrawnBudget is for nodes that must be drained at once. A single node's drain evicts at the budget's pace.
func (u *unit) overdrawnBudget() *refusal {
	for _, b := range slices.SortedFunc(maps.Keys(u.disrupts), func(a, b *budget) int { return cmp.Compare(a.object(), b.object()) }) {
		if len(u.nodes) > 1 && u.disrupts[b] > b.allowed {
			return refuse(DisruptionBudget, b.object(), "Pool %s goes whole or not at all, which would evict %s at once where %s allows %d.",
				u.pool.name, plural(u.disrupts[b], "pod"), b.object(), b.allowed)
		}
	}
	return nil
}

// underWay is what the deletions that have begun take from the first wave's budgets.
func (m *model) underWay() (used allowance, disrupted map[*budget]int) {
	disrupted = map[*budget]int{}
	for _, n := range m.nodes {
		if n.is(BeingDeleted) {
			u := m.newUnit(n)
			if used.nodes++; !u.empty() {
				used.drains++
			}
			for b, pods := range u.disrupts {
				disrupted[b] += pods
			}
		}
	}
	return used, disrupted
}

// waves cuts a plan into steps, keeping its order as far as the budgets allow.
func (m *model) waves(plan []*unit) (waves [][]*unit) {
	var whole, empty, drain []*unit
	for _, u := range plan {
		switch {
		case u.whole:
			whole = append(whole, u)
		case u.empty():
			empty = append(empty, u)
		default:
			drain = append(drain, u)
		}
	}
	used, disrupted := m.underWay()
	for len(whole)+len(empty)+len(drain) > 0 {
		left := allowance{m.Settings.MaxParallel - used.nodes, m.Settings.MaxParallelDrains - used.drains}
		wave := m.cropped(left, slices.Concat(
			compatible(whole, len(whole), disrupted), compatible(empty, left.nodes, disrupted), compatible(drain, left.drains, disrupted)))
		if len(wave) > 0 {
			waves = append(waves, wave)
		}
		for _, u := range wave {
			whole, empty, drain = withoutNear(whole, u), withoutNear(empty, u), withoutNear(drain, u)
		}
		used = allowance{}
		clear(disrupted)
	}
	return waves
}

// withoutNear removes a unit from a queue in place. It is quick for one near the front, or of another kind.
func withoutNear(queue []*unit, u *unit) []*unit {
	if len(queue) == 0 || queue[0].whole != u.whole || (!u.whole && queue[0].empty() != u.empty()) {
		return queue
	}
	at := slices.Index(queue, u)
	copy(queue[1:], queue[:at])
	return queue[1:]
}

// compatible picks the first units whose evictions, together with those so far, stay within every budget.
// A node that has more of a budget's pods than it allows shares its wave with none of the budget's other pods.
func compatible(queue []*unit, most int, disrupted map[*budget]int) (picked []*unit) {
next:
	for _, u := range queue {
		if len(picked) >= most {
			break
		}
		for b, pods := range u.disrupts {
			if disrupted[b] > 0 && disrupted[b]+pods > b.allowed {
				continue next
			}
		}
		for b, pods := range u.disrupts {
			disrupted[b] += pods
		}
		picked = append(picked, u)
	}
	return picked
}

func (m *model) cropped(left allowance, units []*unit) (wave []*unit) {
	var offered offer[*pool, *unit]
	for _, u := range units {
		size := 0
		if u.whole {
			size = len(u.pool.nodes)
		}
		for _, n := range u.nodes {
			offered.add(u.pool, size, u, len(m.tenants[n.index]) == 0)
		}
	}
	empty, drain := crop(left, offered.byEmpty, offered.byDrain)
	for _, u := range slices.Concat(empty, drain) {
		if !u.whole || !slices.Contains(wave, u) {
			wave = append(wave, u)
		}
	}
	return wave
}
