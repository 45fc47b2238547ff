package postgres

import (
	"time"

	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

// changeRow is one change of advice: for a container's resources, or without a container for the workload's scaling.
type changeRow struct {
	Target        target `gorm:"embedded"`
	Container     *string
	Clock         time.Time
	RunName       string
	Revision      *string
	Savings       *float64
	CPURequest    *usage.Cores
	MemoryRequest *usage.Bytes
	Old           advised `gorm:"embedded;embeddedPrefix:old_"`
	New           advised `gorm:"embedded;embeddedPrefix:new_"`
}

func (changeRow) TableName() string { return "plimsoll.changes" }

// advised is the values whose change is worth a row. Evidence, which moves with every run, is not among them.
type advised struct {
	CPURequest, CPULimit                       *usage.Cores
	MemoryRequest, MemoryLimit                 *usage.Bytes
	MinReplicas, MaxReplicas, Target, Replicas *int32
}

func (a advised) equal(b advised) bool {
	return same(a.CPURequest, b.CPURequest) && same(a.CPULimit, b.CPULimit) &&
		same(a.MemoryRequest, b.MemoryRequest) && same(a.MemoryLimit, b.MemoryLimit) &&
		same(a.MinReplicas, b.MinReplicas) && same(a.MaxReplicas, b.MaxReplicas) && same(a.Target, b.Target) && same(a.Replicas, b.Replicas)
}

// same compares values as they are stored.
func same[T any](a, b *T) bool { return cell(a) == cell(b) }

// subject is what advice is about. The container is empty for scaling.
type subject struct {
	WorkloadID rowID
	Container  string
}

func (t tx) storedAdvice(ids []rowID) (map[subject]advised, error) {
	rows, err := query[struct {
		subject
		advised
	}](t, `SELECT workload_id, name, cpu_advised_request, cpu_advised_limit, memory_advised_request, memory_advised_limit,
			NULL::integer, NULL::integer, NULL::integer, NULL::integer
		FROM plimsoll.containers WHERE workload_id IN (SELECT unnest($1::uuid[]))
		UNION ALL
		SELECT workload_id, '', NULL, NULL, NULL, NULL, min_replicas, max_replicas, target, replicas
		FROM plimsoll.autoscalers WHERE workload_id IN (SELECT unnest($1::uuid[]))`, ids)
	stored := make(map[subject]advised, len(rows))
	for _, row := range rows {
		stored[row.subject] = row.advised
	}
	return stored, err
}

func changesOf(id rowID, run advice.Run, w *advice.Workload, stored map[subject]advised) (rows []changeRow) {
	note := func(container string, now advised, cpu *usage.Cores, memory *usage.Bytes) {
		if old := stored[subject{id, text(container)}]; !old.equal(now) {
			rows = append(rows, changeRow{
				Target: targetOf(run, w), Container: orNull(container), Clock: run.Now, RunName: run.ID, Revision: w.Revision,
				Savings: w.MonthlySavings, CPURequest: cpu, MemoryRequest: memory, Old: old, New: now,
			})
		}
	}
	for i := range w.Containers {
		c := &w.Containers[i]
		note(c.Name, advised{
			CPURequest: c.CPU.RecommendedRequest, CPULimit: c.CPU.RecommendedLimit,
			MemoryRequest: c.Memory.RecommendedRequest, MemoryLimit: c.Memory.RecommendedLimit,
		}, c.CPU.Request, c.Memory.Request)
	}
	a := &w.Autoscaler
	note("", advised{MinReplicas: a.MinReplicas, MaxReplicas: a.MaxReplicas, Target: a.TargetCPUUtilization, Replicas: a.Replicas}, nil, nil)
	return rows
}
