// Package hpa advises how many pods to run: autoscaler settings, or a fixed count, together with the CPU request.
package hpa

import (
	"slices"
	"time"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// Input is all that the advice for one workload depends on.
type Input struct {
	Workload *cluster.Workload
	History  usage.History
	Settings config.Autoscaler
	// Threshold is the share by which advice must move before it changes.
	Threshold float64
	// Containers is the requests that per-pod usage suggests, with their evidence. Limits are set afterwards.
	Containers []advice.Container
	// Previous is the last run's advice, or nil.
	Previous *advice.Workload
	Now      time.Time
}

// Result is the advice on pod counts, and the requests that go with it.
type Result struct {
	Autoscaler advice.Autoscaler
	// Containers is the input's, with requests replaced wherever an autoscaler or a new count makes per-pod sizing wrong.
	Containers []advice.Container
	Findings   []advice.Finding
	// AdvisedPods is the most pods that the advice would have run in each hour of the history's window, and PodHours
	// is how long they would have run. Both are nil when the counts would be as they were.
	AdvisedPods []uint16
	PodHours    *float64
}

// Recommend advises one workload.
func Recommend(in Input) Result {
	out := Result{Containers: slices.Clone(in.Containers), Autoscaler: advice.Autoscaler{Action: advice.None}}
	if in.History.Partial {
		out.Autoscaler.Reason = advice.PartialHistory
	}
	for i := range out.Containers {
		if cpu := &out.Containers[i].CPU; len(in.Workload.HPAs) > 0 && cpu.RecommendedRequest != nil && cpu.Request != nil {
			cpu.RecommendedRequest = cpu.Request
		}
	}
	return out
}
