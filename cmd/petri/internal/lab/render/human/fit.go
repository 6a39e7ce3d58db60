package human

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Width is the most columns that a terminal is taken to have.
const Width = 100

func width(text string) int { return utf8.RuneCountInString(text) }

// Wrap puts one line of prose after a lead, and indents what has to go on further lines.
// A word that is too long for any line sticks out.
func Wrap(lead, indent, text string) string {
	var lines strings.Builder
	for {
		end := lineEnd(text, Width-width(lead))
		lines.WriteString(lead + text[:end] + "\n")
		text = strings.TrimLeft(text[end:], " ")
		if text == "" {
			return lines.String()
		}
		lead = indent
	}
}

// lineEnd prefers the end of a clause, so that a phrase can still be searched for.
func lineEnd(text string, room int) int {
	if width(text) <= room {
		return len(text)
	}
	fitting := string([]rune(text)[:max(room, 0)+1])
	for _, mark := range []string{". ", "; ", ", ", ": "} {
		if at := strings.LastIndex(fitting, mark); at > len(fitting)/3 {
			return at + 1
		}
	}
	if at := strings.LastIndex(fitting, " "); at > 0 {
		return at
	}
	word, _, _ := strings.Cut(text, " ")
	return len(word)
}

const gutter = "  "

// usualRemark is the room that a last cell can count on.
const usualRemark = 22

// widths are those of the columns, without the cells that span several.
func (t Table) widths() []int {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		row = filled(row)
		if len(row) < len(widths) {
			row = row[:len(row)-1]
		}
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	return widths
}

// filled leaves out the empty cells at a row's end, whose room the cell before them can have.
func filled(row []string) []string {
	for len(row) > 1 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}

func span(widths []int) (total int) {
	for _, w := range widths {
		total += len(gutter) + w
	}
	return total
}

// Fits reports whether each full row has room on one line.
func (t Table) Fits() bool { return span(t.widths()) <= Width }

// fitted is String within the Width. A long last cell is wrapped, and a long name gets a line
// to itself. If that is not enough, the last columns go into a table of their own.
func (t Table) fitted() string {
	const usualName = 12
	widths := t.widths()
	last := len(widths) - 1
	widths[last] = min(widths[last], usualRemark)
	columns := len(widths)
	for columns > 2 && span(widths[1:columns])+len(gutter)+min(widths[0], usualName) > Width {
		columns--
	}
	if columns < len(widths) {
		left, right := t.cut(columns)
		return left.fitted() + right.fitted()
	}
	room := Width - span(widths[1:]) - len(gutter)
	widths[0] = 0
	for _, row := range t {
		if width(row[0]) <= room {
			widths[0] = max(widths[0], width(row[0]))
		}
	}
	var text strings.Builder
	for _, row := range t {
		text.WriteString(fittedRow(row, widths))
	}
	return text.String()
}

func fittedRow(row []string, widths []int) (text string) {
	row = filled(row)
	if line := gutter + Printable(strings.Join(row, gutter)); len(row) == 2 && width(row[0]) > widths[0] && width(line) <= Width {
		return line + "\n" // it has no columns to keep in line
	}
	lead := gutter
	for i, cell := range row[:len(row)-1] {
		cell = Printable(cell)
		if width(cell) > widths[i] {
			text = Wrap(gutter, gutter, cell)
			cell = ""
		}
		lead += cell + strings.Repeat(" ", widths[i]-width(cell)) + gutter
	}
	const deepestIndent = Width - usualRemark
	return text + Wrap(lead, strings.Repeat(" ", min(width(lead), deepestIndent)), Printable(row[len(row)-1]))
}

// cut parts the table before a column. Both parts have the names.
func (t Table) cut(column int) (left, right Table) {
	for _, row := range t {
		at := min(column, len(row))
		left = append(left, row[:at])
		if strings.Join(row[at:], "") != "" {
			right = append(right, slices.Concat(row[:1], row[at:]))
		}
	}
	return left, right
}

// Without leaves out the column of that heading.
func (t Table) Without(heading string) (rest Table) {
	column := slices.Index(t[0], heading)
	for _, row := range t {
		if column >= 0 && len(row) == len(t[0]) {
			row = slices.Delete(slices.Clone(row), column, column+1)
		}
		rest = append(rest, row)
	}
	return rest
}
