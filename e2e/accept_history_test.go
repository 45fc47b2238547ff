package e2e

import (
	"bytes"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

// oneNode is a world of so many days with the node n1.
func oneNode(days int) *world.World {
	w := world.New(days)
	w.Nodes(1)
	return w
}

// onBothReadPaths checks a complete run by remote read, and another by PromQL.
func onBothReadPaths(t *testing.T, w *world.World, check func(*testing.T, *Result), args ...string) {
	t.Helper()
	server := promtest.Start(t, w)
	for _, path := range []string{"auto", "promql"} {
		t.Run(path, func(t *testing.T) {
			check(t, Recommend(t, w, server.URL, append([]string{"--read", path}, args...)...).Exits(0))
		})
	}
}

func ofKind(w *world.World, kind, name string, containers ...corev1.Container) *world.Workload {
	return w.Workload(world.Spec{Name: name, Kind: kind, Containers: containers})
}

func steadyUse(container string, cores, bytes float64) world.Usage {
	return world.Usage{Container: container, CPU: world.Const(cores), Memory: world.Const(bytes)}
}

// cAdvisor also reports the pod's cgroup and its pause container, and a second job scrapes it all again.
func TestHistoryCountsAContainerOnce(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	pod := w.Deployment("cart", 1).Pod("n1")
	for _, job := range []string{"kubelet", "costs"} {
		for _, row := range []world.Usage{
			steadyUse("app", 0.5, 200*world.Mi), steadyUse(world.PodCgroup, 0.5, 201*world.Mi), steadyUse("POD", 0, world.Mi),
		} {
			row.Labels = world.Labels{"job": job}
			pod.Record(row)
		}
	}
	pod.State("kube_pod_owner", world.Labels{
		"job": "costs", "owner_kind": "ReplicaSet", "owner_name": pod.Object.OwnerReferences[0].Name, "owner_is_controller": "true",
	}, world.Const(1))

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		if containers := r.Workload("cart").Containers; len(containers) != 1 {
			t.Errorf("containers = %v, want app alone", containers)
		}
		Near(t, r.App("cart").CPU.P95, 0.5, OneBucket)
		Near(t, r.App("cart").Memory.Max, 200*world.Mi, Exactly)
	})
}

func TestHistoryDoesNotAddADeadContainerToItsSuccessor(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	dead, next := steadyUse("app", 0.2, 950*world.Mi), steadyUse("app", 0.2, 300*world.Mi)
	dead.End, next.Start = -world.Day+4*time.Minute, -world.Day
	w.Deployment("cart", 1).AddPod(world.Life{Restarts: stepAt(-world.Day, 0, 1)}).Record(dead).Record(next)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		Near(t, r.App("cart").Memory.Max, 950*world.Mi, Exactly)
	})
}

func stepAt(change time.Duration, before, after float64) world.Signal {
	return func(t time.Duration) float64 {
		if t < change {
			return before
		}
		return after
	}
}

func TestHistoryFollowsOwnersNotNamePrefixes(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	w.Deployment("cart", 1).Pod("n1").Use(0.1, 100*world.Mi)
	ofKind(w, "DaemonSet", "cart-proxy", world.Container("app", "3", "1Gi")).Pod("n1").Use(2, 100*world.Mi)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		Between(t, r.App("cart").CPU.Max, 0.09, 0.12)
		Near(t, r.App("cart-proxy").CPU.P95, 2, OneBucket)
	})
}

func TestHistoryKeepsKindsOfOneNameApart(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	w.Deployment("resolver", 1).Pod("n1").Use(0.1, 100*world.Mi)
	ofKind(w, "DaemonSet", "resolver").Pod("n1").Use(0.1, 30*world.Mi)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		Near(t, r.App("Deployment/resolver").Memory.Max, 100*world.Mi, Exactly)
		Near(t, r.App("DaemonSet/resolver").Memory.Max, 30*world.Mi, Exactly)
	})
}

func TestHistoryNeverMixesClusters(t *testing.T) {
	t.Parallel()
	cluster := func(name string, memory float64) *world.World {
		w := oneNode(2)
		w.ExternalLabels = world.Labels{"cluster": name}
		ofKind(w, "StatefulSet", "db", world.Container("app", "1", "10Gi")).Pod("n1").Use(0.1, memory)
		return w
	}
	east := cluster("east", world.Gi)
	east.AddSeries(cluster("west", 8*world.Gi).Series()...)

	onBothReadPaths(t, east, func(t *testing.T, r *Result) {
		Near(t, r.App("db").Memory.Max, world.Gi, Exactly)
	}, "--prometheus-selector", `cluster="east"`)

	r := Recommend(t, east, promtest.Start(t, east).URL)
	if r.Code == 0 || !strings.Contains(r.Stderr, "east") || !strings.Contains(r.Stderr, "west") {
		t.Errorf("without a selector: exit %d, want a refusal that names both clusters:\n%s", r.Code, r.Stderr)
	}
}

