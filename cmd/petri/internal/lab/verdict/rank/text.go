package rank

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Sections gives each ladder its own, laid out by Cells or by Rungs, and one to the rest of each package.
func (r Ranking) Sections(layOut func(Table) human.Table) (sections []human.Section) {
	loners := map[string]int{}
	for _, t := range r.Tables {
		if len(t.Rows) == 0 {
			continue
		}
		if t.Suite != "" || len(t.Rows) > 1 {
			notes := slices.DeleteFunc([]string{t.Summary(), t.discrepancy(), t.portableNote()}, func(note string) bool { return note == "" })
			sections = append(sections, human.Section{Title: t.Title(), Table: layOut(t), Text: strings.Join(notes, " ")})
			continue
		}
		if _, known := loners[t.Package]; !known {
			loners[t.Package] = len(sections)
			title := strings.TrimSuffix("benchmarks of "+t.Package, " of ")
			sections = append(sections, human.Section{Title: title, Table: human.Table{t.header("benchmark")}})
		}
		s := &sections[loners[t.Package]]
		s.Table = append(s.Table, t.rowCells(t.rowTitle(t.Rows[0]), t.Rows[0]))
	}
	for i := range sections {
		sections[i].Table = sections[i].Table.Trimmed()
	}
	return sections
}

// Ladders returns the ranking without the benchmarks that are in none.
func (r Ranking) Ladders() Ranking {
	r.Tables = slices.DeleteFunc(slices.Clone(r.Tables), func(t Table) bool { return t.Suite == "" && len(t.Rows) < 2 })
	return r
}

// Document has the tables, the peers and the noise floor.
func (r Ranking) Document() human.Document {
	d := human.Document{Conditions: []string{r.Setup.Describe(true)}, Command: r.Setup.Command, Fitted: true}
	var packages []string
	for _, t := range r.Tables {
		packages = append(packages, t.Package)
	}
	short := record.Abbreviations(packages)
	for _, warning := range r.Warnings {
		d.Warnings = append(d.Warnings, short.Replace(warning))
	}
	d.Sections = r.Sections(Table.Cells)
	if slices.ContainsFunc(r.Tables, Table.hasColdTime) {
		d.Sections = append(d.Sections, human.Section{Text: record.ColdNote})
	}
	d.Sections = append(d.Sections, human.Section{Title: "outside solvers, as geometric means over the inputs", Table: PeerCells(r.Peers)})
	for _, c := range r.Controls {
		d.Sections = append(d.Sections, human.Section{Text: c.String()})
	}
	return d
}

func (t Table) hasColdTime() bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Cold && row.Summary != nil })
}

// Title names the table.
func (t Table) Title() string {
	switch {
	case t.Suite != "":
		return fmt.Sprintf("%s, input %s", t.Suite, t.Name)
	case t.Package != "":
		return t.Name + " in " + t.Package
	}
	return t.Name
}

func (t Table) rowTitle(row Row) string {
	switch {
	case t.Suite != "":
		return fmt.Sprintf("%s on %s input %s", row.Engine, t.Suite, t.Name)
	case strings.HasPrefix(t.Name, row.Engine):
		return t.Name
	}
	return fmt.Sprintf("%s (%s)", t.Name, row.Engine)
}

func (t Table) header(first string) []string {
	versus := "vs " + t.Baseline
	if t.againstReference() {
		versus = "vs reference"
	}
	return []string{first, "median", versus, "vs previous rung", "per " + t.WorkUnit, "memory", "allocs", "other units",
		"changes from base", "sampler"}
}

// Cells lays the table out, the fastest first.
func (t Table) Cells() human.Table { return t.layOut(t.Rows, "") }

// Rungs is Cells in ladder order, with the winner marked.
func (t Table) Rungs() human.Table { return t.layOut(t.ByRung(), t.Winner()) }

func (t Table) layOut(rows []Row, marked string) human.Table {
	cells := human.Table{t.header("engine")}
	for _, row := range rows {
		name := row.Label()
		if marked != "" && row.Engine == marked {
			name += " (fastest)"
		}
		cells = append(cells, t.rowCells(name, row))
	}
	return cells.Trimmed()
}

// Label is the contestant's name, and says if it is not all that the name promises.
func (r Row) Label() string {
	if r.Portable && r.Summary != nil {
		return r.Engine + " (portable)"
	}
	return r.Engine
}

// portableNote is "" if no row needs one.
func (t Table) portableNote() string {
	if slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Label() != row.Engine }) {
		return "A portable engine ran without its assembly, which this processor or build cannot use."
	}
	return ""
}

func (t Table) rowCells(name string, row Row) []string {
	if row.WholeProcess {
		name += " (whole process)"
	}
	if row.Failure != nil {
		return []string{name, human.FirstLine(row.Failure.Error())}
	}
	median, previous, perUnit := row.Summary.String(), "", ""
	if row.Cold && row.Summary != nil {
		median += " " + record.ColdMark
	}
	if s := row.VsPrevious; s != nil && len(t.Rows) > 2 {
		previous = s.against()
	}
	if t.Work > 0 && row.Summary != nil {
		perUnit = human.Time(row.Median / float64(t.Work))
	}
	optional := func(value *float64, unit string) string {
		if value == nil {
			return ""
		}
		return record.Format(*value, unit)
	}
	var others []string
	for _, v := range row.Metrics {
		others = append(others, record.Format(v.Amount, v.Unit)+" "+v.Unit)
	}
	return []string{
		name, median, row.VsBaseline.String(), previous, perUnit,
		optional(row.Bytes, record.Bytes), optional(row.Allocs, record.Allocs), strings.Join(others, ", "),
		row.changesText(), t.samplerText(row),
	}
}

