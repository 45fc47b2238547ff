package config

import "plimsoll.dev/plimsoll/usage"

// HoursPerMonth is a twelfth of a year.
const HoursPerMonth = 730

// Prices turns resources into money, in any one currency.
type Prices struct {
	// CPU is per core-hour, and Memory per GiB-hour.
	CPU    float64 `json:"cpu"`
	Memory float64 `json:"memory"`
}

func defaultPrices() Prices { return Prices{CPU: 0.032, Memory: 0.004} }

// Hourly is what an hour of the resources costs.
func (p Prices) Hourly(cpu usage.Cores, memory usage.Bytes) float64 {
	return p.CPU*float64(cpu) + p.Memory*float64(memory)/float64(usage.GiB)
}

func (p Prices) validate(found *problems) {
	found.within("prices.cpu (--cpu-price)", p.CPU, 0, 1e9)
	found.within("prices.memory (--memory-price)", p.Memory, 0, 1e9)
}
