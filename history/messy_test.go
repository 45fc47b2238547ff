package history_test

import (
	"fmt"
	"math"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

// messy is two days of a cluster with every oddity that the reader knows, on one Prometheus.
var messy = testenv.Shared(func(t testenv.TB) site {
	w := messyWorld()
	return newSite(t, w, promtest.Start(t, w).URL)
})

const twoDays = 2 * 24 * 60 // in minutes

func messyWorld() *world.World {
	w := world.New(2)
	w.Scrape, w.StaleMarkers = 30*time.Second, true
	w.Nodes(1)
	for _, add := range []func(*world.World){addDuplicates, addOwners, addTiming, addKills} {
		add(w)
	}
	return w
}

func workload(w *world.World, namespace, kind, name string, containers ...corev1.Container) *world.Workload {
	return w.Workload(world.Spec{Namespace: namespace, Kind: kind, Name: name, Containers: containers})
}

// during is in from the first time up to, but without, the second, and out otherwise.
func during(from, to time.Duration, in, out float64) world.Signal {
	return func(t time.Duration) float64 {
		if from <= t && t < to {
			return in
		}
		return out
	}
}

// rewrite changes the samples of one metric of a pod.
func rewrite(w *world.World, pod *world.Pod, metric string, change func(t time.Duration, v float64) (time.Duration, float64)) {
	w.RewriteSeries(func(s world.Series) (world.Series, bool) {
		if s.Labels.Get("pod") != pod.Object.Name || s.Labels.Get("__name__") != metric {
			return s, true
		}
		return world.Series{Labels: s.Labels, Samples: func(yield func(int64, float64) bool) {
			for at, v := range s.Samples {
				if t, v := change(time.UnixMilli(at).Sub(w.Now), v); !yield(w.At(t).UnixMilli(), v) {
					return
				}
			}
		}}, true
	})
}

// relabel changes the labels of the series that have the label name with the value. With keep, the originals stay too.
func relabel(w *world.World, name, value string, keep bool, change func(*labels.Builder)) {
	var changed []world.Series
	w.RewriteSeries(func(s world.Series) (world.Series, bool) {
		if s.Labels.Get(name) != value {
			return s, true
		}
		builder := labels.NewBuilder(s.Labels)
		change(builder)
		changed = append(changed, world.Series{Labels: builder.Labels(), Samples: s.Samples})
		return s, keep
	})
	w.AddSeries(changed...)
}

const (
	cpuMetric    = "container_cpu_usage_seconds_total"
	memoryMetric = "container_memory_working_set_bytes"
)

// addDuplicates adds workloads that each use half a core and 200 MiB, however it is reported.
func addDuplicates(w *world.World) {
	half := world.Usage{CPU: world.Const(0.5), Memory: world.Const(200 * mi)}
	pod := func(name string) *world.Pod { return workload(w, "dups", "", name).Pod("n1") }

	whole := world.Usage{Container: world.PodCgroup, CPU: world.Const(0.6), Memory: world.Const(300 * mi)}
	pod("cgroups").Record(half).Record(whole).Record(world.Usage{Container: "POD", CPU: world.Const(0), Memory: world.Const(mi)})

	relabel(w, "pod", pod("two-jobs").Record(half).Object.Name, true, func(b *labels.Builder) { b.Set("job", "costs") })

	replicas := pod("replicas").Record(half)
	rewrite(w, replicas, cpuMetric, func(t time.Duration, v float64) (time.Duration, float64) { return t - 7*time.Second, v })
	replicas.Record(world.Usage{CPU: half.CPU, Memory: half.Memory, Labels: world.Labels{"prometheus_replica": "b"}})

	pod("lingering").
		Record(world.Usage{CPU: during(-2*day, -day, 0.5, 0), Memory: half.Memory, End: -day + 4*minute}).
		Record(world.Usage{CPU: half.CPU, Memory: world.Const(150 * mi), Start: -day})

	rewrite(w, pod("reset").Record(half), cpuMetric, func(t time.Duration, v float64) (time.Duration, float64) {
		return t, v - during(-day, day, 0.5*day.Seconds()-1, 0)(t)
	})
	rewrite(w, pod("false-zero").Record(half), cpuMetric, func(t time.Duration, v float64) (time.Duration, float64) {
		return t, during(-47*hour+30*time.Second, -47*hour+minute, 0, v)(t)
	})
	broken := pod("not-numbers").Record(half)
	for _, metric := range []string{cpuMetric, memoryMetric} {
		rewrite(w, broken, metric, func(t time.Duration, v float64) (time.Duration, float64) {
			if odd, ok := map[time.Duration]float64{-5 * hour: math.NaN(), -6 * hour: math.Inf(1), -7 * hour: math.Inf(-1)}[t-30*time.Second]; ok {
				return t, odd
			}
			return t, v
		})
	}

	// Two scrape jobs each have a series for each of two cores.
	byCore := pod("by-core").Record(world.Usage{CPU: world.Const(0.25), Memory: half.Memory}).Object.Name
	relabel(w, "pod", byCore, false, func(b *labels.Builder) {
		if b.Get("cpu") != "" {
			b.Set("cpu", "cpu00")
		}
	})
	relabel(w, "cpu", "cpu00", true, func(b *labels.Builder) { b.Set("cpu", "cpu01") })
	for _, core := range []string{"cpu00", "cpu01"} {
		relabel(w, "cpu", core, true, func(b *labels.Builder) { b.Set("job", "costs") })
	}

	// The owner series of a deleted pod, scraped without honor_labels.
	renamed := workload(w, "renamed", "", "exported")
	renamed.AddPod(world.Life{End: -day}).Record(half)
	renamed.AddPod(world.Life{Start: -day, Revision: 2}).Record(half)
	relabel(w, "namespace", "renamed", false, func(b *labels.Builder) {
		if b.Get("job") == "kube-state-metrics" {
			for name, own := range map[string]string{"namespace": "monitoring", "pod": "kube-state-metrics-0", "container": "main"} {
				b.Set("exported_"+name, b.Get(name)).Set(name, own)
			}
		}
	})
}

var ownerKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Rollout", "Database"}

// addOwners adds workloads whose deleted pod held 900 MiB, and whose live one holds 200.
func addOwners(w *world.World) {
	for i, kind := range ownerKinds {
		wl := workload(w, "owners", kind, "same")
		wl.AddPod(world.Life{End: -day, Revision: 2*i + 1, Name: fmt.Sprintf("old-%x", kind)}).Use(0.1, 900*mi)
		wl.AddPod(world.Life{Start: -day, Revision: 2*i + 2, Name: fmt.Sprintf("new-%x", kind)}).Use(0.1, 200*mi)
	}
	bare := func(name string, life world.Life, meta metav1.ObjectMeta) *world.Pod {
		meta.Name, meta.Namespace = name, "owners"
		return w.AddPod(&corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{world.Container("app", "1", "1Gi")}}}, life)
	}

	config := w.Workload(world.Spec{Namespace: "owners", Kind: "DeploymentConfig", APIVersion: "apps.openshift.io/v1", Name: "same"})
	controller := &corev1.ReplicationController{ObjectMeta: metav1.ObjectMeta{Name: "same-1", Namespace: "owners"}}
	world.SetKind(controller)
	w.State("kube_replicationcontroller_owner", world.Labels{
		"namespace": "owners", "replicationcontroller": "same-1", "owner_kind": "DeploymentConfig", "owner_name": "same", "owner_is_controller": "true",
	}, world.Const(1), -2*day, -day)
	bare("same-1-abcde", world.Life{End: -day}, metav1.ObjectMeta{OwnerReferences: world.OwnedBy(controller)}).Use(0.1, 900*mi).
		State("kube_pod_owner", world.Labels{"owner_kind": "StatefulSet", "owner_name": "same", "owner_is_controller": "false"}, world.Const(1))
	config.AddPod(world.Life{Start: -day}).Use(0.1, 200*mi)

	spark := metav1.ObjectMeta{Labels: world.Labels{"example.com/sparkApp": "same"}}
	bare("executor-1", world.Life{End: -day}, spark).Use(0.1, 900*mi).
		State("kube_pod_labels", world.Labels{"label_example_com_spark_app": "same"}, world.Const(1))
	bare("driver", world.Life{Start: -day}, spark).Use(0.1, 200*mi)

	// One name passes from a StatefulSet to an operator and back, each time in mid-hour and with the old container lingering.
	set, operator := workload(w, "recurring", "StatefulSet", "db"), workload(w, "recurring", "Database", "db")
	first, second := -30*hour+20*minute, -29*hour+40*minute
	set.AddPod(world.Life{Name: "db-0", End: first}).Record(world.Usage{CPU: world.Const(1), Memory: world.Const(900 * mi), End: first + 2*minute})
	operator.AddPod(world.Life{Name: "db-0", Start: first + minute, End: second}).Use(0.2, 100*mi)
	set.AddPod(world.Life{Name: "db-0", Start: second + minute}).Use(1, 800*mi)
	operator.AddPod(world.Life{Name: "db-9", Start: -hour}).Use(0.2, 50*mi)
}

