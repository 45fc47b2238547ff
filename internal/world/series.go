package world

import (
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
)

// Labels are those of a series or an object. On a series, an empty value removes the label.
type Labels = map[string]string

// Signal is a value over time, relative to Now. It must give the same answer each time that
// it is asked. Where it gives NaN there is no sample, which is how a gap is made.
type Signal func(t time.Duration) float64

// Const is a signal that never changes.
func Const(v float64) Signal { return func(time.Duration) float64 { return v } }

// Series is a time series whose samples are computed on demand.
type Series struct {
	// Labels include __name__.
	Labels labels.Labels
	// Samples yields Unix milliseconds and values, in rising order of time.
	Samples iter.Seq2[int64, float64]
}

// AddSeries adds series as they are, for example those of another world.
// Series with equal labels become one, and where two share a timestamp the later one wins.
func (w *World) AddSeries(series ...Series) { w.series = append(w.series, series...) }

// RewriteSeries replaces each series by what edit makes of it, or drops it if edit says false.
func (w *World) RewriteSeries(edit func(Series) (Series, bool)) {
	kept := w.series[:0]
	for _, s := range w.series {
		if s, keep := edit(s); keep {
			kept = append(kept, s)
		}
	}
	w.series = kept
}

// DropMetrics removes every series of the given names.
func (w *World) DropMetrics(names ...string) {
	w.RewriteSeries(func(s Series) (Series, bool) { return s, !slices.Contains(names, s.Labels.Get("__name__")) })
}

// Series lists the world's series, sorted by labels, each label set once.
func (w *World) Series() []Series { return distinct(w.series) }

// Gauge adds a series that is scraped from start to end, both included.
func (w *World) Gauge(metric string, l Labels, v Signal, start, end time.Duration) {
	w.add(metric, l, w.scraped(v, start, end))
}

// Counter adds a series that starts at zero and grows by so much a second. The rate at one
// scrape holds until the next.
func (w *World) Counter(metric string, l Labels, perSecond Signal, start, end time.Duration) {
	rates, seconds := w.scraped(perSecond, start, end), w.Scrape.Seconds()
	w.add(metric, l, func(yield func(int64, float64) bool) {
		total := 0.0
		for t, rate := range rates {
			if !yield(t, math.Round(total*1e6)/1e6) {
				return
			}
			total += rate * seconds
		}
	})
}

// State adds a gauge with the target labels of kube-state-metrics.
func (w *World) State(metric string, l Labels, v Signal, start, end time.Duration) {
	samples := w.scraped(v, start, end)
	if w.StaleMarkers {
		samples = endingStale(samples, w.Scrape.Milliseconds(), w.Now.UnixMilli())
	}
	w.add(metric, merged(Labels{"job": "kube-state-metrics", "instance": "10.0.0.9:8080"}, l), samples)
}

func (w *World) add(metric string, l Labels, samples iter.Seq2[int64, float64]) {
	all := merged(w.ExternalLabels, l, Labels{"__name__": metric})
	maps.DeleteFunc(all, func(_, v string) bool { return v == "" })
	w.AddSeries(Series{Labels: labels.FromMap(all), Samples: samples})
}

func (w *World) scraped(v Signal, start, end time.Duration) iter.Seq2[int64, float64] {
	now, step := w.Now.UnixMilli(), w.Scrape
	first := start.Truncate(step)
	if first < start {
		first += step
	}
	return func(yield func(int64, float64) bool) {
		for t := first; t <= end; t += step {
			if sample := v(t); !math.IsNaN(sample) && !yield(now+t.Milliseconds(), sample) {
				return
			}
		}
	}
}

func endingStale(samples iter.Seq2[int64, float64], step, now int64) iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		last := now
		for t, v := range samples {
			if last = t; !yield(t, v) {
				return
			}
		}
		if last+step <= now {
			yield(last+step, math.Float64frombits(value.StaleNaN))
		}
	}
}

func merged(sets ...Labels) Labels {
	all := Labels{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// distinct sorts series by labels and joins those whose labels are equal.
func distinct(series []Series) []Series {
	sorted := slices.Clone(series)
	slices.SortStableFunc(sorted, func(a, b Series) int { return labels.Compare(a.Labels, b.Labels) })
	var out []Series
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && labels.Equal(sorted[0].Labels, sorted[n].Labels) {
			n++
		}
		out = append(out, overlay(sorted[:n]))
		sorted = sorted[n:]
	}
	return out
}

type sample struct {
	t int64
	v float64
}

func overlay(layers []Series) Series {
	if len(layers) == 1 {
		return layers[0]
	}
	return Series{Labels: layers[0].Labels, Samples: func(yield func(int64, float64) bool) {
		var all []sample
		for _, layer := range layers {
			all = layOver(all, layer)
		}
		for _, s := range all {
			if !yield(s.t, s.v) {
				return
			}
		}
	}}
}

// layOver merges a series into sorted samples. A staleness marker gives way to a real sample.
func layOver(below []sample, layer Series) []sample {
	out := make([]sample, 0, len(below))
	for t, v := range layer.Samples {
		for len(below) > 0 && below[0].t <= t {
			if below[0].t < t {
				out = append(out, below[0])
			} else if value.IsStaleNaN(v) {
				v = below[0].v
			}
			below = below[1:]
		}
		out = append(out, sample{t, v})
	}
	return append(out, below...)
}
