package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// Written counts objects. Those that failed, or whose namespace is going, are in none.
type Written struct{ Created, Updated, Deleted, Unchanged int }

// effect is what became of one object.
type effect int

const (
	skipped effect = iota
	created
	updated
	deleted
	unchanged
)

// task brings one object in line.
type task struct {
	target cluster.Key
	do     func(context.Context) (effect, error)
}

// hopelessAfter is how many objects in a row may find no server before the rest are left to the next run.
const hopelessAfter = 4 * inFlight

// Publish brings the objects of an inventory, which was listed before the run read the cluster, in line with its result.
// It does all that it can before it reports what it could not.
func (s *Store) Publish(ctx context.Context, inventory *Inventory, result *advice.Result) (Written, error) {
	tasks := s.plan(inventory, result)
	effects, failures := make([]effect, len(tasks)), make([]error, len(tasks))
	var unanswered atomic.Int32
	var group errgroup.Group
	group.SetLimit(inFlight)
	started := 0
	for ; started < len(tasks) && ctx.Err() == nil && unanswered.Load() < hopelessAfter; started++ {
		i := started
		group.Go(func() error {
			if effects[i], failures[i] = tasks[i].do(ctx); isOutage(failures[i]) {
				unanswered.Add(1)
			} else if failures[i] != nil || effects[i] != unchanged {
				unanswered.Store(0)
			}
			return nil
		})
	}
	_ = group.Wait()

	var counts [unchanged + 1]int
	var first error
	failed := len(tasks) - started
	for i, err := range failures {
		if err == nil {
			counts[effects[i]]++
		} else if failed++; first == nil {
			first = fmt.Errorf("the first is that of %s: %w", describe(tasks[i].target), err)
		}
	}
	written := Written{Created: counts[created], Updated: counts[updated], Deleted: counts[deleted], Unchanged: counts[unchanged]}
	switch {
	case failed == 0:
		return written, nil
	case ctx.Err() != nil:
		return written, context.Cause(ctx)
	}
	return written, fmt.Errorf("%d of %d Recommendations were not written; %w", failed, len(tasks), first)
}

// isOutage is a failure that is not about the object. An internal error may be: a webhook can guard one namespace.
func isOutage(err error) bool {
	_, unreachable := errors.AsType[interface {
		error
		Timeout() bool
	}](err)
	return unreachable || apierrors.IsUnauthorized(err) || (isPassing(err) && !apierrors.IsInternalError(err))
}

func describe(target cluster.Key) string {
	if target.Namespace == "" {
		return fmt.Sprintf("node pool %q", target.Name)
	}
	return fmt.Sprintf("%s %q in namespace %s", target.Kind, target.Name, target.Namespace)
}

func (s *Store) plan(inventory *Inventory, result *advice.Result) (tasks []task) {
	run, unseen := result.Run, maps.Clone(inventory.own)
	want := func(target cluster.Key, namespace string, spec v1alpha1.RecommendationSpec, status func() v1alpha1.RecommendationStatus) {
		delete(unseen, target)
		tasks = append(tasks, task{target, func(ctx context.Context) (effect, error) {
			return s.put(ctx, wanted{target: target, namespace: namespace, spec: spec, status: status(), now: run.Now}, inventory.own[target])
		}})
	}
	for i := range result.Workloads {
		w := &result.Workloads[i]
		if w.Partial {
			delete(unseen, w.Key)
			continue
		}
		spec := v1alpha1.RecommendationSpec{TargetRef: &v1alpha1.ObjectRef{APIVersion: w.APIVersion, Kind: w.Kind, Name: w.Name}}
		want(w.Key, w.Namespace, spec, func() v1alpha1.RecommendationStatus { return workloadStatus(w, run) })
	}
	if result.ReplacesNodePlans() {
		for i := range result.NodePools {
			pool := &result.NodePools[i]
			want(poolKey(pool.Name), s.ownNamespace, v1alpha1.RecommendationSpec{NodePool: pool.Name}, func() v1alpha1.RecommendationStatus { return poolStatus(pool, run) })
		}
	}
	leftOver := slices.Clone(inventory.spare)
	for _, target := range slices.SortedFunc(maps.Keys(unseen), cluster.Key.Compare) {
		leftOver = append(leftOver, unseen[target])
	}
	for _, object := range leftOver {
		if mayPrune(object, result) {
			tasks = append(tasks, task{Target(object), func(ctx context.Context) (effect, error) { return s.remove(ctx, object) }})
		}
	}
	return tasks
}

func mayPrune(object *v1alpha1.Recommendation, result *advice.Result) bool {
	if object.DeletionTimestamp != nil { // somebody's finalizer holds it
		return false
	}
	if object.Spec.TargetRef == nil {
		return result.ReplacesNodePlans()
	}
	return result.Run.Prunes(object.Namespace)
}
