package e2e

import (
	"encoding/json"
	"math"
	"slices"
	"testing"
)

// Result is a finished command. Its look-ups fail the test when they find nothing.
type Result struct {
	// Code is -1 after a fatal signal.
	Code           int
	Stdout, Stderr string

	t testing.TB
}

// Output is the documented part of `-o json`. It is spelled out here, apart from the product's
// own types, so that renaming a field there fails a test.
type Output struct {
	Run struct {
		ID, Status string
		Warnings   []Finding
	}
	Workloads []Workload
	NodePools []Pool
}

// Finding is a coded reason with its sentence.
type Finding struct{ Reason, Message string }

// Workload is an element of Output.Workloads.
type Workload struct {
	Namespace, Kind, Name string
	Containers            []Container
	Autoscaler            struct {
		Action, Reason                                           string
		MinReplicas, MaxReplicas, TargetCPUUtilization, Replicas *float64
	}
	MonthlySavings *float64
	Findings       []Finding
}

// Container is an element of Workload.Containers.
type Container struct {
	Name        string
	CPU, Memory Resource
}

// Resource is the CPU or the memory of a container.
type Resource struct {
	Request, Limit, RecommendedRequest, RecommendedLimit *float64
	P50, P95, Max, CoveredHours, OOMKills                *float64
	Reason                                               string
}

// Pool is an element of Output.NodePools.
type Pool struct {
	Name                string
	Nodes               int
	ExcessNodes         *float64
	Current, Rightsized Plan
}

// Plan says which nodes can go.
type Plan struct {
	Waves [][]string
	Kept  []struct{ Node, Reason, Message string }
}

// Removable is the nodes of all waves, sorted.
func (p Plan) Removable() []string { return slices.Sorted(slices.Values(slices.Concat(p.Waves...))) }

// WhyKept is the sentence about a node that stays, and empty for any other.
func (p Plan) WhyKept(node string) string {
	for _, kept := range p.Kept {
		if kept.Node == node {
			return kept.Message
		}
	}
	return ""
}

// Has reports whether the workload has a finding with the reason.
func (w Workload) Has(reason string) bool {
	return slices.ContainsFunc(w.Findings, func(f Finding) bool { return f.Reason == reason })
}

// Exits fails the test on any other exit code.
func (r *Result) Exits(code int) *Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("exit %d, want %d:\n%s", r.Code, code, r.Stderr)
	}
	return r
}

// Decode reads standard output as JSON, for example into an advice.Result.
func (r *Result) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("exit %d, and no JSON (%v):\n%s", r.Code, err, r.Stderr)
	}
}

// JSON reads standard output as `-o json`.
func (r *Result) JSON() (out Output) {
	r.t.Helper()
	r.Decode(&out)
	return out
}

// Workload finds the one workload called "cart" or, more exactly, "Deployment/cart".
func (r *Result) Workload(name string) Workload {
	r.t.Helper()
	return only(r.t, r.JSON().Workloads, "workload "+name, func(w Workload) bool { return name == w.Name || name == w.Kind+"/"+w.Name })
}

// Container finds a container of a workload.
func (r *Result) Container(workload, name string) Container {
	r.t.Helper()
	return only(r.t, r.Workload(workload).Containers, "container "+name, func(c Container) bool { return c.Name == name })
}

// App finds a workload's container "app".
func (r *Result) App(workload string) Container {
	r.t.Helper()
	return r.Container(workload, "app")
}

// Pool finds a node pool.
func (r *Result) Pool(name string) Pool {
	r.t.Helper()
	return only(r.t, r.JSON().NodePools, "pool "+name, func(p Pool) bool { return p.Name == name })
}

func only[T any](t testing.TB, items []T, what string, matches func(T) bool) T {
	t.Helper()
	found := slices.DeleteFunc(items, func(item T) bool { return !matches(item) })
	if len(found) != 1 {
		t.Fatalf("%s is in the result %d times, want once", what, len(found))
	}
	return found[0]
}

// Number is a value that must not be null.
func Number(t testing.TB, value *float64) float64 {
	t.Helper()
	if value == nil {
		t.Fatal("got null, want a number")
		return 0
	}
	return *value
}

// Between checks that a value lies from low to high.
func Between(t testing.TB, value *float64, low, high float64) {
	t.Helper()
	if got := Number(t, value); got < low || got > high {
		t.Errorf("got %v, want %v to %v", got, low, high)
	}
}

// AtLeast checks a value against a lower bound.
func AtLeast(t testing.TB, value *float64, low float64) {
	t.Helper()
	Between(t, value, low, math.Inf(1))
}

// Tolerances for Near.
const (
	OneBucket = 0.06
	Exactly   = 0.001
)

// Near checks a value to within a share of what is wanted.
func Near(t testing.TB, value *float64, want, tolerance float64) {
	t.Helper()
	Between(t, value, want*(1-tolerance), want*(1+tolerance))
}
