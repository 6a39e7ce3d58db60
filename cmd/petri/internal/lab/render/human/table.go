package human

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is text in columns; its first row is the header. A row that is
// shorter than the header has a last cell that spans the remaining columns.
type Table [][]string

// A longer cell sticks out, and does not widen every other row.
const widestColumn = 100

// String aligns the columns and indents them.
func (t Table) String() string {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row[:len(row)-1] {
			if width := utf8.RuneCountInString(cell); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	var text strings.Builder
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "  %-*s", widths[i], Printable(cell))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

// Trimmed leaves out the columns that no full row fills.
func (t Table) Trimmed() Table {
	full := func(row []string) bool { return len(row) == len(t[0]) }
	if !slices.ContainsFunc(t[1:], full) {
		return t
	}
	trimmed := make(Table, len(t))
	for column := range t[0] {
		used := slices.ContainsFunc(t[1:], func(row []string) bool { return full(row) && row[column] != "" })
		for i, row := range t {
			if column < len(row) && (used || !full(row)) {
				trimmed[i] = append(trimmed[i], row[column])
			}
		}
	}
	return trimmed
}

// Markdown renders the table so that its cells stay text.
func (t Table) Markdown() string {
	var text strings.Builder
	for i, row := range t {
		cells := make([]string, max(len(t[0]), len(row)))
		for column, cell := range row {
			cells[column] = Markdown(Shorten(cell, 3*widestColumn))
		}
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|%s\n", strings.Repeat("---|", len(cells)))
		}
	}
	return text.String()
}
