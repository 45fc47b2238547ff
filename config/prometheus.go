package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"golang.org/x/net/http/httpguts"
)

// Secret is text that prints and encodes as a placeholder.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "<secret>"
}

// MarshalText hides the secret.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Compression says whether to ask for gzip, which about doubles the server's work.
type Compression string

// The choices. CompressAuto asks for gzip through the API server's proxy and from managed services.
const (
	CompressAuto Compression = "auto"
	CompressGzip Compression = "gzip"
	CompressNone Compression = "none"
)

// Prometheus says how to reach the server.
type Prometheus struct {
	// URL is empty to find the usual Services through the API server.
	URL string `json:"url"`
	// Service is NAMESPACE/NAME[:PORT][/PREFIX], to be reached through the API server without a search.
	Service string `json:"service"`
	// Selector is added to every query, such as cluster="east".
	Selector    string      `json:"selector"`
	Compression Compression `json:"compression"`
	TLS         TLS         `json:"tls"`
	// Headers go with every request. HeaderFiles names the files that hold the values of others.
	Headers     map[string]Secret `json:"headers"`
	HeaderFiles map[string]string `json:"headerFiles"`

	// At most one of the following, or a user in the URL.
	BearerToken     Secret    `json:"bearerToken"`
	BearerTokenFile string    `json:"bearerTokenFile"`
	BasicAuth       BasicAuth `json:"basicAuth"`
	OAuth2          *OAuth2   `json:"oauth2"`
	SigV4           *SigV4    `json:"sigv4"`
	Google          *Google   `json:"google"`
	Azure           *Azure    `json:"azure"`
}

// TLS is whom to trust, and the client's own certificate.
type TLS struct {
	CAFile             string `json:"caFile"`
	CertFile           string `json:"certFile"`
	KeyFile            string `json:"keyFile"`
	ServerName         string `json:"serverName"`
	InsecureSkipVerify bool   `json:"insecureSkipVerify"`
}

// BasicAuth is a user and a password.
type BasicAuth struct {
	Username     string `json:"username"`
	Password     Secret `json:"password"`
	PasswordFile string `json:"passwordFile"`
}

// Application is a client that is known to an identity provider.
type Application struct {
	ClientID         string `json:"clientID"`
	ClientSecret     Secret `json:"clientSecret"`
	ClientSecretFile string `json:"clientSecretFile"`
	// CAFile is for the identity provider's certificate.
	CAFile string `json:"caFile"`
}

// OAuth2 is the client credentials grant.
type OAuth2 struct {
	Application
	TokenURL       string            `json:"tokenURL"`
	Scopes         []string          `json:"scopes"`
	EndpointParams map[string]string `json:"endpointParams"`
}

// SigV4 signs requests for Amazon Managed Service for Prometheus. What is empty comes from the AWS SDK's usual places.
type SigV4 struct {
	Region        string `json:"region"`
	AccessKey     string `json:"accessKey"`
	SecretKey     Secret `json:"secretKey"`
	SecretKeyFile string `json:"secretKeyFile"`
	Profile       string `json:"profile"`
	RoleARN       string `json:"roleARN"`
	ExternalID    string `json:"externalID"`
}

// Google is a credentials file, or without one, the application default credentials.
type Google struct {
	CredentialsFile string `json:"credentialsFile"`
}

// Azure is an Entra application, or without one, the SDK's default chain: workload identity, managed identity, az login.
type Azure struct {
	Application
	TenantID string `json:"tenantID"`
	// AuthorityHost and Scope are for clouds other than the public one.
	AuthorityHost string `json:"authorityHost"`
	Scope         string `json:"scope"`
}

func defaultPrometheus() Prometheus { return Prometheus{Compression: CompressAuto} }

// ParseURL gives the server's address. Its errors never quote the text, which may hold a password.
func (s Prometheus) ParseURL() (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(s.URL))
	switch {
	// A password with a slash or a hash in it can parse as a port and a path.
	case strings.Contains(s.URL, "@") && (err != nil || (address.Host != "" && strings.Contains(address.EscapedPath()+address.RawQuery+address.EscapedFragment(), "@"))):
		return nil, errors.New("prometheus.url (--prometheus-url) is not a URL: percent-encode the special characters of its password, or use prometheus.basicAuth")
	case err != nil || !isHTTP(address):
		return nil, errors.New("prometheus.url (--prometheus-url) is not an http or https URL: write it as http://host:9090")
	}
	return address, nil
}

func isHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// ParseSelector gives the matchers of a selector, sorted. Its braces may be left out.
func ParseSelector(selector string) ([]*labels.Matcher, error) {
	text := strings.TrimSpace(selector)
	if text == "" {
		return nil, nil
	}
	if !strings.HasPrefix(text, "{") {
		text = "{" + text + "}"
	}
	matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(text)
	if err != nil || slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel }) {
		return nil, fmt.Errorf(`prometheus.selector (--prometheus-selector) is %q, which is not a list of label matchers: write it like cluster="east",env!="test"`, selector)
	}
	slices.SortFunc(matchers, func(a, b *labels.Matcher) int { return strings.Compare(a.String(), b.String()) })
	return matchers, nil
}

// ServiceRef is a Service's port, by name or number, and the path beneath which it has Prometheus's API.
type ServiceRef struct{ Namespace, Name, Port, Prefix string }

