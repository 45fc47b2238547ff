// Package e2e tests the built binary from outside, against real servers.
//
//	r := e2e.Advise(t, w)                       // a world, a Prometheus and a run that must exit 0
//	r := e2e.Recommend(t, w, server.URL, ...)   // the same on a given server, with any exit code
//	r := e2e.Run(t, "explain", "deployment/x")  // any command line
//	p := e2e.Start(t, e2e.Command(t, ...))      // in the background, to be signalled and waited for
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

// Version is what the binary under test was stamped with.
const Version = "0.0.0-e2e"

// Binary builds plimsoll, once for all tests, and returns its path.
var Binary = testenv.Shared(func(t testenv.TB) string {
	testenv.Must(t, noteSources())
	path := filepath.Join(testenv.Dir(t), "plimsoll")
	build := exec.Command("go", "build", "-ldflags", "-w -X main.version="+Version, "-o", path, "./cmd/plimsoll")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building plimsoll: %v\n%s", err, out)
	}
	return path
})

// noteSources lists every folder of the checkout. `go test` keys its cache on what a test has
// opened, and would otherwise repeat an old verdict about a binary that has changed.
func noteSources() error {
	return filepath.WalkDir(testenv.Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
}

// Command is plimsoll with none of the user's settings, kubeconfig or cluster.
// Append to its Env to set variables.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PLIMSOLL_") || strings.HasPrefix(variable, "KUBERNETES_") ||
			strings.HasPrefix(variable, "JOB_COMPLETION_INDEX=")
	}), "KUBECONFIG="+os.DevNull)
	return cmd
}

// Running is a command that has been started. It is killed when the test ends.
type Running struct {
	*os.Process
	t              testing.TB
	wait           func() error
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
}

// Start starts a command made by Command.
func Start(t testing.TB, cmd *exec.Cmd) *Running {
	t.Helper()
	p := &Running{t: t, cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	testenv.Must(t, cmd.Start())
	p.Process = cmd.Process
	t.Cleanup(func() {
		_ = p.Kill()
		_ = p.wait()
	})
	return p
}

// Stderr is what the command has logged so far.
func (p *Running) Stderr() string { return p.stderr.String() }

// Wait waits for the command to end, and kills one that hangs for five minutes.
func (p *Running) Wait() *Result {
	p.t.Helper()
	patience := time.AfterFunc(5*time.Minute, func() { _ = p.Kill() })
	err := p.wait()
	if !patience.Stop() {
		p.t.Fatalf("%s hangs:\n%s", p.cmd, p.Stderr())
	}
	if exit := new(exec.ExitError); !errors.As(err, &exit) {
		testenv.Must(p.t, err)
	}
	return &Result{t: p.t, Code: p.cmd.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.Stderr()}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// Run runs plimsoll to its end.
func Run(t testing.TB, args ...string) *Result {
	t.Helper()
	return Start(t, Command(t, args...)).Wait()
}

// ClusterFile writes a world's objects to a file and returns its path.
func ClusterFile(t testing.TB, w *world.World) string {
	t.Helper()
	var file bytes.Buffer
	testenv.Must(t, w.WriteClusterFile(&file))
	return testenv.WriteFile(t, "cluster.json", file.Bytes())
}

// HistoryFlags read all of a world's history from a server. Flags that follow them win.
func HistoryFlags(w *world.World, prometheusURL string) []string {
	return []string{
		"--prometheus-url", prometheusURL, "--now", w.Now.Format(time.RFC3339),
		"--history", fmt.Sprintf("%dh", w.History/time.Hour),
	}
}

// Recommend is `plimsoll run -o json` on a world's cluster file and a server that holds its history.
func Recommend(t testing.TB, w *world.World, prometheusURL string, args ...string) *Result {
	t.Helper()
	own := []string{"run", "--cluster-file", ClusterFile(t, w), "-o", "json"}
	return Run(t, slices.Concat(own, HistoryFlags(w, prometheusURL), args)...)
}

// Advise is Recommend on a Prometheus of its own. The run must be complete.
func Advise(t testing.TB, w *world.World, args ...string) *Result {
	t.Helper()
	return Recommend(t, w, promtest.Start(t, w).URL, args...).Exits(0)
}

// Gateway stands before a Prometheus as a query frontend does, without remote read, and returns
// its own URL. If rewrite is not nil, it may change the body of each successful answer.
func Gateway(t testing.TB, upstream string, rewrite func(path string, body []byte) []byte) string {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/read" {
			http.NotFound(w, r)
			return
		}
		reply, body, err := forward(r, upstream)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		if rewrite != nil && reply.StatusCode == http.StatusOK {
			body = rewrite(r.URL.Path, body)
		}
		w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
		w.WriteHeader(reply.StatusCode)
		_, _ = w.Write(body)
	}))
	t.Cleanup(gateway.Close)
	return gateway.URL
}

func forward(r *http.Request, upstream string) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(r.Context(), r.Method, upstream+r.URL.RequestURI(), r.Body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", r.Header.Get("Content-Type"))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return reply, body, err
}
