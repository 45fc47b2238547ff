package e2e

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/internal/world"
)

func wantNoAdvice(t *testing.T, resource Resource, reason string) {
	t.Helper()
	if resource.RecommendedRequest != nil {
		t.Errorf("advised %v, want no advice because of %s", *resource.RecommendedRequest, reason)
	} else if resource.Reason != reason {
		t.Errorf("reason = %q, want %s", resource.Reason, reason)
	}
}

func TestSizingTellsNoDataFromZero(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	w.Deployment("unseen", 1, world.Container("app", "2", "1Gi")).Pod("n1").Record(world.Usage{Memory: world.Const(500 * world.Mi)})
	w.Deployment("idle", 1, world.Container("app", "2", "1Gi")).Pod("n1").Use(0, 500*world.Mi)

	r := Advise(t, w)
	wantNoAdvice(t, r.App("unseen").CPU, "NoData")
	Between(t, r.App("unseen").Memory.RecommendedRequest, 500*world.Mi, 750*world.Mi)
	Between(t, r.App("idle").CPU.RecommendedRequest, 0.001, 0.05)
}

func TestSizingWaitsForEnoughHistory(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	w.Deployment("old", 1).Pod("n1").Use(0.1, 100*world.Mi)
	w.Deployment("new", 1).AddPod(world.Life{Start: -10 * time.Minute}).Use(0.05, 80*world.Mi)

	r := Advise(t, w)
	wantNoAdvice(t, r.App("new").CPU, "NotEnoughData")
	wantNoAdvice(t, r.App("new").Memory, "NotEnoughData")
	if savings := r.Workload("new").MonthlySavings; savings != nil && *savings != 0 {
		t.Errorf("saves %v without advice", *savings)
	}
}

func TestSizingRemembersTheWeekOnMonday(t *testing.T) {
	t.Parallel()
	w := oneNode(14)
	officeHours := func(t time.Duration) float64 {
		at := w.At(t)
		if at.Weekday() != time.Saturday && at.Weekday() != time.Sunday && at.Hour() >= 9 && at.Hour() < 17 {
			return 1
		}
		return 0.2
	}
	w.Deployment("portal", 1, world.Container("app", "4", "1Gi")).Pod("n1").
		Record(world.Usage{CPU: officeHours, Memory: world.Const(100 * world.Mi)})

	Between(t, Advise(t, w).App("portal").CPU.RecommendedRequest, 0.95, 1.5)
}

// An older kube-state-metrics has no time of the last termination, so only restarts count the kills.
func TestSizingBumpsOnceForManyOOMKills(t *testing.T) {
	t.Parallel()
	w := oneNode(3)
	kills := func(t time.Duration) float64 { return float64(max(0, min(50, (t+51*time.Hour)/time.Hour))) }
	w.Deployment("indexer", 1, world.Limited(world.Container("app", "1", "1Gi"), "", "1Gi")).
		AddPod(world.Life{Restarts: kills}).Use(0.1, 990*world.Mi).
		StateFrom(-50*time.Hour, "kube_pod_container_status_last_terminated_reason",
			world.Labels{"container": "app", "reason": "OOMKilled"}, world.Const(1))

	memory := Advise(t, w).App("indexer").Memory
	Between(t, memory.OOMKills, 50, 50)
	Between(t, memory.RecommendedRequest, 1228*world.Mi, 2*world.Gi)
	AtLeast(t, memory.RecommendedLimit, Number(t, memory.RecommendedRequest))
}

func TestSizingSeesAJobKilledBeforeItsFirstScrape(t *testing.T) {
	t.Parallel()
	w := oneNode(4)
	w.Deployment("cart", 1).Pod("n1").Use(0.1, 100*world.Mi)
	digest := ofKind(w, "CronJob", "digest", world.Limited(world.Container("app", "1", "32Mi"), "", "32Mi"))
	for start := -3*world.Day + 3*time.Hour; start < 0; start += world.Day {
		digest.AddPod(world.Life{Start: start, End: start + time.Hour, Phase: corev1.PodFailed, NotReady: true}).
			State("kube_pod_container_status_terminated_reason", world.Labels{"container": "app", "reason": "OOMKilled"}, world.Const(1))
	}

	c := Advise(t, w).App("digest")
	Between(t, c.Memory.RecommendedRequest, 132*world.Mi, 300*world.Mi)
	if c.CPU.RecommendedRequest != nil {
		t.Errorf("advised %v cores without a sample", *c.CPU.RecommendedRequest)
	}
}

func TestSizingKeepsTheCPULimitAboveStartUp(t *testing.T) {
	t.Parallel()
	w := oneNode(3)
	const start = -3*world.Day + time.Hour
	w.Deployment("jvm", 1, world.Limited(world.Container("app", "2", "1Gi"), "4", "")).AddPod(world.Life{Start: start}).
		Record(world.Usage{CPU: stepAt(start+2*time.Minute, 3, 0.4), Memory: world.Const(100 * world.Mi)})

	cpu := Advise(t, w).App("jvm").CPU
	Between(t, cpu.RecommendedRequest, 0.39, 0.7)
	Between(t, cpu.RecommendedLimit, 4, 4)
}

func TestSizingCoversNativeSidecars(t *testing.T) {
	t.Parallel()
	w := world.New(2)
	w.Node("n1", "6", "64Gi")
	w.Workload(world.Spec{Name: "cart", Pod: corev1.PodSpec{
		InitContainers: []corev1.Container{world.Container("migrate", "550m", "1Gi"), world.Sidecar(world.Container("proxy", "100m", "1Gi"))},
		Containers:     []corev1.Container{world.Container("app", "500m", "1Gi")},
	}}).Pod("n1").Use(0.2, 100*world.Mi).Record(steadyUse("proxy", 0.3, 100*world.Mi))

	r := Advise(t, w)
	Between(t, r.Container("cart", "proxy").CPU.RecommendedRequest, 0.29, 0.5)
	Near(t, r.Pool(world.Pool).ExcessNodes, 0.9, Exactly) // the pod takes 600m of 6 cores
}

func TestSizingSaysWhenNoNodeIsLargeEnough(t *testing.T) {
	t.Parallel()
	w := world.New(2)
	w.Node("n1", "16", "8Gi")
	ofKind(w, "DaemonSet", "agent").Pod("n1").Use(0.1, 900*world.Mi)
	w.Deployment("cache", 1, world.Container("app", "1", "2Gi"), world.Container("warm", "1", "2Gi")).Pod("n1").
		Use(0.1, 4700*world.Mi).Record(steadyUse("warm", 0.1, 2800*world.Mi))

	r := Advise(t, w)
	if cache := r.Workload("cache"); !cache.Has("FitsNoNode") {
		t.Errorf("findings = %v, want FitsNoNode", cache.Findings)
	}
	AtLeast(t, r.App("cache").Memory.RecommendedRequest, 4700*world.Mi)
}

// Half an hour a day, from 2 cores to about 0.5, at 0.04 a core-hour: about 0.90 a month, not 43.
func TestSizingPricesTheHoursThatRan(t *testing.T) {
	t.Parallel()
	w := oneNode(8)
	report := ofKind(w, "CronJob", "report", world.Container("app", "2", "1Gi"))
	for start := -8*world.Day + 3*time.Hour; start < 0; start += world.Day {
		report.AddPod(world.Life{Start: start, End: start + 30*time.Minute}).Use(0.4, 100*world.Mi)
	}

	Between(t, Advise(t, w, "--cpu-price", "0.04", "--memory-price", "0").Workload("report").MonthlySavings, 0.7, 1.15)
}
