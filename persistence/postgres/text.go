package postgres

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"plimsoll.dev/plimsoll/cluster"
)

// text makes any string fit a text column, which takes neither NUL nor invalid UTF-8.
func text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// texts is never nil, which would be NULL.
func texts(all []string) []string {
	clean := make([]string, len(all))
	for i, s := range all {
		clean[i] = text(s)
	}
	return clean
}

// rowID stands for a list of names, exactly as they are, in a uuid column.
type rowID = [16]byte

func idOf(names ...string) rowID {
	var spelled []byte
	for _, name := range names {
		spelled = fmt.Appendf(spelled, "%d:%s", len(name), name)
	}
	sum := sha256.Sum256(spelled)
	return rowID(sum[:])
}

func workloadID(clusterName string, key cluster.Key) rowID {
	return idOf(clusterName, key.Namespace, key.Kind, key.Name)
}

// orNull makes a zero value NULL.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// cell makes a value fit its column: text is cleaned, and a number that is none becomes NULL, lest it spoil every sum.
func cell(value any) any {
	v := reflect.Indirect(reflect.ValueOf(value))
	switch v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.String:
		return text(v.String())
	case reflect.Float64:
		if !isFinite(v.Float()) {
			return nil
		}
		return v.Float()
	case reflect.Int, reflect.Int32, reflect.Int64:
		return v.Int()
	}
	switch plain := v.Interface().(type) {
	case []string:
		return texts(plain)
	case time.Time:
		return plain.Truncate(time.Microsecond)
	default:
		return plain
	}
}

func cells(values ...any) []any {
	for i, value := range values {
		values[i] = cell(value)
	}
	return values
}
