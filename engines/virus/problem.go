// Package virus simulates the Sporifica Virus (Advent of Code 2017, day 22), a
// Langton's ant, with a ladder of interchangeable engines.
//
// A carrier starts at (0, 0), facing up, on an unbounded grid whose y grows
// downward. In one burst it turns by the rule's letter for the state of its
// node, advances that node to the next state, and moves forward one node.
package virus

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"example.com/petri/engines/internal/text"
)

const (
	// MaxBursts is the length of the longest walk.
	MaxBursts = 1_000_000_000_000_000_000
	// DefaultMaxMemory is the limit on a grid when a Problem sets none.
	DefaultMaxMemory = 1 << 30

	maxStates = 64
)

// A State is an index into a Rule. State 0 is clean; any other is marked.
type State uint8

// A Rule has one letter per state: L left, R right, N no turn, U reverse.
type Rule string

// Infected returns the state that # stands for on a map.
func (r Rule) Infected() State { return State(len(r) / 2) }

// Validate reports whether r is 2 to 64 of the letters L, R, N and U.
func (r Rule) Validate() error {
	if len(r) < 2 || len(r) > maxStates || strings.Trim(string(r), "LRNU") != "" {
		return fmt.Errorf("rule %s: a rule is 2 to %d of the letters L, R, N and U", text.Quote(string(r)), maxStates)
	}
	return nil
}

// A Heading is a direction; adding 1 modulo 4 turns right.
type Heading uint8

// The four headings.
const (
	Up Heading = iota
	Right
	Down
	Left
)

func (h Heading) String() string { return [...]string{"up", "right", "down", "left"}[h%4] }

// A Point is the position of a node, relative to the start node.
type Point struct{ X, Y int64 }

// A Map is the part of the grid that the input draws.
type Map struct {
	// Rows are equally long, and made of '.', '#' and, for four-state rules,
	// 'W' and 'F'.
	Rows []string
	// StartColumn and StartRow locate the start node in Rows.
	StartColumn, StartRow int

	// fourStateLine is the first line of the parsed file with a W or an F.
	fourStateLine int
}

// Nodes yields the marked nodes of the map under a rule.
func (m Map) Nodes(rule Rule) iter.Seq2[Point, State] { return m.nodesIn(m.frame(), rule) }

func (m Map) frame() frame {
	f := frame{corner: Point{int64(-m.StartColumn), int64(-m.StartRow)}, height: int64(len(m.Rows))}
	if len(m.Rows) > 0 {
		f.width = int64(len(m.Rows[0]))
	}
	return f
}

func (m Map) nodesIn(f frame, rule Rule) iter.Seq2[Point, State] {
	return func(yield func(Point, State) bool) {
		corner := m.frame().corner
		for y := max(f.corner.Y, corner.Y); y < min(f.end().Y, m.frame().end().Y); y++ {
			row := m.Rows[y-corner.Y]
			for x := max(f.corner.X, corner.X); x < min(f.end().X, corner.X+int64(len(row))); x++ {
				if state := stateOf(row[x-corner.X], rule); state != 0 && !yield(Point{x, y}, state) {
					return
				}
			}
		}
	}
}

func stateOf(node byte, rule Rule) State {
	switch node {
	case '#':
		return rule.Infected()
	case 'W':
		return 1
	case 'F':
		return 3
	}
	return 0
}

// state is that of any node before the walk.
func (m Map) state(at Point, rule Rule) State {
	if m.frame().clearance(at) < 0 {
		return 0
	}
	return stateOf(m.Rows[at.Y+int64(m.StartRow)][at.X+int64(m.StartColumn)], rule)
}

func (m Map) marked() (nodes int64) {
	for _, row := range m.Rows {
		nodes += int64(len(row) - strings.Count(row, "."))
	}
	return nodes
}

// String returns the map as an input file. It marks the start node in brackets
// unless that is the middle one.
func (m Map) String() string {
	var file strings.Builder
	for y, row := range m.Rows {
		if x := m.StartColumn; y == m.StartRow && (2*x+1 != len(row) || 2*y+1 != len(m.Rows)) {
			row = row[:x] + "[" + row[x:x+1] + "]" + row[x+1:]
		}
		file.WriteString(row)
		file.WriteByte('\n')
	}
	return file.String()
}

// A Problem is one walk.
type Problem struct {
	Map    Map
	Rule   Rule
	Bursts int64
	// MaxMemory limits the grid, in bytes; 0 means DefaultMaxMemory.
	MaxMemory int64
}

// Part1 returns the walk of the puzzle's first part.
func Part1(m Map) Problem { return Problem{Map: m, Rule: "LR", Bursts: 10_000} }

// Part2 returns the walk of the puzzle's second part.
func Part2(m Map) Problem { return Problem{Map: m, Rule: "LNRU", Bursts: 10_000_000} }

// Validate reports why no engine can run p, if so.
func (p Problem) Validate() error {
	if err := p.Rule.Validate(); err != nil {
		return err
	}
	m := p.Map
	switch {
	case p.Bursts < 0 || p.Bursts > MaxBursts:
		return fmt.Errorf("%d bursts: the limit is 0 to 10^18", p.Bursts)
	case p.MaxMemory < 0:
		return fmt.Errorf("the memory limit %d is negative", p.MaxMemory)
	case m.StartRow < 0 || m.StartRow >= len(m.Rows) || m.StartColumn < 0 || m.StartColumn >= len(m.Rows[0]):
		return errors.New("the start node is not on the map")
	case m.fourStateLine > 0 && len(p.Rule) != 4:
		return fmt.Errorf("line %d: W and F are nodes only under a four-state rule, and %s has %d states", m.fourStateLine,
			p.Rule, len(p.Rule))
	}
	nodes := ".#"
	if len(p.Rule) == 4 {
		nodes = ".#WF"
	}
	for y, row := range m.Rows {
		if len(row) != len(m.Rows[0]) || strings.Trim(row, nodes) != "" {
			return fmt.Errorf("row %d of the map, %s, is not %d of the nodes %q", y+1, text.Quote(row), len(m.Rows[0]), nodes)
		}
	}
	return nil
}

func (p Problem) memoryLimit() int64 { return cmp.Or(p.MaxMemory, DefaultMaxMemory) }

// A Result is the whole state at the end of a walk.
type Result struct {
	// Infections counts the bursts that left their node infected.
	Infections int64
	// Marked counts the nodes that are not clean.
	Marked   int64
	Position Point
	Heading  Heading
	// Nodes yields each marked node once, in any order. It is lazy because a
	// highway can mark 10^17 of them.
	Nodes iter.Seq2[Point, State]
	// Highway is set if the engine proved that the walk is periodic and jumped.
	Highway *Highway
}

// A Highway is a pattern that the carrier repeats for ever.
type Highway struct {
	// Stepped is the number of bursts that ran one by one before the jump.
	Stepped int64
	// Period is the number of bursts in one repeat.
	Period int64
	// Drift is how far one repeat moves the carrier. It is zero for a cycle.
	Drift Point
	// Start is the fewest bursts after which the states met repeat with the period.
	Start int64
}
