package experiment

import (
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Design chooses the contrasts among an entry's rows, for a race in one way.
type Design func(e race.Entry, way record.Sampling) []*race.Group

// Ladders makes a group of each table.
func Ladders(e race.Entry, way record.Sampling) (groups []*race.Group) {
	run := &e.Newest().Run
	ladder := rank.NewLadder(run)
	for _, table := range run.Tables() {
		groups = append(groups, &race.Group{Rows: table, SameWork: run.Setup.With != nil, Plan: ladder.Plan, Rule: ranking{ladder, table, way}})
	}
	return groups
}

// A ranking is the rule of one table.
type ranking struct {
	rank.Ladder
	table []*record.Row
	way   record.Sampling
}

func (r ranking) Open(blocks int) []*record.Row {
	if r.way != record.Counts {
		return append(r.Doubtful(r.table), r.Imprecise(r.table)...)
	}
	if judge.Constant(record.Work, 0, r.table...) || len(r.table) == 1 || blocks >= r.Plan.Enough() {
		return nil
	}
	return r.table
}

// Gates makes a group of each benchmark, in which its first revision is gated against its last.
func Gates(e race.Entry, way record.Sampling) (groups []*race.Group) {
	j := judge.New(e.Newest().Setup.Gate.Tests, e.Runs()...)
	news := headline{}
	for _, series := range record.Match(e.Runs()...) {
		g := &gating{Entry: e, Series: series, way: way, judge: j, terms: e.Policy.For(series.ID), news: news}
		groups = append(groups, &race.Group{Rows: series.Rows, SameWork: true, Plan: j.Plan, Rule: g})
	}
	return groups
}

// A gating is the rule of one benchmark.
type gating struct {
	race.Entry
	record.Series
	way   record.Sampling
	judge judge.Judge
	terms policy.Terms
	news  headline
}

// contrasts are those in the gated units that this race measures, or in its others.
func (g *gating) contrasts(old, new *record.Row, gated bool) (all []judge.Contrast) {
	for _, unit := range gate.SharedUnits(old, new) {
		if g.terms.Gates(unit) == gated && race.Measures(g.way, unit) {
			all = append(all, g.judge.Contrast(old, new, unit, g.terms.Threshold))
		}
	}
	return all
}

func (g *gating) Open(blocks int) []*record.Row {
	old, new := g.Ends()
	if old == new {
		return nil
	}
	gated := g.contrasts(old, new, true)
	vague := slices.ContainsFunc(gated, func(c judge.Contrast) bool { return c.Stats.Margin() > g.Precision })
	if g.Precision == 0 {
		vague = len(g.Fields) == 2 && g.news.isVague(g.ID, gated, g.terms.Accepted)
	}
	early := blocks < g.judge.Plan.First()
	if settled(gated, g.terms.Threshold, early, g.way) && !vague && !isNews(g.contrasts(old, new, false), g.terms.Threshold) {
		return nil
	}
	return []*record.Row{old, new}
}

func (g *gating) Proof(old, new *record.Row) (f stats.Finding) {
	for _, c := range g.contrasts(old, new, true) {
		f = max(f, c.Alone)
	}
	return f
}

func (g *gating) News() string {
	old, new := g.Ends()
	if old == new {
		return ""
	}
	row := gate.Judges{Gated: g.judge, Others: g.judge}.Row(g.Name, old, new, g.terms)
	m := row.Lead()
	if !m.Gated || !race.Measures(g.way, m.Unit) {
		return ""
	}
	name := record.Abbreviations([]string{new.Package}).Replace(row.Name)
	return fmt.Sprintf("%s %s (%s): %s", record.Label(name, m.Unit), m.Size(), m.Interval(), row.Words(m))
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
func settled(contrasts []judge.Contrast, threshold float64, early bool, way record.Sampling) bool {
	if early {
		return way == record.Counts && !slices.ContainsFunc(contrasts, func(c judge.Contrast) bool { return c.Test != judge.Exact })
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