func (r Row) changesText() string {
	var changes []string
	for _, c := range r.Changes {
		changes = append(changes, strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", c.Unit, c.Size(), c.Span()), " ()"))
	}
	return strings.Join(changes, ", ")
}

// samplerText is "" for a row that has no rival.
func (t Table) samplerText(row Row) string {
	if len(t.Rows) < 2 {
		return ""
	}
	return string(row.Sampler)
}

// discrepancy explains a ratio that its two medians do not bear out, or is "".
func (t Table) discrepancy() string {
	base := slices.IndexFunc(t.Rows, func(row Row) bool { return row.Engine == t.Baseline })
	for _, row := range t.Rows {
		if s := row.VsBaseline; s != nil && s.Clear() && judge.Strays(s.Ratio, row.Median, t.Rows[base].Median) {
			return judge.WhyMediansStray
		}
	}
	return ""
}

func (t Table) againstReference() bool {
	return slices.ContainsFunc(t.Rows, func(row Row) bool {
		return row.Engine == t.Baseline && row.Role == record.Reference
	})
}

// Summary is a sentence on the fastest contestant, or "" if there is no contest.
func (t Table) Summary() string {
	if t.Winner() == "" {
		return ""
	}
	baseline := t.Baseline
	if t.againstReference() {
		baseline = "the reference (" + baseline + ")"
	}
	first := t.Rows[0]
	switch s := first.VsBaseline; {
	case s == nil || s.Verdict == judge.Slower:
		return "Nothing is clearly faster than " + baseline + "."
	case s.Level:
		return fmt.Sprintf("%s is level with %s: they differ by less than the luck of one layout of the code can.", first.Engine, baseline)
	case s.Verdict == judge.Unclear:
		return fmt.Sprintf("There is no clear difference between %s and %s.", first.Engine, baseline)
	case s.Verdict == judge.Untested:
		return fmt.Sprintf("%s looks %s times faster than %s, in too few rounds to be sure.",
			first.Engine, human.Number(s.Ratio), baseline)
	default:
		return fmt.Sprintf("%s is %s times faster%s than %s.", first.Engine, human.Number(s.Ratio), s.interval(), baseline)
	}
}

func (s *Speedup) String() string {
	if s == nil {
		return ""
	}
	return s.Brief() + s.interval()
}

// interval follows a ratio that is claimed, and is "" otherwise.
func (s *Speedup) interval() string {
	if !s.Clear() || s.Level || s.Low == nil || s.High == nil {
		return ""
	}
	low, high := *s.Low, *s.High
	if s.Ratio < 1 {
		low, high = 1/high, 1/low
	}
	return fmt.Sprintf(" (%s to %s)", human.Number(low), human.Number(high))
}

// against is Brief, with the other's name.
func (s *Speedup) against() string {
	switch {
	case s.tied:
		return s.Brief() + " of " + s.Over
	case s.Level:
		return s.Brief() + " with " + s.Over
	case s.Verdict == judge.Unclear:
		return s.Brief() + " from " + s.Over
	case s.Verdict == judge.Untested:
		return times(s.Ratio) + " than " + s.Over + "?"
	}
	return s.Brief() + " than " + s.Over
}

// Brief puts the ratio into words that its verdict can carry, without the interval.
func (s *Speedup) Brief() string {
	switch {
	case s.tied:
		return "within " + human.Percent(tie)
	case s.Level:
		return "level"
	case s.Verdict == judge.Unclear:
		return string(judge.Unclear)
	case s.Verdict == judge.Untested:
		return times(s.Ratio) + "?"
	}
	return times(s.Ratio)
}

// Claim is how petri stands to the peer.
func (p Peer) Claim() string {
	return (&Speedup{Ratio: p.Ratio, Verdict: p.Verdict, Level: p.Level}).Brief()
}

func times(ratio float64) string {
	if ratio < 1 {
		return human.Number(1/ratio) + "x slower"
	}
	return human.Number(ratio) + "x faster"
}

// PeerCells lays out the comparison with outside solvers.
func PeerCells(peers []Peer) human.Table {
	cells := human.Table{{"puzzle", "petri is", "than", "its time", "petri's time", "range", "inputs"}}
	for _, p := range peers {
		theirs, span := human.Time(p.SolverNs), ""
		if p.WholeProcess {
			theirs += " (whole process)"
		}
		if p.Inputs > 1 {
			span = human.Number(p.Least) + "x to " + human.Number(p.Most) + "x"
		}
		ours := human.Time(p.EngineNs) + " (" + p.Engine + ")"
		cells = append(cells, []string{p.Suite, p.Claim(), p.Solver, theirs, ours, span,
			fmt.Sprint(p.Inputs)})
	}
	return cells.Trimmed()
}
