// Package gate decides whether one set of benchmark results is worse than another.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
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
	// Waived are the rows that the change has itself let off, by an edit of the policy.
	Waived []string `json:"waived,omitempty"`
	// Unmeasured are those that an interrupted race had not reached.
	Unmeasured []string `json:"unmeasured,omitempty"`
	// Unexplained are the regressions for which a search proved no cause.
	Unexplained []string `json:"unexplained,omitempty"`
	// NotRun are the changed lines that no benchmark ran, if work was counted.
	NotRun []record.Span `json:"not_run,omitempty"`
	// Unchecked is what the race, and any Verification, have left of the change.
	Unchecked []record.Unchecked `json:"unchecked"`
	// Check is set if petri check made the run. It then has a Verification too.
	Check *record.Check `json:"check,omitempty"`
	// Verification is set if results were compared too.
	Verification *record.Verification `json:"verify,omitempty"`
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
	// packages are those of all rows, and abbreviations shorten them.
	packages      []string
	abbreviations *strings.Replacer
}

// CompareFolder compares the two runs of one result folder, by the policy that
// their race had. Runs that only share the folder get the default one.
func CompareFolder(base, tree *record.Run) (Comparison, error) {
	older, newer := Side{record.BaseFileName, base}, Side{record.FileName, tree}
	rules := policy.Default()
	if g := tree.Setup.Gate; record.SameRace(base, tree) {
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
		Threshold: p.Threshold, Gated: p.Units, Paired: record.SameRace(older.Run, newer.Run),
		Rows: []Row{}, Vanished: []string{}, Added: []string{}, BrokenInOld: []string{}, Singles: []Single{},
		Skipped: []string{}, Failed: []string{}, Identical: []string{}, Warnings: []string{}, Faults: []string{},
		Unchecked: []record.Unchecked{}, reasons: map[string]string{},
	}
	c.Warn(older.Warnings...)
	c.Warn(newer.Warnings...)
	c.Warn(mismatches(older, newer)...)
	if c.Paired {
		c.Identical = append(c.Identical, newer.Identical...)
		c.NotRun = newer.NotRun
		c.Unchecked = append(append(c.Unchecked, newer.Unchecked...), newer.Uncompared...)
		c.Verification = newer.Verification
	}
	if c.Verification != nil {
		c.Check = newer.Check
		c.Unchecked = append(c.Unchecked, c.Verification.Unchecked...)
	}
	if len(c.Identical) == 0 && newer.Setup.Shard == nil && c.Check == nil { // or a rule's rows may be elsewhere
		c.Warn(p.Without(newer.Verification).Unmatched(slices.Concat(older.Rows, newer.Rows))...)
	}
	for _, side := range []Side{older, newer} {
		if side.Damage != "" && side.Setup.Gate != nil {
			c.fault("%s, so the gate's verdict cannot be known", side.Damage)
		}
		for _, line := range side.Failures[:min(len(side.Failures), 5)] {
			c.fault("%s holds a failed benchmark: %s", side.Name, line)
		}
	}
	all := record.Match(older.Run, newer.Run)
	for _, s := range all {
		c.packages = append(c.packages, s.ID.Package)
	}
	c.abbreviations = record.Abbreviations(c.packages)
	compared := slices.DeleteFunc(slices.Clone(all), func(s record.Series) bool {
		return c.setAside(s.Name, s.Rows[0], s.Rows[1], p.For(s.ID))
	})
	judges := c.judges(compared, p, older.Run, newer.Run)
	for _, s := range compared {
		c.add(judges.Row(s.Name, s.Rows[0], s.Rows[1], p.For(s.ID)), len(compared))
	}
	if c.Paired && newer.Setup.Gate.Before != nil {
		c.findWaivers(all, *newer.Setup.Gate.Before, p, judges)
	}
	c.checkCoverage(older, newer)
	c.checkPrecision()
	c.findUnexplained()
	return c
}

func (c *Comparison) judges(compared []record.Series, p policy.Policy, runs ...*record.Run) Judges {
	gated, others := 0, 0
	for _, s := range compared {
		terms := p.For(s.ID)
		for _, unit := range SharedUnits(s.Rows[0], s.Rows[1]) {
			if terms.Gates(unit) {
				gated++
			} else {
				others++
			}
		}
	}
	if c.Paired { // the race had to count them beforehand, and had one plan for all
		gated = max(gated, c.New.Setup.Gate.Tests)
		others = gated
	}
	// Holm's levels would find more changes, but intervals at them do not hold together.
	return Judges{judge.New(gated, runs...), judge.New(others, runs...)}
}

// findWaivers lists the rows that the old side's policy holds to more than the new one
// does, unless they are cleared by that too.
func (c *Comparison) findWaivers(all []record.Series, before record.Policy, now policy.Policy, judges Judges) {
	then, _ := policy.New(before) // it was compiled when it was read
	for _, s := range all {
		terms := then.For(s.ID)
		if s.Rows[0] == nil || !now.For(s.ID).Looser(terms) {
			continue
		}
		if old, new := s.Rows[0], s.Rows[1]; old.Ran() && new.Ran() {
			row := judges.Row(s.Name, old, new, terms)
			if row.Cleared && len(row.Gated()) == len(terms.Units) {
				continue
			}
		}
		c.Waived = append(c.Waived, s.Name)
	}
}

