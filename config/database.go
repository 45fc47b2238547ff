package config

// Database says where results and history are kept.
type Database struct {
	// URL is empty to keep nothing.
	URL string `json:"url"`
}

func defaultDatabase() Database { return Database{} }

func (Database) validate(*problems) {}
