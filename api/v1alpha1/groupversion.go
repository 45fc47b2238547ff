// +kubebuilder:object:generate=true
// +groupName=plimsoll.dev

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// With a version, go run leaves go.mod alone, and keeps the program in the build cache.
// The "dangerous" type is float64, for money and shares: as a quantity, 12.34 would read 12340m.
//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 object crd:allowDangerousTypes=true paths=. output:crd:dir=../../deploy/crds

// The names under which the API server has Recommendations.
const (
	Group    = "plimsoll.dev"
	Kind     = "Recommendation"
	Resource = "recommendations"
)

// GroupVersion is the group and version of these types.
var GroupVersion = schema.GroupVersion{Group: Group, Version: "v1alpha1"}

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Recommendation{}, &RecommendationList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
