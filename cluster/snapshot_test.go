package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/usage"
)

const template = `template: {metadata: {labels: {app: x}}, spec: {containers: [{name: app}]}}`

// object is one YAML document. Its owner is "Kind/name", or empty.
func object(apiVersion, kind, name, owner, metadata, spec string) string {
	if ownerKind, ownerName, owned := strings.Cut(owner, "/"); owned {
		metadata += fmt.Sprintf("ownerReferences: [{apiVersion: x/v1, kind: %s, name: %s, controller: true}]", ownerKind, ownerName)
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: %s, %s}, spec: {%s}}\n", apiVersion, kind, name, metadata, spec)
}

func pod(name, owner, labels string) string {
	return object("v1", "Pod", name, owner, "labels: {"+labels+"}, ", "containers: [{name: app}]")
}

func read(t *testing.T, grouping cluster.Grouping, documents ...string) *cluster.Snapshot {
	t.Helper()
	snapshot, err := load.Read(strings.NewReader(strings.Join(documents, "")), grouping)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestWorkloadsFollowOwnerChains(t *testing.T) {
	finished := strings.Replace(pod("done", "", ""), "spec:", "status: {phase: Succeeded}, spec:", 1)
	for name, c := range map[string]struct {
		grouping  cluster.Grouping
		documents []string
		// want is "Kind/name pods where-the-template-is" for each workload.
		want []string
	}{
		"a Deployment through its ReplicaSet, and not by a name's prefix": {
			documents: []string{
				object("apps/v1", "Deployment", "cart", "", "", template), object("apps/v1", "ReplicaSet", "zzz", "Deployment/cart", "", template),
				pod("p", "ReplicaSet/zzz", ""), pod("cart-1", "", ""),
			},
			want: []string{"Deployment/cart 1 Deployment/cart:spec.template", "Pod/cart-1 1 pod"},
		},
		"a Deployment in a file without ReplicaSets": {
			documents: []string{object("apps/v1", "Deployment", "cart", "", "", template), pod("p", "ReplicaSet/cart-7d9", "pod-template-hash: 7d9")},
			want:      []string{"Deployment/cart 1 Deployment/cart:spec.template"},
		},
		"a CronJob between runs, and a Job of its own": {
			documents: []string{
				object("batch/v1", "CronJob", "nightly", "", "", "jobTemplate: {spec: {"+template+"}}"),
				object("batch/v1", "Job", "nightly-1", "CronJob/nightly", "", template), object("batch/v1", "Job", "once", "", "", template),
			},
			want: []string{"CronJob/nightly 0 CronJob/nightly:spec.jobTemplate.spec.template", "Job/once 0 Job/once:spec.template"},
		},
		"a Rollout that borrows a Deployment's template": {
			documents: []string{
				object("argoproj.io/v1alpha1", "Rollout", "web", "", "", "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: base}"),
				object("apps/v1", "Deployment", "base", "", "", "replicas: 0, "+template),
				object("apps/v1", "ReplicaSet", "web-1", "Rollout/web", "", template), pod("p", "ReplicaSet/web-1", ""),
			},
			want: []string{"Rollout/web 1 Deployment/base:spec.template"},
		},
		"a DeploymentConfig through its ReplicationController": {
			documents: []string{
				object("apps.openshift.io/v1", "DeploymentConfig", "old", "", "", "selector: {app: x}, "+template),
				object("v1", "ReplicationController", "old-1", "DeploymentConfig/old", "", template), pod("p", "ReplicationController/old-1", ""),
			},
			want: []string{"DeploymentConfig/old 1 DeploymentConfig/old:spec.template"},
		},
		"operators' kinds, with a template, with another meaning for it, and unread": {
			documents: []string{
				object("x/v1", "CloneSet", "a", "", "", template), pod("p", "CloneSet/a", ""),
				object("x/v1", "Odd", "b", "", "", "template: blue"), pod("q", "Odd/b", ""), pod("r", "Unread/c", ""),
				object("x/v1", "Idle", "d", "", "", template),
			},
			want: []string{"CloneSet/a 1 CloneSet/a:spec.template", "Odd/b 1 pod", "Unread/c 1 pod"},
		},
		"a StatefulSet, and not the operator above it": {
			documents: []string{object("apps/v1", "StatefulSet", "db", "Cluster/main", "", template), pod("db-0", "StatefulSet/db", "")},
			want:      []string{"StatefulSet/db 1 StatefulSet/db:spec.template"},
		},
		"groups by label for pods without a useful owner": {
			grouping: cluster.Grouping{Labels: []string{"group"}, OwnerKinds: []string{"Workflow"}},
			documents: []string{
				pod("a", "", "group: etl"), pod("b", "Workflow/w1", "group: etl"), pod("c", "Node/n1", "group: etl"),
				pod("d", "Unread/u", "group: etl"), finished,
			},
			want: []string{"PodGroup/etl 3 pod", "Unread/u 1 pod"},
		},
		"a cycle of owners": {
			documents: []string{object("apps/v1", "ReplicaSet", "a", "ReplicaSet/a", "", template), pod("p", "ReplicaSet/a", "")},
			want:      []string{"ReplicaSet/a 1 pod"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				var got []string
				for _, w := range read(t, c.grouping, c.documents...).Workloads {
					source := "pod"
					if w.TemplateIn != nil {
						source = w.TemplateIn.Kind + "/" + w.TemplateIn.Name + ":" + strings.Join(w.TemplatePath, ".")
					}
					got = append(got, fmt.Sprintf("%s/%s %d %s", w.Kind, w.Name, len(w.Pods), source))
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("got %q, want %q", got, c.want)
				}
				slices.Reverse(c.documents)
			}
		})
	}
}

