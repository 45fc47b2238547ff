package config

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
}

func defaultHistory() History { return History{Window: 14 * Day, Read: ReadAuto} }

func (h History) validate(p *problems) {
	p.require(h.Window > 0 && h.Window <= 400*Day, "history.window (--history) is %s: give up to 400d, such as 14d", h.Window)
	p.require(h.Read == ReadAuto || h.Read == ReadPromQL || h.Read == ReadRemote,
		"history.read (--read) is %q: choose auto, promql or remote", h.Read)
}
