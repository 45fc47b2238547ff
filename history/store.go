package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/usage"
)

// Day counts UTC days since the Unix epoch.
type Day int32

const hoursPerDay = 24

// DayOf is the day that holds an hour.
func DayOf(hour usage.Hour) Day { return Day(hour / hoursPerDay) }

// Hours has a bit for each hour of a day, with midnight's the lowest.
type Hours uint32

func bitOf(hour usage.Hour) Hours { return 1 << (hour % hoursPerDay) }

// Pack is one day of one workload. It says itself which hours it covers, so the two can never disagree.
type Pack struct {
	Workload cluster.Key
	Day      Day
	// Covered holds the hours that were read completely, including those in which there was nothing.
	Covered Hours
	// Containers names those in Slices, sorted.
	Containers []string
	// Slices is in the form of usage.Encode.
	Slices []byte
}

// Store keeps one cluster's packs, apart for each fingerprint. It is safe for concurrent use, also by several processes.
type Store interface {
	// Load gives the workloads' packs from the first day to the last, in any order.
	Load(ctx context.Context, fingerprint string, workloads []cluster.Key, first, last Day) ([]Pack, error)
	// Save stores all of the packs or none. A pack does not replace one that covers an hour that it lacks.
	Save(ctx context.Context, fingerprint string, packs []Pack) error
	// Expire deletes the packs of the days before oldest, and all those of a workload under a fingerprint if it
	// has none from gone on. The live workloads, under the given fingerprint, are spared the second rule.
	Expire(ctx context.Context, fingerprint string, oldest, gone Day, live []cluster.Key) error
	// Vanished lists, for each workload that has any, the containers that are in no pack from gone on.
	Vanished(ctx context.Context, fingerprint string, gone Day) (map[cluster.Key][]string, error)
}

// Fingerprint stands for all that decides what goes into a slice. History stored under another one is not used.
func (l *Loader) Fingerprint() string {
	m, labels := l.Settings.Metrics, l.Settings.Labels
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q %q %d", usage.FormatVersion, l.Client.Selector(),
		[]string{m.CPU, m.Memory, m.StartTime, m.Periods, m.ThrottledPeriods, m.StatePrefix},
		[]string{labels.Namespace, labels.Pod, labels.Container, labels.State.Namespace, labels.State.Pod, labels.State.Container},
		l.Grouping.Labels, slices.Sorted(slices.Values(l.Grouping.OwnerKinds)), l.Settings.Startup.Std().Milliseconds()))
	return hex.EncodeToString(sum[:8])
}

// ledger is one workload's history while it is put together.
type ledger struct {
	workload *cluster.Workload
	days     map[Day]*storedDay
	// trusted is the part of the window for which the store is believed. The rest is read anew.
	window, trusted usage.Span
	fresh           usage.Recorder
	// storable holds the spans of fresh that are whole and final.
	storable []usage.Span
	partial  bool
	// unsaveable says that what the store holds is not known, and so must not be replaced.
	unsaveable bool
}

type storedDay struct {
	covered Hours
	slices  []usage.Slice
}

func (l *ledger) usable(hour usage.Hour) bool {
	day := l.days[DayOf(hour)]
	return day != nil && day.covered&bitOf(hour) != 0 && l.trusted.Contains(hour)
}

func (r *run) loadStored(ctx context.Context, workloads []*cluster.Workload) []*ledger {
	ledgers, keys := make([]*ledger, len(workloads)), make([]cluster.Key, len(workloads))
	byKey := make(map[cluster.Key]*ledger, len(workloads))
	trusted := usage.Span{From: r.window.From, To: r.settled()}
	for i, w := range workloads {
		ledgers[i] = &ledger{workload: w, days: map[Day]*storedDay{}, window: r.window, trusted: trusted, unsaveable: r.Store == nil}
		keys[i], byKey[w.Key] = w.Key, ledgers[i]
	}
	if r.Store == nil {
		return ledgers
	}
	// Once the store has failed, waiting for it again in every batch would only delay the result.
	var packs []Pack
	err := r.tally.fault(StoreUnreadable)
	if err == nil {
		packs, err = r.Store.Load(ctx, r.fingerprint, keys, DayOf(r.window.From), DayOf(r.window.To-1))
	}
	if err != nil {
		r.tally.noteFault(StoreUnreadable, err)
		for _, l := range ledgers {
			l.partial, l.unsaveable = true, true // the store may hold a peak that Prometheus no longer has
		}
		return ledgers
	}
	for _, pack := range packs {
		day, err := unpack(pack)
		if err != nil {
			r.tally.noteFault(StoreDamaged, fmt.Errorf("the stored history of %s is damaged (%w)", pack.Workload, err))
			continue
		}
		byKey[pack.Workload].days[pack.Day] = day
	}
	return ledgers
}

