package embedded

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb"
)

const maxReadRequestBytes = 1 << 20

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	matchTypes = map[prompb.LabelMatcher_Type]labels.MatchType{
		prompb.LabelMatcher_EQ: labels.MatchEqual, prompb.LabelMatcher_NEQ: labels.MatchNotEqual,
		prompb.LabelMatcher_RE: labels.MatchRegexp, prompb.LabelMatcher_NRE: labels.MatchNotRegexp,
	}
)

// remoteRead streams the chunks of each query, one series to a frame.
func (s *Server) remoteRead(w http.ResponseWriter, r *http.Request) {
	request, matchers, err := decodeRead(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse")
	for i, query := range request.Queries {
		if err := s.stream(r.Context(), w, int64(i), query, matchers[i]); err != nil {
			panic(http.ErrAbortHandler) // a stream that just ended would look complete
		}
	}
}

func decodeRead(body io.Reader) (request prompb.ReadRequest, matchers [][]*labels.Matcher, err error) {
	packed, err := io.ReadAll(io.LimitReader(body, maxReadRequestBytes))
	if err != nil {
		return request, nil, err
	}
	if size, err := snappy.DecodedLen(packed); err != nil || size > maxReadRequestBytes {
		return request, nil, fmt.Errorf("the request must be a snappy block of at most %d bytes", maxReadRequestBytes)
	}
	raw, err := snappy.Decode(nil, packed)
	if err != nil {
		return request, nil, err
	}
	if err := request.Unmarshal(raw); err != nil {
		return request, nil, err
	}
	if !slices.Contains(request.AcceptedResponseTypes, prompb.ReadRequest_STREAMED_XOR_CHUNKS) {
		return request, nil, errors.New("only streamed chunks are served")
	}
	matchers = make([][]*labels.Matcher, len(request.Queries))
	for i, query := range request.Queries {
		for _, m := range query.Matchers {
			matcher, err := labels.NewMatcher(matchTypes[m.Type], m.Name, m.Value)
			if err != nil {
				return request, nil, err
			}
			matchers[i] = append(matchers[i], matcher)
		}
	}
	return request, matchers, nil
}

func (s *Server) stream(ctx context.Context, w io.Writer, index int64, query *prompb.Query, matchers []*labels.Matcher) error {
	querier, err := tsdb.NewBlockChunkQuerier(s.block, query.StartTimestampMs, query.EndTimestampMs)
	if err != nil {
		return err
	}
	defer querier.Close()
	set := querier.Select(ctx, true, nil, matchers...)
	for set.Next() {
		if err := writeFrame(w, index, set.At()); err != nil {
			return err
		}
	}
	return set.Err()
}

func writeFrame(w io.Writer, index int64, series storage.ChunkSeries) error {
	chunked := &prompb.ChunkedSeries{Labels: prompb.FromLabels(series.Labels(), nil)}
	chunks := series.Iterator(nil)
	for chunks.Next() {
		c := chunks.At()
		chunked.Chunks = append(chunked.Chunks, prompb.Chunk{
			MinTimeMs: c.MinTime, MaxTimeMs: c.MaxTime, Type: prompb.Chunk_Encoding(c.Chunk.Encoding()), Data: c.Chunk.Bytes(),
		})
	}
	if chunks.Err() != nil || len(chunked.Chunks) == 0 {
		return chunks.Err()
	}
	message, err := (&prompb.ChunkedReadResponse{ChunkedSeries: []*prompb.ChunkedSeries{chunked}, QueryIndex: index}).Marshal()
	if err != nil {
		return err
	}
	header := binary.BigEndian.AppendUint32(binary.AppendUvarint(nil, uint64(len(message))), crc32.Checksum(message, castagnoli))
	_, err = w.Write(append(header, message...))
	return err
}
