package nodeexcess

import "slices"

// status is how far a node is on its way out.
type status uint8

const (
	open status = iota
	cordoned
	gone
)

// nowhere is the node of a pod that has none.
const nowhere = -1

type pod struct {
	*class
	node int
	// moves is false for a pod that ends with its node.
	moves bool
	// sibling is its place in its family, and undone the last undo that dealt with it.
	sibling, undone int32
}

// state is where the pods are during a rehearsal. Every change can be undone.
type state struct {
	status []status
	// accepting is the targets that are open.
	accepting nodeSet
	pods      [][]*pod
	// scored is each node's requests as the scheduler's scoring counts them.
	scored  []load
	scopes  []*scope
	journal []change
	undos   int32
}

// change is what a pod's node was, or without a pod, what a node's status was.
type change struct {
	pod    *pod
	node   int
	status status
}

// unrequested is what scoring assumes of a pod that requests nothing.
var unrequested = load{100, 200 << 20}

func (c *class) scoredLoad() load {
	scored := c.load
	for r, amount := range scored {
		if amount == 0 {
			scored[r] = unrequested[r]
		}
	}
	return scored
}

// mark is a point to which undo can return.
func (s *state) mark() int { return len(s.journal) }

// undo sends each pod straight to where it was first, however often it has moved since.
func (s *state) undo(mark int) {
	s.undos++
	for _, c := range s.journal[mark:] {
		if c.pod != nil && c.pod.undone != s.undos {
			c.pod.undone = s.undos
			s.put(c.pod, c.node)
		}
	}
	for _, c := range slices.Backward(s.journal[mark:]) {
		if c.pod == nil {
			s.turn(c.node, c.status)
		}
	}
	s.journal = s.journal[:mark]
}

func (s *state) move(p *pod, node int) {
	s.journal = append(s.journal, change{pod: p, node: p.node})
	s.put(p, node)
}

// setStatus is for targets only.
func (s *state) setStatus(node int, to status) {
	if s.status[node] != to {
		s.journal = append(s.journal, change{node: node, status: s.status[node]})
		s.turn(node, to)
	}
}

func (s *state) put(p *pod, node int) {
	if p.node != nowhere {
		s.occupy(p, -1)
		i := slices.Index(s.pods[p.node], p)
		s.pods[p.node] = slices.Delete(s.pods[p.node], i, i+1)
	}
	if p.family != nil {
		p.family.nodes[p.sibling] = int32(node)
	}
	if p.node = node; node != nowhere {
		s.occupy(p, 1)
		s.pods[node] = append(s.pods[node], p)
	}
}

func (s *state) occupy(p *pod, sign int64) {
	for _, n := range p.needs {
		n.resource.free[p.node] -= sign * n.amount
	}
	s.scored[p.node] = s.scored[p.node].plus(p.scoredLoad().times(sign))
	for _, c := range p.countedIn {
		if c.counts(p.node, s.status[p.node]) {
			c.pods.add(c.topology.domain[p.node], int32(sign))
		}
	}
}

func (s *state) turn(node int, to status) {
	from := s.status[node]
	recount := func(t *tally, in *topology, before, after bool) {
		if after && !before {
			t.add(in.domain[node], 1)
		} else if before && !after {
			t.add(in.domain[node], -1)
		}
	}
	for _, p := range s.pods[node] {
		for _, c := range p.countedIn {
			recount(&c.pods, c.topology, c.counts(node, from), c.counts(node, to))
		}
	}
	for _, within := range s.scopes {
		recount(&within.present, within.topology, within.includes(node, from), within.includes(node, to))
	}
	s.status[node] = to
	if s.accepting.remove(node); to == open {
		s.accepting.add(node)
	}
}
