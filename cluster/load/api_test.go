package load_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
)

// cartPods is more than a page.
const cartPods = 510

var loaded = testenv.Shared(func(t testenv.TB) *kubetest.Cluster {
	c := kubetest.Start(t)
	c.Load(t, smallWorld(cartPods))
	return c
})

func outline(s *cluster.Snapshot) (lines []string) {
	for _, w := range s.Workloads {
		lines = append(lines, fmt.Sprintf("%s pods=%d hpas=%d pdbs=%d patchable=%v", w.Key, len(w.Pods), len(w.HPAs), len(w.PDBs), w.TemplateIn != nil))
	}
	return append(lines, fmt.Sprintf("nodes=%d problems=%d", len(s.Nodes), len(s.Problems)))
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheAPIServerGivesWhatTheFileDoesDespiteFaults(t *testing.T) {
	want := outline(must(readFile(t, dump(t, smallWorld(cartPods)))))
	for _, code := range []int{http.StatusOK, http.StatusGone, http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		var secondPages atomic.Int32
		config := rest.CopyConfig(loaded(t).Config)
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				if r.URL.Query().Has("continue") && secondPages.Add(1) == 1 && code != http.StatusOK {
					return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"text/plain"}}, Body: io.NopCloser(strings.NewReader("no"))}, nil
				}
				return next.RoundTrip(r)
			})
		})
		snapshot, err := load.API(t.Context(), config, load.Scope{}, cluster.Grouping{})
		testenv.Must(t, err)
		if got := outline(snapshot); !slices.Equal(got, want) || secondPages.Load() == 0 {
			t.Errorf("after a %d, in %d second pages: got %q, want %q", code, secondPages.Load(), got, want)
		}
	}
}

func TestANamespacesUserGetsThatNamespace(t *testing.T) {
	c := loaded(t)
	config := c.ServiceAccount(t, "data", "reader")
	scope := load.Scope{Namespaces: []string{"data"}, SkipNodes: true}
	if _, err := load.API(t.Context(), config, scope, cluster.Grouping{}); err == nil || !strings.Contains(err.Error(), "list pods in namespace data: grant") {
		t.Errorf("without a role: %v", err)
	}

	const resources = "pods,limitranges,resourcequotas,replicationcontrollers,deployments,replicasets,statefulsets,daemonsets,jobs,cronjobs,hpa,pdb,rollouts"
	c.Kubectl(t, "-n", "data", "create", "role", "reader", "--verb=list", "--resource="+resources)
	c.Kubectl(t, "-n", "data", "create", "rolebinding", "reader", "--role=reader", "--serviceaccount=data:reader")
	var snapshot *cluster.Snapshot
	testenv.Eventually(t, func() (err error) {
		snapshot, err = load.API(t.Context(), config, scope, cluster.Grouping{})
		return err
	})
	// The role lacks the operator's kind, so its workload is known from its pod.
	if got, want := outline(snapshot), []string{"data/CloneSet/cache pods=1 hpas=0 pdbs=0 patchable=false", "nodes=0 problems=1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABadConnectionSaysWhatToDo(t *testing.T) {
	stranger := rest.CopyConfig(loaded(t).Config)
	stranger.BearerToken = "hunter2"
	closed := &rest.Config{Host: "https://" + testenv.Address(testenv.FreePort(t))}
	for config, want := range map[*rest.Config]string{stranger: "refused the credentials", closed: "cannot reach the API server"} {
		_, err := load.API(t.Context(), config, load.Scope{}, cluster.Grouping{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
