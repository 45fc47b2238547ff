package testenv_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
	"plimsoll.dev/plimsoll/internal/testenv/pgtest"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

func TestEveryBackEndServesAWorld(t *testing.T) {
	t.Parallel()
	w := world.New(2)
	w.StaleMarkers = true
	cart := w.Deployment("cart", 2)
	cart.Pod("n1").Use(0.5, 200*world.Mi).OOMKilled("app", -5*time.Hour, -time.Hour)
	cart.AddPod(world.Life{End: -time.Minute}).Record(world.Usage{Throttled: world.Const(0.25)})
	want := map[string]float64{
		`sum(count_over_time(container_memory_working_set_bytes[3d]))`:                                              2*24*60 + 1,
		`sum(rate(container_cpu_usage_seconds_total[1h]))`:                                                          0.5,
		`sum(kube_pod_container_status_restarts_total)`:                                                             2,
		`sum(count_over_time(kube_replicaset_owner[3d]))`:                                                           2*24*60 + 1,
		`sum(rate(container_cpu_cfs_throttled_periods_total[1h])) / sum(rate(container_cpu_cfs_periods_total[1h]))`: 0.25,
	}
	for name, start := range map[string]func(testenv.TB, *world.World, ...string) *promtest.Server{
		"prometheus 2": promtest.V2.Start, "prometheus 3": promtest.V3.Start, "victoriametrics": promtest.StartVictoriaMetrics,
	} {
		t.Run(name, func(t *testing.T) {
			server := start(t, w)
			for query, value := range want {
				if got := scalar(t, server.URL, query, w.Now); got != value {
					t.Errorf("%s = %v, want %v", query, got, value)
				}
			}
		})
	}
}

func scalar(t *testing.T, server, query string, at time.Time) float64 {
	t.Helper()
	reply, err := http.PostForm(server+"/api/v1/query", url.Values{"query": {query}, "time": {at.Format(time.RFC3339)}})
	testenv.Must(t, err)
	defer reply.Body.Close()
	var body struct {
		Data struct {
			Result []struct{ Value [2]json.Number }
		}
	}
	testenv.Must(t, json.NewDecoder(reply.Body).Decode(&body))
	if len(body.Data.Result) != 1 {
		t.Fatalf("%s gives %d series, want 1", query, len(body.Data.Result))
	}
	v, err := strconv.ParseFloat(body.Data.Result[0].Value[1].String(), 64)
	testenv.Must(t, err)
	return v
}

func TestPostgresKeepsItsDataThroughACrashAndServesAPooler(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "max_connections=17")
	database := server.Database(t)
	pgtest.Exec(t, database, "CREATE TABLE kept AS SELECT current_setting('max_connections')::int AS n")
	server.Crash()
	server.Resume(t)
	server.Restart(t)

	var n int
	testenv.Must(t, pgtest.Connect(t, pgtest.PgBouncer(t, database)).QueryRow(t.Context(), "SELECT n FROM kept").Scan(&n))
	if n != 17 {
		t.Errorf("max_connections = %d, want 17", n)
	}
}

func TestControlPlaneHoldsAWorld(t *testing.T) {
	t.Parallel()
	w := world.New(1)
	w.Nodes(1)
	for _, kind := range []string{"StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "CronJob", "Job", "Rollout", "Queue"} {
		w.Workload(world.Spec{Name: "each", Kind: kind}).Pod("n1")
	}
	cart := w.Deployment("cart", 2)
	budget := cart.Budget("cart", 1)
	cart.Autoscale(1, 4, 70)
	killed := cart.Pod("n1").OOMKilled("app", -time.Hour)
	pending := cart.AddPod(world.Life{Phase: corev1.PodPending})
	cluster := kubetest.Start(t)
	cluster.Load(t, w)

	pod := &corev1.Pod{ObjectMeta: world.Meta(killed.Object.Name)}
	cluster.Get(t, pod)
	set := &appsv1.ReplicaSet{ObjectMeta: world.Meta(pod.OwnerReferences[0].Name)}
	cluster.Get(t, set)
	if pod.OwnerReferences[0].UID != set.UID || pod.Status.ContainerStatuses[0].RestartCount != 1 {
		t.Errorf("the pod lost its owner or its status: %v", pod)
	}

	stranger, err := dynamic.NewForConfig(cluster.ServiceAccount(t, world.Namespace, "stranger"))
	testenv.Must(t, err)
	_, err = stranger.Resource(corev1.SchemeGroupVersion.WithResource("pods")).List(context.Background(), metav1.ListOptions{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("an account without roles lists pods: %v", err)
	}

	cluster.StartScheduler(t)
	cluster.StartControllers(t, []string{"disruption"})
	testenv.Eventually(t, func() error {
		cluster.Get(t, pending.Object)
		cluster.Get(t, budget)
		if pending.Object.Spec.NodeName != "n1" || budget.Status.CurrentHealthy != 1 {
			return fmt.Errorf("pod on %q, %d healthy", pending.Object.Spec.NodeName, budget.Status.CurrentHealthy)
		}
		return nil
	})
}
