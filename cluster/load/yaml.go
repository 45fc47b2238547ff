package load

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"sigs.k8s.io/yaml"
)

// pieceBytes is about how much of a long list is converted at once.
const pieceBytes = 1 << 20

var (
	topLevelKey = regexp.MustCompile(`^\w+:`)
	listItem    = regexp.MustCompile(`^ *- `)
)

// yamlReader converts a document at a time, and a long list in pieces, cut where an item starts.
type yamlReader struct {
	*fileReader
	document document
	// keys are the document's top-level keys so far.
	keys map[string]bool
	// itemStart is how the lines that start an item begin, once inItems has met one.
	inItems   bool
	itemStart []byte

	piece bytes.Buffer
	// line is the number of the last line read, and pieceLine that of the piece's first.
	line, pieceLine int
}

func (f *fileReader) readYAML(text io.Reader) error {
	y := yamlReader{fileReader: f, keys: map[string]bool{}, pieceLine: 1}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxObjectBytes)
	for lines.Scan() {
		y.line++
		if err := y.take(lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w: %s", y.line+1, errObjectTooLarge, saveAgain)
	} else if err != nil {
		return err
	}
	return y.endDocument()
}

func (y *yamlReader) take(line []byte) (err error) {
	if y.inItems && y.itemStart == nil {
		y.itemStart = bytes.Clone(listItem.Find(line))
	}
	switch key := string(topLevelKey.Find(line)); {
	case bytes.HasPrefix(line, []byte("%YAML ")): // it belongs to the next document, and changes nothing
		line = nil
	case bytes.HasPrefix(line, []byte("---")), bytes.HasPrefix(line, []byte("{")):
		err = y.endDocument()
	case key != "":
		// Appending one kubectl get to another puts no --- between them, and the parser would keep only the last.
		if y.keys[key] {
			err = y.endDocument()
		}
		y.keys[key], y.inItems, y.itemStart = true, key == "items:", nil
	case y.piece.Len() > MaxObjectBytes:
		err = fmt.Errorf("line %d: %w: %s", y.line, errObjectTooLarge, saveAgain)
	case y.piece.Len() > pieceBytes && y.itemStart != nil && bytes.HasPrefix(line, y.itemStart):
		err = y.convertPiece()
		y.piece.WriteString("items:\n")
		y.pieceLine--
	}
	y.piece.Write(line)
	y.piece.WriteByte('\n')
	return err
}

func (y *yamlReader) convertPiece() error {
	asJSON, err := yaml.YAMLToJSON(y.piece.Bytes())
	if err != nil {
		// Padding makes the parser count lines as the file does.
		_, err = yaml.YAMLToJSON(append(bytes.Repeat([]byte("\n"), y.pieceLine-1), y.piece.Bytes()...))
		return fmt.Errorf("%w: correct it or %s", err, saveAgain)
	}
	if err := y.readValue(newJSONStream(bytes.NewReader(asJSON)), &y.document); err != nil {
		return fmt.Errorf("from line %d: %w", y.pieceLine, err)
	}
	y.piece.Reset()
	y.pieceLine = y.line
	return nil
}

func (y *yamlReader) endDocument() error {
	from := y.pieceLine
	if err := y.convertPiece(); err != nil {
		return err
	}
	// Half of a YAML list is valid YAML, and would show nodes without their pods.
	if y.document.isList && y.document.fields["kind"] == nil {
		return fmt.Errorf("it looks cut off at line %d, since its list lacks the `kind: List` that follows the items: %s", y.line, saveAgain)
	}
	if err := y.finish(&y.document); err != nil {
		return fmt.Errorf("from line %d: %w", from, err)
	}
	y.document, y.inItems, y.itemStart = document{}, false, nil
	clear(y.keys)
	return nil
}
