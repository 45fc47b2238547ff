package advice

import (
	"time"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
)

// Review is a person's decision on one revision of a workload's advice.
type Review struct {
	// Target is the workload. For a node pool its kind is NodePoolKind and its namespace is empty.
	Target cluster.Key `json:"-"`
	// Decision is Approved, Rejected or Snoozed.
	Decision string `json:"decision"`
	Revision string `json:"revision"`
	Note     string `json:"note"`
	// Until is the end of a snooze.
	Until *time.Time `json:"until"`
}

// Holds reports whether the decision is about a workload's present advice, and has not ended.
func (r *Review) Holds(w *Workload, now time.Time) bool {
	return w.Revision != nil && *w.Revision == r.Revision && (r.Until == nil || now.Before(*r.Until))
}

// Decision is the one that holds, or empty.
func (w *Workload) Decision() v1alpha1.Decision {
	if w.Review == nil {
		return ""
	}
	return v1alpha1.Decision(w.Review.Decision)
}

// NodePoolKind stands for a node pool where a workload's kind is expected.
const NodePoolKind = "NodePool"
