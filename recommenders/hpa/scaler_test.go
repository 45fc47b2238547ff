package hpa

import (
	"reflect"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/recommenders/advice"
	"plimsoll.dev/plimsoll/usage"
)

var queueLength = autoscalingv2.MetricSpec{
	Type: autoscalingv2.ExternalMetricSourceType,
	External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: "queue_length"},
		Target: autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: new(resource.MustParse("30"))},
	},
}

func memoryAt(percent int) autoscalingv2.MetricSpec {
	return resourceMetric(corev1.ResourceMemory, "", utilization(percent))
}

func timid(metrics ...autoscalingv2.MetricSpec) *service {
	return newService(8, "1", daily(2, 7)).autoscaled(6, 30, metrics...)
}

func expectMetrics(t *testing.T, got []autoscalingv2.MetricSpec, want ...autoscalingv2.MetricSpec) {
	t.Helper()
	if !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAPatchKeepsTheNameAndTheOtherMetrics(t *testing.T) {
	s := timid(queueLength, cpuAt(35))
	r := s.advise()
	expect(t, r, advice.Patch, advice.Overprovisioned)
	change := r.Autoscaler.Change
	expectMetrics(t, change.From.Metrics, queueLength, cpuAt(35))
	expectMetrics(t, change.To.Metrics, queueLength, cpuAt(85))
	expectMetrics(t, s.HPAs[0].Spec.Metrics, queueLength, cpuAt(35))
	if change.Object != hpaRef("web-scaler") || change.From.MinReplicas != 6 || change.To.MinReplicas != 2 || change.To.MaxReplicas != 30 {
		t.Errorf("the change is %+v", change)
	}
	if f := r.finding(advice.UnseenMetrics); f == nil || !strings.Contains(f.Message, "queue_length") {
		t.Errorf("nothing says that a metric is unseen: %v", r)
	}
}

func TestPodsThatOtherMetricsKeepAreNotCountedAsSaved(t *testing.T) {
	s := timid(cpuAt(70), queueLength)
	s.pods, s.Replicas = func(int) int { return 25 }, new(int32(25))
	r := s.advise()
	between(t, "pod-hours", *r.PodHours, 25*8*24, 30*8*24)
	between(t, "the request, which 25 pods do not need", r.request(0), 200, 350)
}

func TestAnHPAWithoutMetricsScalesOnCPU(t *testing.T) {
	r := timid().advise()
	expect(t, r, advice.Patch, advice.Overprovisioned)
	between(t, "the present target", *r.Autoscaler.Present.TargetCPUUtilization, 80, 80)
}

func TestBehaviorIsReplayed(t *testing.T) {
	s := newService(8, "1", func(m int) float64 { return daily(2, 14)(6 * m) }).autoscaled(2, 40, cpuAt(85))
	expect(t, s.advise(), advice.None, advice.WellTuned)
	s.HPAs[0].Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: rules(0, pods(1, 900))}
	r := s.advise()
	expect(t, r, advice.Patch, advice.Overloaded)
	between(t, "overloaded minutes", r.Autoscaler.Proposed.OverloadedMinutes, 0, 11)
}

func TestAMemoryTargetMovesWithItsRequest(t *testing.T) {
	for _, metrics := range [][]autoscalingv2.MetricSpec{{memoryAt(50), cpuAt(80)}, {memoryAt(50)}} {
		s := newService(8, "1", daily(2, 7)).autoscaled(2, 30, metrics...)
		s.parts[0].holds = func(float64) usage.Bytes { return 480 * usage.MiB }
		r := s.advise()
		expect(t, r, advice.Patch, advice.FollowsRequest)
		request := *r.Containers[0].Memory.RecommendedRequest / usage.MiB
		between(t, "the MiB at which it scales", int(request)*int(*r.Autoscaler.Change.To.Metrics[0].Resource.Target.AverageUtilization)/100, 508, 516)
		if request >= 1024 || r.finding(advice.MemoryTargetMoved) == nil || r.PodHours != nil {
			t.Errorf("%dMi, %v", request, r)
		}
	}
}

func TestWithoutACPUMetricPerPodAdviceStands(t *testing.T) {
	in := timid(queueLength).input()
	r := Recommend(in)
	expect(t, r, advice.None, advice.NoCPUMetric)
	if !reflect.DeepEqual(r.Containers, in.Containers) || r.Autoscaler.Present.CoreHours != 8*8*24 || r.Autoscaler.TargetCPUUtilization != nil {
		t.Errorf("%v, %+v", r, r.Autoscaler.Present)
	}
}

