package nodeexcess

import (
	"fmt"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

// Reasons for which a node neither goes nor takes moved pods.
const (
	ControlPlane advice.Reason = "ControlPlane"
	BeingDeleted advice.Reason = "BeingDeleted"
	NotReady     advice.Reason = "NotReady"
	Cordoned     advice.Reason = "Cordoned"
	TooNew       advice.Reason = "TooNew"
)

// Reasons for which a node may not be drained.
const (
	IncompleteSnapshot   advice.Reason = "IncompleteSnapshot"
	ScaleDownDisabled    advice.Reason = "ScaleDownDisabled"
	DoNotDisrupt         advice.Reason = "DoNotDisrupt"
	Skipped              advice.Reason = "Skipped"
	CriticalPod          advice.Reason = "CriticalPod"
	ControllerMissing    advice.Reason = "ControllerMissing"
	NotReplicated        advice.Reason = "NotReplicated"
	WaitsForCompletion   advice.Reason = "WaitsForCompletion"
	SystemPod            advice.Reason = "SystemPod"
	NotSafeToEvict       advice.Reason = "NotSafeToEvict"
	LocalStorage         advice.Reason = "LocalStorage"
	DisruptionBudget     advice.Reason = "DisruptionBudget"
	UnmodelledConstraint advice.Reason = "UnmodelledConstraint"
)

// Reasons for which a pod would have nowhere to go.
const (
	NoMatchingNode  advice.Reason = "NoMatchingNode"
	VolumeAffinity  advice.Reason = "VolumeAffinity"
	VolumeLimit     advice.Reason = "VolumeLimit"
	HostPort        advice.Reason = "HostPort"
	PodAffinity     advice.Reason = "PodAffinity"
	PodAntiAffinity advice.Reason = "PodAntiAffinity"
	TopologySpread  advice.Reason = "TopologySpread"
	NoRoom          advice.Reason = "NoRoom"
	TightFit        advice.Reason = "TightFit"
	PendingPods     advice.Reason = "PendingPods"
	BusiestHour     advice.Reason = "BusiestHour"
)

// Reasons that concern a pool or the plan as a whole.
const (
	Headroom     advice.Reason = "Headroom"
	PoolMinimum  advice.Reason = "PoolMinimum"
	AllOrNothing advice.Reason = "AllOrNothing"
	SearchLimit  advice.Reason = "SearchLimit"
)

// refusal is why a node stays.
type refusal struct {
	reason advice.Reason
	// object is what someone could change to let the node go. It is empty when the node is simply needed.
	object  string
	message string
}

func refuse(reason advice.Reason, object, format string, args ...any) *refusal {
	return &refusal{reason: reason, object: object, message: fmt.Sprintf(format, args...)}
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
