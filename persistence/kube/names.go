package kube

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"plimsoll.dev/plimsoll/api/v1alpha1"
	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/recommenders/advice"
)

// The labels on every object that the job makes.
const (
	ManagedByLabel    = "app.kubernetes.io/managed-by"
	InstallationLabel = "plimsoll.dev/installation"
	manager           = "plimsoll"
)

// Target is what an object is about. A node pool has the kind advice.NodePoolKind and no namespace.
func Target(object *v1alpha1.Recommendation) cluster.Key {
	if ref := object.Spec.TargetRef; ref != nil {
		return cluster.Key{Namespace: object.Namespace, Kind: ref.Kind, Name: ref.Name}
	}
	return poolKey(object.Spec.NodePool)
}

func poolKey(name string) cluster.Key { return cluster.Key{Kind: advice.NodePoolKind, Name: name} }

// installation is the value of InstallationLabel: NAMESPACE.CLUSTER, as far as a label allows.
type installation string

func newInstallation(ownNamespace, clusterName string) installation {
	value := ownNamespace + "." + clusterName
	if len(validation.IsValidLabelValue(value)) > 0 {
		value = hashed(value, validation.LabelValueMaxLength, ownNamespace, clusterName)
	}
	return installation(value)
}

// ClusterName is that of the installation that made an object, unless it did not fit the label.
func ClusterName(object *v1alpha1.Recommendation) (name string, known bool) {
	_, name, known = strings.Cut(object.Labels[InstallationLabel], ".")
	return name, known
}

func (i installation) labels() map[string]string {
	return map[string]string{ManagedByLabel: manager, InstallationLabel: string(i)}
}

// names is what a target's object is called, and what it is called when something else has that name.
func (i installation) names(target cluster.Key) []string {
	plain := strings.ToLower(target.Kind) + "-" + target.Name
	first := plain
	if len(validation.IsDNS1123Subdomain(plain)) > 0 {
		first = hashed(plain, validation.DNS1123SubdomainMaxLength, target.Kind, target.Name)
	}
	return []string{first, hashed(plain, validation.DNS1123SubdomainMaxLength, target.Kind, target.Name, string(i))}
}

// owns also looks at the name and the namespace, because a person's copy of an object has its labels.
func (s *Store) owns(object *v1alpha1.Recommendation) bool {
	return object.Labels[InstallationLabel] == string(s.installation) && object.Labels[ManagedByLabel] == manager &&
		slices.Contains(s.installation.names(Target(object)), object.Name) &&
		(object.Spec.TargetRef != nil || object.Namespace == s.ownNamespace)
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// hashed makes text into a valid name, which a hash of identity keeps distinct.
func hashed(text string, limit int, identity ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", identity))
	suffix := fmt.Sprintf("-%x", sum[:5])
	readable := unfitForName.ReplaceAllString(strings.ToLower(text), "-")
	readable = strings.TrimRight(readable[:min(len(readable), limit-len(suffix))], "-")
	return strings.TrimLeft(readable+suffix, "-")
}