func TestContainerMetrics(t *testing.T) {
	of := func(container string, percent int) autoscalingv2.MetricSpec {
		return resourceMetric(corev1.ResourceCPU, container, utilization(percent))
	}
	s := newService(8, "1", daily(2, 7)).with(part{name: "proxy", cpu: "100m", use: func(load float64) float64 { return load / 5 }})
	r := s.autoscaled(2, 30, of("proxy", 180), of("app", 35)).advise()
	expect(t, r, advice.Patch, advice.FollowsRequest)
	// The app's target is tuned, and the proxy's still means 180m.
	expectMetrics(t, r.Autoscaler.Metrics, of("proxy", (18000+r.request(1)/2)/r.request(1)), of("app", 85))
	between(t, "the proxy's request", r.request(1), 190, 230)
}

func TestAnAverageValueStaysOne(t *testing.T) {
	at := func(value string) autoscalingv2.MetricSpec {
		return resourceMetric(corev1.ResourceCPU, "", autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse(value))})
	}
	r := timid(at("333m")).advise()
	expect(t, r, advice.Patch, advice.Overprovisioned)
	expectMetrics(t, r.Autoscaler.Metrics, at("850m"))
	expect(t, newService(8, "1", daily(2, 7)).autoscaled(2, 30, at("0.833")).advise(), advice.None, advice.WellTuned)
}

func TestKEDAIsChangedThroughItsScaledObject(t *testing.T) {
	keda := func(spec string) *service {
		s := timid(cpuAt(35))
		s.HPAs[0].OwnerReferences = []metav1.OwnerReference{{Kind: kindScaledObject, Name: "events", Controller: new(true)}}
		testenv.Must(t, yaml.Unmarshal([]byte("{metadata: {name: events}, spec: "+spec+"}"), &s.ScaledObject))
		return s
	}
	const triggers = `triggers: [{type: kafka}, {type: cpu, metricType: Utilization, metadata: {value: "35"}}]`
	s := keda(`{minReplicaCount: 6, ` + triggers + `}`)
	s.settings.Autoscaler.Output = config.EffectiveHPA
	r := s.advise()
	expect(t, r, advice.Patch, advice.Overprovisioned)
	want := v1alpha1.AutoscalerSettings{MinReplicas: 2, MaxReplicas: 100, Triggers: []v1alpha1.TriggerTarget{{Index: 1, Type: "cpu", Utilization: 85}}}
	if c := r.Autoscaler.Change; c.Object.Kind != kindScaledObject || c.Object.Name != "events" || !reflect.DeepEqual(c.To, want) {
		t.Errorf("the change is %+v", c)
	}

	s = keda(`{` + triggers + `}`)
	s.load = officeHours(1, 7)
	between(t, "the minimum of one that scales to zero", *s.advise().Autoscaler.MinReplicas, 0, 0)

	s.ScaledObject.Annotations = map[string]string{"autoscaling.keda.sh/paused-replicas": "3"}
	expect(t, s.advise(), advice.None, advice.ManagedAutoscaler)
	s.ScaledObject = nil
	expect(t, s.advise(), advice.None, advice.ManagedAutoscaler)
	expect(t, keda(`{triggers: [{type: kafka}]}`).advise(), advice.None, advice.NoCPUMetric)
}

func TestEffectiveHPA(t *testing.T) {
	s := cyclic()
	s.settings.Autoscaler.Output = config.EffectiveHPA
	r := s.advise()
	expect(t, r, advice.Create, advice.DemandVaries)
	if c := r.Autoscaler.Change; c.Object != effectiveHPARef("web") || !c.To.Prediction {
		t.Errorf("the change is %+v", c)
	}

	s = newService(2, "4", daily(0.2, 1.2)).autoscaled(2, 30, queueLength, cpuAt(35))
	s.settings.Autoscaler.Output = config.EffectiveHPA
	r = s.advise()
	if r.Autoscaler.Action != advice.Create || r.request(0) != 4000 || r.finding(advice.PreviewAutoscaler) == nil || r.PodHours != nil {
		t.Errorf("beside an HPA, the request must stay: %v", r)
	}
	expectMetrics(t, r.Autoscaler.Metrics[1:], queueLength)
	s.settings.Autoscaler.ReferenceHPA = false
	between(t, "metrics without the HPA's", len(s.advise().Autoscaler.Metrics), 1, 1)

	s = timid(cpuAt(35))
	testenv.Must(t, yaml.Unmarshal([]byte("{metadata: {name: crane}, spec: {scaleStrategy: Auto, minReplicas: 6, maxReplicas: 30}}"), &s.EffectiveHPA))
	s.EffectiveHPA.Spec.Metrics = s.HPAs[0].Spec.Metrics
	r = s.advise()
	expect(t, r, advice.Patch, advice.Overprovisioned)
	if c := r.Autoscaler.Change; c.Object != effectiveHPARef("crane") {
		t.Errorf("the change is %+v", c)
	}
}
