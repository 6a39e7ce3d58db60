package experiment

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/judge"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Design chooses the contrasts among an entry's rows, for one sampler's race.
type Design func(e race.Entry, s race.Sampler) []*race.Group

// Ladders makes a group of each table.
func Ladders(e race.Entry, s race.Sampler) (groups []*race.Group) {
	run := &e.Newest().Run
	ladder := rank.NewLadder(run)
	for _, table := range run.Tables() {
		g := &race.Group{Rows: table, SameWork: run.Setup.With != nil, Plan: ladder.Plan}
		g.Open = func(blocks int) []*record.Row {
			if s != race.Counts {
				return ladder.Doubtful(table)
			}
			if judge.Constant(record.Work, 0, table...) || len(table) == 1 || blocks >= g.Plan.Enough() {
				return nil
			}
			return table
		}
		groups = append(groups, g)
	}
	return groups
}

// Gates makes a group of each benchmark, in which its first revision is gated against its last.
func Gates(e race.Entry, s race.Sampler) (groups []*race.Group) {
	runs := e.Runs()
	j := judge.New(e.Newest().Setup.Gate.Tests, runs...)
	for _, series := range record.Match(runs...) {
		terms := e.Policy.For(series.ID)
		contrasts := func(old, new *record.Row, gated bool) (all []judge.Contrast) {
			for _, unit := range gate.SharedUnits(old, new) {
				if terms.Gates(unit) == gated && race.Measures(s, unit) {
					all = append(all, j.Contrast(old, new, unit, terms.Threshold))
				}
			}
			return all
		}
		g := &race.Group{Rows: series.Rows, SameWork: true, Plan: j.Plan}
		g.Open = func(blocks int) []*record.Row {
			old, new := series.Ends()
			if old == new {
				return nil
			}
			early := blocks < j.Plan.First()
			if settled(contrasts(old, new, true), terms.Threshold, early, s) && !isNews(contrasts(old, new, false), terms.Threshold) {
				return nil
			}
			return []*record.Row{old, new}
		}
		g.Proof = func(old, new *record.Row) (f stats.Finding) {
			for _, c := range contrasts(old, new, true) {
				f = max(f, c.Alone)
			}
			return f
		}
		groups = append(groups, g)
	}
	return groups
}

// settled reports whether more samples would be wasted on a row. Before the first look,
// that holds only for statements that do not vary.
func settled(contrasts []judge.Contrast, threshold float64, early bool, s race.Sampler) bool {
	if early {
		return s == race.Counts && !slices.ContainsFunc(contrasts, func(c judge.Contrast) bool { return c.Test != judge.Exact })
	}
	all := true
	for _, c := range contrasts {
		if c.Verdict == judge.Regression {
			return true
		}
		// A row that is cleared goes on only while it may still prove to be an improvement.
		mayImprove := !c.Stats.Sure && 100*c.Loss() < -threshold
		all = all && c.SamplesClear && !mayImprove
	}
	return all
}

// isNews reports whether a unit that is not gated has changed in every block, and lacks
// only the blocks to say so.
func isNews(contrasts []judge.Contrast, threshold float64) bool {
	return slices.ContainsFunc(contrasts, func(c judge.Contrast) bool {
		return !c.Stats.Tested && (100*c.Stats.Low > threshold || 100*c.Stats.High < -threshold)
	})
}

// countTests is how many verdicts share a gate's chance of a false alarm.
func countTests(e race.Entry) (tests int) {
	for _, series := range record.Match(e.Runs()...) {
		if old, new := series.Ends(); old != new {
			tests += len(e.Policy.For(series.ID).Units)
		}
	}
	if shard := e.Newest().Setup.Shard; shard != nil {
		tests *= shard.Count // each has an equal part of that chance
	}
	return tests
}
