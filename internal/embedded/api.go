package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// maxPoints is Prometheus's limit on the steps of a range query.
const maxPoints = 11000

// answer is the envelope of Prometheus's JSON API.
type answer struct {
	Status    string   `json:"status"`
	Data      any      `json:"data,omitempty"`
	ErrorType string   `json:"errorType,omitempty"`
	Error     string   `json:"error,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	Infos     []string `json:"infos,omitempty"`
}

// executionError is the failure of a well-formed query. Any other error is the request's fault.
type executionError struct{ error }

type endpoint func(*http.Request) (answer, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := e(r)
	reply.Status = "success"
	code := http.StatusOK
	if err != nil {
		reply, code = answer{Status: "error", ErrorType: "bad_data", Error: err.Error()}, http.StatusBadRequest
		if errors.As(err, &executionError{}) {
			reply.ErrorType, code = "execution", http.StatusUnprocessableEntity
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(reply) // fails only when the client has gone
}

func buildInfo(*http.Request) (answer, error) {
	return answer{Data: map[string]string{"version": "3.0.0+embedded", "goVersion": runtime.Version()}}, nil
}

func (s *Server) query(r *http.Request) (answer, error) {
	at, err := timeParameter(r, "time", time.Now())
	if err != nil {
		return answer{}, err
	}
	query, err := s.engine.NewInstantQuery(r.Context(), s.queryable(), nil, r.FormValue("query"), at)
	if err != nil {
		return answer{}, err
	}
	return execute(r, query)
}

func (s *Server) queryRange(r *http.Request) (answer, error) {
	start, startErr := parseTime(r.FormValue("start"))
	end, endErr := parseTime(r.FormValue("end"))
	step, stepErr := parseDuration(r.FormValue("step"))
	if err := errors.Join(startErr, endErr, stepErr); err != nil {
		return answer{}, err
	}
	if step < time.Millisecond || end.Before(start) {
		return answer{}, errors.New("step must be positive, and end must not be before start")
	}
	if end.Sub(start)/step > maxPoints {
		return answer{}, errors.New("exceeded maximum resolution of 11,000 points per timeseries")
	}
	query, err := s.engine.NewRangeQuery(r.Context(), s.queryable(), nil, r.FormValue("query"), start, end, step)
	if err != nil {
		return answer{}, err
	}
	return execute(r, query)
}

func execute(r *http.Request, query promql.Query) (answer, error) {
	defer query.Close() // recycles the result's memory, so it is encoded before returning
	result := query.Exec(r.Context())
	if result.Err != nil {
		return answer{}, executionError{result.Err}
	}
	value, err := json.Marshal(result.Value)
	if err != nil {
		return answer{}, executionError{err}
	}
	if string(value) == "null" {
		value = []byte("[]")
	}
	reply := answer{Data: struct {
		ResultType string          `json:"resultType"`
		Result     json.RawMessage `json:"result"`
	}{string(result.Value.Type()), value}}
	reply.Warnings, reply.Infos = result.Warnings.AsStrings(r.FormValue("query"), 10, 10)
	return reply, nil
}

func (s *Server) series(r *http.Request) (answer, error) {
	found := []labels.Labels{}
	err := s.eachMatch(r, func(q storage.Querier, hints *storage.SelectHints, match []*labels.Matcher) error {
		if len(match) == 0 {
			return errors.New("no match[] parameter provided")
		}
		set := q.Select(r.Context(), false, hints, match...)
		for set.Next() {
			found = append(found, set.At().Labels())
		}
		return set.Err()
	})
	slices.SortFunc(found, labels.Compare)
	return limited(r, slices.CompactFunc(found, labels.Equal)), err
}

func (s *Server) labelNames(r *http.Request) (answer, error) {
	return s.names(r, func(q storage.Querier, match []*labels.Matcher) ([]string, annotations.Annotations, error) {
		return q.LabelNames(r.Context(), nil, match...)
	})
}

func (s *Server) labelValues(r *http.Request) (answer, error) {
	return s.names(r, func(q storage.Querier, match []*labels.Matcher) ([]string, annotations.Annotations, error) {
		return q.LabelValues(r.Context(), r.PathValue("name"), nil, match...)
	})
}

func (s *Server) names(r *http.Request, list func(storage.Querier, []*labels.Matcher) ([]string, annotations.Annotations, error)) (answer, error) {
	found := []string{}
	err := s.eachMatch(r, func(q storage.Querier, _ *storage.SelectHints, match []*labels.Matcher) error {
		names, _, err := list(q, match)
		found = append(found, names...)
		return err
	})
	slices.Sort(found)
	return limited(r, slices.Compact(found)), err
}

// eachMatch calls visit for each match[] parameter, or once without matchers if there is none.
func (s *Server) eachMatch(r *http.Request, visit func(storage.Querier, *storage.SelectHints, []*labels.Matcher) error) error {
	meta := s.block.Meta()
	start, startErr := timeParameter(r, "start", time.UnixMilli(meta.MinTime))
	end, endErr := timeParameter(r, "end", time.UnixMilli(meta.MaxTime))
	matches, matchErr := s.parser.ParseMetricSelectors(r.Form["match[]"])
	if err := errors.Join(startErr, endErr, matchErr); err != nil {
		return err
	}
	if len(matches) == 0 {
		matches = append(matches, nil)
	}
	hints := &storage.SelectHints{Start: start.UnixMilli(), End: end.UnixMilli(), Func: "series"}
	querier, err := s.queryable().Querier(hints.Start, hints.End)
	if err != nil {
		return err
	}
	defer querier.Close()
	for _, match := range matches {
		if err := visit(querier, hints, match); err != nil {
			return err
		}
	}
	return nil
}

func limited[T any](r *http.Request, items []T) answer {
	if limit, _ := strconv.Atoi(r.FormValue("limit")); 0 < limit && limit < len(items) {
		return answer{Data: items[:limit], Warnings: []string{"results truncated due to limit"}}
	}
	return answer{Data: items}
}

func timeParameter(r *http.Request, name string, absent time.Time) (time.Time, error) {
	if r.FormValue(name) == "" {
		return absent, nil
	}
	return parseTime(r.FormValue(name))
}

func parseTime(text string) (time.Time, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.UnixMilli(int64(math.Round(seconds * 1000))), nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return t, fmt.Errorf("cannot parse %q to a valid timestamp", text)
	}
	return t, nil
}

func parseDuration(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.Duration(seconds * float64(time.Second)), nil
	}
	d, err := model.ParseDuration(text)
	return time.Duration(d), err
}
