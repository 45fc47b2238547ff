package advice

import (
	"time"

	"plimsoll.dev/plimsoll/cluster"
)

// Review is a person's decision on one revision of a workload's advice, as it is copied to the database.
type Review struct {
	// Target is the workload. For a node pool its kind is NodePoolKind and its namespace is empty.
	Target cluster.Key
	// Decision is Approved, Rejected or Snoozed.
	Decision string
	Revision string
	Note     string
	Until    *time.Time
}

// NodePoolKind stands for a node pool where a workload's kind is expected.
const NodePoolKind = "NodePool"
