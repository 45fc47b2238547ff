// Package promtest serves a world's series from real Prometheus and VictoriaMetrics servers.
package promtest

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/world"
)

// Version names the program of a major version of Prometheus.
type Version string

// The versions that are tested against.
const (
	V2 Version = "prometheus"
	V3 Version = "prometheus3"
)

// Server is a running server that answers PromQL.
type Server struct {
	*testenv.Process
	// URL is http://127.0.0.1:PORT.
	URL string
}

// Start serves the world from Prometheus 2, with extra flags such as --query.max-samples=5000.
func Start(t testenv.TB, w *world.World, flags ...string) *Server {
	t.Helper()
	return V2.Start(t, w, flags...)
}

// Start serves the world from this version of Prometheus.
func (v Version) Start(t testenv.TB, w *world.World, flags ...string) *Server {
	t.Helper()
	dir := testenv.Dir(t)
	_, err := w.WriteBlock(dir)
	testenv.Must(t, err)
	return v.Serve(t, dir, flags...)
}

// Serve runs Prometheus over the blocks in dataDir. It scrapes and deletes nothing.
func (v Version) Serve(t testenv.TB, dataDir string, flags ...string) *Server {
	t.Helper()
	address := testenv.Address(testenv.FreePort(t))
	own := []string{
		"--config.file=" + os.DevNull, "--web.listen-address=" + address,
		"--storage.tsdb.path=" + dataDir, "--storage.tsdb.retention.time=100y",
	}
	return start(t, string(v), address, "/-/ready", append(own, flags...))
}

// StartPushgateway runs an empty Pushgateway.
func StartPushgateway(t testenv.TB) *Server {
	t.Helper()
	address := testenv.Address(testenv.FreePort(t))
	return start(t, "prometheus-pushgateway", address, "/-/ready", []string{"--web.listen-address=" + address, "--persistence.file="})
}

func start(t testenv.TB, program, address, readyPath string, args []string) *Server {
	t.Helper()
	s := &Server{URL: "http://" + address, Process: testenv.Start(t, exec.Command(testenv.Program(t, program), args...))}
	s.WaitUntil(t, testenv.Answers(http.DefaultClient, s.URL+readyPath))
	return s
}

// StartVictoriaMetrics serves the world from a single-node VictoriaMetrics.
func StartVictoriaMetrics(t testenv.TB, w *world.World, flags ...string) *Server {
	t.Helper()
	address := testenv.Address(testenv.FreePort(t))
	own := []string{
		"-httpListenAddr=" + address, "-storageDataPath=" + testenv.Dir(t), "-retentionPeriod=100y",
		"-memory.allowedBytes=512MB",
	}
	s := start(t, "victoria-metrics", address, "/health", append(own, flags...))

	var lines bytes.Buffer
	for _, series := range w.Series() {
		testenv.Must(t, writeImportLine(&lines, series))
	}
	reply, err := http.Post(s.URL+"/api/v1/import", "application/json", &lines)
	testenv.Must(t, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusNoContent {
		t.Fatalf("VictoriaMetrics refused the import with %s\n%s", reply.Status, s.Log())
	}
	// New samples stay invisible for a few seconds unless they are flushed.
	s.WaitUntil(t, testenv.Answers(http.DefaultClient, s.URL+"/internal/force_flush"))
	return s
}

func writeImportLine(out io.Writer, series world.Series) error {
	line := struct {
		Metric     map[string]string `json:"metric"`
		Timestamps []int64           `json:"timestamps"`
		Values     []float64         `json:"values"`
	}{Metric: series.Labels.Map()}
	for t, v := range series.Samples {
		if !math.IsNaN(v) && !math.IsInf(v, 0) { // JSON has neither
			line.Timestamps, line.Values = append(line.Timestamps, t), append(line.Values, v)
		}
	}
	if len(line.Values) == 0 {
		return nil
	}
	return json.NewEncoder(out).Encode(line)
}
