package nodeexcess

import "math"

// fewDomains is the most for which a tally has a slot each. Thousands of tallies over thousands of nodes would not fit.
const fewDomains = 128

// tally is a count for each domain of a topology.
type tally struct {
	few  []int32
	many map[int32]int32
	// occupied is how many domains have a count above zero.
	occupied int
}

func newTally(t *topology) tally {
	if len(t.members) <= fewDomains {
		return tally{few: make([]int32, len(t.members))}
	}
	return tally{many: map[int32]int32{}}
}

func (t *tally) of(domain int32) int32 {
	switch {
	case domain == noDomain:
		return 0
	case t.many == nil:
		return t.few[domain]
	}
	return t.many[domain]
}

func (t *tally) add(domain, by int32) {
	before := t.of(domain)
	after := before + by
	switch {
	case t.many == nil:
		t.few[domain] = after
	case after == 0:
		delete(t.many, domain)
	default:
		t.many[domain] = after
	}
	if before == 0 {
		t.occupied++
	}
	if after == 0 {
		t.occupied--
	}
}

// least is the lowest count above zero.
func (t *tally) least() int32 {
	least := int32(math.MaxInt32)
	for _, count := range t.few {
		if count > 0 {
			least = min(least, count)
		}
	}
	for _, count := range t.many {
		least = min(least, count)
	}
	return least
}
