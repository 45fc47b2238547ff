package vpa

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// quota is one line of a ResourceQuota.
type quota struct {
	*corev1.ResourceQuota
	quotaKey
	hard, used amount
}

type quotaKey struct {
	key       corev1.ResourceName
	dimension dimension
	ofLimits  bool
}

var quotaKeys = []quotaKey{
	{corev1.ResourceCPU, cpu, false}, {corev1.ResourceRequestsCPU, cpu, false}, {corev1.ResourceLimitsCPU, cpu, true},
	{corev1.ResourceMemory, memory, false}, {corev1.ResourceRequestsMemory, memory, false}, {corev1.ResourceLimitsMemory, memory, true},
}

func indexQuotas(snapshot *cluster.Snapshot) map[string][]quota {
	pods := map[string][]*corev1.Pod{}
	for _, pod := range snapshot.Pods {
		if len(snapshot.Quotas(pod.Namespace)) > 0 && !cluster.IsTerminal(pod) {
			pods[pod.Namespace] = append(pods[pod.Namespace], pod)
		}
	}
	index := map[string][]quota{}
	for _, w := range snapshot.Workloads {
		if _, done := index[w.Namespace]; !done {
			index[w.Namespace] = quotaLines(snapshot.Quotas(w.Namespace), pods[w.Namespace])
		}
	}
	return index
}

func quotaLines(objects []*corev1.ResourceQuota, pods []*corev1.Pod) (lines []quota) {
	for _, object := range objects {
		for _, k := range quotaKeys {
			hard, bounded := object.Spec.Hard[k.key]
			if !bounded {
				continue
			}
			used, counted := object.Status.Used[k.key]
			q := quota{ResourceQuota: object, quotaKey: k, hard: k.dimension.of(hard), used: k.dimension.of(used)}
			if !counted { // a manifest has no status
				for _, pod := range pods {
					q.used += q.charge(pod)
				}
			}
			lines = append(lines, q)
		}
	}
	return lines
}

// charge is what one pod counts for.
func (q quota) charge(pod *corev1.Pod) amount {
	for _, scope := range q.Spec.Scopes {
		if !inScope(pod, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}) {
			return 0
		}
	}
	if selector := q.Spec.ScopeSelector; selector != nil {
		for _, requirement := range selector.MatchExpressions {
			if !inScope(pod, requirement) {
				return 0
			}
		}
	}
	if q.ofLimits {
		return q.dimension.in(cluster.PodLimits(pod))
	}
	return q.dimension.in(reserved(pod))
}

func inScope(pod *corev1.Pod, r corev1.ScopedResourceSelectorRequirement) bool {
	switch r.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeNotBestEffort:
		return qosClass(pod) != corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return looksAcrossNamespaces(pod.Spec.Affinity)
	case corev1.ResourceQuotaScopePriorityClass:
		switch class := pod.Spec.PriorityClassName; r.Operator {
		case corev1.ScopeSelectorOpIn:
			return slices.Contains(r.Values, class)
		case corev1.ScopeSelectorOpNotIn:
			return !slices.Contains(r.Values, class)
		default:
			return (class != "") == (r.Operator == corev1.ScopeSelectorOpExists)
		}
	}
	return false // the other scopes count no CPU or memory
}

func looksAcrossNamespaces(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	across := func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil }
	for _, rules := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if rules != nil && (slices.ContainsFunc(rules.RequiredDuringSchedulingIgnoredDuringExecution, across) ||
			slices.ContainsFunc(rules.PreferredDuringSchedulingIgnoredDuringExecution, func(w corev1.WeightedPodAffinityTerm) bool {
				return across(w.PodAffinityTerm)
			})) {
			return true
		}
	}
	return false
}

// quotaFindings looks at this workload's change alone, with as many pods as it runs or asks for.
func (p *plan) quotaFindings(advised *corev1.Pod) (found []advice.Finding) {
	if p.Surroundings == nil {
		return nil
	}
	var running amount
	for _, pod := range p.Workload.Pods {
		if !cluster.IsTerminal(pod) {
			running++
		}
	}
	pods := max(1, running)
	if replicas := p.Workload.Replicas; replicas != nil {
		pods = max(pods, amount(*replicas))
	}
	for _, q := range p.Surroundings.quotas[p.Workload.Namespace] {
		now, then := q.charge(p.pod), q.charge(advised)
		if total := float64(q.used) - float64(running)*float64(now) + float64(pods)*float64(then); then > now && total > float64(q.hard) {
			found = append(found, advice.Findingf(advice.Caution, advice.QuotaExceeded,
				"With %s, the advice takes %s of ResourceQuota %s to %s, and it allows %s: raise the quota first.",
				count(int(pods), "pod"), q.key, q.Name, q.dimension.about(total), q.dimension.spell(q.hard)))
		}
	}
	return found
}
