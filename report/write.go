package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

// Write prints the result, which it leaves as it is. It prints nothing when the result cannot be encoded.
func Write(w io.Writer, result *advice.Result, options Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := render(&out, result, options); err != nil {
		return fmt.Errorf("encoding the result as %s: %w", options.Format, err)
	}
	if _, err := out.WriteTo(w); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}

func render(out *bytes.Buffer, result *advice.Result, options Options) error {
	view := filtered(result, options.Filter)
	if cmp.Or(options.Format, Table) == Table {
		sortWorkloads(view.Workloads, cmp.Or(options.Sort, BySavings))
		writeTable(newPage(out, options), view, len(result.Workloads), options)
		return nil
	}
	if options.Sort != "" || (options.Top != 0 && options.Top != All) {
		sortWorkloads(view.Workloads, cmp.Or(options.Sort, BySavings))
		view.Workloads, _ = first(view.Workloads, cmp.Or(options.Top, All))
	}
	switch options.Format {
	case CSV:
		return writeCSV(out, view)
	case HTML:
		return writeHTML(out, view, len(result.Workloads), options)
	}
	encoded, err := json.MarshalIndent(view, "", "  ")
	if err != nil {
		return err
	}
	if encoded = append(escapeUnprintable(encoded), '\n'); options.Format == YAML {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	out.Write(encoded)
	return err
}

// escapeUnprintable escapes what JSON allows in a string, but a terminal would obey and YAML refuses.
func escapeUnprintable(encoded []byte) []byte {
	escaped := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r >= unicode.MaxASCII && r <= 0xffff && !unicode.IsGraphic(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
