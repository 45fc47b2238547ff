package load

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"plimsoll.dev/plimsoll/cluster"
	"plimsoll.dev/plimsoll/internal/textfile"
)

// A cluster of 150,000 pods is about 2 GiB as kubectl prints it, and the API server takes no object above 3 MiB.
const (
	MaxFileBytes   = 16 << 30
	MaxObjectBytes = 64 << 20
)

const saveAgain = "save it with `kubectl get … -o json` or `-o yaml`"

var errObjectTooLarge = fmt.Errorf("one object is larger than the limit of %d MiB", MaxObjectBytes>>20)

// File reads what kubectl get prints as JSON or YAML: objects or lists, in one document or several.
func File(path string, grouping cluster.Grouping) (*cluster.Snapshot, error) {
	file, err := textfile.Open(path, MaxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster file: %w", err)
	}
	defer func() { _ = file.Close() }()
	snapshot, err := Read(file, grouping)
	if err != nil {
		return nil, fmt.Errorf("cluster file %s: %w", path, err)
	}
	return snapshot, nil
}

// Read is File for UTF-8 text from elsewhere. It holds one object at a time, however long a list is.
func Read(text io.Reader, grouping cluster.Grouping) (*cluster.Snapshot, error) {
	var f fileReader
	read := f.readYAML
	text, _, isJSON := k8syaml.GuessJSONStream(text, 1<<16)
	if isJSON {
		read = f.readJSON
	}
	if err := read(text); err != nil {
		return nil, err
	}
	if f.objects == 0 {
		return nil, errors.New("it holds no Kubernetes objects: " + saveAgain)
	}
	return f.builder.Snapshot(grouping), nil
}

type fileReader struct {
	builder cluster.Builder
	objects int
}

// readYAML converts a document at a time, and a long list in pieces, cut where kubectl starts an item.
func (f *fileReader) readYAML(text io.Reader) error {
	const pieceBytes = 1 << 20
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxObjectBytes)
	var piece bytes.Buffer
	first, number, inItems := 1, 0, false
	flush := func(nextStartsAt int) error {
		asJSON, err := yaml.YAMLToJSON(piece.Bytes())
		if err != nil {
			// Padding makes the parser count lines as the file does.
			_, err = yaml.YAMLToJSON(append(bytes.Repeat([]byte("\n"), first-1), piece.Bytes()...))
			return fmt.Errorf("%w: correct it or %s", err, saveAgain)
		}
		if err := f.readJSON(bytes.NewReader(asJSON)); err != nil {
			return fmt.Errorf("from line %d: %w", first, err)
		}
		piece.Reset()
		first = nextStartsAt
		return nil
	}
	for lines.Scan() {
		number++
		line := lines.Bytes()
		var err error
		switch {
		case bytes.HasPrefix(line, []byte("---")):
			err, inItems = flush(number), false
		case inItems && bytes.HasPrefix(line, []byte("- ")):
			if piece.Len() > pieceBytes {
				err = flush(number - 1)
				piece.WriteString("items:\n")
			}
		case len(line) > 0 && line[0] != ' ' && line[0] != '#':
			inItems = string(bytes.TrimSpace(line)) == "items:"
		case piece.Len() > MaxObjectBytes:
			err = fmt.Errorf("line %d: %w: %s", number, errObjectTooLarge, saveAgain)
		}
		if err != nil {
			return err
		}
		piece.Write(line)
		piece.WriteByte('\n')
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w: %s", number+1, errObjectTooLarge, saveAgain)
	} else if err != nil {
		return err
	}
	return flush(number)
}

// jsonStream refuses to buffer more than one object's limit ahead of what has been decoded.
type jsonStream struct {
	*json.Decoder
	source io.Reader
	read   int64
}

func (s *jsonStream) Read(p []byte) (int, error) {
	if s.read-s.InputOffset() > MaxObjectBytes {
		return 0, errObjectTooLarge
	}
	n, err := s.source.Read(p)
	s.read += int64(n)
	return n, err
}

func (s *jsonStream) malformed(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut off after %d bytes: %s", s.read, saveAgain)
	}
	return fmt.Errorf("after byte %d: %w: correct it or %s", s.InputOffset(), err, saveAgain)
}

func (f *fileReader) readJSON(text io.Reader) error {
	stream := &jsonStream{source: text}
	stream.Decoder = json.NewDecoder(stream)
	for {
		var next [1]byte
		if stream.More() {
			_, _ = stream.Buffered().Read(next[:]) // More has buffered it
		}
		if next[0] == '-' { // JSON documents joined as YAML's are
			return f.readYAML(io.MultiReader(stream.Buffered(), text))
		}
		token, err := stream.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return stream.malformed(err)
		case token == json.Delim('{'):
			err = f.readDocument(stream)
		case token == json.Delim('['):
			err = f.readItems(stream, metav1.TypeMeta{})
		case token != nil:
			err = errors.New("it holds plain text, not Kubernetes objects: " + saveAgain)
		}
		if err != nil {
			return err
		}
	}
}

// readDocument reads on from an opening brace: a list's items as they come, or else the whole object.
func (f *fileReader) readDocument(stream *jsonStream) error {
	fields, isList := map[string]json.RawMessage{}, false
	for stream.More() {
		token, err := stream.Token()
		if err != nil {
			return stream.malformed(err)
		}
		if key, _ := token.(string); key != "items" {
			var value json.RawMessage
			if err := stream.Decode(&value); err != nil {
				return stream.malformed(err)
			}
			fields[key] = value
			continue
		}
		isList = true
		if token, err = stream.Token(); err != nil {
			return stream.malformed(err)
		} else if token == nil {
			continue
		} else if token != json.Delim('[') {
			return stream.malformed(errors.New("items is not a list"))
		}
		// The items of a typed list, such as a PodList, do not repeat their kind.
		var list metav1.TypeMeta
		_, _ = json.Unmarshal(fields["apiVersion"], &list.APIVersion), json.Unmarshal(fields["kind"], &list.Kind)
		list.Kind = strings.TrimSuffix(list.Kind, "List")
		if err := f.readItems(stream, list); err != nil {
			return err
		}
	}
	if _, err := stream.Token(); err != nil {
		return stream.malformed(err)
	}
	if isList {
		return nil
	}
	raw, err := json.Marshal(fields)
	if err != nil {
		return stream.malformed(err)
	}
	return f.add(raw, metav1.TypeMeta{})
}

func (f *fileReader) readItems(stream *jsonStream, kind metav1.TypeMeta) error {
	for stream.More() {
		var raw json.RawMessage
		if err := stream.Decode(&raw); err != nil {
			return stream.malformed(err)
		}
		if err := f.add(raw, kind); err != nil {
			return err
		}
	}
	if _, err := stream.Token(); err != nil {
		return stream.malformed(err)
	}
	return nil
}

func (f *fileReader) add(raw []byte, kind metav1.TypeMeta) error {
	h := header{TypeMeta: kind}
	err := json.Unmarshal(raw, &h)
	_, isKnown := known(h.TypeMeta)
	switch {
	case strings.HasSuffix(h.Kind, "List") && h.Metadata.Name == "" && bytes.Contains(raw, []byte(`"items"`)):
		return f.readJSON(bytes.NewReader(raw))
	case h.Kind == "" || h.APIVersion == "" || (isKnown && (err != nil || h.Metadata.Name == "")):
		return fmt.Errorf("object %d lacks its apiVersion, kind or metadata.name: %s", f.objects+1, saveAgain)
	}
	f.objects++
	return addJSON(&f.builder, h, raw)
}
