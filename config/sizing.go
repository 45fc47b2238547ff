package config

// Strategy is how usage becomes a request.
type Strategy string

// The strategies.
const (
	Balanced   Strategy = "balanced"
	VPA        Strategy = "vpa"
	Percentile Strategy = "percentile"
)

// Sizing says how requests and limits are chosen.
type Sizing struct {
	Strategy Strategy `json:"strategy"`
	// CPURisk is the share of time that usage may exceed the request.
	CPURisk float64 `json:"cpuRisk"`
	// Threshold is the share by which advice must move before it changes.
	Threshold float64 `json:"threshold"`
}

func defaultSizing() Sizing { return Sizing{Strategy: Balanced, CPURisk: 0.02, Threshold: 0.1} }

func (s Sizing) validate(p *problems) {
	p.require(s.Strategy == Balanced || s.Strategy == VPA || s.Strategy == Percentile,
		"sizing.strategy (--strategy) is %q: choose balanced, vpa or percentile", s.Strategy)
	p.within("sizing.cpuRisk", s.CPURisk, 0.0001, 0.5)
	p.within("sizing.threshold", s.Threshold, 0, 1)
}
