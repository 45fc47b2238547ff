package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"plimsoll.dev/plimsoll/report/words"
)

// style is an ANSI graphic rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

const (
	indent    = "  "
	columnGap = "  "
)

// page lays out text for a terminal. All text passes words.Plain on its way in.
type page struct {
	out   *bytes.Buffer
	color bool
	width int
}

func newPage(out *bytes.Buffer, options Options) *page {
	return &page{out: out, color: options.Color, width: max(narrowestWidth, cmp.Or(options.Width, defaultWidth))}
}

func (p *page) paint(s style, line string) string {
	if !p.color || s == plain || line == "" {
		return line
	}
	return "\x1b[" + string(s) + "m" + line + "\x1b[0m"
}

func wrap(s string, width int) []string {
	lines := strings.Split(text.WrapSoft(words.Plain(s), width), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// say writes a paragraph after a lead, under which its further lines hang.
func (p *page) say(s style, lead, format string, args ...any) {
	for _, line := range wrap(fmt.Sprintf(format, args...), min(p.width, defaultWidth)-len(lead)) {
		fmt.Fprintln(p.out, lead+p.paint(s, line))
		lead = strings.Repeat(" ", len(lead))
	}
}

func (p *page) heading(format string, args ...any) {
	p.out.WriteByte('\n')
	p.say(bold, "", format, args...)
}

type column struct {
	title string
	right bool
}

// cell is some paragraphs in one style.
type cell struct {
	style style
	lines []string
}

func in(s style, lines ...string) cell { return cell{style: s, lines: lines} }

// table writes aligned rows. Nothing is cut off: the widest columns wrap until the rows fit.
func (p *page) table(columns []column, rows [][]cell) {
	rows = withTitles(columns, rows)
	widths := p.fitWidths(rows)
	writer := table.NewWriter()
	writer.SetStyle(table.Style{Box: table.BoxStyle{MiddleVertical: columnGap}, Options: table.Options{SeparateColumns: true}})
	configs := make([]table.ColumnConfig, len(columns))
	for i, c := range columns {
		configs[i] = table.ColumnConfig{Number: i + 1, Align: text.AlignLeft}
		if c.right {
			configs[i].Align = text.AlignRight
		}
	}
	writer.SetColumnConfigs(configs)
	for _, row := range rows {
		cells := make(table.Row, len(row))
		for i, c := range row {
			cells[i] = p.fill(c, widths[i])
		}
		writer.AppendRow(cells)
	}
	for line := range strings.Lines(writer.Render()) {
		fmt.Fprintln(p.out, strings.TrimRight(indent+line, " \n"))
	}
}

func (p *page) fill(c cell, width int) string {
	var lines []string
	for _, paragraph := range c.lines {
		for _, line := range wrap(paragraph, width) {
			lines = append(lines, p.paint(c.style, line))
		}
	}
	return strings.Join(lines, "\n")
}

// measureColumns gives each column's longest line and longest word, and by how much rows of such lines would overflow.
func (p *page) measureColumns(rows [][]cell) (lines, longestWords []int, overflow int) {
	columns := len(rows[0])
	lines, longestWords = make([]int, columns), make([]int, columns)
	for _, row := range rows {
		for i, c := range row {
			for _, line := range c.lines {
				line = words.Plain(line)
				lines[i] = max(lines[i], 1, min(p.width, text.StringWidthWithoutEscSequences(line)))
				for word := range strings.FieldsSeq(line) {
					longestWords[i] = max(longestWords[i], text.StringWidthWithoutEscSequences(word))
				}
			}
		}
	}
	overflow = len(indent) + len(columnGap)*(columns-1) - p.width
	for _, width := range lines {
		overflow += width
	}
	return lines, longestWords, overflow
}

// overflow is by how many columns a table is too wide unless it wraps.
func (p *page) overflow(columns []column, rows [][]cell) int {
	_, _, overflow := p.measureColumns(withTitles(columns, rows))
	return overflow
}

// fitWidths narrows the widest column until all fit, and breaks a name of ordinary length only as a last resort.
func (p *page) fitWidths(rows [][]cell) []int {
	const ordinaryName = 36
	widths, longestWords, overflow := p.measureColumns(rows)
	for range overflow {
		widest := -1
		for i, width := range widths {
			if width > min(longestWords[i], ordinaryName) && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			widest = slices.Index(widths, slices.Max(widths))
		}
		widths[widest]--
	}
	return widths
}

func withTitles(columns []column, rows [][]cell) [][]cell {
	if !slices.ContainsFunc(columns, func(c column) bool { return c.title != "" }) {
		return rows
	}
	titles := make([]cell, len(columns))
	for i, c := range columns {
		titles[i] = in(faint, c.title)
	}
	return append([][]cell{titles}, rows...)
}