// The old pod and its ReplicaSet are gone from the cluster. Only the owner series know them.
func TestHistoryIncludesDeletedPods(t *testing.T) {
	t.Parallel()
	w := oneNode(8)
	cart := w.Deployment("cart", 1)
	cart.AddPod(world.Life{End: -world.Day}).Use(0.1, 900*world.Mi)
	cart.AddPod(world.Life{Start: -world.Day, Revision: 2}).Use(0.1, 200*world.Mi)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		Near(t, r.App("cart").Memory.Max, 900*world.Mi, Exactly)
		Near(t, r.App("cart").Memory.CoveredHours, 192, 0.02)
	})
}

func TestHistoryForgetsARenamedContainer(t *testing.T) {
	t.Parallel()
	w := oneNode(8)
	site := w.Deployment("site", 1, world.Container("server", "1", "1Gi"))
	site.AddPod(world.Life{End: -3 * world.Day}).Record(steadyUse("web", 0.1, 100*world.Mi))
	site.AddPod(world.Life{Start: -3 * world.Day, Revision: 2}).Use(0.1, 100*world.Mi)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		if containers := r.Workload("site").Containers; len(containers) != 1 {
			t.Errorf("containers = %v, want server alone", containers)
		}
		Near(t, r.Container("site", "server").CPU.CoveredHours, 72, 0.03)
	})
}

// Fourteen days at this resolution are also more than 11,000 points.
func TestHistoryKeepsAPeakOfOneSample(t *testing.T) {
	t.Parallel()
	w := oneNode(14)
	w.Scrape = 30 * time.Second
	peaking := func(name string, start, peak time.Duration) {
		memory := func(t time.Duration) float64 {
			if t == peak {
				return 1100 * world.Mi
			}
			return 400 * world.Mi
		}
		w.Deployment(name, 1, world.Container("app", "1", "2Gi")).AddPod(world.Life{Start: start}).
			Record(world.Usage{CPU: world.Const(0.1), Memory: memory})
	}
	peaking("at-midnight", -14*world.Day, -3*world.Day)
	peaking("off-step", -3*world.Day, -2*world.Day+10*time.Hour+150*time.Second)

	onBothReadPaths(t, w, func(t *testing.T, r *Result) {
		Near(t, r.App("at-midnight").Memory.Max, 1100*world.Mi, Exactly)
		Near(t, r.App("off-step").Memory.Max, 1100*world.Mi, Exactly)
	})
}

func TestHistoryFitsUnderASampleLimit(t *testing.T) {
	t.Parallel()
	w := oneNode(2)
	cart := w.Deployment("cart", 20, world.Container("app", "500m", "1Gi"))
	for i := range 20 {
		cart.Pod("n1").Use(0.25, float64(100+i)*world.Mi)
	}
	limited := promtest.Start(t, w, "--query.max-samples=5000")

	c := Recommend(t, w, Gateway(t, limited.URL, nil)).Exits(0).App("cart")
	Near(t, c.CPU.P95, 0.25, OneBucket)
	Near(t, c.CPU.CoveredHours, 48, 0.03)
	Near(t, c.Memory.Max, 119*world.Mi, Exactly)
}

func TestHistoryReadsSlowScrapes(t *testing.T) {
	t.Parallel()
	for _, scrape := range []time.Duration{2 * time.Minute, 5 * time.Minute} {
		t.Run(scrape.String(), func(t *testing.T) {
			w := oneNode(2)
			w.Scrape = scrape
			w.Deployment("cart", 1).Pod("n1").Use(0.5, 100*world.Mi)
			onBothReadPaths(t, w, func(t *testing.T, r *Result) {
				Near(t, r.App("cart").CPU.P95, 0.5, OneBucket)
				Near(t, r.App("cart").CPU.CoveredHours, 48, 0.03)
			})
		})
	}
}

// A store behind the gateway is down: the answers are 200 OK with a warning, and lack the older days.
func TestHistoryThatIsPartialLowersNothing(t *testing.T) {
	t.Parallel()
	w := oneNode(8)
	recent := steadyUse("app", 0.1, 200*world.Mi)
	recent.Start = -2 * world.Day
	w.Deployment("cart", 1, world.Container("app", "1", "2Gi")).Pod("n1").Record(recent)
	gateway := Gateway(t, promtest.Start(t, w).URL, func(path string, body []byte) []byte {
		if !strings.HasPrefix(path, "/api/v1/query") {
			return body
		}
		return append(body[:bytes.LastIndexByte(body, '}')], `, "warnings": ["receive series from store-1: unavailable"]}`...)
	})

	r := Recommend(t, w, gateway).Exits(3)
	if status := r.JSON().Run.Status; status != "partial" {
		t.Errorf("status = %q, want partial", status)
	}
	if advised := r.App("cart").Memory.RecommendedRequest; advised != nil {
		AtLeast(t, advised, 2*world.Gi)
	}
}
