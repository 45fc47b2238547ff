package history

import (
	"context"
	"iter"
	"slices"
	"sync"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/usage"
)

const (
	// batchWeight bounds a batch's histories, in hours of one container. One takes about a kilobyte.
	batchWeight = 12 * 14 * 24
	// batchWorkloads bounds the text of a query, which can have a prefix and a namespace for each.
	batchWorkloads = 64
	// podsPerWeight is how many pods' memory peaks take as much room as the rest of a container's hour.
	podsPerWeight = 40
)

// group is namespaces whose owners are listed together: a few small ones, or one of any size.
type group struct {
	namespaces []string
	workloads  []*cluster.Workload

	mu    sync.Mutex
	rolls map[usage.Span]func() (*roll, error)
	// strays holds, for each pod without a known owner, the batch that counts its usage.
	strays map[podKey]*cluster.Workload
}

// batch is the workloads that are held in memory together.
type batch struct {
	group     *group
	workloads []*cluster.Workload
}

// batches cuts sorted workloads into batches. A group is freed with its last batch.
func batches(workloads []*cluster.Workload, hours int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for len(workloads) > 0 {
			// The group ends at the last change of namespace within one batch, or else at the first one after it.
			ends := func(i int) bool { return i == len(workloads) || workloads[i].Namespace != workloads[i-1].Namespace }
			size := fitting(workloads, hours)
			for size > 0 && !ends(size) {
				size--
			}
			for size == 0 || !ends(size) {
				size++
			}
			g := &group{namespaces: namespacesOf(workloads[:size]), workloads: workloads[:size]}
			for rest := g.workloads; len(rest) > 0; {
				n := fitting(rest, hours)
				if !yield(batch{group: g, workloads: rest[:n]}) {
					return
				}
				rest = rest[n:]
			}
			workloads = workloads[size:]
		}
	}
}

// fitting is how many of the first workloads make a batch. It is at least one.
func fitting(workloads []*cluster.Workload, hours int) int {
	weight := 0
	for i, w := range workloads {
		weight += hours * len(w.Containers()) * (podsPerWeight + len(w.Pods)) / podsPerWeight
		if i == batchWorkloads || (i > 0 && weight > batchWeight) {
			return i
		}
	}
	return len(workloads)
}

func namespacesOf(sorted []*cluster.Workload) (namespaces []string) {
	for _, w := range sorted {
		namespaces = append(namespaces, w.Namespace)
	}
	return slices.Compact(namespaces)
}

// roll lists the group's pods in a span, once for all of its batches.
func (g *group) roll(ctx context.Context, r *run, span usage.Span) (*roll, error) {
	g.mu.Lock()
	if g.rolls == nil {
		g.rolls = map[usage.Span]func() (*roll, error){}
	}
	if g.rolls[span] == nil {
		g.rolls[span] = sync.OnceValues(func() (*roll, error) { return r.listPods(ctx, g, span) })
	}
	list := g.rolls[span]
	g.mu.Unlock()
	return list()
}

// claim reports whether a batch is the one to count a stray pod, and whether the pod is new.
func (b batch) claim(pod podKey) (mine, isNew bool) {
	g := b.group
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.strays == nil {
		g.strays = map[podKey]*cluster.Workload{}
	}
	if isNew = g.strays[pod] == nil; isNew {
		g.strays[pod] = b.workloads[0]
	}
	return g.strays[pod] == b.workloads[0], isNew
}
