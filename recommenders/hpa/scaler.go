package hpa

import (
	"cmp"
	"slices"
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
)

const (
	kindHPA          = "HorizontalPodAutoscaler"
	kindScaledObject = "ScaledObject"
	kindEffectiveHPA = "EffectiveHorizontalPodAutoscaler"

	// defaultTarget is what Kubernetes scales on when an HPA has no metrics.
	defaultTarget = 80
	// kedaDefaultMax is a ScaledObject's maxReplicaCount when it has none.
	kedaDefaultMax = 100
)

// scaler is the object through which a workload's autoscaling is set, whatever its kind.
type scaler struct {
	object v1alpha1.ObjectRef
	// exists is false for one that is to be created.
	exists bool
	// preview is true for an EffectiveHorizontalPodAutoscaler that would not set the count with the advice alone:
	// it only watches, or a plain HPA has to go first.
	preview  bool
	min, max int
	metrics  []autoscalingv2.MetricSpec
	// triggers is, for a ScaledObject, each metric's place among its triggers. Those other than cpu and memory have
	// no metric, and are in otherTriggers by type.
	triggers      []int
	otherTriggers []string
	behavior      *autoscalingv2.HorizontalPodAutoscalerBehavior
	// owner is another object that controls this one, and would undo a patch.
	owner  *metav1.OwnerReference
	paused bool
	// predicts is true for an EffectiveHorizontalPodAutoscaler with a prediction block of its own, which a patch keeps.
	predicts bool
}

func (s *scaler) String() string { return s.object.Kind + " " + s.object.Name }

// activeScaler is the object that sets the workload's count today, or nil.
func activeScaler(w *cluster.Workload) *scaler {
	var hpa *autoscalingv2.HorizontalPodAutoscaler
	if len(w.HPAs) > 0 {
		hpa = w.HPAs[0]
	}
	switch {
	case w.ScaledObject != nil:
		return fromScaledObject(w.ScaledObject, hpa)
	case w.EffectiveHPA != nil && !isPreview(w.EffectiveHPA):
		return fromEffectiveHPA(w.EffectiveHPA)
	case hpa != nil:
		return &scaler{
			object: hpaRef(hpa.Name), exists: true, min: valueOr(hpa.Spec.MinReplicas, 1), max: int(hpa.Spec.MaxReplicas),
			metrics: orDefault(hpa.Spec.Metrics), behavior: hpa.Spec.Behavior, owner: metav1.GetControllerOf(hpa),
		}
	}
	return nil
}

// advisedScaler is the object that the advice is for: the active one, else a new one. Where the settings ask for
// Crane's kind, that takes the place of a plain HPA.
func advisedScaler(w *cluster.Workload, active *scaler, settings config.Autoscaler) *scaler {
	effective := settings.Output == config.EffectiveHPA
	switch {
	case active != nil && (!effective || active.object.Kind != kindHPA):
		return active
	case effective && w.EffectiveHPA != nil:
		return fromEffectiveHPA(w.EffectiveHPA)
	}
	fresh := &scaler{object: hpaRef(w.Name), metrics: orDefault(nil)}
	if effective {
		fresh.object, fresh.preview = effectiveHPARef(w.Name), active != nil
	}
	if active != nil && settings.ReferenceHPA {
		fresh.metrics = append(fresh.metrics, slices.DeleteFunc(slices.Clone(active.metrics), func(m autoscalingv2.MetricSpec) bool {
			return m.Resource != nil && m.Resource.Name == corev1.ResourceCPU
		})...)
	}
	return fresh
}

func hpaRef(name string) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{APIVersion: autoscalingv2.SchemeGroupVersion.String(), Kind: kindHPA, Name: name}
}

func effectiveHPARef(name string) v1alpha1.ObjectRef {
	return v1alpha1.ObjectRef{APIVersion: "autoscaling.crane.io/v1alpha1", Kind: kindEffectiveHPA, Name: name}
}

func isPreview(e *cluster.EffectiveHPA) bool { return e.Spec.ScaleStrategy == "Preview" }

func fromEffectiveHPA(e *cluster.EffectiveHPA) *scaler {
	return &scaler{
		object: effectiveHPARef(e.Name), exists: true, preview: isPreview(e), predicts: e.Spec.Prediction != nil,
		min: valueOr(e.Spec.MinReplicas, 1), max: int(e.Spec.MaxReplicas),
		metrics: orDefault(e.Spec.Metrics), behavior: e.Spec.Behavior, owner: metav1.GetControllerOf(e),
	}
}

// fromScaledObject takes the behavior from the HPA that KEDA made, which may be nil.
func fromScaledObject(o *cluster.ScaledObject, hpa *autoscalingv2.HorizontalPodAutoscaler) *scaler {
	s := &scaler{
		object: v1alpha1.ObjectRef{APIVersion: "keda.sh/v1alpha1", Kind: kindScaledObject, Name: o.Name}, exists: true,
		min: valueOr(o.Spec.MinReplicaCount, 0), max: valueOr(o.Spec.MaxReplicaCount, kedaDefaultMax),
		owner:  metav1.GetControllerOf(o),
		paused: o.Annotations["autoscaling.keda.sh/paused"] == "true" || o.Annotations["autoscaling.keda.sh/paused-replicas"] != "",
	}
	if hpa != nil {
		s.behavior = hpa.Spec.Behavior
	}
	for i, trigger := range o.Spec.Triggers {
		if metric, ok := triggerMetric(trigger); ok {
			s.metrics, s.triggers = append(s.metrics, metric), append(s.triggers, i)
		} else {
			s.otherTriggers = append(s.otherTriggers, trigger.Type)
		}
	}
	return s
}

