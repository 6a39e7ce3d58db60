package experiment

import (
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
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
				return append(ladder.Doubtful(table), ladder.Imprecise(table)...)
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
	precision := e.Newest().Setup.Precision / 100
	news := headline{}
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
			gated := contrasts(old, new, true)
			vague := slices.ContainsFunc(gated, func(c judge.Contrast) bool { return c.Stats.Margin() > precision })
			if precision == 0 {
				vague = len(runs) == 2 && news.isVague(series.ID, gated, terms.Accepted)
			}
			if settled(gated, terms.Threshold, early, s) && !vague && !isNews(contrasts(old, new, false), terms.Threshold) {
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

// announced is Gates, with a line on each row that ends with a change.
func announced(announce func(string)) Design {
	return func(e race.Entry, s race.Sampler) []*race.Group {
		groups := Gates(e, s)
		j := judge.New(e.Newest().Setup.Gate.Tests, e.Runs()...)
		for i, series := range record.Match(e.Runs()...) {
			groups[i].Ended = func(othersLeft bool) {
				old, new := series.Ends()
				if old == new || !othersLeft {
					return
				}
				row := gate.Judges{Gated: j, Others: j}.Row(series.Name, old, new, e.Policy.For(series.ID))
				if m := row.Lead(); m.Gated && race.Measures(s, m.Unit) {
					announce(fmt.Sprintf("%s %s (%s): %s", record.Label(row.Name, m.Unit), m.Size(), m.Interval(), row.Words(m)))
					groups[i].Ended = nil
				}
			}
		}
		return groups
	}
}

// A headline quotes the largest change of each kind. This has the latest of every row that has one.
type headline map[record.ID]quote

type quote struct {
	verdict  judge.Verdict
	accepted bool
	size     float64
}

// isVague reports whether a row will be quoted, and its interval is still wide for that.
func (h headline) isVague(id record.ID, gated []judge.Contrast, accepted bool) bool {
	const wanted = 1.0 / 5 // of the change
	delete(h, id)
	lead, changed := judge.Lead(gated)
	if !changed {
		return false
	}
	own := quote{lead.Verdict, accepted && lead.Verdict == judge.Regression, math.Abs(lead.Loss())}
	h[id] = own
	for _, other := range h {
		if other.verdict == own.verdict && other.accepted == own.accepted && other.size > own.size {
			return false
		}
	}
	return lead.Stats.Margin() > wanted*own.size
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
