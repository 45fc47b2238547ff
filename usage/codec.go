package usage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"
)

const (
	// FormatVersion leads every encoding. It rises with any change to the bytes, to the buckets or to what a field means.
	FormatVersion = 1
	// MaxEncodedBytes bounds one encoding. A day of a workload with 5,000 pods takes about 1 MiB.
	MaxEncodedBytes = 32 << 20
)

// Encode packs slices, which must rise in time: the version, varints, and a CRC-32 of all that.
// A name is spelled once and numbered after that.
func Encode(slices []Slice) []byte {
	e := encoder{out: append(make([]byte, 0, 512*len(slices)+8), FormatVersion), names: map[string]int{}}
	e.count(len(slices))
	var previous Hour
	for i := range slices {
		s := &slices[i]
		e.uint(uint64(s.Hour - previous))
		previous = s.Hour
		e.podCounts(&s.Pods)
		if e.flag(s.Ready != nil) {
			e.podCounts(s.Ready)
		}
		e.count(len(s.Runs))
		for _, run := range s.Runs {
			e.name(run)
		}
		e.count(len(s.Startups))
		for _, took := range s.Startups {
			e.uint(uint64(took.Milliseconds()))
		}
		e.count(len(s.Containers))
		for j := range s.Containers {
			e.container(&s.Containers[j])
		}
	}
	return binary.BigEndian.AppendUint32(e.out, crc32.ChecksumIEEE(e.out))
}

type encoder struct {
	out   []byte
	names map[string]int
}

func (e *encoder) uint(v uint64) { e.out = binary.AppendUvarint(e.out, v) }
func (e *encoder) count(n int)   { e.uint(uint64(n)) }

func (e *encoder) flag(set bool) bool {
	if set {
		e.uint(1)
	} else {
		e.uint(0)
	}
	return set
}

func (e *encoder) name(name string) {
	number, known := e.names[name]
	if e.count(number); !known {
		e.names[name] = len(e.names) + 1
		e.count(len(name))
		e.out = append(e.out, name...)
	}
}

// podCounts writes runs of equal counts.
func (e *encoder) podCounts(counts *[MinutesPerHour]uint16) {
	for start, end := 0, 1; start < MinutesPerHour; end++ {
		if end == MinutesPerHour || counts[end] != counts[start] {
			e.count(end - start)
			e.uint(uint64(counts[start]))
			start = end
		}
	}
}

func (e *encoder) container(c *ContainerSlice) {
	e.name(c.Name)
	e.cpu(&c.Steady)
	e.cpu(&c.Starting)
	e.count(len(c.MemoryPeaks))
	for _, peak := range c.MemoryPeaks {
		e.name(peak.Pod)
		e.uint(uint64(peak.Bytes))
	}
	e.count(len(c.OOMKills))
	for _, kills := range c.OOMKills {
		e.name(kills.Pod)
		e.uint(uint64(kills.Limit))
		e.uint(uint64(kills.Count))
	}
	e.uint(c.Periods)
	e.uint(c.ThrottledPeriods)
}

func (e *encoder) cpu(c *CPUSamples) {
	if !e.flag(c.ByMinute != nil) {
		return
	}
	e.uint(math.Float64bits(float64(c.Max)))
	e.count(len(c.Histogram))
	var next Bucket
	for _, count := range c.Histogram {
		e.uint(uint64(count.Bucket - next))
		e.uint(uint64(count.Minutes))
		next = count.Bucket + 1
	}
	e.podCounts(&c.ByMinute.Pods)
	for _, use := range &c.ByMinute.CPU {
		e.uint(uint64(use))
	}
}

var errMalformed = errors.New("the slices are malformed")

