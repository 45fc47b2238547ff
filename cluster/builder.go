package cluster

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Builder gathers objects, in any order, into a Snapshot. It is not safe for concurrent use.
// Of two objects with one name, the newer is kept, and of two as old, the later.
type Builder struct {
	nodes         objects[*corev1.Node]
	namespaces    objects[*corev1.Namespace]
	pods          objects[*corev1.Pod]
	pdbs          objects[*policyv1.PodDisruptionBudget]
	hpas          objects[*autoscalingv2.HorizontalPodAutoscaler]
	limitRanges   objects[*corev1.LimitRange]
	quotas        objects[*corev1.ResourceQuota]
	claims        objects[*corev1.PersistentVolumeClaim]
	volumes       objects[*corev1.PersistentVolume]
	csiNodes      objects[*storagev1.CSINode]
	vpas          objects[*VPA]
	scaledObjects objects[*ScaledObject]
	effectiveHPAs objects[*EffectiveHPA]
	owners        objects[*Owner]
	// siblings holds a pod of each owner, whose equal parts the owner's other pods share.
	siblings    map[Key]*corev1.Pod
	problems    []string
	missingPods bool
}

// Owner is any object that can own pods, with the fields that the common kinds share.
type Owner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              OwnerSpec `json:"spec"`
}

// OwnerSpec has one of Template, JobTemplate and WorkloadRef, or none for a kind that describes its pods otherwise.
type OwnerSpec struct {
	Replicas    *int32                   `json:"replicas"`
	Template    *corev1.PodTemplateSpec  `json:"template"`
	JobTemplate *batchv1.JobTemplateSpec `json:"jobTemplate"`
	WorkloadRef *Ref                     `json:"workloadRef"`
}

// NewSnapshot is a snapshot of the objects, which it leaves unchanged.
func NewSnapshot(grouping Grouping, all ...metav1.Object) *Snapshot {
	var b Builder
	for _, object := range all {
		b.Add(object)
	}
	return b.Snapshot(grouping)
}

// Add keeps a trimmed copy of an object, and ignores kinds that have no bearing on advice.
func (b *Builder) Add(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.Pod:
		b.pods.put("", b.shareWithSibling(trimPod(o)))
	case *corev1.Node:
		b.nodes.put("", trimNode(o))
	case *corev1.Namespace:
		b.namespaces.put("", trimmed(o))
	case *policyv1.PodDisruptionBudget:
		b.pdbs.put("", trimmed(o))
	case *autoscalingv2.HorizontalPodAutoscaler:
		b.hpas.put("", trimmed(o))
	case *corev1.LimitRange:
		b.limitRanges.put("", trimmed(o))
	case *corev1.ResourceQuota:
		b.quotas.put("", trimmed(o))
	case *corev1.PersistentVolumeClaim:
		b.claims.put("", trimmed(o))
	case *corev1.PersistentVolume:
		b.volumes.put("", trimmed(o))
	case *storagev1.CSINode:
		b.csiNodes.put("", trimmed(o))
	case *VPA:
		b.vpas.put("", trimmed(o))
	case *ScaledObject:
		b.scaledObjects.put("", trimmed(o))
	case *EffectiveHPA:
		b.effectiveHPAs.put("", trimmed(o))
	default:
		if owner := asOwner(object); owner != nil {
			b.owners.put(owner.Kind, trimOwner(owner))
		}
	}
}

// Problem notes an object that could not be understood.
func (b *Builder) Problem(format string, args ...any) {
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

// MissingPod notes a pod that could not be understood, whose node therefore looks emptier than it is.
func (b *Builder) MissingPod(format string, args ...any) {
	b.Problem(format, args...)
	b.missingPods = true
}

// OwnerKinds lists the kinds that control the pods, ReplicaSets and Jobs added so far.
func (b *Builder) OwnerKinds() map[metav1.TypeMeta]bool {
	kinds := map[metav1.TypeMeta]bool{}
	note := func(references []metav1.OwnerReference) {
		if owner := controllerOf(references); owner.Name != "" {
			kinds[metav1.TypeMeta{APIVersion: owner.APIVersion, Kind: owner.Kind}] = true
		}
	}
	for _, pod := range b.pods {
		note(pod.OwnerReferences)
	}
	for _, owner := range b.owners {
		if isIntermediate(owner.Kind) {
			note(owner.OwnerReferences)
		}
	}
	return kinds
}

func asOwner(object metav1.Object) *Owner {
	owner := func(apiVersion, kind string, meta metav1.ObjectMeta, spec OwnerSpec) *Owner {
		return &Owner{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}, ObjectMeta: meta, Spec: spec}
	}
	switch o := object.(type) {
	case *Owner:
		return o
	case *appsv1.Deployment:
		return owner("apps/v1", KindDeployment, o.ObjectMeta, OwnerSpec{Replicas: o.Spec.Replicas, Template: &o.Spec.Template})
	case *appsv1.StatefulSet:
		return owner("apps/v1", KindStatefulSet, o.ObjectMeta, OwnerSpec{Replicas: o.Spec.Replicas, Template: &o.Spec.Template})
	case *appsv1.ReplicaSet:
		return owner("apps/v1", KindReplicaSet, o.ObjectMeta, OwnerSpec{Replicas: o.Spec.Replicas, Template: &o.Spec.Template})
	case *appsv1.DaemonSet:
		return owner("apps/v1", KindDaemonSet, o.ObjectMeta, OwnerSpec{Template: &o.Spec.Template})
	case *corev1.ReplicationController:
		return owner("v1", KindReplicationController, o.ObjectMeta, OwnerSpec{Replicas: o.Spec.Replicas, Template: o.Spec.Template})
	case *batchv1.Job:
		return owner("batch/v1", KindJob, o.ObjectMeta, OwnerSpec{Template: &o.Spec.Template})
	case *batchv1.CronJob:
		return owner("batch/v1", KindCronJob, o.ObjectMeta, OwnerSpec{JobTemplate: &o.Spec.JobTemplate})
	}
	return nil
}

func controllerOf(references []metav1.OwnerReference) Ref {
	for _, r := range references {
		if r.Controller != nil && *r.Controller {
			return Ref{APIVersion: r.APIVersion, Kind: r.Kind, Name: r.Name}
		}
	}
	return Ref{}
}
