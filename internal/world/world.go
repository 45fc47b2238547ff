// Package world builds a made-up cluster: its Kubernetes objects, and the series that
// Prometheus would hold for it, labelled as a default kube-prometheus-stack labels them.
//
// Times are durations relative to World.Now, so the past is negative:
//
//	w := world.New(8)
//	w.Node("n1", "16", "64Gi")
//	cart := w.Deployment("cart", 1, world.Container("app", "1", "1Gi"))
//	cart.AddPod(world.Life{End: -world.Day}).Use(0.2, 900*world.Mi)
//	cart.AddPod(world.Life{Start: -world.Day, Revision: 2}).Record(world.Usage{CPU: cpuAt, Memory: world.Const(world.Gi)})
//
// Objects are typed pointers that may be changed until the world is written. Samples are
// computed only when they are written, so a world costs memory by the series, not the sample.
// A mistake in building one, such as a malformed quantity, panics.
package world

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Units of time and memory.
const (
	Day = 24 * time.Hour
	Mi  = 1 << 20
	Gi  = 1 << 30
)

// Defaults for what a caller leaves out.
const (
	Namespace = "shop"
	Pool      = "general"
	PoolLabel = "eks.amazonaws.com/nodegroup"
)

// Object is any Kubernetes object, typed or unstructured.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// World is a cluster and its history. Set its fields before adding to it.
type World struct {
	// Now is the time of the objects and of the last samples.
	Now time.Time
	// History is the age of a pod that is given no start.
	History time.Duration
	// Scrape is the time between samples, which fall on its multiples before Now.
	Scrape time.Duration
	// ExternalLabels go on every series that is added while they are set.
	ExternalLabels Labels
	// StaleMarkers ends each kube-state-metrics series with a staleness marker, as a live
	// Prometheus does. cAdvisor's series never get one, since they bring their own timestamps.
	StaleMarkers bool

	objects []Object
	series  []Series
}

// New returns an empty world with so many days of history, scraped each minute.
// Its Now is Monday 2026-03-09 00:00 UTC.
func New(days int) *World {
	return &World{
		Now:     time.Date(2026, time.March, 9, 0, 0, 0, 0, time.UTC),
		History: time.Duration(days) * Day,
		Scrape:  time.Minute,
	}
}

// At turns a time relative to Now into an absolute one.
func (w *World) At(t time.Duration) time.Time { return w.Now.Add(t).UTC() }

func (w *World) stamp(t time.Duration) metav1.Time { return metav1.NewTime(w.At(t)) }

// Meta names an object in the default namespace.
func Meta(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: Namespace} }

// Add puts objects in the cluster, filling in a missing kind, UID and creation time.
// An object without a namespace is cluster-scoped.
func (w *World) Add(objects ...Object) {
	for _, o := range objects {
		w.identify(o)
		w.objects = append(w.objects, o)
	}
}

// Remove takes an object out of the cluster. Its series stay.
func (w *World) Remove(object Object) {
	w.objects = slices.DeleteFunc(w.objects, func(o Object) bool { return o == object })
}

func (w *World) identify(o Object) {
	SetKind(o)
	if o.GetUID() == "" {
		o.SetUID(uid(kindOf(o) + "/" + o.GetNamespace() + "/" + o.GetName()))
	}
	if o.GetCreationTimestamp().Time.IsZero() {
		o.SetCreationTimestamp(w.stamp(-max(60*Day, w.History)))
	}
}

func uid(seed string) types.UID {
	h := sha256.Sum256([]byte(seed))
	return types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16]))
}

// SetKind fills in the apiVersion and kind of a k8s.io/api object that lacks them.
func SetKind(o Object) {
	if kindOf(o) != "" {
		return
	}
	goType := reflect.TypeOf(o).Elem()
	group := path.Base(path.Dir(goType.PkgPath()))
	switch group {
	case "apps", "autoscaling", "batch", "policy":
	case "core":
		group = ""
	case "rbac":
		group = "rbac.authorization.k8s.io"
	default:
		group += ".k8s.io"
	}
	o.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{
		Group: group, Version: path.Base(goType.PkgPath()), Kind: goType.Name(),
	})
}

func kindOf(o Object) string { return o.GetObjectKind().GroupVersionKind().Kind }

// Node adds a ready node of the default pool, with room for 110 pods.
// Set its Labels[PoolLabel] to move it to another pool.
func (w *World) Node(name, cpu, memory string) *corev1.Node {
	size := Resources(cpu, memory)
	size[corev1.ResourcePods] = resource.MustParse("110")
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: Labels{corev1.LabelHostname: name, PoolLabel: Pool}},
		Status: corev1.NodeStatus{
			Allocatable: size,
			Capacity:    size.DeepCopy(),
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	w.Add(node)
	return node
}

// Nodes adds the nodes n1, n2, … with 16 cores and 64 GiB each.
func (w *World) Nodes(count int) []*corev1.Node {
	nodes := make([]*corev1.Node, count)
	for i := range nodes {
		nodes[i] = w.Node(fmt.Sprintf("n%d", i+1), "16", "64Gi")
	}
	return nodes
}

// Objects lists what is in the cluster now, in the order of adding,
// after a Namespace for each one that is used and was not added.
func (w *World) Objects() []Object {
	missing := map[string]bool{}
	for _, o := range w.objects {
		missing[o.GetNamespace()] = true
	}
	delete(missing, "")
	for _, o := range w.objects {
		if kindOf(o) == "Namespace" {
			delete(missing, o.GetName())
		}
	}
	all := make([]Object, 0, len(missing)+len(w.objects))
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		w.identify(namespace)
		all = append(all, namespace)
	}
	return append(all, w.objects...)
}

// WriteClusterFile writes the objects as `kubectl get -o json` prints them.
func (w *World) WriteClusterFile(out io.Writer) error {
	return json.NewEncoder(out).Encode(struct {
		APIVersion string   `json:"apiVersion"`
		Items      []Object `json:"items"`
		Kind       string   `json:"kind"`
	}{"v1", w.Objects(), "List"})
}

// suffix is a stable name ending, in the alphabet that Kubernetes generates names from.
func suffix(seed string, length int) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	hash := sha256.Sum256([]byte(seed))
	for i := range length {
		hash[i] = alphabet[int(hash[i])%len(alphabet)]
	}
	return string(hash[:length])
}
