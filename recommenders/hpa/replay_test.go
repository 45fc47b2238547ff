package hpa

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"plimsoll.dev/plimsoll/config"
)

func TestReplayByHand(t *testing.T) {
	use := series{1000, 1000, 9000, 9000, 9000, 9000, 1000, 1000, 1000, 1000, 1000, 1000}
	l := plainLoop(use, plan{requests: requests{1000}, min: 1, max: 16, target: 50}, 2)
	// The rise doubles the count three times within its minute, up to the maximum. The pods serve two minutes later,
	// and go once five minutes have asked for fewer.
	want := track{{2, 2}, {2, 2}, {16, 2}, {16, 2}, {16, 16}, {16, 16}, {16, 16}, {16, 16}, {16, 16}, {16, 16}, {2, 16}, {2, 2}}
	got := l.replay(nil)
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	if result := got.judge(use, 1000, 16); result != (outcome{minutes: 12, podMinutes: 136, overloaded: 2, atMaximum: 8, scaleEvents: 2}) {
		t.Errorf("got %+v", result)
	}

	l.gauges[0].ceiling = 1000
	if got := l.replay(nil); got[2].asked != 4 || got[3].asked != 4 || got[4].asked != 8 {
		t.Errorf("under a limit the controller sees 100%% at most, and can only double with each start: got %v", got)
	}
}

func TestAGapIsNeitherIdleNorARise(t *testing.T) {
	use := officeHours(1, 8).without(8*60, 10*60).series(minutesPerDay)
	result := plainLoop(use, plan{requests: requests{1000}, min: 1, max: 20, target: 80}, 2).replay(nil).judge(use, 1000, 20)
	if result.overloaded != 0 || result.minutes != minutesPerDay-120 {
		t.Errorf("got %+v", result)
	}
}

// The same gauge twice asks for the same counts, and turns the skipping off.
func TestSkippingQuietMinutesChangesNothing(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 2))
		load := daily(0, 30*random.Float64()).noisy(0.3 * math.Pow(random.Float64(), 2))
		gap := random.IntN(minutesPerDay)
		p := plan{requests: requests{100 + random.IntN(2000)}, min: 1 + random.IntN(5), target: 1 + random.IntN(130)}
		p.max = p.min + random.IntN(60)
		l := plainLoop(load.without(gap, gap+random.IntN(12)).series(minutesPerDay), p, 1+random.IntN(6))
		if random.IntN(3) == 0 {
			l.gauges[0].ceiling = p.requests[0] + random.IntN(500)
		}
		if random.IntN(2) == 0 {
			settings := config.Default().Autoscaler
			settings.Tolerance = float64(random.IntN(30)) / 100
			l.behavior = new(newBehavior(&autoscalingv2.HorizontalPodAutoscalerBehavior{
				ScaleUp:   rules(0, pods(1+random.IntN(5), 15+random.IntN(200))),
				ScaleDown: rules(random.IntN(3)*random.IntN(700), percent(1+random.IntN(100), 15+random.IntN(200))),
			}, settings))
		}
		quick := l.replay(nil)
		l.gauges = append(l.gauges, l.gauges[0])
		for m, want := range l.replay(nil) {
			if quick[m] != want {
				t.Fatalf("seed %d, minute %d: got %v, want %v", seed, m, quick[m], want)
			}
		}
	}
}

func rules(windowSeconds int, policies ...autoscalingv2.HPAScalingPolicy) *autoscalingv2.HPAScalingRules {
	return &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(windowSeconds)), Policies: policies}
}

func pods(value, periodSeconds int) autoscalingv2.HPAScalingPolicy {
	return autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: int32(value), PeriodSeconds: int32(periodSeconds)}
}

func percent(value, periodSeconds int) autoscalingv2.HPAScalingPolicy {
	return autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: int32(value), PeriodSeconds: int32(periodSeconds)}
}
