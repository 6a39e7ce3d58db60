package rank

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// String is the ranking as a terminal shows it, less the warnings.
func (r Ranking) String() string {
	var text strings.Builder
	for _, t := range r.Tables {
		fmt.Fprintf(&text, "%s\n%s", t.Title(), t.Cells())
		if summary := t.Summary(); summary != "" {
			fmt.Fprintf(&text, "  %s\n", summary)
		}
		text.WriteByte('\n')
	}
	if len(r.Peers) > 0 {
		fmt.Fprintf(&text, "outside solvers, as geometric means over the inputs\n%s\n", PeerCells(r.Peers))
	}
	for _, c := range r.Controls {
		fmt.Fprintln(&text, c)
	}
	return text.String()
}

// Title names the table.
func (t Table) Title() string { return fmt.Sprintf("%s, input %s", t.Puzzle, t.Name) }

// Cells lays the table out.
func (t Table) Cells() human.Table {
	versus := "vs reference"
	if !t.againstReference() && t.Baseline != "" {
		versus = "vs " + t.Baseline
	}
	cells := human.Table{{"engine", "median", versus, "vs previous rung", "per " + record.WorkUnit(t.Puzzle), "memory", "allocs"}}
	for _, row := range t.Rows {
		name := row.Engine
		if row.WholeProcess {
			name += " (whole process)"
		}
		if row.Failure != nil {
			cells = append(cells, []string{name, row.Failure.Error()})
			continue
		}
		perUnit, memory, allocs := "", "", ""
		if t.Work > 0 {
			perUnit = human.Time(row.Median / float64(t.Work))
		}
		if row.Bytes != nil {
			memory, allocs = human.Bytes(*row.Bytes), fmt.Sprintf("%.0f", *row.Allocs)
		}
		cells = append(cells, []string{name, row.Summary.String(), row.VsBaseline.String(), row.VsPrevious.String(), perUnit, memory, allocs})
	}
	return cells
}

func (t Table) againstReference() bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Engine == t.Baseline && row.Role == record.Reference })
}

// Summary is a sentence on the fastest contestant, or "" if there is no contest.
func (t Table) Summary() string {
	if len(t.Rows) < 2 || t.Rows[1].Failure != nil {
		return ""
	}
	baseline := t.Baseline
	if t.againstReference() {
		baseline = "the reference (" + baseline + ")"
	}
	first := t.Rows[0]
	switch s := first.VsBaseline; {
	case s == nil:
		return "Nothing is faster than " + baseline + "."
	case s.Verdict == Unclear:
		return fmt.Sprintf("There is no clear difference between %s and %s.", first.Engine, baseline)
	case s.Verdict == Untested:
		return fmt.Sprintf("%s looks %s times faster than %s, in too few rounds to be sure.", first.Engine, human.Number(s.Ratio), baseline)
	default:
		return fmt.Sprintf("%s is %s times faster than %s.", first.Engine, human.Number(s.Ratio), baseline)
	}
}

func (s *Speedup) String() string {
	switch {
	case s == nil:
		return ""
	case s.Verdict == Unclear:
		return string(Unclear)
	case s.Verdict == Untested:
		return Times(s.Ratio) + "?"
	}
	return Times(s.Ratio)
}

// Times puts a ratio of speeds into words.
func Times(ratio float64) string {
	if ratio < 1 {
		return human.Number(1/ratio) + "x slower"
	}
	return human.Number(ratio) + "x faster"
}

// PeerCells lays out the comparison with outside solvers.
func PeerCells(peers []Peer) human.Table {
	cells := human.Table{{"puzzle", "petri is", "than", "its time", "petri's time", "range", "inputs"}}
	for _, p := range peers {
		theirs := human.Time(p.SolverNs)
		if p.WholeProcess {
			theirs += " (whole process)"
		}
		cells = append(cells, []string{
			string(p.Puzzle), Times(p.Ratio), p.Solver, theirs, human.Time(p.EngineNs) + " (" + p.Engine + ")",
			human.Number(p.Least) + "x to " + human.Number(p.Most) + "x", fmt.Sprint(p.Inputs),
		})
	}
	return cells
}

func (c Control) String() string {
	verdict := c.Verdict
	if verdict == Faster || verdict == Slower {
		verdict = "a false alarm"
	}
	return fmt.Sprintf("noise floor: %s against itself on %s input %s differs by %s (%s)", c.Over, c.Puzzle, c.Input, human.Percent(math.Abs(c.Ratio-1)), verdict)
}
