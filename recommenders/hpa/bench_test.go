package hpa

import (
	"compress/gzip"
	"encoding/csv"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
)

var curvesFile = flag.String("curves", "", "a gzipped CSV whose first columns are series, seconds and load, for BenchmarkCurves")

const minutesPerWeek = 7 * minutesPerDay

func BenchmarkRecommend(b *testing.B) {
	bursts := func(m int) float64 { return daily(1, 4).noisy(0.1)(m) * float64(1+oneIf(m%397 < 4)) }
	for _, c := range []struct {
		name    string
		service *service
	}{
		{"flat", newService(4, "1", flat(2).noisy(0.1))},
		{"smooth", newService(4, "1", daily(0.4, 3.6).noisy(0.02))},
		{"bursts", newService(4, "1", bursts)},
		{"existing", newService(4, "1", daily(4, 20).noisy(0.2)).autoscaled(4, 60, cpuAt(50))},
	} {
		in := c.service.input()
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Recommend(in)
			}
		})
	}
}

// BenchmarkCurves chooses settings from each week of some load curves, and replays them on the week after.
func BenchmarkCurves(b *testing.B) {
	if *curvesFile == "" {
		b.Skip("give the load curves with -curves, as make bench-autoscalers does")
	}
	curves := readCurves(b, *curvesFile)
	for b.Loop() {
		b.ReportMetric(compareOnCurves(b, curves), "%-less-than-crane")
	}
}

// compareOnCurves prints a table, and returns the mean saving in percent.
func compareOnCurves(b *testing.B, curves map[string][]float64) float64 {
	// The scaling gives every week the same answer from Crane's formulas, as long as the pods are busy.
	baseline := plan{requests: requests{1000}}
	baseline.min, baseline.max, baseline.target = craneFormulas(craneInput{cpu: []float64{20000}, podUse: 1000, cpuRequest: 1000})
	var savings []float64
	fmt.Printf("|Curve|Crane's formulas|min 2, target 70%%|Replay|Hindsight|Less than Crane|Worst week|Settings by week|\n|-|-|-|-|-|-|-|-|\n")
	for _, name := range slices.Sorted(maps.Keys(curves)) {
		var crane, plain, replay, hindsight score
		var chosen []string
		for load := curves[name]; len(load) >= 2*minutesPerWeek; load = load[minutesPerWeek:] {
			weeks := slices.Clone(load[:2*minutesPerWeek])
			floats.Scale(20/cranePercentile(slices.Clone(weeks[:minutesPerWeek]), 95), weeks)
			p := planFor(b, weeks[:minutesPerWeek])
			replay.add(weeks[minutesPerWeek:], p)
			crane.add(weeks[minutesPerWeek:], baseline)
			plain.add(weeks[minutesPerWeek:], plan{requests: requests{1000}, min: 2, max: 1000, target: 70})
			ideal, _ := tryEverything(seriesOf(weeks[minutesPerWeek:]))
			hindsight.add(weeks[minutesPerWeek:], ideal)
			chosen = append(chosen, fmt.Sprintf("%d-%d at %d%%", p.min, p.max, p.target))
		}
		if len(chosen) > 0 {
			saving := 100 * (1 - replay.reserved/crane.reserved)
			savings = append(savings, saving)
			fmt.Printf("|%s|%v|%v|%v|%v|%.1f%%|%.2f%%|%v|\n", name, crane, plain, replay, hindsight, saving, 100*replay.worst, chosen)
		}
	}
	return stat.Mean(savings, nil)
}

// planFor is the product's advice for 20 pods of one core that carried a week's load.
func planFor(b *testing.B, week []float64) plan {
	s := newService(20, "1", func(m int) float64 { return week[m] })
	s.to, s.settings.Autoscaler.MinFluctuation = len(week), 1
	in := s.input()
	in.Containers[0].CPU.MinAllowed, in.Containers[0].CPU.MaxAllowed = in.Containers[0].CPU.Request, in.Containers[0].CPU.Request
	r := Recommend(in)
	a := r.Autoscaler
	if a.Change == nil {
		b.Fatalf("no autoscaler: %v", r)
	}
	return plan{requests: requests{r.request(0)}, min: int(*a.MinReplicas), max: int(*a.MaxReplicas), target: int(*a.TargetCPUUtilization)}
}

// score adds up replays, in core-minutes.
type score struct {
	reserved, used      float64
	minutes, overloaded int
	worst               float64
}

func seriesOf(load []float64) series {
	return curve(func(m int) float64 { return load[m] }).series(len(load))
}

func (s *score) add(load []float64, p plan) {
	use := seriesOf(load)
	result := plainLoop(use, p, delayFor(time.Minute)).replay(nil).judge(use, p.requests[0], p.max)
	s.reserved, s.used = s.reserved+60*result.coreHours(p.requests[0]), s.used+floats.Sum(load)
	s.minutes, s.overloaded = s.minutes+result.minutes, s.overloaded+result.overloaded
	s.worst = max(s.worst, float64(result.overloaded)/float64(result.minutes))
}

func (s score) String() string {
	return fmt.Sprintf("%.2f, %.2f%%", s.reserved/s.used, 100*float64(s.overloaded)/float64(s.minutes))
}

// plainLoop is an HPA without a behavior, on pods of one container without a limit.
func plainLoop(use series, p plan, delay int) *loop {
	return &loop{
		behavior: new(newBehavior(nil, config.Default().Autoscaler)), min: p.min, max: p.max, delay: delay,
		gauges: []gauge{{use: use, request: p.requests[0], target: p.target, ceiling: noLimit}},
	}
}

// readCurves gives the first 35 days of each series, by the minute.
func readCurves(b *testing.B, path string) map[string][]float64 {
	file, err := os.Open(path)
	testenv.Must(b, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	testenv.Must(b, err)
	rows, err := csv.NewReader(unzipped).ReadAll()
	testenv.Must(b, err)
	minutes, loads := map[string][]float64{}, map[string][]float64{}
	for _, row := range rows[1:] {
		seconds, err := strconv.ParseFloat(row[1], 64)
		testenv.Must(b, err)
		load, err := strconv.ParseFloat(row[2], 64)
		testenv.Must(b, err)
		minutes[row[0]], loads[row[0]] = append(minutes[row[0]], seconds/60), append(loads[row[0]], load)
	}
	curves := map[string][]float64{}
	for name, at := range minutes {
		var line interp.PiecewiseLinear
		testenv.Must(b, line.Fit(at, loads[name]))
		for m := at[0]; m <= at[len(at)-1] && m < at[0]+35*minutesPerDay; m++ {
			curves[name] = append(curves[name], line.Predict(m))
		}
	}
	return curves
}
