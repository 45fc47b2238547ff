package config

import (
	"fmt"
	"maps"
	"slices"

	"plimsoll.dev/plimsoll/usage"
)

// HoursPerMonth is a twelfth of a year.
const HoursPerMonth = 730

// Prices turns resources into money, in any one currency.
type Prices struct {
	// CPU is per core-hour, and Memory per GiB-hour.
	CPU    float64 `json:"cpu"`
	Memory float64 `json:"memory"`
	// InstanceTypes and Pools give the price of one node for an hour, by name. They do not price workloads.
	InstanceTypes map[string]float64 `json:"instanceTypes"`
	Pools         map[string]float64 `json:"pools"`
}

func defaultPrices() Prices { return Prices{CPU: 0.032, Memory: 0.004} }

// Hourly is what an hour of the resources costs.
func (p Prices) Hourly(cpu usage.Cores, memory usage.Bytes) float64 {
	return p.CPU*float64(cpu) + p.Memory*float64(memory)/float64(usage.GiB)
}

// NodeHourly is what an hour of a node costs: its pool's price, else its instance type's, else that of its resources.
func (p Prices) NodeHourly(pool, instanceType string, cpu usage.Cores, memory usage.Bytes) float64 {
	if price, ok := p.Pools[pool]; ok {
		return price
	}
	if price, ok := p.InstanceTypes[instanceType]; ok {
		return price
	}
	return p.Hourly(cpu, memory)
}

func (p Prices) validate(found *problems) {
	found.within("prices.cpu (--cpu-price)", p.CPU, 0, 1e9)
	found.within("prices.memory (--memory-price)", p.Memory, 0, 1e9)
	each := func(key string, prices map[string]float64) {
		for _, name := range slices.Sorted(maps.Keys(prices)) {
			found.within(fmt.Sprintf("prices.%s[%q]", key, name), prices[name], 0, 1e9)
		}
	}
	each("instanceTypes", p.InstanceTypes)
	each("pools", p.Pools)
}
