package vpa

import (
	"fmt"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/usage"
)

// amount is millicores or bytes: the integers in which the API server checks a pod.
type amount int64

const (
	mebibyte = amount(usage.MiB)
	// unbounded is where amounts saturate, as the Vertical Pod Autoscaler's do. It leaves room to add them up.
	unbounded amount = 1e14
	// floatNoise keeps 500 × 1.04 from being rounded up to 521.
	floatNoise = 1e-9
)

// dimension is CPU or memory.
type dimension corev1.ResourceName

const (
	cpu    = dimension(corev1.ResourceCPU)
	memory = dimension(corev1.ResourceMemory)
)

var dimensions = []dimension{cpu, memory}

func (d dimension) String() string {
	if d == cpu {
		return "CPU"
	}
	return "memory"
}

// unit is the finest step of advice.
func (d dimension) unit() amount {
	if d == cpu {
		return 1
	}
	return mebibyte
}

// in reads a list's amount, or zero.
func (d dimension) in(list corev1.ResourceList) amount { return d.of(list[corev1.ResourceName(d)]) }

func (d dimension) listed(list corev1.ResourceList) bool {
	_, listed := list[corev1.ResourceName(d)]
	return listed
}

func (d dimension) of(q resource.Quantity) amount {
	switch {
	case q.AsApproximateFloat64() >= float64(unbounded):
		return unbounded
	case d == cpu:
		return min(amount(q.MilliValue()), unbounded)
	}
	return amount(q.Value())
}

func (d dimension) quantity(a amount) resource.Quantity {
	if d == cpu {
		return *resource.NewMilliQuantity(int64(a), resource.DecimalSI)
	}
	return cluster.Quantity(usage.Bytes(a))
}

// spell writes an amount as a manifest would.
func (d dimension) spell(a amount) string {
	q := d.quantity(a)
	return q.String()
}

// about writes a measured value to the nearest unit.
func (d dimension) about(v float64) string {
	return d.spell(amount(math.Round(min(v, float64(unbounded))/float64(d.unit()))) * d.unit())
}

func roundUp(v float64, step amount) amount {
	return amount(math.Ceil(min(v, float64(unbounded))/float64(step)-floatNoise)) * step
}

func roundDown(v float64, step amount) amount {
	return amount(math.Floor(min(v, float64(unbounded))/float64(step)+floatNoise)) * step
}

func amountOf[T usage.Amount](v *T) amount {
	if v == nil {
		return 0
	}
	if cores, isCPU := any(*v).(usage.Cores); isCPU {
		return amount(math.Round(float64(cores) * 1000))
	}
	return amount(*v)
}

// optional is nil for zero, which stands for an amount that is not set.
func optional[T usage.Amount](a amount) *T {
	if a == 0 {
		return nil
	}
	return measured[T](float64(a))
}

// measured converts millicores or bytes.
func measured[T usage.Amount](v float64) *T {
	if _, isCPU := any(T(0)).(usage.Cores); isCPU {
		return new(T(v / 1000))
	}
	return new(T(v))
}

func percent(share float64) string {
	return strconv.FormatFloat(math.Round(share*1e4)/100, 'f', -1, 64) + "%"
}

// roughPercent is for measured shares, whose decimals mean nothing.
func roughPercent(share float64) string {
	if share >= 0.01 {
		share = math.Round(share*100) / 100
	}
	return percent(share)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
