package jobs

import (
	"context"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// recallReviews takes the decisions from the objects, which people write, or else from the database's copy.
func (r *run) recallReviews(ctx context.Context) (err error) {
	var reviews []advice.Review
	if r.inventory != nil {
		reviews = r.inventory.Reviews()
	} else if r.DB != nil {
		reviews, err = r.DB.Reviews(ctx, r.Settings.Cluster.Name)
	}
	r.reviews = make(map[cluster.Key]*advice.Review, len(reviews))
	for i := range reviews {
		r.reviews[reviews[i].Target] = &reviews[i]
	}
	return err
}

// markReviewed shows each decision that holds beside its advice.
func (r *run) markReviewed(workloads []advice.Workload) {
	for i := range workloads {
		w := &workloads[i]
		if review := r.reviews[w.Key]; review != nil && review.Holds(w, r.Now) {
			w.Review = review
		}
	}
}
