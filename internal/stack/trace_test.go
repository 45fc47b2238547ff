package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"plimsoll.dev/plimsoll/internal/testenv"
)

const header = "series,t,cpu_cores,memory_bytes\n"

func gzipped(t *testing.T, text string) io.Reader {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	testenv.Must(t, err)
	testenv.Must(t, w.Close())
	return &packed
}

func TestTraceEndsNowAndKeepsItsGaps(t *testing.T) {
	tr, err := readTrace(gzipped(t, header+"Job_1,0,1,100\nJob_1,300,3,200\nJob_1,900,1,400\n"))
	testenv.Must(t, err)
	now := time.Unix(3000, 0)

	got := map[int64]float64{}
	for _, s := range tr.world(now).Series() {
		if s.Labels.Get("__name__") == "container_memory_working_set_bytes" && strings.HasPrefix(s.Labels.Get("pod"), "job-1-") {
			maps.Insert(got, s.Samples)
		}
	}
	if want := map[int64]float64{2100_000: 100, 2400_000: 200, 3000_000: 400}; !maps.Equal(got, want) {
		t.Errorf("memory = %v, want %v", got, want)
	}
}

func TestBadTracesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"series,t,load\n":       "header",
		header:                  "no time",
		header + "a,0,NaN,1\n":  "line 2, cpu_cores",
		header + "a,0,1\n":      "line 2",
		header + "a,-300,1,1\n": "line 2, t ",
	} {
		if _, err := readTrace(gzipped(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want an error about %s", text, err, want)
		}
	}
}
