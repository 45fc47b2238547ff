package cluster

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

type objects[T metav1.Object] map[Key]T

func (o *objects[T]) put(kind string, object T) {
	if *o == nil {
		*o = objects[T]{}
	}
	key := Key{Namespace: object.GetNamespace(), Kind: kind, Name: object.GetName()}
	if held, ok := (*o)[key]; !ok || !held.GetCreationTimestamp().After(object.GetCreationTimestamp().Time) {
		(*o)[key] = object
	}
}

func (o objects[T]) sorted() []T {
	list := make([]T, 0, len(o))
	for _, key := range slices.SortedFunc(maps.Keys(o), Key.Compare) {
		list = append(list, o[key])
	}
	return list
}

func (o objects[T]) byName() map[string]T {
	named := make(map[string]T, len(o))
	for key, object := range o {
		named[key.Name] = object
	}
	return named
}

func (o objects[T]) byNamespace() map[string][]T {
	grouped := map[string][]T{}
	for _, object := range o.sorted() {
		grouped[object.GetNamespace()] = append(grouped[object.GetNamespace()], object)
	}
	return grouped
}

// Snapshot indexes what was added. The builder must not be used afterwards.
func (b *Builder) Snapshot(grouping Grouping) *Snapshot {
	s := &Snapshot{
		Nodes: b.nodes.sorted(), Pods: b.pods.sorted(), PDBs: b.pdbs.sorted(),
		Problems: slices.Compact(slices.Sorted(slices.Values(b.problems))), MissingPods: b.missingPods,
		namespaces: b.namespaces.byName(), volumes: b.volumes.byName(), claims: b.claims, csiNodes: b.csiNodes.byName(),
		limitRanges: b.limitRanges.byNamespace(), quotas: b.quotas.byNamespace(),
		pods: make(map[Key]*corev1.Pod, len(b.pods)), controllers: make(map[Key]Ref, len(b.owners)),
		workloadOf: make(map[*corev1.Pod]*Workload, len(b.pods)),
	}
	for key, owner := range b.owners {
		s.controllers[key] = controllerOf(owner.OwnerReferences)
	}
	for _, pod := range s.Pods {
		s.pods[Key{Namespace: pod.Namespace, Kind: KindPod, Name: pod.Name}] = pod
		b.inferReplicaSet(s, pod)
	}
	s.Workloads = b.workloads(s, grouping)
	for _, w := range s.Workloads {
		for _, pod := range w.Pods {
			s.workloadOf[pod] = w
		}
	}
	b.attachAutoscalers(s)
	attachBudgets(s, b.pdbs.byNamespace())
	return s
}

