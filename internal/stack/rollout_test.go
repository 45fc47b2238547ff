package main

import (
	"testing"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
	"plimsoll.dev/plimsoll/internal/world"
)

func TestAPatchReachesThePodsOfItsWorkloadOnly(t *testing.T) {
	w, c := world.New(1), kubetest.Start(t)
	w.Deployment("cart", 1, world.Container("app", "2", "2Gi")).Pod("n1")
	w.Deployment("search", 1, world.Limited(world.Container("app", "", ""), "1", "1Gi")).Pod("n1")
	c.Load(t, w)
	pods := func(app, path string) string {
		return c.Kubectl(t, "get", "pods", "-n", "shop", "-l", "app="+app, "-o", "jsonpath="+path)
	}
	untouched := pods("search", "{..metadata.uid}")
	c.Kubectl(t, "set", "resources", "deployment/cart", "-n", "shop", "--requests=cpu=250m")
	testenv.Must(t, rollOut(t.Context(), c.Config))
	if got := pods("cart", "{..spec..requests.cpu} {..phase} {..nodeName}"); got != "250m Running n1" || pods("search", "{..metadata.uid}") != untouched {
		t.Errorf("cart's pod has %q, or the other was replaced", got)
	}
}
