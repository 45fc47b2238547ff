package advice

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/usage"
)

// Outcome is how a workload has fared since it began to run with advice.
// Revision, Since and Before are carried from run to run. The rest is worked out anew by each.
type Outcome struct {
	// Revision is the advice that was last applied, whole or in part, and Since the clock of the run that noticed.
	Revision string    `json:"revision"`
	Since    time.Time `json:"since"`
	// Before is the workload before the first advice was applied.
	Before Health `json:"before"`
	// After is null until there is a whole hour of history from after Since.
	After     *Health `json:"after"`
	Regressed bool    `json:"regressed"`
	// MonthlySavings is realised: what the old settings would cost, less what the present ones do.
	// It is null while that can't be told.
	MonthlySavings *float64 `json:"monthlySavings"`
}

// Health is what is compared before and after a change.
type Health struct {
	Hours          int     `json:"hours"`
	OOMKillsPerDay float64 `json:"oomKillsPerDay"`
	// Throttled is the share of CFS periods cut short, in the container that fared worst.
	Throttled    *float64 `json:"throttled"`
	MeanReplicas float64  `json:"meanReplicas"`
	MonthlyCost  float64  `json:"monthlyCost"`
	// MeanCPU is the use of all pods together.
	MeanCPU usage.Cores `json:"meanCPU"`
	// Requests is one pod's, without injected containers.
	Requests Requests `json:"requests"`
	// Scaling is null where the number of pods does not depend on the advice.
	Scaling *Scaling `json:"scaling"`
}

// Scaling is what sets the number of pods. A fixed count has equal bounds and no target.
type Scaling struct {
	MinReplicas int32 `json:"minReplicas"`
	MaxReplicas int32 `json:"maxReplicas"`
	// TargetCPUUtilization is in percent, or zero for none.
	TargetCPUUtilization int32 `json:"targetCPUUtilization"`
}

// PresentScaling is the settings of the autoscaler that the workload has, or nil without one.
func (a *Autoscaler) PresentScaling() *Scaling {
	switch {
	case a.Change != nil && a.Change.From != nil:
		return ScalingOf(*a.Change.From)
	case a.Action == None && a.MinReplicas != nil && a.MaxReplicas != nil && len(a.Metrics) > 0:
		return ScalingOf(v1alpha1.AutoscalerSettings{MinReplicas: *a.MinReplicas, MaxReplicas: *a.MaxReplicas, Metrics: a.Metrics})
	case a.Action == None:
		return a.AdvisedScaling()
	}
	return nil
}

// AdvisedScaling is the autoscaler's settings to run with, or nil where there is to be none.
func (a *Autoscaler) AdvisedScaling() *Scaling {
	if a.MinReplicas == nil || a.MaxReplicas == nil {
		return nil
	}
	s := Scaling{MinReplicas: *a.MinReplicas, MaxReplicas: *a.MaxReplicas}
	if a.TargetCPUUtilization != nil {
		s.TargetCPUUtilization = *a.TargetCPUUtilization
	}
	return &s
}

// ScalingOf sums up an autoscaler's settings.
func ScalingOf(settings v1alpha1.AutoscalerSettings) *Scaling {
	s := Scaling{MinReplicas: settings.MinReplicas, MaxReplicas: settings.MaxReplicas}
	for _, metric := range settings.Metrics {
		switch pod, container := metric.Resource, metric.ContainerResource; {
		case pod != nil && pod.Name == corev1.ResourceCPU && pod.Target.AverageUtilization != nil:
			s.TargetCPUUtilization = *pod.Target.AverageUtilization
		case container != nil && container.Name == corev1.ResourceCPU && container.Target.AverageUtilization != nil:
			s.TargetCPUUtilization = cmp.Or(s.TargetCPUUtilization, *container.Target.AverageUtilization)
		}
	}
	for _, trigger := range settings.Triggers {
		if trigger.Type == string(corev1.ResourceCPU) {
			s.TargetCPUUtilization = trigger.Utilization
		}
	}
	return &s
}
