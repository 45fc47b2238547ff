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

func (s *state) undo(mark int) {
	for _, c := range slices.Backward(s.journal[mark:]) {
		if c.pod != nil {
			s.put(c.pod, c.node)
		} else {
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
	s.count(p, int32(sign))
}

func (s *state) count(p *pod, by int32) {
	status := s.status[p.node]
	for _, c := range p.countedIn {
		if domain := c.topology.domain[p.node]; domain != noDomain && status != gone && (c.scope == nil || c.scope.includes(p.node, status)) {
			c.pods.add(domain, by)
		}
	}
}

func (s *state) turn(node int, to status) {
	s.countNode(node, -1)
	s.status[node] = to
	s.countNode(node, 1)
	if s.accepting.remove(node); to == open {
		s.accepting.add(node)
	}
}

func (s *state) countNode(node int, by int32) {
	for _, p := range s.pods[node] {
		s.count(p, by)
	}
	for _, within := range s.scopes {
		if within.includes(node, s.status[node]) {
			within.present.add(within.topology.domain[node], by)
		}
	}
}
