package history

import (
	"cmp"
	"errors"
	"sync/atomic"
	"time"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

const (
	// longestPage is well within the range that any managed service allows.
	longestPage = 10 * 24
	// streamedSamples bounds a page on remote read, where only this process's memory matters.
	streamedSamples = 4_000_000
	// leastBudget keeps a server that refuses too much from being asked for each series alone.
	leastBudget = 500
)

// page is the part of a read that is asked for at once: some hours of some names.
type page struct {
	span  usage.Span
	names promql.NameFilter
	// afterStall says that it is part of a page for which the server went silent. A second silence is not put down to size.
	afterStall bool
}

// halves cuts a page in time, or by name if that is asked for or only an hour is left.
func (p page) halves(byName bool) (first, second page, ok bool) {
	first, second = p, p
	if p.span.Hours() > 1 && !byName {
		middle := p.span.From + usage.Hour(p.span.Hours()/2)
		first.span.To, second.span.From = middle, middle
		return first, second, true
	}
	first.names, second.names, ok = p.names.Halves()
	return first, second, ok
}

// budget remembers how large a kind of page may be, once the server has refused one. Zero means that it has not.
type budget struct{ learned atomic.Int64 }

func (r *run) allowance(b *budget) int {
	planned := streamedSamples
	if r.reader.Path() == config.ReadPromQL {
		planned = min(r.Settings.MaxSamples, cmp.Or(r.reader.Survey.SampleLimit/2, r.Settings.MaxSamples))
	}
	return max(leastBudget, min(planned, cmp.Or(int(b.learned.Load()), planned)))
}

// inPages reads p in parts: those that its estimated cost calls for, and smaller ones if the server refuses.
// A part that fails must leave no trace. It stops at the first failure that cutting does not mend.
func (r *run) inPages(b *budget, p page, cost func(page) int, read func(page) error) error {
	size := cost(p)
	first, second, divisible := p.halves(false)
	var refusal error
	if !divisible || (size <= r.allowance(b) && p.span.Hours() <= longestPage) {
		if refusal = read(p); !errors.Is(refusal, promql.ErrTooLarge) || (p.afterStall && promql.Stalled(refusal)) {
			return refusal
		}
		p.afterStall = p.afterStall || promql.Stalled(refusal)
		if first, second, divisible = p.halves(promql.TooManySeries(refusal)); !divisible {
			return refusal
		}
	}
	err := r.inPages(b, first, cost, read)
	if delivered(err) {
		err = worse(err, r.inPages(b, second, cost, read))
	}
	// Only a refusal that cutting did mend says anything about sizes.
	if refusal != nil && delivered(err) && !promql.TooManySeries(refusal) {
		b.learned.Store(int64(min(r.allowance(b), max(leastBudget, size*3/4))))
	}
	return err
}

// samplesPerHour estimates those of one container in one metric.
func (r *run) samplesPerHour() int {
	survey := r.reader.Survey
	return survey.Copies * max(1, int(time.Hour/cmp.Or(survey.ScrapeInterval, 30*time.Second)))
}
