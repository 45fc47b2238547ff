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

// Reasons for a Create or a Patch.
const (
	DemandVaries       Reason = "DemandVaries"
	Overloaded         Reason = "Overloaded"
	Overprovisioned    Reason = "Overprovisioned"
	BelowFloor         Reason = "BelowFloor"
	NoRoomToGrow       Reason = "NoRoomToGrow"
	FollowsRequest     Reason = "FollowsRequest"
	DiffersFromFormula Reason = "DiffersFromFormula"
)

// Reasons for the action None, besides the shared ones.
const (
	WellTuned          Reason = "WellTuned"
	FlatDemand         Reason = "FlatDemand"
	TinyDemand         Reason = "TinyDemand"
	Unhealthy          Reason = "Unhealthy"
	NotPredictable     Reason = "NotPredictable"
	NotScalable        Reason = "NotScalable"
	NotOptedIn         Reason = "NotOptedIn"
	ScaledToZero       Reason = "ScaledToZero"
	MissingCPURequest  Reason = "MissingCPURequest"
	NoCPUMetric        Reason = "NoCPUMetric"
	VerticallyScaled   Reason = "VerticallyScaled"
	SeveralAutoscalers Reason = "SeveralAutoscalers"
	ManagedAutoscaler  Reason = "ManagedAutoscaler"
	AutoscalerDisabled Reason = "AutoscalerDisabled"
)

// Findings about an autoscaler. SeveralAutoscalers and MissingCPURequest are findings too.
const (
	PinnedAtMaximum      Reason = "PinnedAtMaximum"
	MissingMemoryRequest Reason = "MissingMemoryRequest"
	MemoryHoldsMinimum   Reason = "MemoryHoldsMinimum"
	UnseenMetrics        Reason = "UnseenMetrics"
	UntestedPodLoad      Reason = "UntestedPodLoad"
	TargetNearLimit      Reason = "TargetNearLimit"
	FixedCountCheaper    Reason = "FixedCountCheaper"
	StartupMayScale      Reason = "StartupMayScale"
	MemoryTargetMoved    Reason = "MemoryTargetMoved"
	ScaleAhead           Reason = "ScaleAhead"
	PreviewAutoscaler    Reason = "PreviewAutoscaler"
	ShortDemandHistory   Reason = "ShortDemandHistory"
)

// Rules for a request that the autoscaler's advice sets.
const (
	KeptForAutoscaler Reason = "KeptForAutoscaler"
	TotalDemand       Reason = "TotalDemand"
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
	// HeldOut is null without a search, or when the history is too short to hold days back.
	HeldOut *HeldOut `json:"heldOut"`
	// StartupSeconds is how long the replay's pods take to become ready.
	StartupSeconds *int `json:"startupSeconds"`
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

// HeldOut is how the settings that a search chose without the history's last days fared on those days.
type HeldOut struct {
	Days              int `json:"days"`
	Minutes           int `json:"minutes"`
	OverloadedMinutes int `json:"overloadedMinutes"`
	// Passed is false when that was over twice the allowed share. The advice is then stricter, so as to hold on those days too.
	Passed bool `json:"passed"`
}

// Cycle is a period in demand.
type Cycle struct {
	// PeriodHours is 24 or 168.
	PeriodHours int `json:"periodHours"`
	// ForecastPeak is the highest total CPU expected in the next period, in cores.
	ForecastPeak float64 `json:"forecastPeak"`
	// ScheduleTarget is the CPU utilisation target that goes with the schedule.
	ScheduleTarget *int32 `json:"scheduleTarget"`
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
