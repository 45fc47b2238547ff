package config

// AutoscalerStrategy is how an autoscaler's settings are chosen.
type AutoscalerStrategy string

// The autoscaler strategies.
const (
	Replay AutoscalerStrategy = "replay"
	Crane  AutoscalerStrategy = "crane"
)

// Autoscaler says how replica counts are advised.
type Autoscaler struct {
	Strategy AutoscalerStrategy `json:"strategy"`
}

func defaultAutoscaler() Autoscaler { return Autoscaler{Strategy: Replay} }

func (a Autoscaler) validate(p *problems) {
	p.require(a.Strategy == Replay || a.Strategy == Crane,
		"autoscaler.strategy (--autoscaler-strategy) is %q: choose replay or crane", a.Strategy)
}