// Warn adds the warnings that are new.
func (c *Comparison) Warn(warnings ...string) { c.Warnings = human.Union(c.Warnings, warnings...) }

func (c *Comparison) fault(format string, args ...any) {
	c.Faults = append(c.Faults, fmt.Sprintf(format, args...))
}

// setAside files a pair that cannot be compared, and reports whether it did.
func (c *Comparison) setAside(name string, old, new *record.Row, terms policy.Terms) bool {
	file := func(list *[]string, reason string) bool {
		*list = append(*list, name)
		c.reasons[name] = human.FirstLine(reason)
		return true
	}
	single := func(side string, row *record.Row) {
		if len(row.Samples) > 0 {
			c.Singles = append(c.Singles, singleOf(name, side, row))
		}
	}
	failed := func(row *record.Row) bool { return row != nil && row.Failure.Fatal() }
	// A new time-out would otherwise count as vanished, and the worst slowdown of all would pass.
	newlySlow := old.Ran() && new != nil && new.Failure != nil && new.Failure.Status == record.TimedOut
	inOld := "in " + c.Old.Name + ", "
	switch {
	case terms.Skip:
		return file(&c.Skipped, terms.SkipFailure().Error())
	case failed(new) || newlySlow:
		c.fault("%s holds a failed benchmark: %s: %v", c.New.Name, new.Title(), new.Failure)
		return file(&c.Failed, new.Failure.Error())
	case failed(old) && (!c.Paired || old.Role != record.Benchmark):
		c.fault("%s holds a failed benchmark: %s: %v", c.Old.Name, old.Title(), old.Failure)
		return file(&c.Failed, inOld+old.Failure.Error())
	case new == nil && failed(old):
		c.Warn(fmt.Sprintf("%s%s %v", inOld, name, old.Failure))
		return file(&c.Skipped, inOld+old.Failure.Error())
	case new == nil && old.Ran():
		single("old", old)
		return file(&c.Vanished, "vanished")
	case new == nil:
		return file(&c.Vanished, "vanished; "+inOld+old.Failure.Error())
	case !new.Ran() && old.Ran():
		single("old", old)
		return file(&c.Vanished, "newly "+new.Failure.Error())
	case !new.Ran():
		return file(&c.Skipped, new.Failure.Error())
	case old == nil:
		single("new", new)
		return file(&c.Added, "added")
	case !old.Ran():
		single("new", new)
		c.Warn(fmt.Sprintf("%s has nothing to be compared with: %s%v", name, inOld, old.Failure))
		c.BrokenInOld = append(c.BrokenInOld, name)
		return file(&c.Added, "not compared; "+inOld+old.Failure.Error())
	case len(old.Samples) > 0 && len(new.Samples) > 0:
		return false
	case c.New.Setup.Unfinished:
		return file(&c.Unmeasured, "not measured before the race was stopped")
	}
	c.fault("%s has no samples", name)
	return file(&c.Failed, "no samples")
}

func (c *Comparison) add(row Row, rows int) {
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
		c.Warn(fmt.Sprintf("%s reports %s on one side only", row.Name, unit))
	}
	if c.Paired && row.Test == judge.RankSum && c.New.Setup.Budget == 0 {
		c.Warn("these rounds are too few to compare the sides round by round, so a simpler test (rank-sum) was used, " +
			"which can be sure too often; raise --rounds, or leave it out")
	}
	untested := slices.ContainsFunc(row.all, func(m Metric) bool { return m.Gated && !m.Tested })
	if untested && c.TooFew == "" {
		c.TooFew = fmt.Sprintf("too few samples: %s has %d in %s and %d in %s, and a test of %s needs %d in each",
			c.short(row.Name), len(row.Samples[0].Samples), c.Old.Name, len(row.Samples[1].Samples), c.New.Name,
			human.Count(rows, "row"), stats.SamplesNeeded(rows*len(c.Gated)))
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
	c.Verification = c.Verification.Graver(shard.Verification)
	c.Waived = append(c.Waived, shard.Waived...)
	c.Unexplained = append(c.Unexplained, shard.Unexplained...)
	c.Unmeasured = append(c.Unmeasured, shard.Unmeasured...)
	c.Identical = slices.Compact(slices.Sorted(slices.Values(append(c.Identical, shard.Identical...))))
	c.NotRun = intersect(c.NotRun, shard.NotRun)
	c.Unchecked = leftByBoth(c.Unchecked, shard.Unchecked)
	c.Regressions += shard.Regressions
	c.Accepted += shard.Accepted
	c.Undecided += shard.Undecided
	c.Faults = append(c.Faults, shard.Faults...)
	c.TooFew = cmp.Or(c.TooFew, shard.TooFew)
	c.Warn(shard.Warnings...)
	maps.Copy(c.reasons, shard.reasons)
	c.packages = slices.Concat(c.packages, shard.packages)
	c.abbreviations = record.Abbreviations(c.packages)
}

// leftByBoth keeps the parts that neither of two shards has checked. An output is one row's, and so one shard's.
func leftByBoth(ours, theirs []record.Unchecked) []record.Unchecked {
	left := slices.DeleteFunc(slices.Clone(ours), func(u record.Unchecked) bool { return !u.IsOutput() && !slices.ContainsFunc(theirs, u.IsAbout) })
	return append(left, slices.DeleteFunc(slices.Clone(theirs), func(u record.Unchecked) bool { return !u.IsOutput() })...)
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
