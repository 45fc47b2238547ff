// Package load reads a cluster's objects, from an API server or from a file, into a cluster.Snapshot.
package load

import (
	"encoding/json"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"plimsoll.dev/plimsoll/cluster"
)

// Resource is a kind of object that a run lists.
type Resource struct {
	schema.GroupVersionResource
	Kind          string
	ClusterScoped bool
	// AddOn is true for a kind that is read only where it is installed.
	AddOn bool
	// ForNodePlan is true for a kind that nothing else needs.
	ForNodePlan bool
	// empty makes the object to decode into. It is nil for the kinds that own pods, which all decode as cluster.Owner.
	empty func() metav1.Object
}

func empty[T any, P interface {
	*T
	metav1.Object
}]() metav1.Object {
	return P(new(T))
}

func in(group, version, resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: group, Version: version, Resource: resource}
}

// Resources is what a run lists. It also tries the kinds that turn out to own pods, and does without those that it may not read.
var Resources = []Resource{
	{GroupVersionResource: in("", "v1", "pods"), Kind: cluster.KindPod, empty: empty[corev1.Pod]},
	{GroupVersionResource: in("", "v1", "nodes"), Kind: cluster.KindNode, ClusterScoped: true, empty: empty[corev1.Node]},
	{GroupVersionResource: in("", "v1", "namespaces"), Kind: "Namespace", ClusterScoped: true, empty: empty[corev1.Namespace]},
	{GroupVersionResource: in("", "v1", "persistentvolumes"), Kind: "PersistentVolume", ClusterScoped: true, ForNodePlan: true, empty: empty[corev1.PersistentVolume]},
	{GroupVersionResource: in("", "v1", "persistentvolumeclaims"), Kind: "PersistentVolumeClaim", ForNodePlan: true, empty: empty[corev1.PersistentVolumeClaim]},
	{GroupVersionResource: in(storagev1.GroupName, "v1", "csinodes"), Kind: "CSINode", ClusterScoped: true, ForNodePlan: true, empty: empty[storagev1.CSINode]},
	{GroupVersionResource: in("", "v1", "limitranges"), Kind: "LimitRange", empty: empty[corev1.LimitRange]},
	{GroupVersionResource: in("", "v1", "resourcequotas"), Kind: "ResourceQuota", empty: empty[corev1.ResourceQuota]},
	{GroupVersionResource: in("", "v1", "replicationcontrollers"), Kind: cluster.KindReplicationController},
	{GroupVersionResource: in(appsv1.GroupName, "v1", "deployments"), Kind: cluster.KindDeployment},
	{GroupVersionResource: in(appsv1.GroupName, "v1", "replicasets"), Kind: cluster.KindReplicaSet},
	{GroupVersionResource: in(appsv1.GroupName, "v1", "statefulsets"), Kind: cluster.KindStatefulSet},
	{GroupVersionResource: in(appsv1.GroupName, "v1", "daemonsets"), Kind: cluster.KindDaemonSet},
	{GroupVersionResource: in(batchv1.GroupName, "v1", "jobs"), Kind: cluster.KindJob},
	{GroupVersionResource: in(batchv1.GroupName, "v1", "cronjobs"), Kind: cluster.KindCronJob},
	{GroupVersionResource: in(autoscalingv2.GroupName, "v2", "horizontalpodautoscalers"), Kind: kindHPA, empty: empty[autoscalingv2.HorizontalPodAutoscaler]},
	{GroupVersionResource: in(policyv1.GroupName, "v1", "poddisruptionbudgets"), Kind: "PodDisruptionBudget", empty: empty[policyv1.PodDisruptionBudget]},
	{GroupVersionResource: in("argoproj.io", "v1alpha1", "rollouts"), Kind: cluster.KindRollout, AddOn: true},
	{GroupVersionResource: in("apps.openshift.io", "v1", "deploymentconfigs"), Kind: cluster.KindDeploymentConfig, AddOn: true},
	{GroupVersionResource: in("autoscaling.k8s.io", "v1", "verticalpodautoscalers"), Kind: "VerticalPodAutoscaler", AddOn: true, empty: empty[cluster.VPA]},
	{GroupVersionResource: in("keda.sh", "v1alpha1", "scaledobjects"), Kind: "ScaledObject", AddOn: true, empty: empty[cluster.ScaledObject]},
	{GroupVersionResource: in("autoscaling.crane.io", "v1alpha1", "effectivehorizontalpodautoscalers"), Kind: "EffectiveHorizontalPodAutoscaler", AddOn: true, empty: empty[cluster.EffectiveHPA]},
}

