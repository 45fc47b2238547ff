package config

import (
	"time"

	"github.com/prometheus/common/model"
)

// ReadPath is how samples leave Prometheus.
type ReadPath string

// The read paths.
const (
	ReadAuto   ReadPath = "auto"
	ReadPromQL ReadPath = "promql"
	ReadRemote ReadPath = "remote"
)

// History says how much usage to read, and how.
type History struct {
	Window Duration `json:"window"`
	Read   ReadPath `json:"read"`
	// Startup is how long after a container's start its CPU samples are kept apart.
	Startup Duration `json:"startup"`

	// Concurrency bounds the requests in flight.
	Concurrency int `json:"concurrency"`
	// MaxSamples is how many samples one PromQL answer is planned to hold.
	MaxSamples int `json:"maxSamples"`
	// Timeout gives up on a request that has sent nothing for so long.
	Timeout Duration `json:"timeout"`

	// Overlap is how late a sample may arrive: an hour is stored only once it is this far in the past.
	Overlap Duration `json:"overlap"`
	// Retention is how long stored history is kept, and GoneAfter how long that of a workload or container that is gone.
	// Neither cuts into the window.
	Retention Duration `json:"retention"`
	GoneAfter Duration `json:"goneAfter"`

	Metrics MetricNames `json:"metrics"`
	Labels  LabelNames  `json:"labels"`
}

// MetricNames names the series that are read.
type MetricNames struct {
	CPU              string `json:"cpu"`
	Memory           string `json:"memory"`
	StartTime        string `json:"startTime"`
	Periods          string `json:"periods"`
	ThrottledPeriods string `json:"throttledPeriods"`
	// StatePrefix starts the names of kube-state-metrics's series.
	StatePrefix string `json:"statePrefix"`
}

// LabelNames names the labels of cAdvisor's series and, under State, those of kube-state-metrics's.
type LabelNames struct {
	ObjectLabels
	State ObjectLabels `json:"state"`
	// Clusters are the labels that tell clusters apart. Several values of one end the run, unless the selector names it.
	Clusters []string `json:"clusters"`
}

// ObjectLabels are the labels that say which container a series is about.
type ObjectLabels struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
}

func defaultHistory() History {
	usual := ObjectLabels{Namespace: "namespace", Pod: "pod", Container: "container"}
	return History{
		Window: 14 * Day, Read: ReadAuto, Startup: Duration(5 * time.Minute),
		Concurrency: 3, MaxSamples: 1_000_000, Timeout: Duration(45 * time.Second),
		Overlap: Duration(30 * time.Minute), Retention: 90 * Day, GoneAfter: 30 * Day,
		Metrics: MetricNames{
			CPU: "container_cpu_usage_seconds_total", Memory: "container_memory_working_set_bytes",
			StartTime: "container_start_time_seconds", Periods: "container_cpu_cfs_periods_total",
			ThrottledPeriods: "container_cpu_cfs_throttled_periods_total", StatePrefix: "kube_",
		},
		Labels: LabelNames{
			ObjectLabels: usual, State: usual,
			Clusters: []string{
				"cluster", "cluster_name", "cluster_id", "clusterName", "k8s_cluster", "k8s_cluster_name", "kube_cluster", "kubernetes_cluster",
			},
		},
	}
}

func (h History) validate(p *problems) {
	p.require(h.Window > 0 && h.Window <= 400*Day, "history.window (--history) is %s: give up to 400d, such as 14d", h.Window)
	p.require(h.Read == ReadAuto || h.Read == ReadPromQL || h.Read == ReadRemote,
		"history.read (--read) is %q: choose auto, promql or remote", h.Read)
	p.require(h.Startup >= 0 && h.Startup.Std() <= time.Hour, "history.startup is %s: give up to 1h, such as 5m", h.Startup)
	p.within("history.concurrency", float64(h.Concurrency), 1, 64)
	p.require(h.MaxSamples >= 1000 && h.MaxSamples <= 50_000_000,
		"history.maxSamples is %d: give a number from 1000 to 50000000", h.MaxSamples)
	p.require(h.Timeout > 0, "history.timeout must be above zero, such as 45s")
	p.require(h.Overlap >= 0 && h.Overlap <= 7*Day, "history.overlap is %s: give up to 7d, such as 30m", h.Overlap)
	p.require(h.Retention > 0, "history.retention must be above zero, such as 90d")
	p.require(h.GoneAfter > 0, "history.goneAfter must be above zero, such as 30d")

	name := func(key, value string) {
		p.require(model.UTF8Validation.IsValidLabelName(value), "history.%s is %q: give a name, or leave the key out", key, value)
	}
	name("metrics.cpu", h.Metrics.CPU)
	name("metrics.memory", h.Metrics.Memory)
	name("metrics.startTime", h.Metrics.StartTime)
	name("metrics.periods", h.Metrics.Periods)
	name("metrics.throttledPeriods", h.Metrics.ThrottledPeriods)
	object := func(key string, labels ObjectLabels) {
		name(key+"namespace", labels.Namespace)
		name(key+"pod", labels.Pod)
		name(key+"container", labels.Container)
	}
	object("labels.", h.Labels.ObjectLabels)
	object("labels.state.", h.Labels.State)
	for _, label := range h.Labels.Clusters {
		name("labels.clusters", label)
	}
}
