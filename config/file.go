package config

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"plimsoll.dev/plimsoll/internal/textfile"
)

// MaxFileBytes is the size past which a settings file is refused.
const MaxFileBytes = 8 << 20

// ReadFile lays a YAML or JSON file over the settings. Later documents beat earlier ones.
func (s *Settings) ReadFile(path string) error {
	file, err := textfile.Open(path, MaxFileBytes)
	if err != nil {
		return fmt.Errorf("cannot read the settings file: %w", err)
	}
	defer func() { _ = file.Close() }()
	documents := k8syaml.NewYAMLReader(bufio.NewReader(file))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = decodeStrictly(document, s)
		}
		if err != nil && number > 1 {
			return fmt.Errorf("%s, document %d: %w", path, number, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
}

// decodeStrictly sets the keys that the text has, leaves the others, and refuses keys that it does not know.
func decodeStrictly[T any](text []byte, into *T) error {
	asJSON, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return fmt.Errorf("not valid YAML or JSON: %w", err)
	}
	unknown, err := strictjson.UnmarshalStrict(asJSON, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("found a %s where keys and values belong: write lines such as \"key: value\"", mismatch.Value)
		}
		if t := mismatch.Type; t == reflect.TypeFor[Duration]() || t == reflect.TypeFor[*Duration]() {
			return fmt.Errorf("%s %s", mismatch.Field, notADuration)
		}
		return fmt.Errorf("%s cannot be a %s: see docs/settings.md for what it takes", mismatch.Field, mismatch.Value)
	}
	if err == nil && len(unknown) > 0 {
		return fmt.Errorf("%w: check its spelling against docs/settings.md", unknown[0])
	}
	return err
}