func unpack(pack Pack) (*storedDay, error) {
	all, err := usage.Decode(pack.Slices)
	for i := range all {
		if hour := all[i].Hour; DayOf(hour) != pack.Day || pack.Covered&bitOf(hour) == 0 {
			return nil, fmt.Errorf("it holds the hour after %s out of place", hour.Start().Format("2006-01-02 15:04"))
		}
	}
	return &storedDay{covered: pack.Covered, slices: all}, err
}

func (d *storedDay) pack(workload cluster.Key, day Day) Pack {
	names := map[string]bool{}
	for i := range d.slices {
		for j := range d.slices[i].Containers {
			names[d.slices[i].Containers[j].Name] = true
		}
	}
	return Pack{Workload: workload, Day: day, Covered: d.covered, Containers: slices.Sorted(maps.Keys(names)), Slices: usage.Encode(d.slices)}
}

// gap is a span that some workloads lack.
type gap struct {
	span    usage.Span
	ledgers []*ledger
}

// gaps lists what must be read, oldest first. Most often all workloads lack the same one span.
func gaps(ledgers []*ledger) (all []gap) {
	for _, l := range ledgers {
		for hour := l.window.From; hour < l.window.To; hour++ {
			span := usage.Span{From: hour}
			for hour < l.window.To && !l.usable(hour) {
				hour++
			}
			if span.To = hour; span.Hours() == 0 {
				continue
			}
			i := slices.IndexFunc(all, func(g gap) bool { return g.span == span })
			if i < 0 {
				i, all = len(all), append(all, gap{span: span})
			}
			all[i].ledgers = append(all[i].ledgers, l)
		}
	}
	slices.SortStableFunc(all, func(a, b gap) int { return cmp.Compare(a.span.From, b.span.From) })
	return all
}

func (r *run) save(ctx context.Context, ledgers []*ledger) {
	var packs []Pack
	for _, l := range ledgers {
		if !l.unsaveable {
			packs = append(packs, l.newPacks()...)
		}
	}
	if len(packs) == 0 || r.tally.fault(StoreUnwritable) != nil {
		return
	}
	if err := r.Store.Save(ctx, r.fingerprint, packs); err != nil {
		r.tally.noteFault(StoreUnwritable, err)
	}
}

// newPacks joins the fresh hours to the stored days that they fall in.
func (l *ledger) newPacks() (packs []Pack) {
	added := map[Day]*storedDay{}
	for _, span := range l.storable {
		for hour := span.From; hour < span.To; hour++ {
			made(added, DayOf(hour)).covered |= bitOf(hour)
		}
	}
	for _, s := range l.fresh.Slices() {
		if day := added[DayOf(s.Hour)]; day != nil && day.covered&bitOf(s.Hour) != 0 {
			day.slices = append(day.slices, s)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(added)) {
		day := added[number]
		if old := l.days[number]; old != nil {
			for _, s := range old.slices {
				if day.covered&bitOf(s.Hour) == 0 {
					day.slices = append(day.slices, s)
				}
			}
			day.covered |= old.covered
			sortByHour(day.slices)
		}
		// One that is too large to be read back is left to be read from Prometheus each time.
		if pack := day.pack(l.workload.Key, number); len(pack.Slices) <= usage.MaxEncodedBytes {
			packs = append(packs, pack)
		}
	}
	return packs
}

func sortByHour(all []usage.Slice) {
	slices.SortFunc(all, func(a, b usage.Slice) int { return cmp.Compare(a.Hour, b.Hour) })
}
