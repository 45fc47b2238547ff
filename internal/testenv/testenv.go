// Package testenv finds and runs the real programs that tests need. The servers are in its
// sub-packages: promtest (Prometheus 2 and 3, VictoriaMetrics), pgtest (Postgres, PgBouncer) and
// kubetest (etcd, kube-apiserver, kube-scheduler, kube-controller-manager).
//
// Servers listen on loopback. Each stops when the test that started it ends, and in any case
// when the test process dies, so no TestMain is needed. A missing program fails the test.
package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// TB is the part of testing.TB that is needed here, so that `make stack` can start servers too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Must fails the test on an error.
func Must(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Root is the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Program returns the path of a program, such as "promtool", "kubectl", "helm", "psql" or
// "chromium". It looks in KUBEBUILDER_ASSETS, in .tools/bin, on PATH, and where Debian keeps
// servers. scripts/tools.sh looks in the same places.
func Program(t TB, name string) string {
	t.Helper()
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(postgres)
	dirs := slices.Concat(
		[]string{os.Getenv("KUBEBUILDER_ASSETS"), filepath.Join(Root(), ".tools", "bin")},
		filepath.SplitList(os.Getenv("PATH")), postgres, []string{"/usr/sbin"})
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); dir != "" && err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed: run `make tools`, or put it on PATH", name)
	return ""
}

// ChromiumCommand is a headless Chromium with an empty profile and no background traffic.
func ChromiumCommand(t TB, args ...string) *exec.Cmd {
	t.Helper()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update", "--user-data-dir=" + Dir(t),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it refuses to start as root otherwise
	}
	return exec.Command(Program(t, "chromium"), append(flags, args...)...)
}

// scratch holds every folder of this process, and is removed when the process dies.
var scratch = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "plimsoll-test-")
	if err != nil {
		return "", err
	}
	// The pause lets the servers die first.
	if _, err := afterDeath(`sleep 2; rm -rf "$1"`, dir); err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o711) // Postgres may run as another user
})

// Dir makes a folder that is removed when the test ends.
func Dir(t TB) string {
	t.Helper()
	parent, err := scratch()
	Must(t, err)
	dir, err := os.MkdirTemp(parent, "")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// WriteFile writes a file in a new folder and returns its path.
func WriteFile(t TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(Dir(t), name)
	Must(t, os.WriteFile(path, content, 0o600))
	return path
}

var portsGiven sync.Map

// FreePort returns a loopback port that nothing listens on. It lies below the range that the
// system gives to clients, so no connection takes it while its server starts or restarts.
func FreePort(t TB) int {
	t.Helper()
	for range 1000 {
		port := 12000 + rand.IntN(20000)
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", Address(port)); err == nil {
			Must(t, listener.Close())
			return port
		}
	}
	t.Fatalf("no free port on loopback")
	return 0
}

// Address is host:port on loopback.
func Address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// Shared turns start into a function that starts something once, for all the tests of a package:
//
//	var prometheus = testenv.Shared(func(t testenv.TB) *promtest.Server { return promtest.Start(t, build()) })
//
// What it starts lives until the process ends.
func Shared[T any](start func(TB) T) func(TB) T {
	var (
		mu      sync.Mutex
		value   T
		started bool
	)
	return func(t TB) T {
		t.Helper()
		mu.Lock()
		defer mu.Unlock()
		if !started {
			value = start(withoutCleanup{t})
			started = true
		}
		return value
	}
}

type withoutCleanup struct{ TB }

func (withoutCleanup) Cleanup(func()) {}
