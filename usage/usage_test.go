package usage_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/usage"
)

func TestBucketsNestInUpstreams(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for firstWidth, scale := range map[float64]*usage.Scale{0.01: usage.CPUScale, 1e7: usage.MemoryScale} {
		for range 20000 {
			v := firstWidth * math.Exp(random.Float64()*16-5)
			b := scale.Bucket(v)
			if scale.Lower(b) > v || v >= scale.Upper(b) {
				t.Fatalf("%g is in bucket %d, which is [%g, %g)", v, b, scale.Lower(b), scale.Upper(b))
			}
			if want := int(math.Log1p(0.05*v/firstWidth) / math.Log(1.05)); b.Coarse() != want {
				t.Fatalf("%g is in coarse bucket %d, want %d", v, b.Coarse(), want)
			}
		}
		for b := range usage.Bucket(usage.Buckets) {
			if got := scale.Bucket(scale.Lower(b)); got != b {
				t.Fatalf("the lower edge of bucket %d is in bucket %d", b, got)
			}
		}
		for v, want := range map[float64]usage.Bucket{math.NaN(): 0, -1: 0, math.Inf(1): usage.Buckets - 1} {
			if got := scale.Bucket(v); got != want {
				t.Errorf("%g is in bucket %d, want %d", v, got, want)
			}
		}
	}
}

func TestQuantileIsTheFirstBucketToReachItsShare(t *testing.T) {
	var d usage.Distribution
	if _, ok := d.Quantile(0.5); ok {
		t.Error("an empty distribution has a median")
	}
	d.Merge(usage.Histogram{{Bucket: 10, Minutes: 2}, {Bucket: 20, Minutes: 1}}, 1)
	d.Merge(usage.Histogram{{Bucket: 30, Minutes: 2}}, 0.5)
	for q, want := range map[float64]usage.Bucket{0: 10, 0.5: 10, 0.51: 20, 0.75: 20, 0.76: 30, 1: 30} {
		if got, _ := d.Quantile(q); got != want {
			t.Errorf("quantile %v is bucket %d, want %d", q, got, want)
		}
	}
}

func TestAnHourIncludesItsEnd(t *testing.T) {
	noon := time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)
	if got := usage.HourOf(noon).End(); !got.Equal(noon) {
		t.Errorf("a sample at noon is in the hour that ends at %s", got)
	}
	if got := usage.HourOf(noon.Add(time.Millisecond)).Start(); !got.Equal(noon) {
		t.Errorf("a sample just after noon is in the hour that starts at %s", got)
	}
	india := time.FixedZone("", 5*3600+1800)
	for now, hours := range map[time.Time]int{noon: 48, noon.Add(time.Second): 49, noon.In(india): 48} {
		if got := usage.Window(now, 48*time.Hour); got.Hours() != hours || !got.From.Start().Equal(noon.Add(-48*time.Hour)) {
			t.Errorf("the window at %s is %d hours from %s", now, got.Hours(), got.From.Start())
		}
	}
}

func TestRecordingDoesNotDependOnOrder(t *testing.T) {
	const first usage.Hour = 490000
	random := rand.New(rand.NewPCG(3, 4))
	var samples []func(*usage.Recorder)
	for _, pod := range []string{"a", "b", "c"} {
		for minute := first.Minute(0); minute < (first + 2).Minute(0); minute++ {
			cpu, memory := usage.Cores(random.Float64()), usage.Bytes(random.Int64N(1<<30))
			samples = append(samples, func(r *usage.Recorder) {
				r.CPU("app", minute, cpu)
				r.StartingCPU("proxy", minute, cpu)
				r.Memory("app", pod, minute.Hour(), memory)
			})
		}
	}
	record := func() usage.History {
		var r usage.Recorder
		for _, i := range random.Perm(len(samples)) {
			samples[i](&r)
		}
		return r.History(usage.Span{From: first, To: first + 2})
	}
	history := record()
	if !reflect.DeepEqual(history, record()) {
		t.Error("another order gave other slices")
	}
	if got := history.PodHours(); got != 6 {
		t.Errorf("three pods of two containers ran %v pod-hours in two hours", got)
	}
	if got := history.Within(usage.Span{From: first + 1, To: first + 9}); got.Window.Hours() != 1 || got.PodHours() != 3 {
		t.Errorf("the second hour has %v pod-hours in a window of %d", got.PodHours(), got.Window.Hours())
	}
}

func TestTheEdgeOfARunIsNoPodHour(t *testing.T) {
	const first = usage.Hour(480_000)
	peaks := []usage.ContainerSlice{{Name: "app", MemoryPeaks: []usage.MemoryPeak{{Pod: "a", Bytes: usage.GiB}}}}
	history := usage.History{Slices: []usage.Slice{{Hour: first, Containers: peaks}, {Hour: first + 1, Containers: peaks}}}
	if hours, since := history.PodHours(), history.Since(); hours != 2 || !since.Equal(first.Start()) {
		t.Errorf("with memory alone: %v pod-hours since %v", hours, since)
	}
	for minute := 3; minute < 33; minute++ {
		history.Slices[1].Pods[minute] = 1
	}
	if hours, since := history.PodHours(), history.Since(); hours != 0.5 || !since.Equal((first + 1).Start().Add(3*time.Minute)) {
		t.Errorf("with CPU from the second hour: %v pod-hours since %v", hours, since)
	}
}
