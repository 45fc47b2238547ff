package connect_test

import (
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/promql/connect"
)

const password = "s3cret-s3cret"

// TestMain keeps the cloud SDKs from the machine's own credentials and from any metadata service.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") || strings.HasPrefix(name, "GOOGLE_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// read takes the lines under prometheus: in a settings file, as a user writes them.
func read(t *testing.T, lines string) (config.Settings, error) {
	t.Helper()
	settings := config.Default()
	text := "prometheus:\n  " + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n  ")
	if err := settings.ReadFile(file(t, text)); err != nil {
		return settings, err
	}
	return settings, settings.Validate()
}

func open(t *testing.T, kube *rest.Config, lines string) (connect.Endpoint, error) {
	t.Helper()
	settings, err := read(t, lines)
	if err != nil {
		return connect.Endpoint{}, err
	}
	return connect.Open(t.Context(), settings.Prometheus, kube)
}

func mustOpen(t *testing.T, kube *rest.Config, lines string) connect.Endpoint {
	t.Helper()
	endpoint, err := open(t, kube, lines)
	testenv.Must(t, err)
	if printed := endpoint.URL.String() + endpoint.Description; strings.Contains(printed, password) {
		t.Fatalf("the endpoint prints as %s", printed)
	}
	return endpoint
}

func file(t *testing.T, content string) string { return testenv.WriteFile(t, "file", []byte(content)) }

func post(endpoint connect.Endpoint) (string, error) {
	response, err := endpoint.Client.PostForm(endpoint.URL.JoinPath("api/v1/query").String(), map[string][]string{"query": {"up"}})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), password) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line with %q and no secret", err, part)
	}
}

func TestWhatTheServerReceives(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		authorization := r.Header.Get("Authorization")
		if user, given, ok := r.BasicAuth(); ok {
			authorization = user + ":" + given
		}
		fmt.Fprintf(w, "%s|%s|%s|%s", r.RequestURI, authorization, r.Header.Get("X-Scope-OrgID"), r.Header.Get("Accept-Encoding"))
	})
	host := strings.TrimPrefix(server.URL, "http://")
	for lines, want := range map[string]string{
		"url: http://HOST":                                                      "/api/v1/query|||",
		"url: ' http://HOST/ '":                                                 "/api/v1/query|||",
		"url: http://HOST/a%2Fb/prom//":                                         "/a%2Fb/prom/api/v1/query|||",
		"url: http://HOST/workspaces/w/api/v1/query":                            "/workspaces/w/api/v1/query|||",
		"url: http://HOST/?key=SECRET#top":                                      "/api/v1/query?key=SECRET|||",
		"url: http://ann:SECRET%2F@HOST":                                        "/api/v1/query|ann:SECRET/||",
		"url: http://SECRET@HOST":                                               "/api/v1/query|SECRET:||",
		"url: http://HOST\nbearerToken: SECRET":                                 "/api/v1/query|Bearer SECRET||",
		"url: http://HOST\nbearerTokenFile: FILE":                               "/api/v1/query|Bearer SECRET||",
		"url: http://HOST\nbasicAuth: {username: ann, password: SECRET}":        "/api/v1/query|ann:SECRET||",
		"url: http://HOST\nbasicAuth: {username: ann, passwordFile: 'FILE'}":    "/api/v1/query|ann:SECRET||",
		"url: http://HOST\nheaders: {x-scope-orgid: a, Authorization: Key abc}": "/api/v1/query|Key abc|a|",
		"url: http://HOST\nheaders: {X-Scope-OrgID: '007'}":                     "/api/v1/query||007|",
		"url: http://HOST\nheaderFiles: {X-Scope-OrgID: 'FILE'}":                "/api/v1/query||SECRET|",
		"url: http://HOST\ncompression: gzip":                                   "/api/v1/query|||gzip",
	} {
		fill := strings.NewReplacer("HOST", host, "SECRET", password, "FILE", file(t, "\ufeff"+password+"\r\n"))
		if got, err := post(mustOpen(t, nil, fill.Replace(lines))); got != fill.Replace(want) {
			t.Errorf("%q sent %q, %v; want %q", lines, got, err, want)
		}
	}
}

func TestBadSettingsGetASentenceWithoutTheSecret(t *testing.T) {
	const url = "url: http://127.0.0.1:1\n"
	for lines, want := range map[string]string{
		"url: localhost:9090":                                   "http://host:9090",
		"url: ann:SECRET@localhost":                             "http://host:9090",
		"url: http://ann:SECRET/x@localhost":                    "percent-encode",
		"url: http://ann:12/SECRET@localhost":                   "percent-encode",
		"url: http://ann:#SECRET@localhost":                     "percent-encode",
		"url: http://ann:SECRET@localhost\nbearerToken: SECRET": "keep one",
		"bearerToken: SECRET":                                   "give --prometheus-url",
		"service: prometheus":                                   "monitoring/prometheus:9090",
		"service: a/b/../../secrets":                            "monitoring/prometheus:9090",
		"selector: a='b'":                                       "no API server",
		url + "service: a/b":                                    "keep one",
		url + "bearerTokenFile: SECRET":                         "no such file",
		url + "bearerTokenFile: " + os.DevNull:                  "it is empty",
		url + "basicAuth: {password: SECRET}":                   "give username",
		url + "headers: {'Authorization: SECRET': ''}":          "HTTP does not allow",
		url + `headers: {A: "SECRET\nB: c"}`:                    "on one line",
		url + "tls: {certFile: a}":                              "both certFile and keyFile",
		url + "tls: {caFile: " + file(t, "junk") + "}":          "PEM",
		url + "oauth2: {tokenURL: 'http://127.0.0.1:1'}":        "give clientID",
		url + "sigv4: {secretKey: SECRET}":                      "half of a key",
		url + "sigv4: {region: eu-west-1}":                      "give the pod a role",
		url + "sigv4: {accessKey: a, secretKey: SECRET}":        "sigv4.region",
		url + "azure: {clientID: a}":                            "incomplete",
		url + "google: {credentialsFile: " + file(t, "{") + "}": "service account's JSON key",
		url + "compression: brotli":                             "auto, gzip or none",
	} {
		_, err := open(t, nil, strings.ReplaceAll(lines, "SECRET", password))
		wantError(t, err, want)
	}
}

