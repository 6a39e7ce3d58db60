package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Shown returns the units that a table shows: time, the gated ones and those
// that changed. A row with none of those shows all that it has.
func (r Row) Shown() []Metric {
	shown := slices.DeleteFunc(slices.Clone(r.all), func(m Metric) bool {
		changed := m.Verdict == Regression || m.Verdict == Improvement ||
			m.Verdict == Unclear && !m.change.Tested && m.Old != m.New
		if m.Unit == record.Allocs && m.change.Sure { // one more among hundreds is still news
			changed = true
		}
		return m.Unit != record.Time && !m.Gated && !changed
	})
	if len(shown) == 0 {
		return r.all
	}
	return shown
}

func (r Row) cells() (cells human.Table) {
	if len(r.all) == 0 {
		return human.Table{{r.Name, string(Unclear) + ": the two sides have no unit in common"}}
	}
	for _, m := range r.Shown() {
		old, new, interval := record.Format(m.Old, m.Unit), record.Format(m.New, m.Unit), ""
		if m.Unit == record.Time {
			old, new = r.Old.String(), r.New.String()
		}
		if m.Unit == record.Time && r.Cold {
			new += " (cold)"
		}
		if m.change.Tested && m.Change != nil {
			interval = human.Change(100*m.change.Low) + " to " + human.Change(100*m.change.High)
		}
		cells = append(cells, []string{r.Label(m), old, new, m.ChangeText(), interval, m.Words()})
	}
	for _, unit := range r.lost {
		cells = append(cells, []string{r.Name + " " + unit, string(Unclear) + ": only one side reports it"})
	}
	return cells
}

// Label names one of the row's units. Time goes without saying.
func (r Row) Label(m Metric) string { return strings.TrimSuffix(r.Name+" "+m.Unit, " "+record.Time) }

// ChangeText is the estimate of the change.
func (m Metric) ChangeText() string {
	if m.Change == nil {
		return "from 0"
	}
	return human.Change(*m.Change)
}

// Words are the verdict as it is shown.
func (m Metric) Words() string {
	words := string(m.Verdict)
	switch {
	case !m.change.Tested:
		words = "too few samples"
	case m.Verdict == Regression && m.Gated:
		words = strings.ToUpper(words)
	case m.Verdict == Unclear && m.change.Sure:
		words += " from the threshold" // its interval leaves out 0, so the bare words would seem wrong
	}
	if !m.Gated {
		words += " (not gated)"
	}
	return words
}

// Cells lays out every row, also those that could not be compared.
func (c Comparison) Cells() human.Table {
	cells := human.Table{{"benchmark", "old", "new", "change", "interval", "verdict"}}
	for _, row := range c.Rows {
		cells = append(cells, row.cells()...)
	}
	for _, name := range slices.Concat(c.Failed, c.Vanished, c.Added, c.Skipped) {
		cells = append(cells, []string{name, c.reasons[name]})
	}
	for _, pkg := range c.Identical {
		cells = append(cells, []string{pkg, "identical on both sides, so not measured"})
	}
	return cells.Trimmed()
}

// ChangedFirst returns the comparison with its gravest rows on top.
func (c Comparison) ChangedFirst() Comparison {
	place := func(r Row) int {
		for i, v := range []Verdict{Regression, Improvement} {
			if r.Verdict == v {
				return i
			}
		}
		if slices.ContainsFunc(r.all, func(m Metric) bool { return m.Verdict == Regression || m.Verdict == Improvement }) {
			return 2
		}
		if r.Verdict == Unclear {
			return 3
		}
		return 4
	}
	c.Rows = slices.SortedStableFunc(slices.Values(c.Rows), func(a, b Row) int { return cmp.Compare(place(a), place(b)) })
	return c
}

// Summary is the whole finding in one line.
func (c Comparison) Summary() string {
	var parts []string
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	if len(c.Rows) == 0 {
		parts = append(parts, "nothing was compared")
	} else {
		parts = append(parts, fmt.Sprintf("%s in %s, at a threshold of %g%%",
			human.Count(c.Regressions, "regression"), human.Count(len(c.Rows), "row"), c.Threshold))
	}
	count(c.count(Improvement), "improved")
	count(c.count(""), "without a gated unit")
	count(len(c.Failed), "failed")
	count(len(c.Vanished), "vanished or newly skipped")
	count(len(c.Added), "added")
	if len(c.Identical) > 0 {
		parts = append(parts, human.Count(len(c.Identical), "identical package"))
	}
	count(c.Undecided, "undecided, which could hide "+c.worstHidden())
	return strings.Join(parts, "; ")
}

func (c Comparison) count(v Verdict) (rows int) {
	for _, row := range c.Rows {
		if row.Verdict == v {
			rows++
		}
	}
	return rows
}

// worstHidden describes the largest loss that an undecided row leaves possible.
func (c Comparison) worstHidden() string {
	worst, what := math.Inf(-1), "a slowdown"
	for _, row := range c.Rows {
		if row.Verdict == Unclear && len(row.lost) > 0 {
			worst = math.Inf(1)
		}
		for _, m := range row.all {
			loss := m.change.High
			if m.higherIsBetter {
				loss = -m.change.Low
			}
			if row.Verdict != Unclear || !m.Gated || m.Verdict != Unclear || loss <= worst {
				continue
			}
			worst, what = loss, "a slowdown"
			if m.Unit != record.Time {
				what = "a loss in " + m.Unit
			}
		}
	}
	switch {
	case math.IsInf(worst, 0):
		return what + " of any size"
	case worst <= 0:
		return "a gain, but no slowdown"
	}
	return what + " of up to " + strings.TrimPrefix(human.Change(100*worst), "+")
}

// String is the comparison as a terminal shows it, less warnings and faults.
func (c Comparison) String() string {
	cells := c.Cells()
	if len(cells) == 1 {
		return c.Summary() + "\n"
	}
	return fmt.Sprintf("%s\n%s\n", cells, c.Summary())
}

// Problems are the faults, and the lack of samples.
func (c Comparison) Problems() []string {
	if c.TooFew == "" {
		return c.Faults
	}
	return append(slices.Clone(c.Faults), c.TooFew)
}

// Markdown is the comparison as a comment on a pull request.
func (c Comparison) Markdown() string {
	text := fmt.Sprintf("**%s**\n", human.Markdown(c.Summary()))
	if cells := c.ChangedFirst().Cells(); len(cells) > 1 {
		text += "\n" + cells.Markdown()
	}
	return text + human.Remarks("Error", c.Problems()) + human.Remarks("Warning", c.Warnings)
}
