package connect_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awssigner "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/klauspost/compress/gzhttp"
	"github.com/prometheus/prometheus/promql/parser"

	"plimsoll.dev/plimsoll/internal/testenv"
)

// call is a request to a stand-in, with the service's path prefix taken off.
type call struct {
	*http.Request
	body []byte
	form url.Values
}

// rule answers in the service's place, or returns zero to let a call through.
type rule func(*call) (status int, body string)

// standIn is a service's front door, before a real Prometheus.
type standIn struct {
	prefix string
	rules  []rule
	// tooLarge is the 422 for an answer of more than maxAnswer bytes, which stands for the service's limit on samples.
	tooLarge string
	refused  atomic.Int32
	// recase stands for a store that ignores case, and so gives labels back in any.
	recase func([]byte) []byte
}

const maxAnswer = 64 << 10

var labelSet = regexp.MustCompile(`"metric":\{[^}]*\}`)

func (s *standIn) handler(t *testing.T, upstream string) http.Handler {
	target, err := url.Parse(upstream)
	testenv.Must(t, err)
	prometheus := httputil.NewSingleHostReverseProxy(target)
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &call{Request: r, form: r.URL.Query()}
		c.body, _ = io.ReadAll(r.Body)
		if posted, err := url.ParseQuery(string(c.body)); err == nil && r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
			maps.Copy(c.form, posted)
		}
		if !strings.HasPrefix(r.URL.Path, s.prefix+"/api/v1/") {
			http.NotFound(w, r)
			return
		}
		for _, rule := range s.rules {
			if status, body := rule(c); status != 0 {
				w.WriteHeader(status)
				fmt.Fprint(w, body)
				return
			}
		}
		forwarded, answer := r.Clone(r.Context()), httptest.NewRecorder()
		forwarded.URL.Path, forwarded.Body = strings.TrimPrefix(r.URL.Path, s.prefix), io.NopCloser(bytes.NewReader(c.body))
		forwarded.Header.Set("Accept-Encoding", "identity")
		prometheus.ServeHTTP(answer, forwarded)
		if s.tooLarge != "" && answer.Body.Len() > maxAnswer {
			s.refused.Add(1)
			w.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprint(w, failure("execution", s.tooLarge))
			return
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		body := answer.Body.Bytes()
		if s.recase != nil {
			body = labelSet.ReplaceAllFunc(body, s.recase)
		}
		_, _ = w.Write(body)
	}))
}

func failure(kind, message string) string {
	return fmt.Sprintf(`{"status":"error","errorType":%q,"error":%q}`, kind, message)
}

func (c *call) endpoint() string {
	_, endpoint, _ := strings.Cut(c.URL.Path, "/api/v1/")
	return endpoint
}

// only has the query endpoints and some more.
func only(more ...string) rule {
	return func(c *call) (int, string) {
		if slices.Contains(append([]string{"query", "query_range", "series", "labels"}, more...), c.endpoint()) {
			return 0, ""
		}
		return http.StatusNotFound, "404 page not found"
	}
}

func header(name, value string, status int) rule {
	return func(c *call) (int, string) {
		if c.Header.Get(name) != value {
			return status, "refused for want of " + name
		}
		return 0, ""
	}
}

// everyNth is a queue that is full now and then.
func everyNth(n int32, message string) rule {
	var calls atomic.Int32
	return func(*call) (int, string) {
		if calls.Add(1)%n == 0 {
			return http.StatusTooManyRequests, message
		}
		return 0, ""
	}
}

// queryLimits wants a metric's exact name in each selector, and bounds the range, selectors' windows included.
func queryLimits(longest time.Duration, needsMetric bool) rule {
	return func(c *call) (status int, body string) {
		query, err := parser.NewParser(parser.Options{}).ParseExpr(c.form.Get("query"))
		if err != nil {
			return 0, ""
		}
		start, _ := strconv.ParseFloat(c.form.Get("start"), 64)
		end, _ := strconv.ParseFloat(c.form.Get("end"), 64)
		span, named, unnamed := time.Duration(end-start)*time.Second, 0, 0
		parser.Inspect(query, func(node parser.Node, _ []parser.Node) error {
			switch node := node.(type) {
			case *parser.MatrixSelector:
				span += node.Range
			case *parser.VectorSelector:
				if named++; node.Name == "" {
					unnamed++
				}
			}
			return nil
		})
		switch {
		case unnamed > 0 || (needsMetric && named == 0):
			return http.StatusBadRequest, failure("bad_data", "a query must name its metrics")
		case span > longest:
			return http.StatusBadRequest, failure("bad_data", "unsupported time range") // nothing in it says that less would do
		}
		return 0, ""
	}
}

