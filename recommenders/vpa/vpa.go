// Package vpa advises each container's requests and limits, with the evidence for them.
package vpa

import (
	"math"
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
	Settings config.Sizing
	// Previous is the last run's advice, or nil.
	Previous     *advice.Workload
	Surroundings *Surroundings
	Now          time.Time
}

// Surroundings is what bounds a workload from outside. It is safe for concurrent use.
type Surroundings struct{ snapshot *cluster.Snapshot }

// NewSurroundings indexes a snapshot.
func NewSurroundings(s *cluster.Snapshot) *Surroundings { return &Surroundings{snapshot: s} }

// Describe lists a workload's containers with their present values, and no advice.
func Describe(w *cluster.Workload) []advice.Container {
	var all []advice.Container
	for _, c := range w.Containers() {
		described := advice.Container{Name: c.Name, Sidecar: c.Sidecar, Index: c.Index, Injected: c.Injected}
		described.CPU.Request, described.CPU.Limit = cluster.CPU(c.Resources.Requests), cluster.CPU(c.Resources.Limits)
		described.Memory.Request, described.Memory.Limit = cluster.Memory(c.Resources.Requests), cluster.Memory(c.Resources.Limits)
		all = append(all, described)
	}
	return all
}

// Size advises each container's requests, or gives a reason.
func Size(in Input) []advice.Container {
	all := Describe(in.Workload)
	for i := range all {
		cpu, memory := &all[i].CPU, &all[i].Memory
		var d usage.Distribution
		var top usage.Cores
		var peak usage.Bytes
		for _, s := range in.History.Container(all[i].Name) {
			d.Merge(s.Steady.Histogram, 1)
			top, peak = max(top, s.Steady.Max), max(peak, s.PeakMemory().Bytes)
			cpu.CoveredHours += min(1, len(s.Steady.Histogram)+len(s.Starting.Histogram))
			memory.CoveredHours += min(1, len(s.MemoryPeaks))
			for _, kills := range s.OOMKills {
				memory.OOMKills += int(kills.Count)
			}
		}
		quantile := func(q float64) usage.Cores {
			b, _ := d.Quantile(q)
			return min(top, usage.Cores(usage.CPUScale.Upper(b)))
		}
		if d.Total > 0 {
			cpu.P50, cpu.P95, cpu.Max = new(quantile(0.5)), new(quantile(0.95)), &top
		}
		if memory.CoveredHours > 0 {
			memory.Max = &peak
		}
		if cpu.Reason = refusal(in, cpu.CoveredHours); cpu.Reason == "" {
			cpu.RecommendedRequest = new(usage.Cores(math.Ceil(max(20, 1045*float64(quantile(1-in.Settings.CPURisk))))) / 1000)
		}
		if memory.Reason = refusal(in, memory.CoveredHours); memory.Reason == "" {
			memory.RecommendedRequest = new((peak*108/100/usage.MiB + 65) * usage.MiB)
		}
	}
	return all
}

func refusal(in Input, hours int) advice.Reason {
	switch {
	case in.History.Partial:
		return advice.PartialHistory
	case hours == 0:
		return advice.NoData
	case hours < 24 && !in.Workload.IsJob():
		return advice.NotEnoughData
	}
	return ""
}

// Finish sets the limits that go with the final requests, in place, and returns the findings.
func Finish(_ Input, containers []advice.Container) []advice.Finding {
	for i := range containers {
		coverRequest(&containers[i].CPU.Resource)
		coverRequest(&containers[i].Memory.Resource)
	}
	return nil
}

func coverRequest[T usage.Amount](r *advice.Resource[T]) {
	if r.RecommendedRequest != nil && r.Limit != nil {
		r.RecommendedLimit = new(max(*r.Limit, *r.RecommendedRequest))
	}
}
