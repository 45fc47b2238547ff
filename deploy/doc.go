// Package deploy holds what installs Plimsoll in a cluster. The chart's copy of the CRD and the
// plain manifests are generated.
package deploy

//go:generate ../scripts/manifests.sh
