// Package connect turns settings into an HTTP client that reaches Prometheus and is let in.
package connect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	promconfig "github.com/prometheus/common/config"
	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/config"
)

// Endpoint is a server and the way to it.
type Endpoint struct {
	// URL is what comes before /api/v1. It has no user, query or trailing slash, and is safe to print.
	URL *url.URL
	// Client adds the credentials, and has no timeout of its own.
	Client *http.Client
	// Description says where the server is and how the client signs in. It is safe to print.
	Description string
}

// Open reads the secrets' files and gets a first token, so that bad credentials fail before any work. Without a URL
// it looks for a Service through kube, which may otherwise be nil.
func Open(ctx context.Context, settings config.Prometheus, kube *rest.Config) (Endpoint, error) {
	header, err := headers(settings)
	switch {
	case err != nil:
		return Endpoint{}, err
	case settings.URL != "":
		return direct(ctx, settings, header)
	case kube == nil:
		return Endpoint{}, errors.New("there is no API server through which to find Prometheus: give --prometheus-url")
	}
	return throughProxy(ctx, settings, header, kube)
}

func direct(ctx context.Context, settings config.Prometheus, header http.Header) (Endpoint, error) {
	given, err := settings.ParseURL()
	if err != nil {
		return Endpoint{}, err
	}
	transport, err := newTransport(settings.TLS)
	if err != nil {
		return Endpoint{}, fmt.Errorf("cannot use prometheus.tls (%w): give readable PEM files", err)
	}
	transport, way, err := signIn(ctx, settings, given, transport)
	if err != nil {
		return Endpoint{}, err
	}
	managed := settings.SigV4 != nil || settings.Google != nil || settings.Azure != nil
	if compresses(settings.Compression, managed) {
		transport = gzhttp.Transport(transport, gzhttp.TransportEnableZstd(false))
	}
	endpoint := Endpoint{URL: root(given), Client: &http.Client{Transport: &guard{next: transport, header: header, query: given.Query()}}}
	endpoint.Description = endpoint.URL.String()
	if way != "" {
		endpoint.Description += ", with " + way
	}
	return endpoint, nil
}

func compresses(choice config.Compression, slowLink bool) bool {
	return choice == config.CompressGzip || (slowLink && choice != config.CompressNone)
}

// newTransport honours HTTPS_PROXY and its kin, and does not ask for gzip.
func newTransport(tls config.TLS) (http.RoundTripper, error) {
	return promconfig.NewRoundTripperFromConfig(promconfig.HTTPClientConfig{
		EnableHTTP2: true,
		ProxyConfig: promconfig.ProxyConfig{ProxyFromEnvironment: true},
		TLSConfig: promconfig.TLSConfig{
			CAFile: tls.CAFile, CertFile: tls.CertFile, KeyFile: tls.KeyFile,
			ServerName: tls.ServerName, InsecureSkipVerify: tls.InsecureSkipVerify,
		},
	}, "plimsoll", promconfig.WithUserAgent("plimsoll"))
}

// root also drops the query endpoint, which is how the consoles of managed services show the address.
func root(given *url.URL) *url.URL {
	prefix := strings.TrimRight(given.EscapedPath(), "/")
	for _, endpoint := range []string{"/api/v1/query_range", "/api/v1/query", "/api/v1"} {
		prefix = strings.TrimSuffix(prefix, endpoint)
	}
	address := &url.URL{Scheme: given.Scheme, Host: given.Host, RawPath: prefix}
	address.Path, _ = url.PathUnescape(prefix) // it was escaped just above
	return address
}

func headers(settings config.Prometheus) (http.Header, error) {
	header := http.Header{}
	for name, value := range settings.Headers {
		header.Set(name, strings.TrimSpace(string(value)))
	}
	for name, file := range settings.HeaderFiles {
		value, err := secret("headerFiles."+name, "", file)
		if err != nil {
			return nil, err
		}
		header.Set(name, value)
	}
	return header, nil
}
