// Command stack runs real Prometheus, Postgres, etcd and kube-apiserver on loopback, with the
// sample cluster or a trace loaded and one run done, until it is interrupted. See `make stack`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"plimsoll.dev/plimsoll/internal/sample"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

func main() {
	binary := flag.String("plimsoll", "bin/plimsoll", "the binary to run")
	dir := flag.String("dir", ".stack", "where to write the kubeconfig and the variables")
	trace := flag.String("trace", "", "a .csv.gz file of series,t,cpu_cores,memory_bytes to load in place of the sample")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := &scope{}
	defer s.close()

	w := sample.New(time.Now())
	if *trace != "" {
		var err error
		w, err = loadTrace(*trace, time.Now())
		testenv.Must(s, err)
	}
	variables := startServers(s, w, *dir)

	run := exec.CommandContext(ctx, *binary, "run", "--publish")
	run.Env, run.Stdout, run.Stderr = append(os.Environ(), variables...), os.Stdout, os.Stderr
	if err := run.Run(); err != nil {
		s.Fatalf("%s: %v", run, err)
	}

	// Written last: `make stack` waits for this file.
	envFile := filepath.Join(*dir, "env")
	fmt.Printf(instructions, envFile, *binary)
	testenv.Must(s, os.WriteFile(envFile, []byte(shellExports(s, variables)), 0o600))
	s.Cleanup(func() { _ = os.Remove(envFile) })
	<-ctx.Done()
}

const instructions = `
The servers are running. Try:

  . %s
  kubectl get recommendations -A
  psql "$PLIMSOLL_DATABASE_URL" -c 'SELECT namespace, name, container, cpu_request, recommended_cpu_request FROM reporting.containers'
  %s run --publish

Stop them with: make stack-down
`

// startServers returns the variables that point plimsoll and kubectl at the servers.
func startServers(s *scope, w *world.World, dir string) []string {
	cluster := kubetest.Start(s)
	cluster.InstallCRDs(s, "deploy/crds/*.yaml")
	cluster.Load(s, w)

	kubeconfig, err := filepath.Abs(filepath.Join(dir, "kubeconfig"))
	testenv.Must(s, err)
	access, err := os.ReadFile(cluster.Kubeconfig)
	testenv.Must(s, err)
	testenv.Must(s, os.MkdirAll(dir, 0o700))
	testenv.Must(s, os.WriteFile(kubeconfig, access, 0o600))

	return []string{
		"KUBECONFIG=" + kubeconfig,
		"PLIMSOLL_PROMETHEUS_URL=" + promtest.Start(s, w).URL,
		"PLIMSOLL_DATABASE_URL=" + pgtest.Start(s).Database(s),
		"PLIMSOLL_NOW=" + w.Now.Format(time.RFC3339), // nothing is scraped, so the history ends here
	}
}

func shellExports(s *scope, variables []string) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	var script strings.Builder
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "export %s=%s\n", name, quote(value))
	}
	for _, client := range []string{"kubectl", "psql"} {
		fmt.Fprintf(&script, "export PATH=\"$PATH\":%s\n", quote(filepath.Dir(testenv.Program(s, client))))
	}
	return script.String()
}

// scope stands in for a test, which is what testenv starts servers for.
type scope struct{ cleanups []func() }

func (s *scope) Helper()          {}
func (s *scope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (s *scope) Fatalf(format string, args ...any) {
	s.close()
	log.Fatalf(format, args...)
}

func (s *scope) close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}
