package nodeexcess

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// nodeSet has one bit for each node of the fleet.
type nodeSet []uint64

func newNodeSet(nodes int) nodeSet { return make(nodeSet, (nodes+63)/64) }

func (s nodeSet) has(node int) bool { return s[node/64]&(1<<(node%64)) != 0 }
func (s nodeSet) add(node int)      { s[node/64] |= 1 << (node % 64) }
func (s nodeSet) remove(node int)   { s[node/64] &^= 1 << (node % 64) }

func (s nodeSet) and(other nodeSet) nodeSet {
	both := slices.Clone(s)
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

func (s nodeSet) overlaps(other nodeSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s nodeSet) size() (nodes int) {
	for _, word := range s {
		nodes += bits.OnesCount64(word)
	}
	return nodes
}

func (s nodeSet) all() iter.Seq[int] { return s.shared(s, 0) }

// shared yields the nodes that both sets have, going round from the word that holds start.
func (s nodeSet) shared(other nodeSet, start int) iter.Seq[int] {
	return func(yield func(int) bool) {
		at := start / 64
		for range s {
			for word := s[at] & other[at]; word != 0; word &= word - 1 {
				if !yield(at*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
			if at++; at == len(s) {
				at = 0
			}
		}
	}
}

// key is equal for equal sets.
func (s nodeSet) key() string {
	text := make([]byte, 0, 8*len(s))
	for _, word := range s {
		text = binary.LittleEndian.AppendUint64(text, word)
	}
	return string(text)
}