func addTiming(w *world.World) {
	pod := func(name string, life world.Life) *world.Pod { return workload(w, "timing", "", name).AddPod(life) }

	pod("burst", world.Life{}).Record(world.Usage{
		CPU:    during(-5*hour, -5*hour+30*time.Second, 4.1, 0.1),
		Memory: during(-7*hour, -7*hour+time.Second, 1100*mi, 400*mi),
	})
	pod("outage", world.Life{}).Record(world.Usage{CPU: during(-9*hour-10*minute, -9*hour+20*minute, math.NaN(), 0.5)})

	start := -10*hour - 2*minute
	jvm := world.Usage{CPU: during(start, start+4*minute, 3, 0.4), Throttled: world.Const(0.25)}
	pod("jvm", world.Life{Start: start}).Record(jvm).
		State("kube_pod_status_ready", world.Labels{"condition": "true"}, during(start, start+3*minute, 0, 1)).
		State("kube_pod_status_ready", world.Labels{"condition": "false"}, during(start, start+3*minute, 1, 0)).
		State("kube_pod_created", nil, world.Const(float64(w.At(start-10*time.Second).Unix())))

	// Without start times, the counter tells a new container from one that was running before it was first scraped.
	untimed, veteran := pod("untimed", world.Life{Start: start}).Record(jvm), pod("veteran", world.Life{Start: start}).Record(jvm)
	rewrite(w, veteran, cpuMetric, func(t time.Duration, v float64) (time.Duration, float64) { return t, v + 50_000 })
	w.RewriteSeries(func(s world.Series) (world.Series, bool) {
		name := s.Labels.Get("pod")
		return s, s.Labels.Get("__name__") != "container_start_time_seconds" || (name != untimed.Object.Name && name != veteran.Object.Name)
	})
	told := pod("told", world.Life{Start: start}).Record(jvm)
	rewrite(w, told, "container_start_time_seconds", func(t time.Duration, v float64) (time.Duration, float64) { return t, v - 86400 })

	// Three pods with noisy use, scraped at uneven times as cAdvisor's are.
	noisy := workload(w, "timing", "", "noisy")
	for i := range 3 {
		noise := func(t time.Duration) float64 { return 1.5 + math.Sin(t.Seconds()*float64(i+1)) }
		p := noisy.Pod("n1").Record(world.Usage{CPU: noise, Memory: func(t time.Duration) float64 { return math.Round(noise(t) * 100 * mi) }, Throttled: world.Const(0.1)})
		for _, metric := range []string{cpuMetric, memoryMetric} {
			rewrite(w, p, metric, func(t time.Duration, v float64) (time.Duration, float64) {
				return t - time.Duration(6000+6000*math.Sin(t.Seconds()))*time.Millisecond, v
			})
		}
	}

	w.Scrape = 5 * minute
	slow := pod("slow", world.Life{}).Use(0.5, 100*mi)
	rewrite(w, slow, cpuMetric, func(t time.Duration, v float64) (time.Duration, float64) { return t - 2*minute, v })
	w.Scrape = 30 * time.Second
}

