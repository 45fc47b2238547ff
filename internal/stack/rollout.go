package main

import (
	"context"
	"errors"
	"log"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
)

// keepRollingOut stands in for the controllers and kubelets that the stack lacks, so that a patch reaches the pods.
func keepRollingOut(ctx context.Context, config *rest.Config) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		if err := rollOut(ctx, config); err != nil && ctx.Err() == nil {
			log.Print("rolling out: ", err)
		}
	}
}

// rollOut replaces each running pod whose resources are not its template's.
func rollOut(ctx context.Context, config *rest.Config) error {
	snapshot, err := load.API(ctx, config, load.Scope{SkipNodes: true}, cluster.Grouping{})
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	for _, w := range snapshot.Workloads {
		for _, pod := range w.Pods {
			if !cluster.IsTerminal(pod) && resize(&pod.DeepCopy().Spec, &w.Template.Spec) {
				err = errors.Join(err, replace(ctx, client, pod, &w.Template.Spec))
			}
		}
	}
	return err
}

// replace keeps the pod's name, node and status, so that its history still fits it.
func replace(ctx context.Context, client kubernetes.Interface, old *corev1.Pod, template *corev1.PodSpec) error {
	pods := client.CoreV1().Pods(old.Namespace)
	pod, err := pods.Get(ctx, old.Name, metav1.GetOptions{}) // a snapshot's pods are trimmed
	if err != nil {
		return err
	}
	resize(&pod.Spec, template)
	pod.UID, pod.ResourceVersion = "", ""
	if err := pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil {
		return err
	}
	created, err := pods.Create(ctx, pod, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pod.Status.QOSClass, pod.Status.StartTime = created.Status.QOSClass, &created.CreationTimestamp
	created.Status = pod.Status
	_, err = pods.UpdateStatus(ctx, created, metav1.UpdateOptions{})
	return err
}

// resize gives a pod's containers the resources of the template's, and reports whether any differed.
func resize(pod, template *corev1.PodSpec) (changed bool) {
	wanted := slices.Concat(template.InitContainers, template.Containers)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			j := slices.IndexFunc(wanted, func(other corev1.Container) bool { return other.Name == c.Name })
			// DeepDerivative ignores the requests that the server fills in from limits.
			if j >= 0 && !equality.Semantic.DeepDerivative(wanted[j].Resources, c.Resources) {
				c.Resources, changed = wanted[j].Resources, true
			}
		}
	}
	return changed
}