// rawOnly is a Thanos with automatic downsampling.
func rawOnly(t *testing.T) rule {
	return func(c *call) (int, string) {
		if resolution := c.form.Get("max_source_resolution"); c.form.Has("query") && resolution != "0" && resolution != "0s" {
			t.Errorf("%s would be answered from downsampled data", c.form.Get("query"))
		}
		return 0, ""
	}
}

// deadStore is a Thanos that has lost the store of all but the last hours.
func deadStore(since time.Time) rule {
	return func(c *call) (int, string) {
		const problem = "fetch series for store-gateway-0: rpc error: code = Unavailable"
		old := slices.ContainsFunc([]string{"start", "time"}, func(name string) bool {
			at, err := strconv.ParseFloat(c.form.Get(name), 64)
			return err == nil && int64(at) < since.Unix()
		})
		switch {
		case !old || !strings.Contains(c.form.Get("query"), "container_memory"):
			return 0, ""
		case c.form.Get("partial_response") == "false":
			return http.StatusInternalServerError, failure("internal", problem)
		}
		return http.StatusOK, `{"status":"success","data":{"resultType":"matrix","result":[]},"warnings":["` + problem + `"]}`
	}
}

// knownParameters is how Google's API front end treats any other.
func knownParameters(c *call) (int, string) {
	for name := range c.form {
		if !slices.Contains([]string{"query", "time", "start", "end", "step", "timeout", "match[]"}, name) {
			return http.StatusBadRequest, `{"error":{"code":400,"status":"INVALID_ARGUMENT","message":"Unknown name: Cannot bind query parameter."}}`
		}
	}
	return 0, ""
}

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]+)`)

// signedForAmazon signs the request as it arrived, and compares.
func signedForAmazon(key aws.Credentials, region string) rule {
	return func(c *call) (int, string) {
		at, err := time.Parse("20060102T150405Z", c.Header.Get("X-Amz-Date"))
		names := signedHeaders.FindStringSubmatch(c.Header.Get("Authorization"))
		if err != nil || names == nil {
			return http.StatusForbidden, `{"message":"Missing Authentication Token"}`
		}
		again := c.Clone(c.Context())
		maps.DeleteFunc(again.Header, func(name string, _ []string) bool {
			return !slices.Contains(strings.Split(names[1], ";"), strings.ToLower(name))
		})
		err = awssigner.NewSigner().SignHTTP(c.Context(), key, again, fmt.Sprintf("%x", sha256.Sum256(c.body)), "aps", region, at)
		if err != nil || again.Header.Get("Authorization") != c.Header.Get("Authorization") {
			return http.StatusForbidden, `{"message":"The request signature we calculated does not match"}`
		}
		return 0, ""
	}
}

// anyCase is lower case, but for the cluster's name, which comes either way.
func anyCase() func([]byte) []byte {
	var turns atomic.Int32
	return func(labels []byte) []byte {
		if labels = bytes.ToLower(labels); turns.Add(1)%2 == 0 {
			return bytes.ReplaceAll(labels, []byte(`"east"`), []byte(`"East"`))
		}
		return labels
	}
}

func issue(w http.ResponseWriter, deserved bool) {
	w.Header().Set("Content-Type", "application/json")
	if !deserved {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":"invalid_client"}`)
		return
	}
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, password)
}

// googleKey is a service account's key file, whose issuer checks the signature and the scope of each assertion.
func googleKey(t *testing.T) (path string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testenv.Must(t, err)
	issuer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		claims := jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(r.FormValue("assertion"), claims, func(*jwt.Token) (any, error) { return key.Public(), nil })
		issue(w, err == nil && claims["scope"] == "https://www.googleapis.com/auth/monitoring.read")
	})
	content, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "plimsoll@example.com", "token_uri": issuer.URL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	testenv.Must(t, err)
	return file(t, string(content))
}

// entra is Microsoft's identity platform, for any tenant.
func entra(t *testing.T) (address, caFile string) {
	return serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tenant, isDiscovery := strings.CutSuffix(r.URL.Path, "/v2.0/.well-known/openid-configuration"); isDiscovery {
			fmt.Fprintf(w, `{"issuer":"%s/v2.0","authorization_endpoint":"%[1]s/oauth2/v2.0/authorize","token_endpoint":"%[1]s/oauth2/v2.0/token"}`, "https://"+r.Host+tenant)
			return
		}
		issue(w, r.FormValue("client_secret") == password && strings.Contains(r.FormValue("scope"), "https://prometheus.monitor.azure.com/.default"))
	}))
}

func serveTLS(t *testing.T, handler http.Handler) (address, caFile string) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return server.URL, file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}
