// Package gate decides whether one set of benchmark results is worse than another.
package gate

import (
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Side is a run and what to call it.
type Side struct {
	Name string
	*record.Run
}

// A Comparison is the gate's whole finding.
type Comparison struct {
	Threshold float64  `json:"threshold_percent"`
	Gated     []string `json:"gate"`
	// Paired is set if the two sides ran in one race.
	Paired bool  `json:"paired"`
	Rows   []Row `json:"rows"`
	// Vanished includes the benchmarks that are newly skipped.
	Vanished []string `json:"vanished"`
	Added    []string `json:"added"`
	// Skipped are the benchmarks that ran on neither side.
	Skipped     []string `json:"skipped"`
	Failed      []string `json:"failed"`
	Identical   []string `json:"identical"`
	Regressions int      `json:"regressions"`
	Undecided   int      `json:"undecided"`
	Warnings    []string `json:"warnings"`
	// Faults could have hidden a regression, so they fail the comparison.
	Faults []string `json:"faults"`
	// TooFew says that some row has too few samples for a test.
	TooFew string `json:"too_few_samples,omitempty"`

	// reasons say more about the rows that were not compared.
	reasons map[string]string
}

// Paired reports whether two runs are the sides of one race.
func Paired(a, b *record.Run) bool {
	return a.Setup.Gate != nil && b.Setup.Gate != nil && a.Setup.Gate.Race == b.Setup.Gate.Race
}

// CompareFolder compares the two runs of one result folder, by the rules that
// their race had. Runs that only share the folder get the default ones.
func CompareFolder(base, tree *record.Run) Comparison {
	against, rules := record.BaseFileName, Rules{Threshold: DefaultThreshold, Units: []string{record.Time}}
	if g := tree.Setup.Gate; Paired(base, tree) {
		against, rules = g.Against, Rules{Threshold: g.Threshold, Units: g.Units}
	}
	return Compare(Side{Name: against, Run: base}, Side{Name: "the working tree", Run: tree}, rules)
}

// Compare tests every unit of every benchmark that both sides have.
func Compare(older, newer Side, rules Rules) Comparison {
	c := Comparison{
		Threshold: rules.Threshold, Gated: rules.Units, Paired: Paired(older.Run, newer.Run),
		Rows: []Row{}, Vanished: []string{}, Added: []string{}, Skipped: []string{}, Failed: []string{},
		Identical: []string{}, Warnings: []string{}, Faults: []string{}, reasons: map[string]string{},
	}
	c.Warn(older.Warnings...)
	c.Warn(newer.Warnings...)
	c.Warn(mismatches(older, newer)...)
	if c.Paired {
		c.Identical = append(c.Identical, newer.Identical...)
	}
	for _, side := range []Side{older, newer} {
		for _, line := range side.Failures[:min(len(side.Failures), 1)] {
			c.fault("%s holds a failed benchmark: %s", side.Name, line)
		}
	}
	pairs := slices.DeleteFunc(match(older.Run, newer.Run), func(p pair) bool { return c.setAside(p, older, newer) })
	j := NewJudge(older.Run, newer.Run, rules)
	for i, changes := range j.changes(pairs) {
		c.add(pairs[i], j.row(pairs[i], changes), older, newer, len(pairs))
	}
	c.checkCoverage(older, newer, rules, pairs)
	return c
}

// Warn adds the warnings that are new.
func (c *Comparison) Warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

func (c *Comparison) fault(format string, args ...any) {
	c.Faults = append(c.Faults, fmt.Sprintf(format, args...))
}

// setAside files a pair that cannot be compared, and reports whether it did.
func (c *Comparison) setAside(p pair, older, newer Side) bool {
	file := func(list *[]string, reason string) bool {
		*list, c.reasons[p.name] = append(*list, p.name), human.FirstLine(reason)
		return true
	}
	ran := func(row *record.Row) bool { return row != nil && row.Failure == nil }
	failed := func(row *record.Row) bool { return row != nil && row.Failure.Fatal() }
	// A new time-out would otherwise count as vanished, and the worst slowdown of all would pass.
	newlySlow := ran(p.old) && p.new != nil && p.new.Failure != nil && p.new.Failure.Status == record.TimedOut
	switch {
	case failed(p.new) || newlySlow:
		c.fault("%s holds a failed benchmark: %s: %v", newer.Name, p.new.Title(), p.new.Failure)
		return file(&c.Failed, p.new.Failure.Error())
	case failed(p.old) && (!c.Paired || p.old.Role != record.Benchmark):
		c.fault("%s holds a failed benchmark: %s: %v", older.Name, p.old.Title(), p.old.Failure)
		return file(&c.Failed, "in "+older.Name+", "+p.old.Failure.Error())
	case p.new == nil && failed(p.old):
		c.Warn(fmt.Sprintf("in %s, %s %v", older.Name, p.name, p.old.Failure))
		return file(&c.Skipped, "in "+older.Name+", "+p.old.Failure.Error())
	case p.new == nil:
		return file(&c.Vanished, "vanished: only the old results have it")
	case !ran(p.new) && ran(p.old):
		return file(&c.Vanished, "newly "+p.new.Failure.Error())
	case !ran(p.new):
		return file(&c.Skipped, p.new.Failure.Error())
	case p.old == nil:
		return file(&c.Added, "added: only the new results have it")
	case !ran(p.old):
		if failed(p.old) {
			c.Warn(fmt.Sprintf("%s counts as added, since in %s it %v", p.name, older.Name, p.old.Failure))
		}
		return file(&c.Added, "added; in "+older.Name+", "+p.old.Failure.Error())
	case len(p.old.Samples) == 0 || len(p.new.Samples) == 0:
		c.fault("%s has no samples", p.name)
		return file(&c.Failed, "no samples")
	}
	return false
}

func (c *Comparison) add(p pair, row Row, older, newer Side, rows int) {
	c.Rows = append(c.Rows, row)
	switch row.Verdict {
	case Regression:
		c.Regressions++
	case Unclear:
		c.Undecided++
	}
	for _, unit := range row.lost {
		c.Warn(fmt.Sprintf("%s reports %s on one side only", p.name, unit))
	}
	untested := slices.ContainsFunc(row.all, func(m Metric) bool { return m.Gated && !m.change.Tested })
	if untested && c.TooFew == "" {
		c.TooFew = fmt.Sprintf("too few samples: %s has %d in %s and %d in %s, and a test of %s needs %d in each",
			p.name, len(p.old.Samples), older.Name, len(p.new.Samples), newer.Name,
			human.Count(rows, "row"), stats.SamplesNeeded(rows*len(c.Gated)))
	}
}

// checkCoverage faults a comparison that had nothing to look at.
func (c *Comparison) checkCoverage(older, newer Side, rules Rules, pairs []pair) {
	switch {
	case len(c.Faults) > 0 || c.Paired && len(pairs) == 0:
	case len(older.Rows) == 0:
		c.fault("%s holds no benchmark results", older.Name)
	case len(newer.Rows) == 0:
		c.fault("%s holds no benchmark results", newer.Name)
	case len(pairs) == 0:
		c.fault("%s and %s have no benchmarks in common: one has %s, the other %s",
			older.Name, newer.Name, older.Rows[0].Name, newer.Rows[0].Name)
	default:
		for _, unit := range rules.Units {
			reports := func(row Row) bool {
				return slices.ContainsFunc(row.all, func(m Metric) bool { return sameUnit(m.Unit, unit) })
			}
			if !slices.ContainsFunc(c.Rows, reports) {
				c.fault("--gate: no benchmark reports %s on both sides", unit)
			}
		}
	}
}

// Incomplete reports whether something went unjudged, which --strict forbids.
func (c Comparison) Incomplete() bool {
	return c.Undecided > 0 || len(c.Vanished) > 0 || c.nothingCompared()
}

func (c Comparison) nothingCompared() bool {
	return len(c.Rows) == 0 && (len(c.Identical) == 0 || len(c.Added) > 0)
}