// inferReplicaSet mends the chain of a cluster file that leaves ReplicaSets out. The Deployment controller
// names each after its Deployment and the hash that it also puts on the pods, so this is no guess.
func (b *Builder) inferReplicaSet(s *Snapshot, pod *corev1.Pod) {
	parent := controllerOf(pod.OwnerReferences)
	key := Key{Namespace: pod.Namespace, Kind: parent.Kind, Name: parent.Name}
	if parent.Kind != KindReplicaSet || s.Exists(key) {
		return
	}
	name, hashed := strings.CutSuffix(parent.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if deployment := b.owners[Key{Namespace: pod.Namespace, Kind: KindDeployment, Name: name}]; hashed && deployment != nil {
		s.controllers[key] = Ref{APIVersion: deployment.APIVersion, Kind: KindDeployment, Name: name}
	}
}

func (b *Builder) workloads(s *Snapshot, grouping Grouping) []*Workload {
	found := map[Key]*Workload{}
	for key, owner := range b.owners {
		if isWorkloadWithoutPods(owner) && !slices.Contains(grouping.OwnerKinds, owner.Kind) {
			found[key] = &Workload{Key: key}
		}
	}
	for _, pod := range s.Pods {
		at := grouping.Attribute(pod.Namespace, pod.Name, s)
		if found[at.Workload] == nil {
			found[at.Workload] = &Workload{Key: at.Workload, APIVersion: at.APIVersion}
		}
		found[at.Workload].Pods = append(found[at.Workload].Pods, pod)
	}
	lenders := map[Key]bool{}
	for key, w := range found {
		b.describe(w, b.owners[key])
		if w.TemplateIn != nil && *w.TemplateIn != w.Ref() {
			lenders[Key{Namespace: key.Namespace, Kind: w.TemplateIn.Kind, Name: w.TemplateIn.Name}] = true
		}
	}
	maps.DeleteFunc(found, func(key Key, w *Workload) bool {
		active := slices.ContainsFunc(w.Pods, func(pod *corev1.Pod) bool { return !IsTerminal(pod) })
		leftover := b.owners[key] == nil && key.Kind != KindPodGroup
		return len(w.Template.Spec.Containers) == 0 || (!active && (leftover || lenders[key]))
	})
	return slices.SortedFunc(maps.Values(found), func(a, b *Workload) int { return a.Compare(b.Key) })
}

// isWorkloadWithoutPods tells the kinds that are sized even when scaled to zero or between runs.
func isWorkloadWithoutPods(owner *Owner) bool {
	switch owner.Kind {
	case KindDeployment, KindStatefulSet, KindDaemonSet, KindCronJob, KindRollout, KindDeploymentConfig:
		return true
	}
	return isIntermediate(owner.Kind) && controllerOf(owner.OwnerReferences).Name == ""
}

// describe fills a workload from its object, which may be nil, and from its newest pod for what that lacks.
func (b *Builder) describe(w *Workload, owner *Owner) {
	if pod := newestPod(w.Pods); pod != nil {
		w.Labels, w.Annotations, w.Created = pod.Labels, pod.Annotations, pod.CreationTimestamp.Time
		w.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
		w.Template.Spec.NodeName = ""
	}
	if owner == nil {
		return
	}
	w.APIVersion, w.Labels, w.Annotations = owner.APIVersion, owner.Labels, owner.Annotations
	w.Created, w.Deleting, w.Replicas = owner.CreationTimestamp.Time, owner.DeletionTimestamp != nil, owner.Spec.Replicas
	if w.Replicas == nil && slices.Contains([]string{KindDeployment, KindStatefulSet, KindReplicaSet, KindReplicationController, KindRollout}, w.Kind) {
		w.Replicas = new(int32(1))
	}
	if manager := controllerOf(owner.OwnerReferences); manager.Name != "" {
		w.ManagedBy = &manager
	}
	holder := owner
	if ref := owner.Spec.WorkloadRef; ref != nil {
		holder = b.owners[Key{Namespace: w.Namespace, Kind: ref.Kind, Name: ref.Name}]
	}
	if holder == nil {
		return
	}
	template, path := holder.Spec.Template, []string{"spec", "template"}
	if job := holder.Spec.JobTemplate; job != nil {
		template, path = &job.Spec.Template, []string{"spec", "jobTemplate", "spec", "template"}
	}
	if template != nil && len(template.Spec.Containers) > 0 {
		w.Template, w.TemplatePath = *template, path
		w.TemplateIn = &Ref{APIVersion: holder.APIVersion, Kind: holder.Kind, Name: holder.Name}
	}
}

func (b *Builder) attachAutoscalers(s *Snapshot) {
	target := func(namespace, kind, name string) *Workload {
		if kind == "" { // KEDA's default
			kind = KindDeployment
		}
		if w := s.Workload(Key{Namespace: namespace, Kind: kind, Name: name}); w != nil {
			return w
		}
		return &Workload{}
	}
	for _, hpa := range b.hpas.sorted() {
		w := target(hpa.Namespace, hpa.Spec.ScaleTargetRef.Kind, hpa.Spec.ScaleTargetRef.Name)
		w.HPAs = append(w.HPAs, hpa)
	}
	// Backwards, so that the first by name wins where several target one workload.
	for _, vpa := range slices.Backward(b.vpas.sorted()) {
		target(vpa.Namespace, vpa.Spec.TargetRef.Kind, vpa.Spec.TargetRef.Name).VPA = vpa
	}
	for _, scaled := range slices.Backward(b.scaledObjects.sorted()) {
		target(scaled.Namespace, scaled.Spec.ScaleTargetRef.Kind, scaled.Spec.ScaleTargetRef.Name).ScaledObject = scaled
	}
	for _, effective := range slices.Backward(b.effectiveHPAs.sorted()) {
		target(effective.Namespace, effective.Spec.ScaleTargetRef.Kind, effective.Spec.ScaleTargetRef.Name).EffectiveHPA = effective
	}
}

func attachBudgets(s *Snapshot, byNamespace map[string][]*policyv1.PodDisruptionBudget) {
	selectors := make(map[*policyv1.PodDisruptionBudget]labels.Selector, len(s.PDBs))
	for _, pdb := range s.PDBs {
		selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector)
		if err != nil {
			selector = labels.Nothing() // as the eviction API treats it
		}
		selectors[pdb] = selector
	}
	for _, w := range s.Workloads {
		for _, pdb := range byNamespace[w.Namespace] {
			selects := func(pod *corev1.Pod) bool { return selectors[pdb].Matches(labels.Set(pod.Labels)) }
			if selectors[pdb].Matches(labels.Set(w.Template.Labels)) || slices.ContainsFunc(w.Pods, selects) {
				w.PDBs = append(w.PDBs, pdb)
			}
		}
	}
}