// triggerMetric is the metric that KEDA makes of a cpu or memory trigger.
func triggerMetric(t cluster.KEDATrigger) (autoscalingv2.MetricSpec, bool) {
	name := corev1.ResourceName(t.Type)
	if name != corev1.ResourceCPU && name != corev1.ResourceMemory {
		return autoscalingv2.MetricSpec{}, false
	}
	if autoscalingv2.MetricTargetType(cmp.Or(t.MetricType, t.Metadata.Type)) == autoscalingv2.UtilizationMetricType {
		percent, err := strconv.ParseInt(t.Metadata.Value, 10, 32)
		return resourceMetric(name, t.Metadata.ContainerName, utilization(int(percent))), err == nil
	}
	value, err := resource.ParseQuantity(t.Metadata.Value)
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: &value}
	return resourceMetric(name, t.Metadata.ContainerName, target), err == nil
}

func orDefault(metrics []autoscalingv2.MetricSpec) []autoscalingv2.MetricSpec {
	if len(metrics) > 0 {
		return metrics
	}
	return []autoscalingv2.MetricSpec{resourceMetric(corev1.ResourceCPU, "", utilization(defaultTarget))}
}

func utilization(percent int) autoscalingv2.MetricTarget {
	return autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(percent))}
}

// resourceMetric is about the whole pod when it names no container.
func resourceMetric(name corev1.ResourceName, container string, target autoscalingv2.MetricTarget) autoscalingv2.MetricSpec {
	if container == "" {
		return autoscalingv2.MetricSpec{
			Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: name, Target: target},
		}
	}
	return autoscalingv2.MetricSpec{
		Type:              autoscalingv2.ContainerResourceMetricSourceType,
		ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: container, Target: target},
	}
}

// reading is a Resource or a ContainerResource metric.
type reading struct {
	// index is the place in the scaler's metrics.
	index    int
	resource corev1.ResourceName
	// container is empty for the whole pod.
	container string
	// A reading has either a percentage of the request as its target, or an average value in thousandths.
	percent, milliValue int
}

func (r reading) covers(container string) bool { return r.container == "" || r.container == container }

// amount is the use of one pod that is on target, in cores or bytes as the request is.
func (r reading) amount(requested float64) float64 {
	return requested*float64(r.percent)/100 + float64(r.milliValue)/1000
}

// readings lists the metrics of one resource that have a usable target. It is safe on a nil scaler.
func (s *scaler) readings(name corev1.ResourceName) (found []reading) {
	if s == nil {
		return nil
	}
	for i, m := range s.metrics {
		r := reading{index: i}
		var target autoscalingv2.MetricTarget
		switch {
		case m.Resource != nil:
			r.resource, target = m.Resource.Name, m.Resource.Target
		case m.ContainerResource != nil:
			r.resource, r.container, target = m.ContainerResource.Name, m.ContainerResource.Container, m.ContainerResource.Target
		}
		if target.AverageValue != nil {
			r.milliValue = int(target.AverageValue.MilliValue())
		} else {
			r.percent = valueOr(target.AverageUtilization, 0)
		}
		if r.resource == name && (r.percent > 0 || r.milliValue > 0) {
			found = append(found, r)
		}
	}
	return found
}

// watchesRequest reports whether a change to a container's request would change what the scaler does.
func (s *scaler) watchesRequest(name corev1.ResourceName, container string) bool {
	return slices.ContainsFunc(s.readings(name), func(r reading) bool { return r.percent > 0 && r.covers(container) })
}

// unseen names the metrics that a replay of CPU cannot follow.
func (s *scaler) unseen() []string {
	if s == nil {
		return nil
	}
	names := slices.Clone(s.otherTriggers)
	for _, m := range s.metrics {
		switch {
		case m.Resource != nil:
			names = append(names, string(m.Resource.Name))
		case m.ContainerResource != nil:
			names = append(names, string(m.ContainerResource.Name))
		case m.Pods != nil:
			names = append(names, m.Pods.Metric.Name)
		case m.Object != nil:
			names = append(names, m.Object.Metric.Name)
		case m.External != nil:
			names = append(names, m.External.Metric.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == string(corev1.ResourceCPU) })
}

// sleeps reports whether the scaler may take the workload down to no pods, which a higher minimum would end.
func (s *scaler) sleeps() bool { return s != nil && s.exists && s.min == 0 && len(s.unseen()) > 0 }

// settings spells bounds and metrics for the scaler's kind of object.
func (s *scaler) settings(minimum, maximum int, metrics []autoscalingv2.MetricSpec) v1alpha1.AutoscalerSettings {
	out := v1alpha1.AutoscalerSettings{MinReplicas: int32(minimum), MaxReplicas: int32(maximum), Prediction: s.predicts}
	if s.object.Kind != kindScaledObject {
		out.Metrics = metrics
		return out
	}
	with := scaler{metrics: metrics}
	for _, r := range append(with.readings(corev1.ResourceCPU), with.readings(corev1.ResourceMemory)...) {
		if r.percent > 0 {
			out.Triggers = append(out.Triggers,
				v1alpha1.TriggerTarget{Index: int32(s.triggers[r.index]), Type: string(r.resource), Utilization: int32(r.percent)})
		}
	}
	return out
}

func valueOr(value *int32, fallback int) int {
	if value == nil {
		return fallback
	}
	return int(*value)
}
