package connect_test

import (
	"bytes"
	"encoding/base64"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"k8s.io/apimachinery/pkg/util/diff"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/history"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/promql/connect"
	"plimsoll.dev/plimsoll/usage"
)

// shop has what back ends tend to disagree on. Each pod of cart uses half a core.
func shop(clusterName string, peak float64) *world.World {
	w := world.New(2)
	w.Scrape, w.ExternalLabels = 30*time.Second, world.Labels{"cluster": clusterName}
	w.Nodes(1)
	cart := w.Deployment("cart", 2, world.Limited(world.Container("app", "1", "1Gi"), "", "1Gi"))
	cart.AddPod(world.Life{End: -world.Day}).Use(0.5, 400*world.Mi)
	cart.AddPod(world.Life{Start: -world.Day, Revision: 2}).Use(0.5, 300*world.Mi)
	doubled := cart.AddPod(world.Life{Revision: 2})
	memory := func(t time.Duration) float64 {
		if t == -7*time.Hour { // on the hour, where servers differ on which range has it
			return peak
		}
		return 300 * world.Mi
	}
	for _, copy := range []world.Labels{nil, {"job": "second"}, {"prometheus_replica": "b"}} {
		doubled.Record(world.Usage{CPU: world.Const(0.5), Memory: memory, Labels: copy})
	}
	for _, parent := range []string{world.PodCgroup, "POD"} {
		doubled.Record(world.Usage{Container: parent, CPU: world.Const(3), Memory: world.Const(5 * world.Gi)})
	}

	kills := []time.Duration{-30 * time.Hour, -20*time.Hour - 10*time.Minute, -20 * time.Hour}
	killed := w.Deployment("leaky", 1, world.Limited(world.Container("app", "1", "512Mi"), "", "512Mi")).Pod("n1").OOMKilled("app", kills...)
	for i, start := range slices.Concat([]time.Duration{-w.History}, kills) {
		run := world.Usage{CPU: world.Const(0.25), Memory: world.Const(500 * world.Mi), Start: start}
		if i < len(kills) {
			run.End = kills[i] + 4*time.Minute // a dead container's series lingers
		}
		killed.Record(run)
	}
	return w
}

var (
	east        = sync.OnceValue(func() *world.World { return shop("east", 900*world.Mi) })
	prometheus2 = testenv.Shared(func(t testenv.TB) string { return promtest.V2.Start(t, east()).URL })
	prometheus3 = testenv.Shared(func(t testenv.TB) string { return promtest.V3.Start(t, east()).URL })
)

// example is the settings that the docs give under a heading, aimed at a server and at files of the test's.
func example(t *testing.T, heading, address string, files map[string]string) config.Settings {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "backends.md"))
	testenv.Must(t, err)
	text := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```yaml\n(.*?)```").FindStringSubmatch(string(page))[1]
	text = regexp.MustCompile(`https?://[^/\s]+`).ReplaceAllString(text, address)
	text = regexp.MustCompile(`File: \S+`).ReplaceAllStringFunc(text, func(path string) string { return "File: " + files[filepath.Base(path)] })
	settings := config.Default()
	testenv.Must(t, settings.ReadFile(file(t, text)))
	testenv.Must(t, settings.Validate())
	settings.History.Window = 2 * config.Day
	return settings
}

// readShop is what a run does, from settings to histories by workload.
func readShop(t *testing.T, settings config.Settings) (map[string]usage.History, config.ReadPath, error) {
	t.Helper()
	var objects bytes.Buffer
	testenv.Must(t, east().WriteClusterFile(&objects))
	snapshot, err := load.Read(&objects, settings.Grouping)
	testenv.Must(t, err)
	endpoint, err := connect.Open(t.Context(), settings.Prometheus, nil)
	if err != nil {
		return nil, "", err
	}
	client, err := promql.NewClient(endpoint.URL, endpoint.Client, settings.Prometheus.Selector, settings.History)
	testenv.Must(t, err)
	client.Backoff = time.Millisecond
	var mutex sync.Mutex
	histories := map[string]usage.History{}
	loader := history.Loader{Client: client, Settings: settings.History, Now: east().Now}
	read, err := loader.Each(t.Context(), snapshot, snapshot.Workloads, func(w *cluster.Workload, h usage.History) {
		mutex.Lock()
		defer mutex.Unlock()
		histories[w.Name] = h
	})
	for _, warning := range read.Warnings {
		t.Log(warning)
	}
	return histories, read.Stats.Path, err
}

