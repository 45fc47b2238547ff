package connect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/config"
)

// product is how the usual charts and operators name a server that answers PromQL.
type product struct {
	// names are matched against the end of a Service's name, and against its name, app and component labels.
	names  []string
	prefix string
}

// products has the long-term stores first: they keep more history than a Prometheus beside them.
var products = []product{
	{names: []string{"thanos-query-frontend", "thanos-query", "thanos-querier"}},
	{names: []string{"mimir-query-frontend", "cortex-query-frontend", "mimir-gateway", "mimir-nginx"}, prefix: "/prometheus"},
	{names: []string{"vmselect"}, prefix: "/select/0/prometheus"},
	{names: []string{"vmsingle", "victoria-metrics-single", "victoria-metrics-single-server", "victoria-metrics"}},
	{names: []string{"prometheus", "prometheus-server", "prometheus-k8s", "prometheus-operated", "prometheus-service"}},
}

// usualServices is where to look for a user who may not list Services.
var usualServices = []config.ServiceRef{
	{Namespace: "monitoring", Name: "prometheus-operated", Port: "9090"},
	{Namespace: "monitoring", Name: "prometheus-k8s", Port: "9090"},
	{Namespace: "monitoring", Name: "prometheus-server", Port: "80"},
	{Namespace: "prometheus", Name: "prometheus-operated", Port: "9090"},
	{Namespace: "prometheus", Name: "prometheus-server", Port: "80"},
	{Namespace: "cattle-monitoring-system", Name: "prometheus-operated", Port: "9090"},
}

// candidates is the Services that may be Prometheus, the likeliest first.
func candidates(services []corev1.Service) (found []config.ServiceRef) {
	slices.SortFunc(services, func(a, b corev1.Service) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	for _, p := range products {
		for i := range services {
			s := &services[i]
			if port := httpPort(s); port != "" && p.matches(s) {
				found = append(found, config.ServiceRef{Namespace: s.Namespace, Name: s.Name, Port: port, Prefix: p.prefix})
			}
		}
	}
	return found
}

func (p product) matches(s *corev1.Service) bool {
	app := cmp.Or(s.Labels["app.kubernetes.io/name"], s.Labels["app"])
	component := cmp.Or(s.Labels["app.kubernetes.io/component"], s.Labels["component"])
	// The old Prometheus chart labels its exporters and its Alertmanager as prometheus too.
	if !slices.Contains([]string{"", "server", "prometheus", "monitoring"}, component) {
		app += "-" + component
	}
	return slices.ContainsFunc(p.names, func(name string) bool {
		return app == name || s.Name == name || strings.HasSuffix(s.Name, "-"+name)
	})
}

// httpPort prefers the port with a name for the API to the others, which are gRPC, a reloader or a sidecar.
func httpPort(s *corev1.Service) string {
	if s.Spec.Type == corev1.ServiceTypeExternalName || len(s.Spec.Ports) == 0 {
		return ""
	}
	names := []string{"web", "http-web", "http", "http-metrics", "https"}
	i := slices.IndexFunc(s.Spec.Ports, func(port corev1.ServicePort) bool { return slices.Contains(names, port.Name) })
	port := s.Spec.Ports[max(i, 0)]
	return cmp.Or(port.Name, strconv.Itoa(int(port.Port)))
}
