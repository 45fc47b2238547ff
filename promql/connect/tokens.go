package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/google"

	"plimsoll.dev/plimsoll/config"
)

const (
	tokenDeadline = 30 * time.Second
	googleScope   = "https://www.googleapis.com/auth/monitoring.read"
	azureScope    = "https://prometheus.monitor.azure.com/.default"
)

// provider makes a source of tokens that talks to its issuer through client, which ctx also carries.
type provider func(ctx context.Context, client *http.Client) (oauth2.TokenSource, error)

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

// withTokens gets the first token at once, and others as they expire, for as long as ctx lasts.
func withTokens(ctx context.Context, key, caFile string, open provider, next http.RoundTripper) (http.RoundTripper, error) {
	transport, err := newTransport(config.TLS{CAFile: caFile})
	if err != nil {
		return nil, fmt.Errorf("cannot use prometheus.%s.caFile (%w): give a readable PEM file", key, err)
	}
	client := &http.Client{Transport: &guard{next: transport}, Timeout: tokenDeadline}
	source, err := open(context.WithValue(ctx, oauth2.HTTPClient, client), client)
	if err != nil {
		return nil, err
	}
	tokens := oauth2.ReuseTokenSource(nil, tokenFunc(func() (*oauth2.Token, error) {
		token, err := source.Token()
		if err != nil {
			return nil, fmt.Errorf("cannot get a token for Prometheus (%s): check prometheus.%s", refusal(err), key)
		}
		return token, nil
	}))
	_, err = tokens.Token()
	return &oauth2.Transport{Source: tokens, Base: next}, err
}

// refusal leaves out the issuer's own words, which run to many lines and may quote the client's secret.
func refusal(err error) string {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return strings.TrimSpace(fmt.Sprintf("the issuer answered %d %s", refused.Response.StatusCode, refused.ErrorCode))
	}
	if refused, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && refused.RawResponse != nil {
		return fmt.Sprintf("the issuer answered %d", refused.RawResponse.StatusCode)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func oauth2Tokens(s config.OAuth2) provider {
	return func(ctx context.Context, _ *http.Client) (oauth2.TokenSource, error) {
		clientSecret, err := secret("oauth2.clientSecretFile", s.ClientSecret, s.ClientSecretFile)
		grant := clientcredentials.Config{ClientID: s.ClientID, ClientSecret: clientSecret, TokenURL: s.TokenURL, Scopes: s.Scopes, EndpointParams: url.Values{}}
		for name, value := range s.EndpointParams {
			grant.EndpointParams.Set(name, value)
		}
		return grant.TokenSource(ctx), err
	}
}

func googleTokens(s config.Google) provider {
	return func(ctx context.Context, _ *http.Client) (oauth2.TokenSource, error) {
		if s.CredentialsFile == "" {
			found, err := google.FindDefaultCredentials(ctx, googleScope)
			if err != nil {
				return nil, fmt.Errorf("there are no Google credentials (%w): use Workload Identity or gcloud auth application-default login, or give prometheus.google.credentialsFile", err)
			}
			return found.TokenSource, nil
		}
		content, err := secret("google.credentialsFile", "", s.CredentialsFile)
		if err != nil {
			return nil, err
		}
		var file struct{ Type google.CredentialsType }
		_ = json.Unmarshal([]byte(content), &file) // the next line refuses what this one cannot read
		given, err := google.CredentialsFromJSONWithType(ctx, []byte(content), file.Type, googleScope)
		if err != nil {
			return nil, errors.New("prometheus.google.credentialsFile does not hold Google credentials: give a service account's JSON key")
		}
		return given.TokenSource, nil
	}
}

func azureTokens(s config.Azure) provider {
	return func(ctx context.Context, client *http.Client) (oauth2.TokenSource, error) {
		clientSecret, err := secret("azure.clientSecretFile", s.ClientSecret, s.ClientSecretFile)
		if err != nil {
			return nil, err
		}
		options := azcore.ClientOptions{Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: s.AuthorityHost}}
		ownAuthority := s.AuthorityHost != "" // which the public cloud cannot vouch for
		var credential azcore.TokenCredential
		if s.ClientID != "" {
			options.Transport = client
			credential, err = azidentity.NewClientSecretCredential(s.TenantID, s.ClientID, clientSecret,
				&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: ownAuthority})
		} else {
			credential, err = azidentity.NewDefaultAzureCredential(
				&azidentity.DefaultAzureCredentialOptions{ClientOptions: options, TenantID: s.TenantID, DisableInstanceDiscovery: ownAuthority})
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use the Azure credentials (%s): check prometheus.azure", refusal(err))
		}
		return tokenFunc(func() (*oauth2.Token, error) {
			token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{cmp.Or(s.Scope, azureScope)}})
			return &oauth2.Token{AccessToken: token.Token, Expiry: token.ExpiresOn}, err
		}), nil
	}
}
