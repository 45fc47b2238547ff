package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
)

const chartDir = "../deploy/helm/plimsoll"

// release is the chart, installed in a namespace that enforces the restricted profile. The real
// controllers make its pods, and its methods do the kubelet's part.
type release struct {
	*kubetest.Cluster
	t         *testing.T
	namespace string
}

func installChart(t *testing.T, cluster *kubetest.Cluster, namespace, values string) release {
	t.Helper()
	cluster.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}})
	r := release{cluster, t, namespace}
	r.upgrade(values)
	return r
}

func (r release) upgrade(values string) {
	r.t.Helper()
	r.Helm(r.t, "upgrade", "--install", "plimsoll", chartDir, "--namespace", r.namespace,
		"--values", testenv.WriteFile(r.t, "values.yaml", []byte(values)))
}

func (r release) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.namespace, Name: name}
}

func (r release) secret(name string) map[string][]byte {
	r.t.Helper()
	secret := &corev1.Secret{ObjectMeta: r.named(name)}
	r.Get(r.t, secret)
	return secret.Data
}

// startJob does what the chart's notes say, and waits for so many pods.
func (r release) startJob(name string, pods int) []corev1.Pod {
	r.t.Helper()
	r.Kubectl(r.t, "create", "job", "--namespace", r.namespace, "--from=cronjob/plimsoll", name)
	return r.awaitPods(batchv1.JobNameLabel+"="+name, pods)
}

func (r release) awaitPods(selector string, count int) []corev1.Pod {
	r.t.Helper()
	var pods corev1.PodList
	testenv.Eventually(r.t, func() error {
		list, err := r.Resource(&corev1.Pod{ObjectMeta: r.named("")}).List(r.t.Context(), metav1.ListOptions{LabelSelector: selector})
		testenv.Must(r.t, err)
		if len(list.Items) != count {
			return fmt.Errorf("%d pods have %s, want %d", len(list.Items), selector, count)
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods)
	})
	return pods.Items
}

// run runs the binary with the pod's arguments, variables, files and token.
func (r release) run(pod corev1.Pod) *Result {
	r.t.Helper()
	container, root := pod.Spec.Containers[0], testenv.Dir(r.t)
	underRoot := func(text string) string { return strings.ReplaceAll(text, "/etc/plimsoll/", root+"/etc/plimsoll/") }
	for _, mount := range container.VolumeMounts {
		testenv.Must(r.t, os.MkdirAll(root+mount.MountPath, 0o700))
		for name, content := range r.volume(pod, mount.Name) {
			testenv.Must(r.t, os.WriteFile(filepath.Join(root, mount.MountPath, name), []byte(underRoot(content)), 0o600))
		}
	}
	cmd := Command(r.t)
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, underRoot(arg))
	}
	for _, variable := range container.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+r.resolve(pod, variable))
	}
	token := r.ServiceAccount(r.t, r.namespace, pod.Spec.ServiceAccountName)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+kubetest.WriteKubeconfig(r.t, token, r.namespace))
	return Start(r.t, cmd).Wait()
}

func (r release) volume(pod corev1.Pod, name string) map[string]string {
	files := map[string]string{}
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.Name != name:
		case volume.ConfigMap != nil:
			configMap := &corev1.ConfigMap{ObjectMeta: r.named(volume.ConfigMap.Name)}
			r.Get(r.t, configMap)
			files = configMap.Data
		case volume.Secret != nil:
			for key, content := range r.secret(volume.Secret.SecretName) {
				files[key] = string(content)
			}
		}
	}
	return files
}

func (r release) resolve(pod corev1.Pod, variable corev1.EnvVar) string {
	switch from := variable.ValueFrom; {
	case from == nil:
		return variable.Value
	case from.SecretKeyRef != nil:
		return string(r.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
	case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
		return strconv.FormatInt(pod.Spec.Containers[0].Resources.Limits.Memory().Value(), 10)
	case from.FieldRef != nil:
		for key, value := range pod.Labels {
			if from.FieldRef.FieldPath == "metadata.labels['"+key+"']" {
				return value
			}
		}
	}
	r.t.Fatalf("cannot resolve %v", variable)
	return ""
}

// exit reports that the pod's container has failed with the code.
func (r release) exit(pod corev1.Pod, code int) {
	r.t.Helper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil,
		"status: {phase: Failed, containerStatuses: [{name: %s, state: {terminated: {exitCode: %d}}}]}", pod.Spec.Containers[0].Name, code))
	testenv.Must(r.t, err)
	_, err = r.Resource(&pod).Patch(r.t.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	testenv.Must(r.t, err)
}

// outcome waits until the Job controller has judged one failed pod, and gives its verdict.
func (r release) outcome(name string) (verdict string) {
	r.t.Helper()
	testenv.Eventually(r.t, func() error {
		job := &batchv1.Job{ObjectMeta: r.named(name)}
		r.Get(r.t, job)
		switch status := job.Status; {
		case len(status.Conditions) > 0:
			verdict = "job failed"
		case status.FailedIndexes != nil && *status.FailedIndexes != "":
			verdict = "shard failed"
		case status.Failed == 0:
			return fmt.Errorf("the job has not seen the failure: %v", status)
		default:
			verdict = "retried"
		}
		return nil
	})
	return verdict
}