func TestInjectedContainersAreToldFromOldOnes(t *testing.T) {
	for containers, want := range map[string]string{
		"containers: [{name: app}, {name: proxy}]":                                                         "app proxy(injected)",
		"containers: [{name: app}], initContainers: [{name: setup}, {name: proxy, restartPolicy: Always}]": "app proxy(injected)",
		"containers: [{name: renamed}]":                                                                    "app",
	} {
		snapshot := read(t, cluster.Grouping{},
			object("apps/v1", "StatefulSet", "db", "", "", template), object("v1", "Pod", "db-0", "StatefulSet/db", "", containers))
		var got []string
		for _, c := range snapshot.Workloads[0].Containers() {
			got = append(got, c.Name+map[bool]string{true: "(injected)"}[c.Injected])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", containers, got, want)
		}
	}
}

func TestPodRequestsAreTheSchedulers(t *testing.T) {
	const app = "containers: [{name: app, resources: {requests: {cpu: 100m}}}]"
	const sidecar = "{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 200m}}}"
	const setup = "{name: setup, resources: {requests: {cpu: 0.9}}}"
	const resized = "}, status: {containerStatuses: [{name: app, allocatedResources: {cpu: 2}, resources: {requests: {cpu: 2}}}]"
	for spec, want := range map[string]usage.Millicores{
		app + ", initContainers: [" + setup + "]":                  900,
		app + ", initContainers: [" + sidecar + "]":                300,
		app + ", initContainers: [" + sidecar + ", " + setup + "]": 1100,
		app + ", initContainers: [" + setup + ", " + sidecar + "]": 900,
		app + ", overhead: {cpu: 50m}":                             150,
		app + ", resources: {requests: {cpu: 3}}":                  3000,
		app + resized: 2000,
	} {
		p := read(t, cluster.Grouping{}, object("v1", "Pod", "p", "", "", spec)).Pods[0]
		if got := cluster.CPU(cluster.PodRequests(p)).Milli(); got != want {
			t.Errorf("%s: requests %dm, want %dm", spec, got, want)
		}
	}
}

func TestConstraintsFindTheirWorkload(t *testing.T) {
	snapshot := read(t, cluster.Grouping{},
		object("apps/v1", "Deployment", "cart", "", "", template), object("apps/v1", "StatefulSet", "cart", "", "", strings.Replace(template, "app: x", "app: z", 1)),
		object("autoscaling/v1", "HorizontalPodAutoscaler", "other-name", "", "", "scaleTargetRef: {kind: Deployment, name: cart}, maxReplicas: 4, targetCPUUtilizationPercentage: 60"),
		object("keda.sh/v1alpha1", "ScaledObject", "scaler", "", "", "scaleTargetRef: {name: cart}"),
		object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "sizer", "", "", "targetRef: {kind: StatefulSet, name: cart}"),
		object("policy/v1", "PodDisruptionBudget", "keep", "", "", "selector: {matchLabels: {app: x}}"))
	deployment, set := snapshot.Workloads[0], snapshot.Workloads[1]
	if len(deployment.HPAs) != 1 || *deployment.HPAs[0].Spec.Metrics[0].Resource.Target.AverageUtilization != 60 ||
		deployment.ScaledObject == nil || deployment.VPA != nil || len(deployment.PDBs) != 1 {
		t.Errorf("the Deployment has %+v", deployment)
	}
	if len(set.HPAs) != 0 || set.ScaledObject != nil || set.VPA == nil || len(set.PDBs) != 0 {
		t.Errorf("the StatefulSet has %+v", set)
	}
}

func TestASnapshotKeepsNoSecretAndChangesNoInput(t *testing.T) {
	given := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Env: []corev1.EnvVar{{Name: "KEY", Value: "hunter2"}}}}}}
	given.Name, given.Annotations = "p", map[string]string{corev1.LastAppliedConfigAnnotation: "hunter2"}
	if kept := cluster.NewSnapshot(cluster.Grouping{}, given).Pods[0].String(); strings.Contains(kept, "hunter2") {
		t.Errorf("the snapshot has %s", kept)
	}
	if strings.Count(given.String(), "hunter2") != 2 {
		t.Errorf("the given pod became %s", given)
	}
}

func TestQuantitiesAreSpelledAsPeopleDo(t *testing.T) {
	for bytes, want := range map[usage.Bytes]string{300 * usage.MiB: "300Mi", 2 * usage.GiB: "2Gi", 512e6: "512M", 1234567: "1234567"} {
		if got := cluster.Quantity(bytes); got.String() != want {
			t.Errorf("%d bytes are %s, want %s", bytes, &got, want)
		}
	}
	for cores, want := range map[usage.Cores]string{0.55: "550m", 2: "2", 1.001: "1001m"} {
		if got := cluster.Quantity(cores); got.String() != want {
			t.Errorf("%v cores are %s, want %s", cores, &got, want)
		}
	}
}
