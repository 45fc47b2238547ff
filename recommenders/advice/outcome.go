package advice

import "time"

// Outcome is how a workload has fared since it began to run with advice.
type Outcome struct {
	// Revision is the advice that was applied, and Since the clock of the run that noticed.
	Revision string    `json:"revision"`
	Since    time.Time `json:"since"`
	Before   Health    `json:"before"`
	// After is null until there is history from after Since.
	After     *Health `json:"after"`
	Regressed bool    `json:"regressed"`
	// MonthlySavings is realised: the cost before, less the cost since.
	MonthlySavings *float64 `json:"monthlySavings"`
}

// Health is what is compared before and after a change.
type Health struct {
	Hours          int      `json:"hours"`
	OOMKillsPerDay float64  `json:"oomKillsPerDay"`
	Throttled      *float64 `json:"throttled"`
	MeanReplicas   float64  `json:"meanReplicas"`
	MonthlyCost    float64  `json:"monthlyCost"`
}