// facts is what is known of a workload's history from how its world was made.
type facts struct {
	Hours, PodHours, PeakHours, OOMKills int
	MaxCPU                               usage.Millicores
	Peak                                 usage.Bytes
	Partial                              bool
}

func factsOf(h usage.History) facts {
	f := facts{PodHours: int(math.Round(h.PodHours())), Partial: h.Partial}
	for _, c := range h.Container("app") {
		f.Hours++
		f.MaxCPU = max(f.MaxCPU, c.Steady.Max.Milli(), c.Starting.Max.Milli())
		if peak := c.PeakMemory().Bytes; peak > f.Peak {
			f.Peak, f.PeakHours = peak, 1
		} else if peak == f.Peak {
			f.PeakHours++
		}
		for _, kills := range c.OOMKills {
			f.OOMKills += int(kills.Count)
		}
	}
	return f
}

// wantTheShop requires the known facts, and to the last bucket what Prometheus 2 gives by remote read.
func wantTheShop(t *testing.T, settings config.Settings, path config.ReadPath) {
	t.Helper()
	got, used, err := readShop(t, settings)
	if err != nil || used != path {
		t.Fatalf("read by %q, want %q: %v", used, path, err)
	}
	reference, _, err := readShop(t, example(t, "Prometheus", prometheus2(t), nil))
	testenv.Must(t, err)
	for name, want := range map[string]facts{
		"cart":  {Hours: 48, PodHours: 96, MaxCPU: 500, Peak: 900 * usage.MiB, PeakHours: 1},
		"leaky": {Hours: 48, PodHours: 48, MaxCPU: 250, Peak: 500 * usage.MiB, PeakHours: 48, OOMKills: 3},
	} {
		h := got[name].Within(reference[name].Window)
		if factsOf(h) != want {
			t.Errorf("%s has %+v, want %+v", name, factsOf(h), want)
		} else if !reflect.DeepEqual(h.Slices[1:], reference[name].Slices[1:]) { // the first hour depends on what precedes the window
			t.Errorf("%s differs from Prometheus 2's:\n%.3000s", name, diff.Diff(reference[name].Slices[1:], h.Slices[1:]))
		}
	}
}

func TestRealPrometheus(t *testing.T) {
	for version, address := range map[string]string{"2": prometheus2(t), "3": prometheus3(t)} {
		for _, path := range []config.ReadPath{config.ReadRemote, config.ReadPromQL} {
			t.Run(version+"/"+string(path), func(t *testing.T) {
				settings := example(t, "Prometheus", address, nil)
				settings.History.Read = path
				wantTheShop(t, settings, path)
			})
		}
	}
}

func TestRealVictoriaMetrics(t *testing.T) {
	wantTheShop(t, example(t, "VictoriaMetrics", promtest.StartVictoriaMetrics(t, east()).URL, nil), config.ReadPromQL)
}

func (s *standIn) start(t *testing.T, upstream string) string {
	return serve(t, s.handler(t, upstream).ServeHTTP).URL
}

// wantLimitMet guards against a limit that the test's world never reaches.
func (s *standIn) wantLimitMet(t *testing.T) {
	if t.Helper(); s.refused.Load() == 0 {
		t.Error("no answer was too large")
	}
}

func wantRefused(t *testing.T, settings config.Settings, message string) {
	t.Helper()
	_, _, err := readShop(t, settings)
	wantError(t, err, message)
}

func TestThanos(t *testing.T) {
	thanos := &standIn{rules: []rule{only(), header("THANOS-TENANT", "shop", http.StatusBadRequest), rawOnly(t)}}
	wantTheShop(t, example(t, "Thanos", thanos.start(t, prometheus3(t)), nil), config.ReadPromQL)

	broken := &standIn{rules: append(thanos.rules, deadStore(east().At(-2*time.Hour)))}
	histories, _, err := readShop(t, example(t, "Thanos", broken.start(t, prometheus3(t)), nil))
	if err == nil && (len(histories) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(histories)), func(h usage.History) bool { return !h.Partial })) {
		t.Errorf("a dead store went unnoticed: cart has %+v", factsOf(histories["cart"]))
	}
}

