// Package gate decides whether one set of benchmark results is worse than another.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Side is a run and what to call it.
type Side struct {
	Name string
	*record.Run
}

// An Origin says what one side was.
type Origin struct {
	Name  string       `json:"name"`
	Setup record.Setup `json:"setup"`
}

// A Comparison is the gate's whole finding.
type Comparison struct {
	Old       Origin   `json:"old"`
	New       Origin   `json:"new"`
	Threshold float64  `json:"threshold_percent"`
	Gated     []string `json:"gate"`
	// Paired is set if the two sides ran in one race.
	Paired bool  `json:"paired"`
	Rows   []Row `json:"rows"`
	// Vanished includes the benchmarks that are newly skipped.
	Vanished []string `json:"vanished"`
	Added    []string `json:"added"`
	// BrokenInOld are those of Added that the old side has, but fails or skips.
	BrokenInOld []string `json:"broken_in_old"`
	// Singles are the figures of what was added or has vanished.
	Singles []Single `json:"one_sided"`
	// Skipped are the benchmarks that ran on neither side, or that the policy leaves out.
	Skipped   []string `json:"skipped"`
	Failed    []string `json:"failed"`
	Identical []string `json:"identical"`
	// Unmeasured are those that an interrupted race had not reached.
	Unmeasured []string `json:"unmeasured,omitempty"`
	// NotRun are the changed lines that no benchmark ran, if work was counted.
	NotRun []record.Span `json:"not_run,omitempty"`
	// Regressions leaves out the Accepted ones.
	Regressions int      `json:"regressions"`
	Accepted    int      `json:"accepted"`
	Undecided   int      `json:"undecided"`
	Warnings    []string `json:"warnings"`
	// Faults could have hidden a regression, so they fail the comparison.
	Faults []string `json:"faults"`
	// TooFew says that some row has too few samples for a test.
	TooFew string `json:"too_few_samples,omitempty"`

	// reasons say more about the rows that were not compared.
	reasons map[string]string
	warned  map[string]bool
}

// Paired reports whether two runs are the sides of one race.
func Paired(a, b *record.Run) bool {
	return a.Setup.Gate != nil && b.Setup.Gate != nil && a.Setup.Gate.Race == b.Setup.Gate.Race
}

// CompareFolder compares the two runs of one result folder, by the policy that
// their race had. Runs that only share the folder get the default one.
func CompareFolder(base, tree *record.Run) (Comparison, error) {
	older, newer := Side{record.BaseFileName, base}, Side{record.FileName, tree}
	rules := policy.Default()
	if g := tree.Setup.Gate; Paired(base, tree) {
		older.Name = g.Against
		newer.Name = cmp.Or(g.New, "the working tree")
		rules = g.Policy
	}
	p, err := policy.New(rules)
	if err != nil {
		return Comparison{}, fmt.Errorf("the policy in %s: %w", record.FileName, err)
	}
	return Compare(older, newer, p), nil
}

// Compare tests every unit of every benchmark that both sides have.
func Compare(older, newer Side, p policy.Policy) Comparison {
	c := Comparison{
		Old: Origin{older.Name, older.Setup}, New: Origin{newer.Name, newer.Setup},
		Threshold: p.Threshold, Gated: p.Units, Paired: Paired(older.Run, newer.Run),
		Rows: []Row{}, Vanished: []string{}, Added: []string{}, BrokenInOld: []string{}, Singles: []Single{},
		Skipped: []string{}, Failed: []string{}, Identical: []string{}, Warnings: []string{}, Faults: []string{},
		reasons: map[string]string{}, warned: map[string]bool{},
	}
	c.Warn(older.Warnings...)
	c.Warn(newer.Warnings...)
	c.Warn(mismatches(older, newer)...)
	if c.Paired {
		c.Identical = append(c.Identical, newer.Identical...)
		c.NotRun = newer.NotRun
	}
	if len(c.Identical) == 0 && newer.Setup.Shard == nil { // or a rule's rows may be elsewhere
		c.Warn(p.Unmatched(slices.Concat(older.Rows, newer.Rows))...)
	}
	for _, side := range []Side{older, newer} {
		for _, line := range side.Failures[:min(len(side.Failures), 1)] {
			c.fault("%s holds a failed benchmark: %s", side.Name, line)
		}
	}
	pairs := slices.DeleteFunc(Match(older.Run, newer.Run), func(pair Pair) bool {
		return c.setAside(pair, p.For(pair.ID()))
	})
	j := NewJudge(older.Run, newer.Run, p)
	j.countTests(pairs)
	for _, pair := range pairs {
		c.add(pair, j.Row(pair), len(pairs))
	}
	c.checkCoverage(older, newer)
	return c
}

