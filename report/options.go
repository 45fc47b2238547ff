// Package report writes a run's result for people and for their programs.
package report

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"plimsoll.dev/plimsoll/config"
)

// Format is a kind of output. It is a pflag.Value, and the empty one is Table.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json"
	YAML  Format = "yaml"
	CSV   Format = "csv"
	HTML  Format = "html"
)

var formats = []Format{Table, JSON, YAML, CSV, HTML}

func (f Format) String() string { return string(f) }

// Type implements pflag.Value.
func (Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(value string) error { return choose(f, value, formats) }

// Choices is for shell completion.
func (Format) Choices() []string { return spelled(formats) }

// NeedsTimelines reports whether the format draws usage over time.
func (f Format) NeedsTimelines() bool { return f == HTML }

// Sort is an order of workloads. It is a pflag.Value.
type Sort string

// The orders. All but ByName put the largest first.
const (
	BySavings Sort = "savings"
	ByCost    Sort = "cost"
	ByCPU     Sort = "cpu"
	ByMemory  Sort = "memory"
	ByRisk    Sort = "risk"
	ByName    Sort = "name"
)

var sorts = []Sort{BySavings, ByCost, ByCPU, ByMemory, ByRisk, ByName}

func (s Sort) String() string { return string(s) }

// Type implements pflag.Value.
func (Sort) Type() string { return "order" }

// Set implements pflag.Value.
func (s *Sort) Set(value string) error { return choose(s, value, sorts) }

// Choices is for shell completion.
func (Sort) Choices() []string { return spelled(sorts) }

func choose[T ~string](target *T, value string, choices []T) error {
	if !slices.Contains(choices, T(value)) {
		return errors.New("choose " + oneOf(choices))
	}
	*target = T(value)
	return nil
}

func spelled[T ~string](choices []T) []string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return names
}

func oneOf[T ~string](choices []T) string {
	names := spelled(choices)
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// Top is how many workloads to show. It is a pflag.Value, and zero leaves it to the format.
type Top int

// All shows every workload.
const All Top = math.MaxInt32

func (t Top) String() string {
	switch t {
	case 0:
		return ""
	case All:
		return "all"
	}
	return strconv.Itoa(int(t))
}

// Type implements pflag.Value.
func (Top) Type() string { return "N" }

// Set implements pflag.Value.
func (t *Top) Set(value string) error {
	n, err := strconv.Atoi(value)
	switch {
	case value == "all" || (err == nil && n == 0):
		*t = All
	case err != nil || n < 0:
		return errors.New("give a number of rows, or all")
	default:
		*t = Top(n)
	}
	return nil
}

// Widths of the text formats, in columns.
const (
	defaultWidth   = 120
	narrowestWidth = 80
)

// Options says what to write, and how. The zero value is the default table, without colour.
type Options struct {
	Format Format
	// Color and Width bear on the table and on Explain.
	Color bool
	Width int
	Sort  Sort
	Top   Top
	Filter
	// Demo makes the commands that the output suggests run over the sample cluster.
	Demo bool
}

// AddFlags binds the options that users choose.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	if o.Format == "" {
		o.Format = Table
	}
	flags.VarP(&o.Format, "output", "o", "what to print: "+oneOf(formats))
	flags.Var(&o.Sort, "sort", "order of the workloads: "+oneOf(sorts)+" (savings in the table and with --top, else name)")
	flags.Var(&o.Top, "top", "show only the first N workloads, or all (10 in the table, else all)")
	o.Filter.AddFlags(flags)
}

// Validate reports a bad option as a fault in the command line.
func (o *Options) Validate() error {
	switch {
	case o.Format != "" && !slices.Contains(formats, o.Format):
		return config.Invalid(fmt.Errorf("--output is %q: choose %s", o.Format, oneOf(formats)))
	case o.Sort != "" && !slices.Contains(sorts, o.Sort):
		return config.Invalid(fmt.Errorf("--sort is %q: choose %s", o.Sort, oneOf(sorts)))
	case o.Top < 0:
		return config.Invalid(fmt.Errorf("--top is %d: give a number of rows, or all", o.Top))
	}
	return o.Filter.Validate()
}

// FitTo sets Color and Width for where the output goes. A pipe or a file gets no colour and 120 columns.
func (o *Options) FitTo(out *os.File) {
	o.Color, o.Width = false, defaultWidth
	if !term.IsTerminal(int(out.Fd())) {
		return
	}
	o.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if width, _, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
		o.Width = width
	}
}
