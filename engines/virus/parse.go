package virus

import (
	"fmt"
	"strings"

	"example.com/petri/engines/internal/text"
)

// Parse reads a map as people save it. Text above and below the map is
// skipped, and notes say so. Errors and notes begin with their line number.
func Parse(data []byte) (m Map, notes []string, err error) {
	file, err := text.Decode(data)
	if err != nil {
		return Map{}, nil, err
	}
	start, end, rows := locateMap(file)
	if start == end {
		return Map{}, nil, text.NoContent(file, "map of . and # nodes")
	}
	var reader mapReader
	reader.m.Rows = make([]string, 0, rows) // growing it would take several times the memory
	line := text.LineAt(file, start)
	for content := range strings.Lines(file[start:end]) {
		if err := reader.addRow(content, line); err != nil {
			return Map{}, nil, fmt.Errorf("line %d: %w", line, err)
		}
		line++
	}
	m, err = reader.finish()
	if err != nil {
		return Map{}, nil, err
	}
	return m, text.Skipped(file, start, end, "map"), nil
}

func isNode(r rune) bool { return r == '.' || r == '#' || r == 'W' || r == 'F' }

// locateMap returns the span from the first line that looks like a row to the
// last, and their number. Damaged rows count, so that they are refused and not skipped.
func locateMap(file string) (start, end, rows int) {
	offset := 0
	for line := range strings.Lines(file) {
		if looksLikeRow(line) {
			if end == 0 {
				start = offset
			}
			end, rows = offset+len(line), rows+1
		}
		offset += len(line)
	}
	return start, end, rows
}

// looksLikeRow accepts a line that is mostly nodes, or that starts with a word
// of both . and #, as a row with a long remark after it does.
func looksLikeRow(line string) bool {
	nodes, others := 0, 0
	for _, r := range line {
		switch {
		case isNode(r):
			nodes++
		case r != '[' && r != ']' && !text.IsSpace(r):
			others++
		}
	}
	if nodes > others {
		return true
	}
	line = strings.TrimLeftFunc(line, text.IsSpace)
	lead := line[:len(line)-len(strings.TrimLeft(line, ".#"))]
	return len(lead) >= 3 && strings.Contains(lead, ".") && strings.Contains(lead, "#")
}

// A mapReader collects the rows of a map.
type mapReader struct {
	m         Map
	startLine int // the line that marks the start node, or 0
	firstLine int
	// The first row that is not as wide as the top one.
	oddLine, oddWidth int
}

func (r *mapReader) addRow(content string, line int) error {
	row, err := r.readNodes(strings.TrimFunc(content, text.IsSpace), line)
	if err != nil || row == "" {
		return err
	}
	if len(r.m.Rows) == 0 {
		r.firstLine = line
	}
	if r.m.fourStateLine == 0 && strings.ContainsAny(row, "WF") {
		r.m.fourStateLine = line
	}
	r.m.Rows = append(r.m.Rows, row)
	if r.oddLine == 0 && len(row) != len(r.m.Rows[0]) {
		r.oddLine, r.oddWidth = line, len(row)
	}
	return nil
}

// readNodes returns the nodes of one line, without spaces and brackets.
func (r *mapReader) readNodes(content string, line int) (string, error) {
	if strings.Trim(content, ".#WF") == "" {
		return content, nil
	}
	row := strings.Map(func(c rune) rune {
		if text.IsSpace(c) {
			return -1
		}
		return c
	}, content)
	if before, after, marked := strings.Cut(row, "["); marked && len(after) >= 2 && after[1] == ']' {
		if r.startLine != 0 || strings.Contains(after, "[") {
			return "", fmt.Errorf("a second start node is marked in %s", text.Quote(content))
		}
		r.startLine, r.m.StartColumn, r.m.StartRow = line, len(before), len(r.m.Rows)
		row = before + after[:1] + after[2:]
	}
	for column, c := range row {
		if !isNode(c) {
			return "", fmt.Errorf("%q at node %d of %s is not a node; a map is made of . and #", c, column+1,
				text.Quote(content))
		}
	}
	return row, nil
}

func (r *mapReader) finish() (Map, error) {
	m := r.m
	width, height := len(m.Rows[0]), len(m.Rows)
	if r.oddLine != 0 {
		line, got, want := r.oddLine, r.oddWidth, width
		// If the next two agree with each other, the top row is the ragged one.
		if height > 2 && len(m.Rows[1]) == got && len(m.Rows[2]) == got {
			line, got, want = r.firstLine, width, got
		}
		return Map{}, fmt.Errorf("line %d: ragged row: it has %d nodes where the map is %d wide", line, got, want)
	}
	if r.startLine == 0 {
		if width%2 == 0 || height%2 == 0 {
			return Map{}, fmt.Errorf("line %d: the map is %d wide and %d high, and an even side has no middle; mark the start node as [.] or [#]", r.firstLine, width, height)
		}
		m.StartColumn, m.StartRow = width/2, height/2
	}
	return m, nil
}