// Warn adds the warnings that are new.
func (c *Comparison) Warn(warnings ...string) {
	for _, warning := range warnings {
		if !c.warned[warning] {
			c.warned[warning] = true
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

func (c *Comparison) fault(format string, args ...any) {
	c.Faults = append(c.Faults, fmt.Sprintf(format, args...))
}

// setAside files a pair that cannot be compared, and reports whether it did.
func (c *Comparison) setAside(p Pair, terms policy.Terms) bool {
	file := func(list *[]string, reason string) bool {
		*list = append(*list, p.Name)
		c.reasons[p.Name] = human.FirstLine(reason)
		return true
	}
	single := func(side string, row *record.Row) {
		if len(row.Samples) > 0 {
			c.Singles = append(c.Singles, singleOf(p.Name, side, row))
		}
	}
	ran := func(row *record.Row) bool { return row != nil && row.Failure == nil }
	failed := func(row *record.Row) bool { return row != nil && row.Failure.Fatal() }
	// A new time-out would otherwise count as vanished, and the worst slowdown of all would pass.
	newlySlow := ran(p.Old) && p.New != nil && p.New.Failure != nil && p.New.Failure.Status == record.TimedOut
	inOld := "in " + c.Old.Name + ", "
	switch {
	case terms.Skip:
		return file(&c.Skipped, terms.SkipFailure().Error())
	case failed(p.New) || newlySlow:
		c.fault("%s holds a failed benchmark: %s: %v", c.New.Name, p.New.Title(), p.New.Failure)
		return file(&c.Failed, p.New.Failure.Error())
	case failed(p.Old) && (!c.Paired || p.Old.Role != record.Benchmark):
		c.fault("%s holds a failed benchmark: %s: %v", c.Old.Name, p.Old.Title(), p.Old.Failure)
		return file(&c.Failed, inOld+p.Old.Failure.Error())
	case p.New == nil && failed(p.Old):
		c.Warn(fmt.Sprintf("%s%s %v", inOld, p.Name, p.Old.Failure))
		return file(&c.Skipped, inOld+p.Old.Failure.Error())
	case p.New == nil && ran(p.Old):
		single("old", p.Old)
		return file(&c.Vanished, "vanished")
	case p.New == nil:
		return file(&c.Vanished, "vanished; "+inOld+p.Old.Failure.Error())
	case !ran(p.New) && ran(p.Old):
		single("old", p.Old)
		return file(&c.Vanished, "newly "+p.New.Failure.Error())
	case !ran(p.New):
		return file(&c.Skipped, p.New.Failure.Error())
	case p.Old == nil:
		single("new", p.New)
		return file(&c.Added, "added")
	case !ran(p.Old):
		single("new", p.New)
		c.Warn(fmt.Sprintf("%s has nothing to be compared with: %s%v", p.Name, inOld, p.Old.Failure))
		c.BrokenInOld = append(c.BrokenInOld, p.Name)
		return file(&c.Added, "not compared; "+inOld+p.Old.Failure.Error())
	case len(p.Old.Samples) > 0 && len(p.New.Samples) > 0:
		return false
	case c.New.Setup.Unfinished:
		return file(&c.Unmeasured, "not measured before the race was stopped")
	}
	c.fault("%s has no samples", p.Name)
	return file(&c.Failed, "no samples")
}

func (c *Comparison) add(p Pair, row Row, rows int) {
	c.Rows = append(c.Rows, row)
	switch {
	case row.Accepted:
		c.Accepted++
	case row.Fails():
		c.Regressions++
	case row.Open():
		c.Undecided++
	}
	for _, unit := range row.lost {
		c.Warn(fmt.Sprintf("%s reports %s on one side only", p.Name, unit))
	}
	untested := slices.ContainsFunc(row.all, func(m Metric) bool { return m.Gated && !m.change.Tested && !m.Cleared })
	if untested && c.TooFew == "" {
		c.TooFew = fmt.Sprintf("too few samples: %s has %d in %s and %d in %s, and a test of %s needs %d in each",
			p.Name, len(p.Old.Samples), c.Old.Name, len(p.New.Samples), c.New.Name,
			human.Count(rows, "row"), stats.SamplesNeeded(rows*len(c.Gated)))
	}
}

// checkCoverage faults a comparison that had nothing to look at, or that was not seen through.
func (c *Comparison) checkCoverage(older, newer Side) {
	switch {
	case len(c.Unmeasured) > 0:
		c.fault("the race was stopped before it had measured %s", human.Names(c.Unmeasured))
	case len(c.Faults) > 0 || c.Paired && len(c.Rows) == 0:
	case len(older.Rows) == 0:
		c.fault("%v", older.Empty(older.Name))
	case len(newer.Rows) == 0:
		c.fault("%v", newer.Empty(newer.Name))
	case len(c.Rows) == 0 && len(c.Skipped) > 0 && len(c.Added)+len(c.Vanished) == 0:
	case len(c.Rows) == 0:
		c.fault("%s and %s have no benchmarks in common: one has %s, the other %s",
			older.Name, newer.Name, older.Rows[0].Name, newer.Rows[0].Name)
	case newer.Setup.Shard == nil: // the rows that report a unit may be in another
		c.CheckUnits()
	}
}

// CheckUnits faults a gated unit that no row reports.
func (c *Comparison) CheckUnits() {
	var wanted []string
	reported := map[string]bool{}
	for _, row := range c.Rows {
		for _, unit := range row.wanted {
			if !slices.Contains(wanted, unit) {
				wanted = append(wanted, unit)
			}
		}
		for _, m := range row.all {
			reported[policy.Tidy(m.Unit)] = true
		}
	}
	for _, unit := range wanted {
		if !reported[policy.Tidy(unit)] {
			c.fault("--gate: no benchmark reports %s on both sides", unit)
		}
	}
}

// Join adds the finding of another shard.
func (c *Comparison) Join(shard Comparison) {
	c.Rows = append(c.Rows, shard.Rows...)
	c.Vanished = append(c.Vanished, shard.Vanished...)
	c.Added = append(c.Added, shard.Added...)
	c.BrokenInOld = append(c.BrokenInOld, shard.BrokenInOld...)
	c.Singles = append(c.Singles, shard.Singles...)
	c.Skipped = append(c.Skipped, shard.Skipped...)
	c.Failed = append(c.Failed, shard.Failed...)
	c.Unmeasured = append(c.Unmeasured, shard.Unmeasured...)
	c.Identical = slices.Compact(slices.Sorted(slices.Values(append(c.Identical, shard.Identical...))))
	c.NotRun = intersect(c.NotRun, shard.NotRun)
	c.Regressions += shard.Regressions
	c.Accepted += shard.Accepted
	c.Undecided += shard.Undecided
	c.Faults = append(c.Faults, shard.Faults...)
	c.TooFew = cmp.Or(c.TooFew, shard.TooFew)
	c.Warn(shard.Warnings...)
	maps.Copy(c.reasons, shard.reasons)
}

func intersect(ours, theirs []record.Span) (both []record.Span) {
	for _, a := range ours {
		for _, b := range theirs {
			if a.File == b.File && a.First <= b.Last && b.First <= a.Last {
				both = append(both, record.Span{File: a.File, First: max(a.First, b.First), Last: min(a.Last, b.Last)})
			}
		}
	}
	return both
}

// Incomplete reports whether something went unjudged, which --strict forbids.
func (c Comparison) Incomplete() bool {
	return c.Undecided > 0 || len(c.Vanished) > 0 || len(c.BrokenInOld) > 0 || c.nothingCompared()
}

// nothingCompared excuses what is identical, and a shard that happens to be empty.
func (c Comparison) nothingCompared() bool {
	excused := c.New.Setup.Shard != nil || len(c.Identical) > 0 && len(c.Added) == 0
	return len(c.Rows) == 0 && !excused
}

// Problems are the faults, and the lack of samples.
func (c Comparison) Problems() []string {
	if c.TooFew == "" {
		return c.Faults
	}
	return append(slices.Clone(c.Faults), c.TooFew)
}
