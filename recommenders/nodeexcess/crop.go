package nodeexcess

import "slices"

// allowance is what the scale-down budgets leave for one wave. Either figure may be negative.
type allowance struct{ nodes, drains int }

// group is the nodes that one pool offers to a wave.
type group[T any] struct {
	// size is above zero for an all-or-nothing pool: the number of nodes that must go together.
	size         int
	empty, drain []T
}

// crop cuts what pools offer down to one wave, as cluster-autoscaler does. byEmpty and byDrain list the groups
// in the order in which their empty nodes, and their nodes with pods, were offered.
func crop[T any](left allowance, byEmpty, byDrain []*group[T]) (empty, drain []T) {
	overflowSpent := false
	takeWhole := func(groups []*group[T]) {
		for _, g := range groups {
			nodes := len(g.empty) + len(g.drain)
			if g.size == 0 || nodes != g.size { // an incomplete pool must not end the pass for the others
				continue
			}
			fits := nodes <= left.nodes && len(g.drain) <= max(0, left.drains)
			if !fits && (overflowSpent || left.nodes <= 0 || (len(g.drain) > 0 && left.drains <= 0)) {
				return
			}
			empty, drain = append(empty, g.empty...), append(drain, g.drain...)
			left, overflowSpent = allowance{left.nodes - nodes, left.drains - len(g.drain)}, true
		}
	}
	takeWhole(byEmpty)
	takeWhole(slices.DeleteFunc(slices.Clone(byDrain), func(g *group[T]) bool { return len(g.empty) > 0 }))
	for _, g := range byEmpty {
		if taken := min(len(g.empty), left.nodes); g.size == 0 && taken > 0 {
			empty, left.nodes = append(empty, g.empty[:taken]...), left.nodes-taken
		}
	}
	left.drains = min(left.nodes, left.drains)
	for _, g := range byDrain {
		if taken := min(len(g.drain), left.drains); g.size == 0 && taken > 0 {
			drain, left.drains = append(drain, g.drain[:taken]...), left.drains-taken
		}
	}
	return empty, drain
}

// offer gathers nodes into groups, keeping the order in which each group first appears.
type offer[K comparable, T any] struct {
	groups           map[K]*group[T]
	byEmpty, byDrain []*group[T]
}

func (o *offer[K, T]) add(key K, size int, node T, isEmpty bool) {
	if o.groups == nil {
		o.groups = map[K]*group[T]{}
	}
	g := remember(o.groups, key, func() *group[T] { return &group[T]{size: size} })
	nodes, order := &g.drain, &o.byDrain
	if isEmpty {
		nodes, order = &g.empty, &o.byEmpty
	}
	if *nodes = append(*nodes, node); len(*nodes) == 1 {
		*order = append(*order, g)
	}
}
