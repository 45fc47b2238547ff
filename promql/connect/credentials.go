package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/sigv4"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/textfile"
)

const maxSecretBytes = 1 << 20

// signIn wraps next in the settings' one kind of credentials, and names the kind.
func signIn(ctx context.Context, s config.Prometheus, given *url.URL, next http.RoundTripper) (signed http.RoundTripper, way string, err error) {
	if given.User != nil {
		password, _ := given.User.Password()
		s.BasicAuth = config.BasicAuth{Username: given.User.Username(), Password: config.Secret(password)}
	}
	switch {
	case s.BearerToken != "" || s.BearerTokenFile != "":
		token, err := secret("bearerTokenFile", s.BearerToken, s.BearerTokenFile)
		source := tokenFile{path: s.BearerTokenFile, InlineSecret: promconfig.NewInlineSecret(token)}
		return promconfig.NewAuthorizationCredentialsRoundTripper("Bearer", source, next), "a bearer token", err
	case s.BasicAuth != config.BasicAuth{}:
		password, err := secret("basicAuth.passwordFile", s.BasicAuth.Password, s.BasicAuth.PasswordFile)
		user := promconfig.NewInlineSecret(s.BasicAuth.Username)
		return promconfig.NewBasicAuthRoundTripper(user, promconfig.NewInlineSecret(password), next), "basic authentication", err
	case s.SigV4 != nil:
		signed, err = signForAmazon(ctx, *s.SigV4, given.Hostname(), next)
		return signed, "AWS SigV4", err
	case s.OAuth2 != nil:
		signed, err = withTokens(ctx, "oauth2", s.OAuth2.CAFile, oauth2Tokens(*s.OAuth2), next)
		return signed, "OAuth2", err
	case s.Google != nil:
		signed, err = withTokens(ctx, "google", "", googleTokens(*s.Google), next)
		return signed, "Google credentials", err
	case s.Azure != nil:
		signed, err = withTokens(ctx, "azure", s.Azure.CAFile, azureTokens(*s.Azure), next)
		return signed, "Azure credentials", err
	case s.TLS.CertFile != "":
		way = "a client certificate"
	}
	return next, way, nil
}

// tokenFile is read for each request, because the kubelet replaces a ServiceAccount's token while a run lasts.
type tokenFile struct {
	*promconfig.InlineSecret
	path string
}

func (t tokenFile) Fetch(ctx context.Context) (string, error) {
	if token, err := secret("", "", t.path); err == nil && token != "" {
		return token, nil
	}
	return t.InlineSecret.Fetch(ctx) // a pipe can be read only once
}

// secret is the text, or else the file's content. Errors leave the path out: it may be the secret, under the wrong key.
func secret(key string, text config.Secret, path string) (string, error) {
	if path == "" {
		return strings.TrimRight(string(text), "\r\n"), nil
	}
	var content []byte
	file, err := textfile.Open(path, maxSecretBytes)
	if err == nil {
		defer func() { _ = file.Close() }()
		content, err = io.ReadAll(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	value := strings.TrimSpace(string(content))
	if err == nil && value == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the file of prometheus.%s (%w): check its path, and the Secret that is mounted there", key, err)
	}
	return value, nil
}

var workspaceRegion = regexp.MustCompile(`(?:^|\.)aps-workspaces(?:-fips)?\.([a-z0-9-]+)\.`)

func signForAmazon(ctx context.Context, s config.SigV4, host string, next http.RoundTripper) (http.RoundTripper, error) {
	key, err := secret("sigv4.secretKeyFile", s.SecretKey, s.SecretKeyFile)
	if err != nil {
		return nil, err
	}
	// The workspace's region is the one that counts, and may not be the pod's.
	if match := workspaceRegion.FindStringSubmatch(host); match != nil && s.Region == "" {
		s.Region = match[1]
	}
	signed, err := sigv4.NewSigV4RoundTripper(&sigv4.SigV4Config{
		Region: s.Region, AccessKey: s.AccessKey, SecretKey: promconfig.Secret(key),
		Profile: s.Profile, RoleARN: s.RoleARN, ExternalID: s.ExternalID,
	}, next, sigv4.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("cannot sign requests for AWS (%w): set prometheus.sigv4.region, and give the pod a role or the settings a key", err)
	}
	return signed, nil
}
