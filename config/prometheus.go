package config

// Prometheus says how to reach the server.
type Prometheus struct {
	// URL is empty to find the usual Services through the API server.
	URL string `json:"url"`
	// Selector is added to every query, such as cluster="east".
	Selector string `json:"selector"`
}

func defaultPrometheus() Prometheus { return Prometheus{} }

func (Prometheus) validate(*problems) {}
