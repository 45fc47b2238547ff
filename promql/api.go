package promql

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// strictness asks Thanos and VictoriaMetrics for whole, raw and unshifted answers. Prometheus ignores it.
var strictness = url.Values{
	"partial_response": {"false"}, "max_source_resolution": {"0s"},
	"deny_partial_response": {"1"}, "nocache": {"1"},
}

func (c *Client) instant(ctx context.Context, query string, at Millis, visit visitor) error {
	return c.evaluate(ctx, "api/v1/query", url.Values{"query": {query}, "time": {seconds(at)}}, visit)
}

// hourly evaluates a query at each whole hour from first to last.
func (c *Client) hourly(ctx context.Context, query string, first, last Millis, visit visitor) error {
	form := url.Values{"query": {query}, "start": {seconds(first)}, "end": {seconds(last)}, "step": {seconds(Hour)}}
	return c.evaluate(ctx, "api/v1/query_range", form, visit)
}

func (c *Client) evaluate(ctx context.Context, path string, form url.Values, visit visitor) error {
	if !c.plain.Load() {
		maps.Copy(form, strictness)
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	return c.send(ctx, request{path: path, header: header, body: []byte(form.Encode()), consume: func(_ http.Header, body io.Reader) error {
		answer, err := decodeJSON(body, func(labels map[string]string, samples []Sample) {
			c.samples.Add(int64(len(samples)))
			visit(labels, samples)
		})
		if errors.Is(err, errNotJSON) {
			return failf(ErrRefused, "%s does not answer as Prometheus does: give the URL under which /api/v1/query lies, with any path prefix", c.address)
		}
		if err != nil {
			return err
		}
		return c.verdict(answer)
	}})
}

// verdict says what is wrong with an answer that came with 200.
func (c *Client) verdict(answer envelope) error {
	// Some gateways pass the engine's advisory notes on as warnings.
	warnings := slices.DeleteFunc(answer.warnings, func(w string) bool { return strings.HasPrefix(w, "PromQL info") })
	switch {
	case answer.status == "error" && aboutSize.MatchString(answer.problem):
		return failf(ErrTooLarge, "Prometheus at %s answered %s", c.address, quoted(answer.problem))
	case answer.status == "error":
		return failf(ErrUnavailable, "Prometheus at %s answered %s", c.address, quoted(answer.problem))
	case len(warnings) > 0:
		return failf(ErrIncomplete, "Prometheus at %s answered with the warning %s", c.address, quoted(warnings[0]))
	case answer.partial:
		return failf(ErrIncomplete, "Prometheus at %s marked its answer as partial", c.address)
	}
	return nil
}
