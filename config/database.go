package config

import "time"

// Database says where results and history are kept.
type Database struct {
	// URL is empty to keep nothing.
	URL string `json:"url"`
	// RetryFor is how long a restarting or full server is waited for.
	RetryFor Duration `json:"retryFor"`
	// KeepRuns is how long the record of a run stays, and KeepChanges that of a change of advice. Zero is for ever.
	KeepRuns    Duration `json:"keepRuns"`
	KeepChanges Duration `json:"keepChanges"`
}

func defaultDatabase() Database {
	return Database{RetryFor: Duration(30 * time.Second), KeepRuns: 90 * Day, KeepChanges: 400 * Day}
}

func (d Database) validate(p *problems) {
	p.require(d.RetryFor <= Duration(time.Hour), "database.retryFor is %v: give at most 1h", d.RetryFor)
}