var serviceSyntax = regexp.MustCompile(`^([a-z0-9-]+)/([a-z0-9-]+)(?::([a-z0-9-]+))?((?:/[\w:-][\w.:-]*)*)/?$`)

// ParseService reports false when Service is empty or misspelled.
func (s Prometheus) ParseService() (ServiceRef, bool) {
	parts := serviceSyntax.FindStringSubmatch(s.Service)
	if parts == nil {
		return ServiceRef{}, false
	}
	return ServiceRef{Namespace: parts[1], Name: parts[2], Port: parts[3], Prefix: parts[4]}, true
}

// Credentials names each way of signing in that is set. Valid settings have at most one.
func (s Prometheus) Credentials() (ways []string) {
	add := func(set bool, way string) {
		if set {
			ways = append(ways, way)
		}
	}
	address, err := s.ParseURL()
	add(err == nil && address.User != nil, "the user in the URL")
	add(s.BearerToken != "", "bearerToken")
	add(s.BearerTokenFile != "", "bearerTokenFile")
	add(s.BasicAuth != BasicAuth{}, "basicAuth")
	add(s.OAuth2 != nil, "oauth2")
	add(s.SigV4 != nil, "sigv4")
	add(s.Google != nil, "google")
	add(s.Azure != nil, "azure")
	add(slices.ContainsFunc(s.headerNames(), func(name string) bool { return strings.EqualFold(name, "Authorization") }), "the Authorization header")
	return ways
}

func (s Prometheus) headerNames() []string {
	return append(slices.Sorted(maps.Keys(s.Headers)), slices.Sorted(maps.Keys(s.HeaderFiles))...)
}

func (s Prometheus) validate(p *problems) {
	ways := s.Credentials()
	p.require(len(ways) < 2, "prometheus has more than one way to sign in (%s): keep one", strings.Join(ways, ", "))
	if s.URL == "" {
		p.require(len(ways) == 0 && s.TLS == TLS{},
			"prometheus has credentials or TLS settings and no url, and the API server's proxy carries neither: give --prometheus-url")
	} else if _, err := s.ParseURL(); err != nil {
		p.add("%w", err)
	}
	if s.Service != "" {
		_, ok := s.ParseService()
		p.require(ok, "prometheus.service (--prometheus-service) is not NAMESPACE/NAME[:PORT][/PREFIX]: write it as monitoring/prometheus:9090")
		p.require(s.URL == "", "prometheus has both a url and a service: keep one")
	}
	if _, err := ParseSelector(s.Selector); err != nil {
		p.add("%w", err)
	}
	p.require(s.Compression == CompressAuto || s.Compression == CompressGzip || s.Compression == CompressNone,
		"prometheus.compression is %q: choose auto, gzip or none", s.Compression)
	p.require((s.TLS.CertFile == "") == (s.TLS.KeyFile == ""), "prometheus.tls has half of a client certificate: give both certFile and keyFile")
	s.validateHeaders(p)
	s.validateCredentials(p)
}

func (s Prometheus) validateHeaders(p *problems) {
	seen := map[string]bool{}
	for _, name := range s.headerNames() {
		if !httpguts.ValidHeaderFieldName(name) { // not quoted: it may be a whole header line
			p.add("prometheus.headers has a name that HTTP does not allow: write each as X-Scope-OrgID: value")
			continue
		}
		p.require(httpguts.ValidHeaderFieldValue(strings.TrimSpace(string(s.Headers[name]))), "the value of the header %s has a line break or a control character: give it on one line", name)
		p.require(!seen[strings.ToLower(name)], "the header %s is given twice in prometheus.headers and headerFiles: keep one", name)
		seen[strings.ToLower(name)] = true
	}
}

func (s Prometheus) validateCredentials(p *problems) {
	oneOf := func(key string, text Secret, file string) (given bool) {
		p.require(text == "" || file == "", "prometheus.%s and %[1]sFile are both set: keep one", key)
		return text != "" || file != ""
	}
	if b := s.BasicAuth; oneOf("basicAuth.password", b.Password, b.PasswordFile) {
		p.require(b.Username != "", "prometheus.basicAuth has a password and no user: give username")
	}
	if o := s.OAuth2; o != nil {
		address, err := url.Parse(o.TokenURL)
		p.require(err == nil && isHTTP(address), "prometheus.oauth2.tokenURL is not an http or https URL: give the provider's token endpoint")
		p.require(oneOf("oauth2.clientSecret", o.ClientSecret, o.ClientSecretFile) && o.ClientID != "",
			"prometheus.oauth2 is incomplete: give clientID, and clientSecret or clientSecretFile")
	}
	if a := s.SigV4; a != nil {
		p.require(oneOf("sigv4.secretKey", a.SecretKey, a.SecretKeyFile) == (a.AccessKey != ""),
			"prometheus.sigv4 has half of a key: give accessKey with secretKey or secretKeyFile, or neither")
		p.require(a.ExternalID == "" || a.RoleARN != "", "prometheus.sigv4.externalID is for a role: give roleARN too")
	}
	if a := s.Azure; a != nil {
		hasSecret := oneOf("azure.clientSecret", a.ClientSecret, a.ClientSecretFile)
		p.require(hasSecret == (a.ClientID != "") && (!hasSecret || a.TenantID != ""),
			"prometheus.azure is incomplete: give tenantID, clientID and a client secret, or leave the client out for the pod's identity or az login")
	}
}
