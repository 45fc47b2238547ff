package world

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Resources is a list of CPU and memory. An empty quantity is left out.
func Resources(cpu, memory string) corev1.ResourceList {
	list := corev1.ResourceList{}
	if cpu != "" {
		list[corev1.ResourceCPU] = resource.MustParse(cpu)
	}
	if memory != "" {
		list[corev1.ResourceMemory] = resource.MustParse(memory)
	}
	return list
}

// Container is a container with the given requests. An empty quantity is left out.
func Container(name, cpu, memory string) corev1.Container {
	return corev1.Container{
		Name: name, Image: image(name),
		Resources: corev1.ResourceRequirements{Requests: Resources(cpu, memory)},
	}
}

func image(container string) string { return "example.com/" + strings.ToLower(container) + ":1" }

// Limited is c with limits. An empty quantity is left out.
func Limited(c corev1.Container, cpu, memory string) corev1.Container {
	c.Resources.Limits = Resources(cpu, memory)
	return c
}

// Sidecar makes c a native sidecar, to be listed among the init containers.
func Sidecar(c corev1.Container) corev1.Container {
	c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	return c
}

// Spec describes a workload. Only Name is required.
type Spec struct {
	Name string
	// Namespace defaults to "shop".
	Namespace string
	// Kind is Deployment (the default), StatefulSet, DaemonSet, ReplicaSet,
	// ReplicationController, CronJob, Job, Rollout, or a custom kind.
	Kind string
	// APIVersion is that of a custom kind. It defaults to example.com/v1.
	APIVersion string
	// Replicas defaults to 1. It is what the object asks for: pods are added one by one.
	Replicas int32
	// Labels go on the workload and on its pods, beside app=NAME and role=KIND.
	Labels Labels
	// Annotations go on the workload.
	Annotations map[string]string
	// Containers is short for Pod.Containers. The default is one, "app", with 1 core and 1 GiB.
	Containers []corev1.Container
	// Pod is the rest of the pod template.
	Pod corev1.PodSpec
}

// Workload is a controller to which pods can be added.
type Workload struct {
	// Object is an *appsv1.Deployment, a *batchv1.CronJob and so on, or a *Custom.
	Object Object
	// Template points into Object. A pod copies it as it is when the pod is added,
	// so changing it between two pods makes a rollout with other requests.
	Template *corev1.PodTemplateSpec
	// Selector matches the workload's pods.
	Selector Labels

	world    *World
	replicas int32
	pods     int
	parents  map[string]*parent
}

// Custom is a workload of a kind that Kubernetes doesn't have, such as an Argo Rollout.
type Custom struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              appsv1.ReplicaSetSpec   `json:"spec"`
	Status            appsv1.ReplicaSetStatus `json:"status"`
}

// Deployment adds a Deployment in the default namespace.
func (w *World) Deployment(name string, replicas int32, containers ...corev1.Container) *Workload {
	return w.Workload(Spec{Name: name, Replicas: replicas, Containers: containers})
}

// Workload adds a workload, as yet without pods.
func (w *World) Workload(spec Spec) *Workload {
	spec.Kind = cmp.Or(spec.Kind, "Deployment")
	wl := &Workload{
		Selector: Labels{"app": spec.Name, "role": strings.ToLower(spec.Kind)},
		world:    w, replicas: cmp.Or(spec.Replicas, 1), parents: map[string]*parent{},
	}
	if len(spec.Name) > 63 { // too long for a label
		wl.Selector["app"] = suffix(spec.Name, 20)
	}
	for key := range wl.Selector {
		wl.Selector[key] = cmp.Or(spec.Labels[key], wl.Selector[key])
	}
	wl.Object, wl.Template = controller(spec, wl.replicas, wl.Selector)
	wl.Object.SetName(spec.Name)
	wl.Object.SetNamespace(cmp.Or(spec.Namespace, Namespace))
	wl.Object.SetLabels(maps.Clone(spec.Labels))
	wl.Object.SetAnnotations(maps.Clone(spec.Annotations))
	*wl.Template = template(spec, wl.Selector)
	w.Add(wl.Object)
	return wl
}

func template(spec Spec, selector Labels) corev1.PodTemplateSpec {
	pod := spec.Pod
	if len(spec.Containers) > 0 {
		pod.Containers = spec.Containers
	}
	if len(pod.Containers) == 0 {
		pod.Containers = []corev1.Container{Container("app", "1", "1Gi")}
	}
	if spec.Kind == "CronJob" || spec.Kind == "Job" {
		pod.RestartPolicy = cmp.Or(pod.RestartPolicy, corev1.RestartPolicyNever)
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: merged(spec.Labels, selector)}, Spec: *pod.DeepCopy()}
}

