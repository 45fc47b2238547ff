package world

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/oklog/ulid/v2"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/tsdb/chunks"
	"github.com/prometheus/prometheus/tsdb/index"
)

// Prometheus cuts a chunk at this many samples, and at each two-hour boundary.
const (
	samplesPerChunk = 120
	chunkRangeMs    = 2 * 60 * 60 * 1000
)

// Block describes a TSDB block on disk.
type Block struct {
	// Dir is the block's own folder. It is empty if there were no samples, and so no block.
	Dir                     string
	Series, Chunks, Samples int64
	// MinTime is the first sample's time and MaxTime is just past the last, in Unix milliseconds.
	MinTime, MaxTime int64
}

// WriteBlock writes the world's series as one block in a Prometheus data folder.
func (w *World) WriteBlock(dataDir string) (Block, error) { return WriteBlock(dataDir, w.series) }

// WriteBlock writes series, in any order, as one block that Prometheus 2 and 3 can open.
// It holds the samples of one series at a time.
func WriteBlock(dataDir string, series []Series) (Block, error) {
	id := ulid.Make().String()
	block := Block{Dir: filepath.Join(dataDir, id), MinTime: math.MaxInt64, MaxTime: math.MinInt64}
	err := block.writeData(distinct(series))
	if err == nil && block.Samples > 0 {
		err = block.writeMeta(id)
	}
	if err != nil || block.Samples == 0 {
		return Block{}, errors.Join(err, os.RemoveAll(block.Dir))
	}
	return block, nil
}

func (b *Block) writeData(series []Series) (err error) {
	chunkFile, err := chunks.NewWriter(filepath.Join(b.Dir, "chunks"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chunkFile.Close()) }()
	indexFile, err := index.NewWriter(context.Background(), filepath.Join(b.Dir, "index"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, indexFile.Close()) }()

	for _, symbol := range symbols(series) {
		if err := indexFile.AddSymbol(symbol); err != nil {
			return err
		}
	}
	for i, s := range series {
		metas, err := encode(s)
		if err != nil {
			return err
		}
		if len(metas) == 0 {
			continue
		}
		if err := chunkFile.WriteChunks(metas...); err != nil {
			return err
		}
		if err := indexFile.AddSeries(storage.SeriesRef(i), s.Labels, metas...); err != nil {
			return err
		}
		b.count(metas)
	}
	return nil
}

func (b *Block) count(metas []chunks.Meta) {
	b.Series++
	b.Chunks += int64(len(metas))
	b.MinTime = min(b.MinTime, metas[0].MinTime)
	b.MaxTime = max(b.MaxTime, metas[len(metas)-1].MaxTime+1)
	for _, m := range metas {
		b.Samples += int64(m.Chunk.NumSamples())
	}
}

func symbols(series []Series) []string {
	set := map[string]struct{}{}
	for _, s := range series {
		s.Labels.Range(func(l labels.Label) { set[l.Name], set[l.Value] = struct{}{}, struct{}{} })
	}
	return slices.Sorted(maps.Keys(set))
}

func encode(s Series) (metas []chunks.Meta, err error) {
	var (
		appender chunkenc.Appender
		room     int
		cutAt    int64
		last     int64 = math.MinInt64
	)
	for t, v := range s.Samples {
		if t <= last {
			return nil, fmt.Errorf("samples of %s are out of order at %d", s.Labels, t)
		}
		if room == 0 || t >= cutAt {
			chunk := chunkenc.NewXORChunk()
			if appender, err = chunk.Appender(); err != nil {
				return nil, err
			}
			metas = append(metas, chunks.Meta{Chunk: chunk, MinTime: t})
			room, cutAt = samplesPerChunk, (t/chunkRangeMs+1)*chunkRangeMs
		}
		appender.Append(0, t, v)
		metas[len(metas)-1].MaxTime, last = t, t
		room--
	}
	return metas, nil
}

// writeMeta spells meta.json out because tsdb.BlockMeta would link all of tsdb into every test.
func (b *Block) writeMeta(id string) error {
	meta, err := json.Marshal(map[string]any{
		"version": 1, "ulid": id, "minTime": b.MinTime, "maxTime": b.MaxTime,
		"stats":      map[string]int64{"numSeries": b.Series, "numChunks": b.Chunks, "numSamples": b.Samples},
		"compaction": map[string]any{"level": 1, "sources": []string{id}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.Dir, "meta.json"), meta, 0o644)
}
