package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"plimsoll.dev/plimsoll/api/v1alpha1"
)

// Permission is one verb on one resource, in a namespace or, without one, everywhere.
type Permission struct {
	Verb, Group, Resource, Subresource, Namespace string
}

// Spell words permissions to follow "may not", with each verb's resources together: "list pods, nodes; get pods".
func Spell(permissions []Permission) string {
	var text strings.Builder
	for i, p := range permissions {
		switch {
		case i == 0:
			text.WriteString(p.Verb + " ")
		case p.Verb == permissions[i-1].Verb && p.Namespace == permissions[i-1].Namespace:
			text.WriteString(", ")
		default:
			text.WriteString("; " + p.Verb + " ")
		}
		text.WriteString(path.Join(schema.GroupResource{Group: p.Group, Resource: p.Resource}.String(), p.Subresource))
		if p.Namespace != "" && (i == len(permissions)-1 || permissions[i+1].Namespace != p.Namespace) {
			text.WriteString(" in namespace " + p.Namespace)
		}
	}
	return text.String()
}

// PublishPermissions is what publishing to some namespaces, or to all, takes.
func PublishPermissions(namespaces []string) (needed []Permission) {
	for _, namespace := range orAll(namespaces) {
		p := Permission{Group: v1alpha1.Group, Resource: v1alpha1.Resource, Namespace: namespace}
		for _, p.Verb = range []string{"list", "get", "create", "delete"} {
			needed = append(needed, p)
		}
		p.Verb, p.Subresource = "update", "status"
		needed = append(needed, p)
	}
	return needed
}

func orAll(namespaces []string) []string {
	if len(namespaces) == 0 {
		return []string{""}
	}
	return namespaces
}

// Denied asks the API server which of some permissions, on any resource, this user lacks. They come sorted by namespace.
func (s *Store) Denied(ctx context.Context, wanted []Permission) (denied []Permission, err error) {
	reviews := make([]authorizationv1.SelfSubjectAccessReview, len(wanted))
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for i, p := range wanted {
		reviews[i].Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Verb: p.Verb, Group: p.Group, Resource: p.Resource, Subresource: p.Subresource, Namespace: p.Namespace,
		}
		group.Go(func() error {
			answer, err := s.send(asking, s.client.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"), reviews[i])
			if err != nil {
				return err
			}
			return json.Unmarshal(answer, &reviews[i])
		})
	}
	if err := group.Wait(); err != nil {
		return nil, s.explain(ctx, "review its own permissions", err)
	}
	for i, p := range wanted {
		if !reviews[i].Status.Allowed {
			denied = append(denied, p)
		}
	}
	slices.SortStableFunc(denied, func(a, b Permission) int { return strings.Compare(a.Namespace, b.Namespace) })
	return denied, nil
}

// Serves reports whether the API server has a resource, whoever may use it.
func (s *Store) Serves(ctx context.Context, resource schema.GroupVersionResource) (bool, error) {
	answer, err := s.send(ctx, s.client.Get().AbsPath("/apis", resource.Group, resource.Version), nil)
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, s.explain(ctx, "list its resources", err)
	}
	var served struct{ Resources []struct{ Name string } }
	err = json.Unmarshal(answer, &served)
	for _, r := range served.Resources {
		if r.Name == resource.Resource {
			return true, nil
		}
	}
	return false, err
}

func (s *Store) checkWritable(ctx context.Context, namespaces []string) error {
	denied, err := s.Denied(ctx, PublishPermissions(namespaces))
	if err != nil || len(denied) == 0 {
		return err
	}
	return fmt.Errorf("the API server does not let this user %s: grant that, as the chart's role does, or leave out --publish", Spell(denied))
}
