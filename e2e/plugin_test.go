package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plimsoll.dev/plimsoll/internal/testenv"
)

func TestDemoRunsAsAKubectlPluginAwayFromTheCheckout(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t)
	testenv.Must(t, os.Link(Binary(t), filepath.Join(dir, "kubectl-plimsoll")))
	cmd := Command(t, "plimsoll", "demo")
	cmd.Path, cmd.Dir, cmd.Env = testenv.Program(t, "kubectl"), dir, []string{"PATH=" + dir, "HOME=" + dir}
	cmd.Args[0] = "kubectl"

	if table := Start(t, cmd).Wait().Exits(0).Stdout; !strings.Contains(table, "cart") {
		t.Errorf("the table lacks the sample's workloads:\n%s", table)
	}
}
