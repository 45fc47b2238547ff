package kubetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/world"
)

// Resource is the client for objects of the kind and namespace of object.
func (c *Cluster) Resource(object world.Object) dynamic.ResourceInterface {
	world.SetKind(object)
	resource, _ := meta.UnsafeGuessKindToResource(object.GetObjectKind().GroupVersionKind())
	return c.Client.Resource(resource).Namespace(object.GetNamespace())
}

// Get fills in a typed object, of which only the name and namespace need be set.
func (c *Cluster) Get(t testenv.TB, object world.Object) {
	t.Helper()
	stored, err := c.Resource(object).Get(context.Background(), object.GetName(), metav1.GetOptions{})
	testenv.Must(t, err)
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, object))
}

// Delete removes objects at once, pods included.
func (c *Cluster) Delete(t testenv.TB, objects ...world.Object) {
	t.Helper()
	now := metav1.DeleteOptions{GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for _, o := range objects {
		testenv.Must(t, c.Resource(o).Delete(context.Background(), o.GetName(), now))
	}
}

// Load creates a world's objects, and a CRD that accepts anything for each custom kind that
// the server lacks.
func (c *Cluster) Load(t testenv.TB, w *world.World) {
	t.Helper()
	objects := w.Objects()
	seen := map[schema.GroupVersionKind]bool{}
	for _, o := range objects {
		kind := o.GetObjectKind().GroupVersionKind()
		if !seen[kind] && apierrors.IsNotFound(c.served(o)) {
			c.installCRD(t, openCRD(kind, o.GetNamespace() != ""))
		}
		seen[kind] = true
	}
	c.Create(t, objects...)
}

// Create creates objects together with their status, in an order that works, and leaves the
// arguments' content unchanged. The server gives new UIDs and creation times; owner references
// among the objects follow the new UIDs. A namespace that exists already is left as it is.
func (c *Cluster) Create(t testenv.TB, objects ...world.Object) {
	t.Helper()
	var uids sync.Map // as given -> as stored
	for _, stage := range stages(objects) {
		var group errgroup.Group
		group.SetLimit(8)
		for _, o := range stage {
			group.Go(func() error {
				if err := c.create(o, &uids); err != nil {
					return fmt.Errorf("creating %s %s: %w", kindOf(o), o.GetName(), err)
				}
				return nil
			})
		}
		testenv.Must(t, group.Wait())
	}
}

func kindOf(o world.Object) string { return o.GetObjectKind().GroupVersionKind().Kind }

// stages puts namespaces first, owners before what they own, and last what would refuse pods.
func stages(objects []world.Object) (ordered [][]world.Object) {
	byUID := map[types.UID]world.Object{}
	for _, o := range objects {
		world.SetKind(o)
		byUID[o.GetUID()] = o
	}
	delete(byUID, "")
	const last = 100 // also ends a cycle of owners
	var depth func(world.Object, int) int
	depth = func(o world.Object, d int) int {
		deepest := d
		for _, ref := range o.GetOwnerReferences() {
			if owner := byUID[ref.UID]; owner != nil && d < last {
				deepest = max(deepest, depth(owner, d+1))
			}
		}
		return deepest
	}
	byStage := map[int][]world.Object{}
	for _, o := range objects {
		stage := depth(o, 2)
		switch kindOf(o) {
		case "Namespace":
			stage = 0
		case "Node", "RuntimeClass":
			stage = 1
		case "LimitRange", "ResourceQuota":
			stage = last
		}
		byStage[stage] = append(byStage[stage], o)
	}
	for _, stage := range slices.Sorted(maps.Keys(byStage)) {
		ordered = append(ordered, byStage[stage])
	}
	return ordered
}

func (c *Cluster) create(object world.Object, uids *sync.Map) error {
	ctx := context.Background()
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	fresh := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(content)}
	fresh.SetUID("")
	fresh.SetResourceVersion("")
	owners := fresh.GetOwnerReferences()
	for i, ref := range owners {
		if stored, ok := uids.Load(ref.UID); ok {
			owners[i].UID = stored.(types.UID)
		}
	}
	fresh.SetOwnerReferences(owners)

	stored, err := c.Resource(fresh).Create(ctx, fresh, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) && fresh.GetKind() == "Namespace" {
		return nil
	}
	if err != nil {
		return err
	}
	uids.Store(object.GetUID(), stored.GetUID())

	status, _ := content["status"].(map[string]any)
	if len(status) == 0 {
		return nil
	}
	patch, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return err
	}
	_, err = c.Resource(fresh).Patch(ctx, stored.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if apierrors.IsNotFound(err) { // no status subresource, so the status was stored with the rest
		return nil
	}
	return err
}