func TestSettingsPrintWithoutTheirSecrets(t *testing.T) {
	settings := config.Prometheus{BearerToken: password, Headers: map[string]config.Secret{"A": password}, BasicAuth: config.BasicAuth{Password: password}}
	encoded, err := json.Marshal(settings)
	if printed := fmt.Sprintf("%+v %s", settings, encoded); err != nil || strings.Contains(printed, password) {
		t.Errorf("printed %s, %v", printed, err)
	}
}

func TestATokenFileIsReadAgain(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	path := file(t, "old")
	endpoint := mustOpen(t, nil, "url: "+server.URL+"\nbearerTokenFile: "+path)
	testenv.Must(t, os.WriteFile(path, []byte("new"), 0o600))
	if got, err := post(endpoint); got != "Bearer new" {
		t.Errorf("sent %q, %v", got, err)
	}
}

func TestGzipIsDecoded(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		fmt.Fprint(zipped, "hello")
	})
	if got, err := post(mustOpen(t, nil, "url: "+server.URL+"\ncompression: gzip")); got != "hello" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to another server") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch prefix, _, _ := strings.Cut(r.URL.Path[1:], "/"); prefix {
		case "away":
			http.Redirect(w, r, other.URL+"/login?back="+r.URL.RawQuery, http.StatusTemporaryRedirect)
		case "lossy":
			http.Redirect(w, r, "/new/api/v1/query", http.StatusFound)
		case "moved":
			http.Redirect(w, r, "/new/api/v1/query", http.StatusPermanentRedirect)
		default:
			fmt.Fprint(w, r.PostFormValue("query"), " ", r.Header.Get("Authorization"))
		}
	})
	at := func(prefix string) (string, error) {
		return post(mustOpen(t, nil, fmt.Sprintf("url: %s/%s?key=%s\nbearerToken: %[3]s\nheaders: {X-Key: %[3]s}", server.URL, prefix, password)))
	}
	_, err := at("away")
	wantError(t, err, "redirects to "+other.URL+"/login: ")
	_, err = at("lossy")
	wantError(t, err, "redirects to "+server.URL+"/new: ")
	if got, err := at("moved"); got != "up Bearer "+password {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARefusalCannotRepeatASecret(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key")
	t.Setenv("AWS_SESSION_TOKEN", password)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		http.Error(w, fmt.Sprint("refused ", r.RequestURI, r.Header, given), http.StatusBadRequest)
	})
	for _, rest := range []string{"?key=SECRET", "\nbearerToken: SECRET", "\nheaders: {X-Key: SECRET}", "\nbasicAuth: {username: a, password: SECRET}", "\nsigv4: {region: eu-west-1}"} {
		got, err := post(mustOpen(t, nil, "url: "+server.URL+strings.ReplaceAll(rest, "SECRET", password)))
		if !strings.HasPrefix(got, "refused") || !strings.Contains(got, "<secret>") || strings.Contains(got, password) {
			t.Errorf("with %q the answer is %q, %v", rest, got, err)
		}
	}
}

func TestOAuth2TokensAreRenewed(t *testing.T) {
	var issued atomic.Int32
	issuer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, given, _ := r.BasicAuth()
		if id != "plimsoll" || given != password || r.FormValue("scope") != "read" || r.FormValue("audience") != "metrics" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":"%s%s\nis wrong"}`, given, r.FormValue("client_secret"))
			return
		}
		n := issued.Add(1)
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":%d}`, n, 1+(n-1)*3600) // the first is about to expire
	})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	lines := fmt.Sprintf("url: %s\noauth2: {tokenURL: %q, clientSecretFile: %q, scopes: [read], endpointParams: {audience: metrics}, clientID: ", server.URL, issuer.URL, file(t, password))
	endpoint := mustOpen(t, nil, lines+"plimsoll}")
	for range 2 {
		if got, err := post(endpoint); got != "Bearer token-2" {
			t.Errorf("sent %q, %v", got, err)
		}
	}
	_, err := open(t, nil, lines+"stranger}")
	wantError(t, err, "401 invalid_client): check prometheus.oauth2")
}

func TestOwnCAAndClientCertificate(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	testenv.Must(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	testenv.Must(t, err)
	asPEM := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "in") }))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(asPEM("CERTIFICATE", certificate)))
	server.StartTLS()
	defer server.Close()

	ca := "caFile: " + file(t, asPEM("CERTIFICATE", server.Certificate().Raw))
	own := fmt.Sprintf("certFile: %s, keyFile: %s", file(t, asPEM("CERTIFICATE", certificate)), file(t, asPEM("PRIVATE KEY", keyBytes)))
	for settings, letIn := range map[string]bool{
		ca + ", " + own: true, own + ", insecureSkipVerify: true": true, ca + ", " + own + ", serverName: example.com": true,
		ca: false, own: false, ca + ", " + own + ", serverName: other.test": false,
	} {
		if got, err := post(mustOpen(t, nil, "url: "+server.URL+"\ntls: {"+settings+"}")); (got == "in") != letIn {
			t.Errorf("with %s got %q, %v", settings, got, err)
		}
	}
}