// controller makes a healthy object of the kind, and says where its pod template goes.
func controller(spec Spec, n int32, match Labels) (Object, *corev1.PodTemplateSpec) {
	selector := &metav1.LabelSelector{MatchLabels: match}
	set := &appsv1.ReplicaSet{
		Spec:   appsv1.ReplicaSetSpec{Replicas: &n, Selector: selector},
		Status: appsv1.ReplicaSetStatus{Replicas: n, ReadyReplicas: n, AvailableReplicas: n},
	}
	switch spec.Kind {
	case "Deployment":
		o := &appsv1.Deployment{
			Spec:   appsv1.DeploymentSpec{Replicas: &n, Selector: selector},
			Status: appsv1.DeploymentStatus{Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n},
		}
		return o, &o.Spec.Template
	case "StatefulSet":
		o := &appsv1.StatefulSet{
			Spec:   appsv1.StatefulSetSpec{Replicas: &n, Selector: selector},
			Status: appsv1.StatefulSetStatus{Replicas: n, ReadyReplicas: n, AvailableReplicas: n},
		}
		return o, &o.Spec.Template
	case "DaemonSet":
		o := &appsv1.DaemonSet{
			Spec:   appsv1.DaemonSetSpec{Selector: selector},
			Status: appsv1.DaemonSetStatus{DesiredNumberScheduled: n, CurrentNumberScheduled: n, NumberReady: n},
		}
		return o, &o.Spec.Template
	case "ReplicaSet":
		return set, &set.Spec.Template
	case "ReplicationController":
		o := &corev1.ReplicationController{
			Spec:   corev1.ReplicationControllerSpec{Replicas: &n, Selector: match, Template: &corev1.PodTemplateSpec{}},
			Status: corev1.ReplicationControllerStatus{Replicas: n, ReadyReplicas: n, AvailableReplicas: n},
		}
		return o, o.Spec.Template
	case "CronJob":
		o := &batchv1.CronJob{Spec: batchv1.CronJobSpec{Schedule: "0 3 * * *"}}
		return o, &o.Spec.JobTemplate.Spec.Template
	case "Job":
		o := &batchv1.Job{Spec: batchv1.JobSpec{Parallelism: &n}}
		return o, &o.Spec.Template
	case "Rollout":
		spec.APIVersion = cmp.Or(spec.APIVersion, "argoproj.io/v1alpha1")
	}
	o := &Custom{
		TypeMeta: metav1.TypeMeta{APIVersion: cmp.Or(spec.APIVersion, "example.com/v1"), Kind: spec.Kind},
		Spec:     set.Spec, Status: set.Status,
	}
	return o, &o.Spec.Template
}

// parent is a ReplicaSet or Job between a workload and its pods.
type parent struct {
	object Object
	live   bool
}

// ownerFor returns the direct owner of a new pod, and records whom that belongs to.
func (wl *Workload) ownerFor(life Life) Object {
	name, kind := wl.Object.GetName(), kindOf(wl.Object)
	var spec Spec
	var metric, label string
	switch kind {
	case "Deployment", "Rollout":
		spec = Spec{Kind: "ReplicaSet", Name: name + "-" + suffix(fmt.Sprint(name, "/", life.Revision), 10)}
		metric, label = "kube_replicaset_owner", "replicaset"
	case "CronJob":
		spec = Spec{Kind: "Job", Name: fmt.Sprintf("%s-%d", name, wl.world.At(life.Start).Unix()/60)}
		metric, label = "kube_job_owner", "job_name"
	default:
		return wl.Object
	}
	p := wl.parents[spec.Name]
	if p == nil {
		p = &parent{object: wl.newParent(spec, life.Start)}
		wl.parents[spec.Name] = p
	}
	if life.End == 0 && !p.live {
		p.live = true
		wl.world.Add(p.object)
	}
	wl.world.State(metric, merged(ownerLabels(wl.Object), Labels{"namespace": wl.Object.GetNamespace(), label: spec.Name}),
		Const(1), life.Start, life.End)
	return p.object
}

func (wl *Workload) newParent(spec Spec, created time.Duration) Object {
	object, template := controller(spec, wl.replicas, wl.Selector)
	wl.Template.DeepCopyInto(template)
	object.SetName(spec.Name)
	object.SetNamespace(wl.Object.GetNamespace())
	object.SetCreationTimestamp(wl.world.stamp(created))
	object.SetOwnerReferences(OwnedBy(wl.Object))
	wl.world.identify(object)
	return object
}

// OwnedBy is the owner references of an object that owner controls. Add the owner first.
func OwnedBy(owner Object) []metav1.OwnerReference {
	apiVersion, kind := owner.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return []metav1.OwnerReference{{
		APIVersion: apiVersion, Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true),
	}}
}

func ownerLabels(owner Object) Labels {
	return Labels{"owner_kind": kindOf(owner), "owner_name": owner.GetName(), "owner_is_controller": "true"}
}

// Autoscale adds an HPA of the workload's name, with a CPU target in percent and any other metrics.
func (wl *Workload) Autoscale(minReplicas, maxReplicas, target int32, others ...autoscalingv2.MetricSpec) *autoscalingv2.HorizontalPodAutoscaler {
	ref := OwnedBy(wl.Object)[0]
	cpu := autoscalingv2.MetricSpec{
		Type: autoscalingv2.ResourceMetricSourceType,
		Resource: &autoscalingv2.ResourceMetricSource{
			Name:   corev1.ResourceCPU,
			Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &target},
		},
	}
	hpa := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: ref.Name, Namespace: wl.Object.GetNamespace()},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name},
			MinReplicas:    &minReplicas, MaxReplicas: maxReplicas,
			Metrics: append([]autoscalingv2.MetricSpec{cpu}, others...),
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{CurrentReplicas: wl.replicas, DesiredReplicas: wl.replicas},
	}
	wl.world.Add(hpa)
	return hpa
}

// Budget adds a PodDisruptionBudget, with the status that it has when all replicas are healthy.
func (wl *Workload) Budget(name string, minAvailable int32) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: wl.Object.GetNamespace()},
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(minAvailable)),
			Selector:     &metav1.LabelSelector{MatchLabels: wl.Selector},
		},
		Status: policyv1.PodDisruptionBudgetStatus{
			ExpectedPods: wl.replicas, CurrentHealthy: wl.replicas, DesiredHealthy: minAvailable,
			DisruptionsAllowed: max(0, wl.replicas-minAvailable),
		},
	}
	wl.world.Add(budget)
	return budget
}
