package cluster

import (
	"slices"
	"strings"
)

var shortKinds = map[string]string{
	"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "rs": "replicaset", "rc": "replicationcontroller",
	"cj": "cronjob", "po": "pod", "ro": "rollout", "dc": "deploymentconfig",
	"pool": "nodepool", "rec": "recommendation", "recs": "recommendation",
}

// NamesKind reports whether name stands for kind as it would to kubectl: in any case, short or plural, and with or
// without a group.
func NamesKind(name, kind string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	kind = strings.ToLower(kind)
	plurals := []string{kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
	return name == kind || shortKinds[name] == kind || slices.Contains(plurals, name)
}
