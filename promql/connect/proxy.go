package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"plimsoll.dev/plimsoll/config"
)

const (
	listDeadline   = time.Minute
	probeDeadline  = 10 * time.Second
	probesInFlight = 4
	// failuresNamed keeps the message to a sentence.
	failuresNamed = 3
)

// proxy reaches Services through the API server.
type proxy struct {
	server *url.URL
	client *http.Client
}

func throughProxy(ctx context.Context, settings config.Prometheus, header http.Header, kube *rest.Config) (Endpoint, error) {
	kube = rest.CopyConfig(kube)
	kube.DisableCompression, kube.WarningHandler, kube.QPS = !compresses(settings.Compression, true), rest.NoWarnings{}, -1
	transport, transportErr := rest.TransportFor(kube)
	server, _, err := rest.DefaultServerUrlFor(kube)
	if err = errors.Join(transportErr, err); err != nil {
		return Endpoint{}, fmt.Errorf("cannot use the kubeconfig (%w): check it with kubectl version", err)
	}
	server.User = nil
	p := proxy{server: server, client: &http.Client{Transport: &guard{next: transport, header: header}}}
	if named, ok := settings.ParseService(); ok {
		if _, err := p.probe(ctx, named, ""); err != nil {
			return Endpoint{}, fmt.Errorf("the Service %s %w: check --prometheus-service, or give --prometheus-url", serviceName(named), err)
		}
		return p.endpoint(named), nil
	}
	services, err := listServices(ctx, kube)
	if apierrors.IsForbidden(err) {
		if endpoint, err := p.choose(ctx, usualServices, settings.Selector); err == nil {
			return endpoint, nil
		}
		return Endpoint{}, errors.New("cannot look for Prometheus, because this user may not list Services: give --prometheus-url or --prometheus-service, or grant list on services")
	} else if err != nil {
		return Endpoint{}, fmt.Errorf("cannot look for Prometheus through the API server at %s (%w): check --kubeconfig and --context, or give --prometheus-url", server.Host, err)
	}
	return p.choose(ctx, candidates(services), settings.Selector)
}

func listServices(ctx context.Context, kube *rest.Config) (services []corev1.Service, err error) {
	ctx, cancel := context.WithTimeout(ctx, listDeadline)
	defer cancel()
	client, err := dynamic.NewForConfig(kube)
	if err != nil {
		return nil, err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.Resource(corev1.SchemeGroupVersion.WithResource("services")).List(ctx, options)
	})
	err = pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		services = append(services, corev1.Service{})
		return runtime.DefaultUnstructuredConverter.FromUnstructured(item.(runtime.Unstructured).UnstructuredContent(), &services[len(services)-1])
	})
	return services, err
}

// choose takes the first Service that has cAdvisor's series, or else the first that answers at all.
func (p proxy) choose(ctx context.Context, refs []config.ServiceRef, selector string) (Endpoint, error) {
	if len(refs) == 0 {
		return Endpoint{}, errors.New("no Service looks like Prometheus, Thanos, Mimir or VictoriaMetrics: give --prometheus-url, or --prometheus-service NAMESPACE/NAME:PORT")
	}
	hasUsage, failures := make([]bool, len(refs)), make([]error, len(refs))
	var probes errgroup.Group
	probes.SetLimit(probesInFlight)
	for i, ref := range refs {
		probes.Go(func() error {
			hasUsage[i], failures[i] = p.probe(ctx, ref, selector)
			return nil
		})
	}
	_ = probes.Wait()
	for _, best := range []int{slices.Index(hasUsage, true), slices.Index(failures, nil)} {
		if best >= 0 {
			return p.endpoint(refs[best]), nil
		}
	}
	if slices.ContainsFunc(refs, func(ref config.ServiceRef) bool { return ref.Namespace == "openshift-monitoring" }) {
		return Endpoint{}, errors.New("OpenShift's monitoring wants a token, which the API server's proxy does not pass on: give the route of thanos-querier as --prometheus-url, with a bearer token")
	}
	var tried []string
	for i, ref := range refs[:min(len(refs), failuresNamed)] {
		tried = append(tried, fmt.Sprintf("%s %v", serviceName(ref), failures[i]))
	}
	return Endpoint{}, fmt.Errorf("no Prometheus answers through the API server (%s): mend that, or give --prometheus-url", strings.Join(tried, "; "))
}

func (p proxy) endpoint(ref config.ServiceRef) Endpoint {
	scheme := ""
	if ref.Port == "https" || ref.Port == "443" {
		scheme = "https"
	}
	target := utilnet.JoinSchemeNamePort(scheme, ref.Name, ref.Port)
	return Endpoint{
		URL: p.server.JoinPath("/api/v1/namespaces", ref.Namespace, "services", target, "proxy", ref.Prefix), Client: p.client,
		Description: "the Service " + serviceName(ref) + ", through the API server's proxy",
	}
}

// serviceName is spelled as --prometheus-service takes it.
func serviceName(ref config.ServiceRef) string {
	return ref.Namespace + "/" + strings.TrimSuffix(ref.Name+":"+ref.Port, ":") + ref.Prefix
}

// probe asks by POST, as a run does, because that takes another permission than GET. Its errors follow the Service's name.
func (p proxy) probe(ctx context.Context, ref config.ServiceRef, selector string) (hasUsage bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeDeadline)
	defer cancel()
	form := url.Values{"query": {"count(container_memory_working_set_bytes{" + strings.Trim(selector, "{} ") + "})"}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.endpoint(ref).URL.JoinPath("api/v1/query").String(), strings.NewReader(form.Encode()))
	if err != nil {
		return false, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := p.client.Do(request)
	if err != nil {
		return false, fmt.Errorf("cannot be reached (%w)", errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Status string
		Data   struct{ Result []json.RawMessage }
		// Kind and Message are the API server's own.
		Kind, Message string
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalBytes)).Decode(&answer) // anything else is not Prometheus
	switch {
	case answer.Status == "success" || answer.Status == "error": // the run explains a refused query better
		return len(answer.Data.Result) > 0, nil
	case answer.Kind == "Status" && response.StatusCode == http.StatusForbidden:
		return false, errors.New("needs get and create on services/proxy, which this user lacks")
	case answer.Kind == "Status":
		return false, fmt.Errorf("cannot be reached (%q)", answer.Message)
	case response.StatusCode == http.StatusUnauthorized:
		return false, errors.New("wants credentials, or a tenant in prometheus.headers")
	}
	return false, fmt.Errorf("answers %d, and not as Prometheus does", response.StatusCode)
}
