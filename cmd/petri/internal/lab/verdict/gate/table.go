package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Shown returns the units that a table shows: time and a program's others, the gated ones, and
// those that changed. A row with none of those shows all that it has.
func (r Row) Shown() []Metric {
	shown := slices.DeleteFunc(slices.Clone(r.all), func(m Metric) bool {
		changed := m.Verdict.Changed() || m.Verdict == judge.Unclear && !m.Tested && m.Old != m.New
		if m.Unit == record.Allocs && m.Stats.Sure { // one more among hundreds is still news
			changed = true
		}
		return !slices.Contains(record.ProgramUnits, m.Unit) && !m.Gated && !changed
	})
	if len(shown) == 0 {
		return r.all
	}
	return shown
}

// A detail is how much a table says.
type detail uint8

const (
	fully      detail = iota
	briefly           // without the reasons for a verdict or a sampler
	barely            // and without the spread of each time
	namelessly        // and with a row's name only on its first line
)

func (c Comparison) rowCells(r Row, d detail) (cells human.Table) {
	r.Name = c.short(r.Name)
	if len(r.all) == 0 {
		return human.Table{{r.Name, string(judge.Unclear) + ": the two sides have no unit in common"}}
	}
	sampler := string(r.Sampler)
	if r.NoDuet != "" && d == fully {
		sampler += ": it " + r.NoDuet
	}
	for _, m := range r.Shown() {
		old, new := record.Format(m.Old, m.Unit), record.Format(m.New, m.Unit)
		if m.Unit == record.Time && d < barely {
			old, new = r.Old.String(), r.New.String()
		}
		if m.Unit == record.Time && r.Cold {
			new += " " + record.ColdMark
		}
		verdict := r.Words(m)
		if d != fully {
			verdict = strings.Replace(verdict, ": "+m.Unproved, "", 1)
		}
		if m.Gated && r.Threshold != c.Threshold {
			verdict += fmt.Sprintf(" (at %g%%)", r.Threshold)
		}
		if margin := 100 * m.Stats.Margin(); m.Gated && m.Tested && c.New.Setup.FallsShort(margin) {
			verdict += fmt.Sprintf(", only to within %s points", human.Number(margin))
		}
		label := record.Label(r.Name, m.Unit)
		if d == namelessly && cells != nil {
			label = "  " + m.Unit
		}
		cells = append(cells, []string{label, old, new, m.Size(), m.Interval(), verdict, sampler})
		sampler = ""
	}
	for _, unit := range r.lost {
		cells = append(cells, []string{r.Name + " " + unit, string(judge.Unclear) + ": only one side reports it"})
	}
	return cells
}

// Words are the verdict on one of the row's units, as it is shown.
func (r Row) Words(m Metric) string {
	words := string(m.Verdict)
	switch {
	case m.OnlyCleared() && m.Unit == record.Time:
		words = "not slower"
	case m.OnlyCleared():
		words = "not worse"
	case m.Unproved != "":
		words = "undecided: " + m.Unproved
	case !m.Tested:
		words = "too few samples"
	case m.Verdict == judge.Regression && m.Gated && r.Accepted:
		words += ", accepted"
	case m.Verdict == judge.Regression && m.Gated:
		words = strings.ToUpper(words)
	case m.Verdict == judge.Unclear && m.Gated:
		words = "undecided"
	case m.Verdict == judge.Unclear && m.Stats.Sure:
		words += " from the threshold" // its interval leaves out 0, so the bare words would seem wrong
	}
	if !m.Gated {
		words += " (not gated)"
	}
	return words
}

func (s Single) String() string {
	var figures []string
	if s.Time != nil {
		figures = append(figures, s.Time.String())
	}
	for _, v := range s.Metrics {
		if v.Unit == record.Allocs && v.Amount > 0 || s.Time == nil {
			figures = append(figures, record.Format(v.Amount, v.Unit)+" "+v.Unit)
		}
	}
	return strings.Join(figures, ", ")
}

// Cells lays out every row, also those that could not be compared.
func (c Comparison) Cells() human.Table { return c.layOut(fully) }

func (c Comparison) layOut(d detail) human.Table {
	cells := human.Table{{"benchmark", "old", "new", "change", "interval", "verdict", "sampler"}}
	for _, row := range c.Rows {
		cells = append(cells, c.rowCells(row, d)...)
	}
	figures := map[string]map[string]string{}
	for _, s := range c.Singles {
		figures[s.Name] = map[string]string{s.Side: s.String()}
	}
	for _, name := range slices.Concat(c.Failed, c.Vanished, c.Added, c.Unmeasured, c.Skipped) {
		if sides, ok := figures[name]; ok {
			cells = append(cells, []string{c.short(name), sides["old"], sides["new"], "", "", c.reasons[name], ""})
		} else {
			cells = append(cells, []string{c.short(name), c.reasons[name]})
		}
	}
	for _, pkg := range c.Identical {
		cells = append(cells, []string{pkg, "identical on both sides, so not measured"})
	}
	return cells.Trimmed()
}

// The places of rows, from the gravest.
const (
	placeRegression = iota
	placeImprovement
	placeOtherChange
	placeOpen
	placeQuiet
)

func (r Row) place() int {
	switch {
	case r.Verdict == judge.Regression:
		return placeRegression
	case r.improved():
		return placeImprovement
	case slices.ContainsFunc(r.all, func(m Metric) bool { return m.Verdict.Changed() }):
		return placeOtherChange
	case r.Open():
		return placeOpen
	}
	return placeQuiet
}

func (r Row) improved() bool {
	return r.Cleared && slices.ContainsFunc(r.all, func(m Metric) bool { return m.Gated && m.Verdict == judge.Improvement })
}

// Lead is the unit that says most of the row. A gated one comes first.
func (r Row) Lead() Metric {
	for _, gated := range []bool{true, false} {
		var contrasts []judge.Contrast
		for _, m := range r.all {
			if m.Gated == gated {
				contrasts = append(contrasts, m.Contrast)
			}
		}
		if lead, changed := judge.Lead(contrasts); changed {
			return Metric{lead, gated}
		}
	}
	return Metric{}
}

// ChangedFirst returns the comparison with its gravest rows on top.
func (c Comparison) ChangedFirst() Comparison {
	size := func(r Row) float64 {
		if r.place() >= placeOpen {
			return 0
		}
		return max(r.Lead().Loss(), -r.Lead().Loss())
	}
	c.Rows = slices.SortedStableFunc(slices.Values(c.Rows), func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.place(), b.place()), cmp.Compare(size(b), size(a)))
	})
	return c
}

// Split parts the rows that a reviewer has to see from the rest.
func (c Comparison) Split() (news, rest Comparison) {
	news = c.ChangedFirst()
	rest = Comparison{New: c.New, Threshold: c.Threshold, Skipped: c.Skipped, Identical: c.Identical, reasons: c.reasons}
	rest.abbreviations = c.abbreviations
	if quiet := slices.IndexFunc(news.Rows, func(r Row) bool { return r.place() >= placeOpen }); quiet >= 0 {
		rest.Rows = news.Rows[quiet:]
		news.Rows = news.Rows[:quiet]
	}
	news.Skipped = nil
	news.Identical = nil
	return news, rest
}