func addKills(w *world.World) {
	limited := func(name, limit string) corev1.Container {
		return world.Limited(world.Container(name, "1", limit), "", limit)
	}
	oom := world.Labels{"container": "app", "reason": "OOMKilled"}
	pod := func(name string, life world.Life) *world.Pod {
		return workload(w, "kills", "", name, limited("app", "1Gi")).AddPod(life).Use(0.1, 990*mi)
	}

	// On the hour, just after it, and twice between two scrapes; all of it seen by two kube-state-metrics.
	loop := pod("loop", world.Life{}).OOMKilled("app", -20*hour, -10*hour+time.Second, -5*hour+5*time.Second, -5*hour+20*time.Second)
	relabel(w, "pod", loop.Object.Name, true, func(b *labels.Builder) { b.Set("instance", "10.0.0.10:8080") })

	pod("long-ago", world.Life{Start: -3 * day}).OOMKilled("app", -60*hour)

	// It lies killed across the hour, is restarted, and later fails for another reason.
	killed := -8*hour - 2*minute
	backoff := pod("backoff", world.Life{Restarts: func(t time.Duration) float64 {
		return during(killed+5*minute, day, 1, 0)(t) + during(-3*hour, day, 1, 0)(t)
	}})
	backoff.State("kube_pod_container_status_terminated_reason", oom, during(killed, killed+5*minute, 1, math.NaN()))
	backoff.State("kube_pod_container_status_last_terminated_reason", oom, during(killed+5*minute, -3*hour, 1, math.NaN()))

	pod("newborn", world.Life{Start: -4 * hour, Restarts: world.Const(2)}).State("kube_pod_container_status_last_terminated_reason", oom, world.Const(1))

	raised := workload(w, "kills", "", "raised", limited("app", "256Mi"))
	raised.AddPod(world.Life{End: -day}).Use(0.1, 250*mi).OOMKilled("app", -30*hour)
	raised.Template.Spec.Containers[0] = limited("app", "512Mi")
	raised.AddPod(world.Life{Start: -day, Revision: 2}).Use(0.1, 500*mi).OOMKilled("app", -6*hour)

	mesh := w.Workload(world.Spec{Namespace: "kills", Name: "mesh", Pod: corev1.PodSpec{InitContainers: []corev1.Container{world.Sidecar(limited("proxy", "64Mi"))}}})
	mesh.AddPod(world.Life{End: -day}).Use(0.1, 100*mi).OOMKilled("proxy", -40*hour, -39*hour)
	mesh.AddPod(world.Life{Start: -day}).Use(0.1, 100*mi)

	digest := workload(w, "kills", "CronJob", "digest", limited("app", "32Mi"))
	for _, start := range []time.Duration{-45 * hour, -21*hour + 10*minute} {
		digest.AddPod(world.Life{Start: start, End: start + 10*hour, Phase: corev1.PodFailed, NotReady: true}).
			State("kube_pod_container_status_terminated_reason", oom, world.Const(1))
	}
}
