package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// jsonStream refuses to buffer more than one object's limit ahead of what has been decoded.
type jsonStream struct {
	*json.Decoder
	source io.Reader
	// read counts the bytes taken from the source, and breaks the line breaks among them.
	read   int64
	breaks int
}

func newJSONStream(source io.Reader) *jsonStream {
	stream := &jsonStream{source: source}
	stream.Decoder = json.NewDecoder(stream)
	return stream
}

func (s *jsonStream) Read(p []byte) (int, error) {
	if s.read-s.InputOffset() > MaxObjectBytes {
		return 0, errObjectTooLarge
	}
	n, err := s.source.Read(p)
	s.read += int64(n)
	s.breaks += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

func (s *jsonStream) malformed(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut off after %d bytes: %s", s.read, saveAgain)
	}
	if errors.As(err, new(*json.SyntaxError)) {
		return fmt.Errorf("line %d: %w: correct it or %s", s.faultyLine(), err, saveAgain)
	}
	return fmt.Errorf("after byte %d: %w: correct it or %s", s.InputOffset(), err, saveAgain)
}

// faultyLine parses what is left in the buffer again, because a decoder's own offset leaves out its tokens.
func (s *jsonStream) faultyLine() int {
	rest, _ := io.ReadAll(s.Buffered()) // it is in memory
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage))); ok {
		rest = rest[max(0, syntax.Offset-1):]
	}
	return 1 + s.breaks - bytes.Count(rest, []byte("\n"))
}

// readClosing takes the brace or bracket that ends what was being read.
func (s *jsonStream) readClosing() error {
	if _, err := s.Token(); err != nil {
		return s.malformed(err)
	}
	return nil
}

func (f *fileReader) readJSON(text io.Reader) error {
	stream := newJSONStream(text)
	for {
		var next [1]byte
		if stream.More() {
			_, _ = stream.Buffered().Read(next[:]) // More has buffered it
		}
		if next[0] == '-' { // JSON documents joined as YAML's are
			return f.readYAML(io.MultiReader(stream.Buffered(), text))
		}
		var d document
		if err := f.readValue(stream, &d); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := f.finish(&d); err != nil {
			return err
		}
	}
}

// readValue adds the stream's next value to the document. Without one, its error is io.EOF.
func (f *fileReader) readValue(stream *jsonStream, d *document) error {
	token, err := stream.Token()
	switch {
	case errors.Is(err, io.EOF):
		return err
	case err != nil:
		return stream.malformed(err)
	case token == json.Delim('{'):
		return f.readFields(stream, d)
	case token == json.Delim('['):
		return f.readItems(stream, d)
	case token != nil:
		return errors.New("it holds plain text, not Kubernetes objects: " + saveAgain)
	}
	return nil
}
