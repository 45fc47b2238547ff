package connect_test

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/kubetest"
)

var proxyPath = regexp.MustCompile(`^/api/v1/namespaces/([^/]+)/services/([^/]+)/proxy(.*)/api/v1/query$`)

// withBackEnds is a real API server but for the last hop of its proxy, which refuses to go to loopback. A back end is
// true when it has cAdvisor's series. Requests for other Services get the real server's answer.
func withBackEnds(t *testing.T, config *rest.Config, backEnds map[string]bool) *rest.Config {
	target, err := url.Parse(config.Host)
	testenv.Must(t, err)
	apiServer := httputil.NewSingleHostReverseProxy(target)
	apiServer.Transport, err = rest.TransportFor(config)
	testenv.Must(t, err)
	return &rest.Config{Host: serve(t, func(w http.ResponseWriter, r *http.Request) {
		hasUsage, exists := backEnds[proxyPath.ReplaceAllString(r.URL.Path, "$1/$2$3")]
		switch {
		case !exists:
			apiServer.ServeHTTP(w, r)
		case strings.Contains(r.URL.Path, "mimir") && r.Header.Get("X-Scope-OrgID") == "":
			http.Error(w, "no org id", http.StatusUnauthorized)
		case r.FormValue("query") == "up":
			fmt.Fprint(w, r.Header.Get("Accept-Encoding"))
		case hasUsage:
			fmt.Fprint(w, `{"status":"success","data":{"result":[{}]}}`)
		default:
			fmt.Fprint(w, `{"status":"success","data":{"result":[]}}`)
		}
	}).URL}
}

func service(namespace, name, app, component string, ports ...string) *corev1.Service {
	s := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": app, "component": component}}}
	for i, port := range ports {
		s.Spec.Ports = append(s.Spec.Ports, corev1.ServicePort{Name: port, Port: int32(9090 + i)})
	}
	return s
}

func TestPrometheusIsFoundThroughTheAPIServer(t *testing.T) {
	cluster := kubetest.Start(t)
	_, err := open(t, cluster.Config, "")
	wantError(t, err, "no Service looks like Prometheus")

	cluster.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "obs"}},
		service("obs", "a-prometheus-alertmanager", "prometheus", "alertmanager", "http"),
		service("obs", "a-prometheus-node-exporter", "prometheus-node-exporter", "", "http-metrics"),
		service("obs", "kps-kube-prometheus-stack-prometheus", "kube-prometheus-stack-prometheus", "", "reloader-web", "http-web"),
		service("obs", "metrics", "prometheus", "server", ""),
		service("obs", "thanos-query", "", "", "grpc", "http"),
		service("obs", "mimir-query-frontend", "mimir", "query-frontend", "http-metrics", "grpc"),
		service("obs", "vmselect-main", "vmselect", "monitoring", "http"),
		service("obs", "vmsingle-main", "vmsingle", "monitoring", "https"))
	const stack, thanos, mimir = "obs/kps-kube-prometheus-stack-prometheus:http-web", "obs/thanos-query:http", "obs/mimir-query-frontend:http-metrics/prometheus"
	for _, c := range []struct {
		lines, want string
		backEnds    map[string]bool
	}{
		{"", stack, map[string]bool{stack: true, "obs/a-prometheus-alertmanager:http": true, "obs/a-prometheus-node-exporter:http-metrics": true}},
		{"", thanos, map[string]bool{stack: true, thanos: true}},
		{"", stack, map[string]bool{stack: true, thanos: false}},
		{"", "obs/metrics:9090", map[string]bool{"obs/metrics:9090": false}},
		{"", stack, map[string]bool{stack: true, mimir: true}},
		{"headers: {X-Scope-OrgID: a}", mimir, map[string]bool{stack: true, mimir: true}},
		{"", "obs/vmselect-main:http/select/0/prometheus", map[string]bool{"obs/vmselect-main:http/select/0/prometheus": true}},
		{"", "obs/vmsingle-main:https", map[string]bool{"obs/https:vmsingle-main:https": true}},
		{"service: obs/odd:80/prom/", "obs/odd:80/prom", map[string]bool{stack: true, "obs/odd:80/prom": false}},
	} {
		endpoint := mustOpen(t, withBackEnds(t, cluster.Config, c.backEnds), c.lines)
		if encoding, err := post(endpoint); !strings.Contains(endpoint.Description, " "+c.want+",") || encoding != "gzip" {
			t.Errorf("found %s and asked for %q, %v; want %s", endpoint.Description, encoding, err, c.want)
		}
	}

	_, err = open(t, cluster.Config, "")
	wantError(t, err, thanos+" cannot be reached")
	_, err = open(t, withBackEnds(t, cluster.Config, map[string]bool{mimir: true}), "service: "+mimir)
	wantError(t, err, "a tenant in prometheus.headers")

	stranger := cluster.ServiceAccount(t, "obs", "stranger")
	_, err = open(t, stranger, "")
	wantError(t, err, "may not list Services")
	_, err = open(t, stranger, "service: "+stack)
	wantError(t, err, "get and create on services/proxy")
	if found := mustOpen(t, withBackEnds(t, stranger, map[string]bool{"monitoring/prometheus-server:80": true}), ""); !strings.Contains(found.Description, "prometheus-server") {
		t.Errorf("without a list, found %s", found.Description)
	}

	cluster.Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "openshift-monitoring"}}, service("openshift-monitoring", "thanos-querier", "", "", "web"))
	_, err = open(t, cluster.Config, "")
	wantError(t, err, "the route of thanos-querier")
}
