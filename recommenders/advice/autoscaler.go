package advice

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"plimsoll.dev/plimsoll/api/v1alpha1"
)

// Action is what to do about a workload's autoscaler.
type Action string

// The actions.
const (
	Create Action = "Create"
	Patch  Action = "Patch"
	None   Action = "None"
)

// Autoscaler is the advice on how many pods to run.
type Autoscaler struct {
	Action  Action `json:"action"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	// MinReplicas, MaxReplicas, TargetCPUUtilization and Metrics are what to run with. They are the present
	// ones when an existing autoscaler is left as it is.
	MinReplicas          *int32                         `json:"minReplicas"`
	MaxReplicas          *int32                         `json:"maxReplicas"`
	TargetCPUUtilization *int32                         `json:"targetCPUUtilization"`
	Metrics              List[autoscalingv2.MetricSpec] `json:"metrics"`
	// Replicas is the advised fixed count, where no autoscaler is advised.
	Replicas *int32 `json:"replicas"`
	// Change is the object to create or patch. It is null for the action None.
	Change *v1alpha1.AutoscalerChange `json:"change"`
	// Present and Proposed are the same demand replayed under today's settings and under the advised ones.
	Present  *Replay `json:"present"`
	Proposed *Replay `json:"proposed"`
	// Cycle is null when demand has no period.
	Cycle *Cycle `json:"cycle"`
}

// Replay is how some settings fare on the workload's history. A fixed count has equal bounds and no target.
type Replay struct {
	MinReplicas          int32   `json:"minReplicas"`
	MaxReplicas          int32   `json:"maxReplicas"`
	TargetCPUUtilization *int32  `json:"targetCPUUtilization"`
	Minutes              int     `json:"minutes"`
	CoreHours            float64 `json:"coreHours"`
	OverloadedMinutes    int     `json:"overloadedMinutes"`
	MinutesAtMaximum     int     `json:"minutesAtMaximum"`
	ScaleEvents          int     `json:"scaleEvents"`
}

// Cycle is a period in demand.
type Cycle struct {
	// PeriodHours is 24 or 168.
	PeriodHours int `json:"periodHours"`
	// Schedule is empty unless scaling ahead beats reacting. CoreHoursSaved and OverloadedMinutesSaved say by how much.
	Schedule               List[ScheduledMinimum] `json:"schedule"`
	CoreHoursSaved         float64                `json:"coreHoursSaved"`
	OverloadedMinutesSaved int                    `json:"overloadedMinutesSaved"`
}

// ScheduledMinimum holds from its time of day until the next one's.
type ScheduledMinimum struct {
	// From is HH:MM in UTC.
	From        string `json:"from"`
	MinReplicas int32  `json:"minReplicas"`
}
