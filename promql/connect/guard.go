package connect

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	// maxRefusalBytes is how much of an error's body is passed on.
	maxRefusalBytes = 64 << 10
	// shortestSecret keeps a tenant such as "1" from blotting out the figures in a message.
	shortestSecret = 8
)

// guard adds the settings' headers and the URL's parameters where no error message can quote them, and keeps
// secrets from going to another server or coming back in a refusal.
type guard struct {
	next   http.RoundTripper
	header http.Header
	query  url.Values
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := request.Clone(request.Context())
	maps.Copy(sent.Header, g.header)
	if host := g.header.Get("Host"); host != "" {
		sent.Host = host
	}
	if len(g.query) > 0 {
		query := sent.URL.Query()
		maps.Copy(query, g.query)
		sent.URL.RawQuery = query.Encode()
	}
	response, err := g.next.RoundTrip(sent)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		g.blotOut(response)
	} else if err := checkRedirect(request, response); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	response.Request = request
	return response, nil
}

// RedirectError is a redirect that was not followed. Trying again does not help.
type RedirectError struct {
	// To has no user or query.
	To string
}

func (e *RedirectError) Error() string {
	return "the server redirects to " + e.To + ": give that address if it is Prometheus, or credentials if it is a sign-in page"
}

// Permanent tells a caller that retries to stop.
func (*RedirectError) Permanent() bool { return true }

// checkRedirect lets through only what stays on the server and keeps the request's body.
func checkRedirect(request *http.Request, response *http.Response) error {
	location := response.Header.Get("Location")
	if response.StatusCode < http.StatusMultipleChoices || location == "" {
		return nil
	}
	to, err := request.URL.Parse(location)
	if err != nil {
		return &RedirectError{To: "something that is not a URL"}
	}
	keepsBody := request.Method == http.MethodGet || response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
	if keepsBody && to.Scheme == request.URL.Scheme && strings.EqualFold(to.Host, request.URL.Host) {
		return nil
	}
	return &RedirectError{To: root(to).String()}
}

// blotOut is for servers that quote what they refuse, as Amazon's does with the session token.
func (g *guard) blotOut(response *http.Response) {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough if the body breaks off
	_ = response.Body.Close()
	text := string(body)
	for _, secret := range g.secrets(response.Request) {
		text = strings.ReplaceAll(text, secret, "<secret>")
	}
	response.Body, response.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	response.Header.Set("Content-Length", fmt.Sprint(len(text)))
}

// secrets takes the request as it went out, signed. The longest come first, as one may hold another.
func (g *guard) secrets(sent *http.Request) []string {
	var secrets []string
	for _, given := range []map[string][]string{g.header, g.query} {
		for _, values := range given {
			secrets = append(secrets, values...)
		}
	}
	secrets = slices.DeleteFunc(secrets, func(value string) bool { return len(value) < shortestSecret })
	_, credentials, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	user, password, _ := sent.BasicAuth()
	if password == "" { // then the user is a token
		password = user
	}
	secrets = append(secrets, credentials, password, sent.Header.Get("X-Amz-Security-Token"))
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(secrets, func(value string) bool { return value == "" })
}
