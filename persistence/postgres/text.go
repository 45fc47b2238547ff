package postgres

import "strings"

// text makes any string fit a text column, which takes neither NUL nor invalid UTF-8.
func text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
