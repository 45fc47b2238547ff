// Package fleet generates the cluster that `make bench` measures.
package fleet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/internal/world"
)

// The shape of the reference fleet.
const (
	Days        = 8
	Deployments = 250
	Namespaces  = 20
	Replicas    = 4
	scrape      = 30 * time.Second
	// version names the cache. It rises with any change to what is generated.
	version = 1
)

// Spec says which fleet.
type Spec struct {
	// Scale multiplies the Deployments and the namespaces.
	Scale int
	// Namespaces, unless zero, is how many there are at any scale.
	Namespaces int
	// AllSeries adds the start times, throttling, readiness, restarts and limits that a usual cluster also has.
	AllSeries bool
}

// Fleet is a generated fleet on disk.
type Fleet struct {
	Now time.Time
	// Data is Prometheus's folder, and ClusterFile holds the objects.
	Data, ClusterFile string `json:"-"`
	Workloads         []Workload
	Samples           int64
}

// Workload is a Deployment with all the pods that it has had.
type Workload struct {
	Namespace string
	Pods      []string
}

// Open finds the fleet in a cache folder, and generates it there first if need be.
func Open(cache string, spec Spec) (*Fleet, error) {
	dir := filepath.Join(cache, fmt.Sprintf("v%d-x%d-all-%t", version, spec.Scale, spec.AllSeries))
	if spec.Namespaces > 0 {
		dir += fmt.Sprint("-namespaces-", spec.Namespaces)
	}
	f := &Fleet{Data: filepath.Join(dir, "data"), ClusterFile: filepath.Join(dir, "cluster.json")}
	// The index is written last, so its presence says that the rest is whole.
	index := filepath.Join(dir, "fleet.json")
	if text, err := os.ReadFile(index); err == nil && json.Unmarshal(text, f) == nil {
		return f, nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(f.Data, 0o755)); err != nil {
		return nil, err
	}
	var w *world.World
	w, f.Workloads = Build(spec)
	block, err := w.WriteBlock(f.Data)
	if err != nil {
		return nil, err
	}
	f.Now, f.Samples = w.Now, block.Samples
	objects, err := os.Create(f.ClusterFile)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(f)
	if err := errors.Join(err, w.WriteClusterFile(objects), objects.Close()); err != nil {
		return nil, err
	}
	return f, os.WriteFile(index, text, 0o644)
}

// Build makes the fleet's objects and series. Each Deployment is rolled out about every two days.
func Build(spec Spec) (*world.World, []Workload) {
	const podsPerNode = 20
	w := world.New(Days)
	w.Scrape = scrape
	nodes := w.Nodes(spec.Scale * Deployments * Replicas / podsPerNode)
	random := rand.New(rand.NewPCG(1, 2))
	workloads := make([]Workload, spec.Scale*Deployments)
	for i := range workloads {
		cores, bytes, phase := 0.05+0.4*random.Float64(), (128+896*random.Float64())*world.Mi, random.Float64()
		container := world.Limited(world.Container("app", "600m", "2Gi"), "2", "2Gi")
		namespace := fmt.Sprintf("team-%d", i%cmp.Or(spec.Namespaces, spec.Scale*Namespaces))
		deployment := w.Workload(world.Spec{Name: fmt.Sprint("service-", i), Namespace: namespace, Replicas: Replicas, Containers: []corev1.Container{container}})
		workloads[i].Namespace = namespace

		length := func() time.Duration {
			return time.Duration((1.5 + random.Float64()) * float64(world.Day)).Truncate(scrape)
		}
		life := world.Life{Start: -w.History, End: -w.History + scrape + time.Duration(random.Float64()*float64(length())).Truncate(scrape)}
		for ; life.Start < 0; life.Start, life.End = life.End, min(0, life.End+length()) {
			life.Revision++
			for replica := range Replicas {
				life.Node = nodes[(i*Replicas+replica)%len(nodes)].Name
				pod := deployment.AddPod(life)
				use := noisyCycle(cores, bytes, phase, random.Uint64())
				pod.Record(world.Usage{Container: world.PodCgroup, CPU: use.CPU, Memory: use.Memory})
				if spec.AllSeries {
					use.Throttled = world.Const(0.02)
				}
				pod.Record(use)
				workloads[i].Pods = append(workloads[i].Pods, pod.Object.Name)
			}
		}
	}
	if !spec.AllSeries {
		w.DropMetrics("container_start_time_seconds", "kube_pod_start_time", "kube_pod_status_ready",
			"kube_pod_container_status_restarts_total", "kube_pod_container_resource_requests", "kube_pod_container_resource_limits")
	}
	return w, workloads
}

// noisyCycle is a daily cycle with noise and bursts. Nothing is rounded, so its samples compress worse than real ones.
func noisyCycle(cores, bytes, phase float64, seed uint64) world.Usage {
	cycle := func(t time.Duration) float64 { return math.Sin(2 * math.Pi * (t.Hours()/24 + phase)) }
	noise := func(t time.Duration, stream uint64) float64 {
		var source rand.PCG
		source.Seed(seed+stream, uint64(t))
		return float64(source.Uint64()>>11) / (1 << 53)
	}
	return world.Usage{
		CPU: func(t time.Duration) float64 {
			use := cores * (1 + 0.5*cycle(t)) * (0.7 + 0.6*noise(t, 0))
			if noise(t.Truncate(3*time.Minute), 1) < 0.01 {
				return 3 * use
			}
			return use
		},
		Memory: func(t time.Duration) float64 { return bytes * (1 + 0.1*cycle(t) + 0.05*noise(t, 2)) },
	}
}