// InstallCRDs applies the CRDs in the files that match a pattern, and waits until they are served.
// A relative pattern starts at the top of the checkout: "deploy/crds/*.yaml".
func (c *Cluster) InstallCRDs(t testenv.TB, pattern string) {
	t.Helper()
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(testenv.Root(), pattern)
	}
	files, err := filepath.Glob(pattern)
	testenv.Must(t, err)
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		testenv.Must(t, err)
		for _, o := range Decode(t, string(text)) {
			if o.GetKind() == "CustomResourceDefinition" {
				c.installCRD(t, o)
			}
		}
	}
}

// Decode reads the objects in YAML or JSON documents.
func Decode(t testenv.TB, documents string) (objects []*unstructured.Unstructured) {
	t.Helper()
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(documents), 4096)
	for {
		var document runtime.RawExtension
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects
		}
		testenv.Must(t, err)
		if len(document.Raw) > 0 {
			o := &unstructured.Unstructured{}
			testenv.Must(t, o.UnmarshalJSON(document.Raw))
			objects = append(objects, o)
		}
	}
}

func (c *Cluster) installCRD(t testenv.TB, crd *unstructured.Unstructured) {
	t.Helper()
	_, err := c.Resource(crd).Apply(context.Background(), crd.GetName(), crd, metav1.ApplyOptions{FieldManager: "kubetest", Force: true})
	testenv.Must(t, err)
	plural, group, _ := strings.Cut(crd.GetName(), ".")
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	resource := schema.GroupVersionResource{Group: group, Version: versions[0].(map[string]any)["name"].(string), Resource: plural}
	testenv.Eventually(t, func() error {
		_, err := c.Client.Resource(resource).List(context.Background(), metav1.ListOptions{Limit: 1})
		return err
	})
}

func (c *Cluster) served(object world.Object) error {
	_, err := c.Resource(object).List(context.Background(), metav1.ListOptions{Limit: 1})
	return err
}

func openCRD(kind schema.GroupVersionKind, namespaced bool) *unstructured.Unstructured {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	scope := "Cluster"
	if namespaced {
		scope = "Namespaced"
	}
	type object = map[string]any
	return &unstructured.Unstructured{Object: object{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": object{"name": resource.GroupResource().String()},
		"spec": object{
			"group": kind.Group, "scope": scope, "names": object{"kind": kind.Kind, "plural": resource.Resource},
			"versions": []any{object{
				"name": kind.Version, "served": true, "storage": true,
				"schema": object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
			}},
		},
	}}
}

// ServiceAccount returns access as a ServiceAccount, by a real token. It creates the account
// if need be. WriteKubeconfig turns the result into a file.
func (c *Cluster) ServiceAccount(t testenv.TB, namespace, name string) *rest.Config {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	accounts := c.Resource(account)
	if err := c.create(account, &sync.Map{}); !apierrors.IsAlreadyExists(err) {
		testenv.Must(t, err)
	}
	issued, err := accounts.Create(context.Background(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest",
		"metadata": map[string]any{"name": name}, "spec": map[string]any{},
	}}, metav1.CreateOptions{}, "token")
	testenv.Must(t, err)
	config := rest.CopyConfig(c.Config)
	config.BearerToken, _, err = unstructured.NestedString(issued.Object, "status", "token")
	testenv.Must(t, err)
	return config
}
