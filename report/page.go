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
	if slices.ContainsFunc(columns, func(c column) bool { return c.title != "" }) {
		titles := make([]cell, len(columns))
		for i, c := range columns {
			titles[i] = in(faint, c.title)
		}
		rows = append([][]cell{titles}, rows...)
	}
	widths := fitWidths(rows, len(columns), p.width-len(indent)-len(columnGap)*(len(columns)-1))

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

// fitWidths narrows the widest column until all fit, and breaks a name of ordinary length only as a last resort.
func fitWidths(rows [][]cell, columns, room int) []int {
	const ordinaryName = 36
	widths, unbroken := make([]int, columns), make([]int, columns)
	for _, row := range rows {
		for i, c := range row {
			for _, line := range c.lines {
				line = words.Plain(line)
				widths[i] = max(widths[i], 1, min(room, text.StringWidthWithoutEscSequences(line)))
				for word := range strings.FieldsSeq(line) {
					unbroken[i] = max(unbroken[i], min(ordinaryName, text.StringWidthWithoutEscSequences(word)))
				}
			}
		}
	}
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := -1
		for i, width := range widths {
			if width > unbroken[i] && (widest < 0 || width > widths[widest]) {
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