const kindHPA = "HorizontalPodAutoscaler"

func known(kind metav1.TypeMeta) (Resource, bool) {
	group := kind.GroupVersionKind().Group
	if group == "extensions" { // where old manifests have the kinds of apps
		group = appsv1.GroupName
	}
	for _, r := range Resources {
		if r.Group == group && r.Kind == kind.Kind {
			return r, true
		}
	}
	return Resource{}, false
}

// header is the part of an object that says what it is.
type header struct {
	metav1.TypeMeta
	Metadata struct{ Namespace, Name string }
}

func (h header) String() string {
	if h.Metadata.Namespace == "" {
		return h.Kind + " " + h.Metadata.Name
	}
	return h.Kind + " " + h.Metadata.Namespace + "/" + h.Metadata.Name
}

// addJSON decodes one object into the builder. A workload or a pod that is malformed is set aside, so that it does
// not take the others' advice with it. Any other object is a constraint, and advice without it would be unsafe.
func addJSON(b *cluster.Builder, h header, raw []byte) error {
	resource, isKnown := known(h.TypeMeta)
	if resource.empty == nil {
		addOwner(b, h, raw, isKnown)
		return nil
	}
	object := resource.empty()
	err := json.Unmarshal(raw, object)
	if hpa, isHPA := object.(*autoscalingv2.HorizontalPodAutoscaler); isHPA && err == nil {
		err = upgradeHPA(hpa, raw)
	}
	if pdb, isPDB := object.(*policyv1.PodDisruptionBudget); isPDB && h.APIVersion == "policy/v1beta1" && pdb.Spec.Selector.Size() == 0 {
		pdb.Spec.Selector = nil // an empty selector meant no pods then, and means all now
	}
	switch {
	case err == nil:
		if object.GetNamespace() == "" && !resource.ClusterScoped {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		b.Add(object)
	case h.Kind == cluster.KindPod:
		b.MissingPod("%s is malformed (%v) and was left out: correct it", h, err)
	case resource.AddOn:
		b.Problem("%s is malformed (%v) and was left out: correct it", h, err)
	default:
		return fmt.Errorf("%s is malformed (%w): correct it or save it again with kubectl", h, err)
	}
	return nil
}

func addOwner(b *cluster.Builder, h header, raw []byte, isKnown bool) {
	var owner cluster.Owner
	if err := json.Unmarshal(raw, &owner); err != nil {
		// An unknown kind is free to mean something else by spec.template.
		if isKnown {
			b.Problem("%s is malformed (%v), so it is judged by its pods and gets no patch: correct it", h, err)
		}
		var partial metav1.PartialObjectMetadata
		_ = json.Unmarshal(raw, &partial) // keeps the fields that do decode
		owner = cluster.Owner{ObjectMeta: partial.ObjectMeta}
	}
	owner.TypeMeta, owner.Name = h.TypeMeta, h.Metadata.Name
	if owner.Namespace == "" && isKnown {
		owner.Namespace = metav1.NamespaceDefault
	}
	b.Add(&owner)
}

// upgradeHPA fills in what an older API version spells differently.
func upgradeHPA(hpa *autoscalingv2.HorizontalPodAutoscaler, raw []byte) error {
	_, hasMetrics := hpa.Annotations["autoscaling.alpha.kubernetes.io/metrics"]
	_, hasBehavior := hpa.Annotations["autoscaling.alpha.kubernetes.io/behavior"]
	isV1 := hpa.APIVersion == autoscalingv1.SchemeGroupVersion.String()
	if hpa.APIVersion == "autoscaling/v2beta1" || (isV1 && (hasMetrics || hasBehavior)) {
		return errors.New("its metrics can only be read from autoscaling/v2, which `kubectl get hpa.v2.autoscaling` prints")
	}
	if !isV1 {
		return nil
	}
	var old autoscalingv1.HorizontalPodAutoscaler
	if err := json.Unmarshal(raw, &old); err != nil {
		return err
	}
	if target := old.Spec.TargetCPUUtilizationPercentage; target != nil {
		hpa.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: target},
		}}}
	}
	return nil
}