// Decode is the reverse of Encode.
func Decode(data []byte) ([]Slice, error) {
	end := len(data) - crc32.Size
	switch {
	case len(data) > MaxEncodedBytes:
		return nil, fmt.Errorf("the slices are over the limit of %d MiB", MaxEncodedBytes>>20)
	case end < 1 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]):
		return nil, errors.New("the slices fail their checksum")
	case data[0] != FormatVersion:
		return nil, fmt.Errorf("the slices have format %d, not %d", data[0], FormatVersion)
	}
	d := decoder{in: data[1:end]}
	var next, previous Hour
	slices := list(&d, 7, func(s *Slice) {
		s.Hour = previous + Hour(d.uint(math.MaxInt32))
		d.require(s.Hour >= next)
		previous, next = s.Hour, s.Hour+1
		d.podCounts(&s.Pods)
		if d.uint(1) == 1 {
			s.Ready = new([MinutesPerHour]uint16)
			d.podCounts(s.Ready)
		}
		s.Runs = list(&d, 1, func(run *string) { *run = d.name() })
		s.Startups = list(&d, 1, func(took *time.Duration) { *took = time.Duration(d.uint(math.MaxUint32)) * time.Millisecond })
		s.Containers = list(&d, 7, d.container)
	})
	if d.broken || len(d.in) > 0 {
		return nil, errMalformed
	}
	return slices, nil
}

// decoder gives zeros once it is broken.
type decoder struct {
	in     []byte
	names  []string
	broken bool
}

func (d *decoder) require(ok bool) bool {
	if !ok {
		d.broken, d.in = true, nil
	}
	return ok
}

func (d *decoder) uint(most uint64) uint64 {
	v, n := binary.Uvarint(d.in)
	if !d.require(n > 0 && v <= most) {
		return 0
	}
	d.in = d.in[n:]
	return v
}

// list reads items that take at least so many bytes each, which bounds what a false count can allocate.
func list[T any](d *decoder, leastBytes int, read func(*T)) []T {
	n := d.uint(uint64(len(d.in) / leastBytes))
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := 0; i < len(items) && !d.broken; i++ {
		read(&items[i])
	}
	return items
}

func (d *decoder) name() string {
	if number := d.uint(uint64(len(d.names))); number > 0 {
		return d.names[number-1]
	}
	length := d.uint(MaxEncodedBytes)
	if !d.require(int(length) <= len(d.in)) {
		return ""
	}
	name := string(d.in[:length])
	d.names, d.in = append(d.names, name), d.in[length:]
	return name
}

func (d *decoder) podCounts(counts *[MinutesPerHour]uint16) {
	for rest := counts[:]; len(rest) > 0; {
		length, pods := d.uint(uint64(len(rest))), uint16(d.uint(math.MaxUint16))
		if !d.require(length > 0) {
			return
		}
		for i := range rest[:length] {
			rest[i] = pods
		}
		rest = rest[length:]
	}
}

func (d *decoder) container(c *ContainerSlice) {
	c.Name = d.name()
	d.cpu(&c.Steady)
	d.cpu(&c.Starting)
	c.MemoryPeaks = list(d, 2, func(peak *MemoryPeak) {
		*peak = MemoryPeak{Pod: d.name(), Bytes: Bytes(d.uint(math.MaxInt64))}
	})
	c.OOMKills = list(d, 3, func(kills *OOMKills) {
		*kills = OOMKills{Pod: d.name(), Limit: Bytes(d.uint(math.MaxInt64)), Count: uint32(d.uint(math.MaxUint32))}
	})
	c.Periods, c.ThrottledPeriods = d.uint(math.MaxUint64), d.uint(math.MaxUint64)
}

func (d *decoder) cpu(c *CPUSamples) {
	if d.uint(1) == 0 {
		return
	}
	c.Max = Cores(math.Float64frombits(d.uint(math.Float64bits(math.MaxFloat64)))) // finite, and not negative
	var next Bucket
	c.Histogram = list(d, 2, func(count *Count) {
		*count = Count{Bucket: next + Bucket(d.uint(Buckets)), Minutes: uint32(d.uint(math.MaxUint32))}
		next = count.Bucket + 1
		d.require(next <= Buckets)
	})
	c.ByMinute = &Demand{}
	d.podCounts(&c.ByMinute.Pods)
	in := d.in // most of a slice is these numbers, and a local copy spares each a write barrier
	for i := range c.ByMinute.CPU {
		v, n := binary.Uvarint(in)
		if !d.require(n > 0 && v <= math.MaxUint32) {
			return
		}
		c.ByMinute.CPU[i], in = Millicores(v), in[n:]
	}
	d.in = in
}