func TestMimir(t *testing.T) {
	mimir := &standIn{
		prefix: "/prometheus", tooLarge: "the query exceeded the maximum number of chunks (limit: 2000000 chunks) (err-mimir-max-chunks-per-query)",
		rules: []rule{
			header("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("plimsoll:"+password)), http.StatusUnauthorized),
			header("X-Scope-OrgID", "shop", http.StatusUnauthorized), only("read"), everyNth(7, "too many outstanding requests"),
		},
	}
	files := map[string]string{"password": file(t, password)}
	settings := example(t, "Mimir", mimir.start(t, prometheus3(t)), files)
	settings.History.Read = config.ReadPromQL
	wantTheShop(t, settings, config.ReadPromQL)
	mimir.wantLimitMet(t)
	wantTheShop(t, example(t, "Mimir", (&standIn{prefix: mimir.prefix, rules: mimir.rules}).start(t, prometheus3(t)), files), config.ReadRemote)

	noPrefix := settings
	noPrefix.Prometheus.URL = strings.TrimSuffix(settings.Prometheus.URL, mimir.prefix)
	wantRefused(t, noPrefix, "path prefix")
	settings.Prometheus.Headers = nil
	wantRefused(t, settings, "401")
}

func TestASignInPageIsNamedAtOnce(t *testing.T) {
	var queries atomic.Int32
	gateway := serve(t, func(w http.ResponseWriter, r *http.Request) {
		queries.Add(1)
		http.Redirect(w, r, "/login", http.StatusFound)
	})
	wantRefused(t, example(t, "Prometheus", gateway.URL, nil), "credentials if it is a sign-in page")
	if queries.Load() != 1 {
		t.Errorf("asked %d times", queries.Load())
	}
}

func TestOpenShift(t *testing.T) {
	querier := &standIn{rules: []rule{header("Authorization", "Bearer "+password, http.StatusUnauthorized), only(), rawOnly(t)}}
	address, ca := serveTLS(t, querier.handler(t, prometheus3(t)))
	settings := example(t, "OpenShift", address, map[string]string{"token": file(t, password), "service-ca.crt": ca})
	wantTheShop(t, settings, config.ReadPromQL)
	settings.Prometheus.TLS.CAFile = ""
	wantRefused(t, settings, "is not trusted")
}

func TestAmazon(t *testing.T) {
	key := aws.Credentials{AccessKeyID: "AKIDEXAMPLE", SecretAccessKey: password, SessionToken: "session"}
	t.Setenv("AWS_ACCESS_KEY_ID", key.AccessKeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", key.SecretAccessKey)
	t.Setenv("AWS_SESSION_TOKEN", key.SessionToken)
	workspace := &standIn{
		prefix: "/workspaces/ws-1234", tooLarge: "query processing would load too many samples into memory in query execution",
		rules: []rule{signedForAmazon(key, "eu-west-1"), only(), queryLimits(95*world.Day, false), everyNth(11, `{"message":"Rate exceeded"}`)},
	}
	settings := example(t, "Amazon", workspace.start(t, prometheus2(t)), nil)
	settings.History.Window = 100 * config.Day
	wantTheShop(t, settings, config.ReadPromQL)
	workspace.wantLimitMet(t)
	settings.Prometheus.SigV4.Region = "us-east-1"
	wantRefused(t, settings, "403")
}

func TestGoogle(t *testing.T) {
	project := shop("west", 2*world.Gi)
	project.AddSeries(east().Series()...)
	monitoring := &standIn{
		prefix: "/v1/projects/my-project/location/global/prometheus",
		rules:  []rule{header("Authorization", "Bearer "+password, http.StatusUnauthorized), only(), knownParameters, queryLimits(730*world.Day, false)},
	}
	settings := example(t, "Google", monitoring.start(t, promtest.V2.Start(t, project).URL), map[string]string{"key.json": googleKey(t)})
	wantTheShop(t, settings, config.ReadPromQL)

	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", settings.Prometheus.Google.CredentialsFile)
	settings.Prometheus.Google.CredentialsFile, settings.Prometheus.Selector = "", ""
	wantRefused(t, settings, `--prometheus-selector 'cluster="east"'`)
}

func TestAzure(t *testing.T) {
	workspace := &standIn{
		rules:  []rule{header("Authorization", "Bearer "+password, http.StatusUnauthorized), only(), queryLimits(32*world.Day, true)},
		recase: anyCase(),
	}
	settings := example(t, "Azure", workspace.start(t, prometheus2(t)), map[string]string{"client-secret": file(t, password)})
	azure := settings.Prometheus.Azure
	azure.AuthorityHost, azure.CAFile = entra(t)
	settings.History.Window = 40 * config.Day
	wantTheShop(t, settings, config.ReadPromQL)
	azure.ClientSecretFile = file(t, "wrong")
	wantRefused(t, settings, "the issuer answered 401): check prometheus.azure")
}
