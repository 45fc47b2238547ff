package report

import (
	"errors"
	"fmt"
	"strings"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/report/words"
)

// Target is a workload as a person names it. Without a kind it is any of that name.
type Target struct{ kind, name string }

// ParseTarget reads KIND/NAME, or NAME alone. Its error does not repeat the text, which may be a URL with a password.
func ParseTarget(text string) (Target, error) {
	kind, name, hasKind := strings.Cut(text, "/")
	if !hasKind {
		kind, name = "", text
	}
	if name == "" || (hasKind && kind == "") || strings.ContainsAny(name, "/@") {
		return Target{}, config.Invalid(errors.New("name a workload as KIND/NAME, such as deployment/cart, and its namespace with -n"))
	}
	return Target{kind: kind, name: name}, nil
}

func (t Target) String() string { return strings.TrimPrefix(t.kind+"/"+t.name, "/") }

// Find picks the one workload that the target names.
func Find[T any](target Target, workloads []T, keyOf func(T) cluster.Key) (found T, err error) {
	const mostNamed = 5
	var matches, similar []string
	for _, w := range workloads {
		key := keyOf(w)
		spelled := words.Plain(words.Target(key) + " -n " + key.Namespace)
		switch {
		case key.Name == target.name && (target.kind == "" || cluster.NamesKind(target.kind, key.Kind)):
			found, matches = w, append(matches, spelled)
		case strings.Contains(key.Name, target.name) || strings.HasPrefix(target.name, key.Name+"-"): // as a pod's name does
			similar = append(similar, spelled)
		}
	}
	switch {
	case len(matches) == 1:
		return found, nil
	case len(matches) > 1:
		matches, _ = first(matches, mostNamed)
		return found, config.Invalid(fmt.Errorf("%q fits several workloads: name one, such as %s", target, strings.Join(matches, ", or ")))
	case len(similar) > 0:
		similar, _ = first(similar, mostNamed)
		return found, fmt.Errorf("there is no workload %q: try %s", target, strings.Join(similar, ", or "))
	}
	return found, fmt.Errorf("there is no workload %q: check -n and the name against plimsoll run --top all", target)
}
