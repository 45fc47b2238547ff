package fleet

import (
	"net/http"
	"net/url"
	"testing"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/cluster/load"
	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/history"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/promql"
	"plimsoll.dev/plimsoll/usage"
)

// BenchmarkRead is the read alone and in this process, for use with -cpuprofile and -memprofile.
func BenchmarkRead(b *testing.B) {
	s := serve(b, open(b, 1))
	snapshot, err := load.File(s.fleet.ClusterFile, cluster.Grouping{})
	testenv.Must(b, err)
	base, err := url.Parse(s.URL)
	testenv.Must(b, err)
	for _, path := range []config.ReadPath{config.ReadRemote, config.ReadPromQL} {
		b.Run(string(path), func(b *testing.B) {
			settings := config.Default().History
			settings.Window, settings.Read = Days*config.Day, path
			client, err := promql.NewClient(base, &http.Client{Transport: &http.Transport{DisableCompression: true}}, "", settings)
			testenv.Must(b, err)
			loader := history.Loader{Client: client, Settings: settings, Now: s.fleet.Now}
			before := s.serverCPU()
			for b.Loop() {
				outcome, err := loader.Each(b.Context(), snapshot, snapshot.Workloads, func(*cluster.Workload, usage.History) {})
				if err != nil || outcome.Partial {
					b.Fatal(err, outcome.Warnings)
				}
				b.ReportMetric(float64(outcome.Stats.Queries), "queries")
				b.ReportMetric(float64(outcome.Stats.Bytes)/1e6, "MB")
			}
			b.ReportMetric((s.serverCPU()-before).Seconds()/float64(b.N), "server-CPU-s")
		})
	}
}
