package config

// Nodes says how node pools are planned.
type Nodes struct {
	// PoolLabel names the node label that tells pools apart, in place of the well-known ones.
	PoolLabel string `json:"poolLabel"`
}

func defaultNodes() Nodes { return Nodes{} }

func (Nodes) validate(*problems) {}
