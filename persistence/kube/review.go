package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
)

// Find picks the object that a person means: by its own name, by its target's KIND/NAME, or by its target's name alone.
func (v *Inventory) Find(name string) (*v1alpha1.Recommendation, error) {
	kind, rest, hasKind := strings.Cut(name, "/")
	isKind := func(other string) bool { return cluster.NamesKind(kind, other) }
	if hasKind && isKind(v1alpha1.Kind) { // as kubectl get -o name prints it
		name, hasKind = rest, false
	}
	if i := slices.IndexFunc(v.Items, func(object v1alpha1.Recommendation) bool { return object.Name == name }); i >= 0 {
		return &v.Items[i], nil
	}
	var found *v1alpha1.Recommendation
	var names []string
	for i := range v.Items {
		if target := Target(&v.Items[i]); (hasKind && isKind(target.Kind) && target.Name == rest) || (!hasKind && target.Name == name) {
			found, names = &v.Items[i], append(names, v.Items[i].Name)
		}
	}
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("there is no Recommendation for %q: check -n and the name against kubectl get recommendations -A", name)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%q fits several Recommendations: name one of %s", name, strings.Join(names, ", "))
}

// Decide replaces an object's review and returns the object. It fails if the advice is no longer that of review.Revision.
func (s *Store) Decide(ctx context.Context, object *v1alpha1.Recommendation, review v1alpha1.Review) (*v1alpha1.Recommendation, error) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	set := func(value *v1alpha1.Review) (*v1alpha1.Recommendation, error) {
		request := at(s.client.Patch(types.JSONPatchType), object.Namespace).Name(object.Name).Param("fieldManager", manager+"-review")
		return s.object(ctx, request, []operation{{"test", "/status/revision", review.Revision}, {"add", "/spec/review", value}})
	}
	decided, err := set(&review)
	if err == nil && decided.BoundReview().Revision != review.Revision {
		// It is word for word an approval that is spent, so the server saw no edit.
		if _, err = set(nil); err == nil {
			decided, err = set(&review)
		}
	}
	if err == nil {
		return decided, nil
	}
	if apierrors.IsInvalid(err) {
		if now, _ := s.get(ctx, object.Namespace, object.Name); now != nil && now.Status.Revision != review.Revision {
			return nil, fmt.Errorf("the advice of %s is no longer revision %s: look at it again, and then decide", object.Name, review.Revision)
		}
	}
	return nil, s.explain(ctx, "patch the Recommendation "+object.Name, err)
}
