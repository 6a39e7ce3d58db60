package experiment

import (
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A stage is one race of an experiment: that which counts work, or that which times.
type stage struct {
	counts bool
	fields []*race.Field
}

// arms has one for each row that can still run, in whichever field it is.
func (s stage) arms(rows ...*record.Row) (arms []*race.Arm) {
	for _, row := range rows {
		for _, f := range s.fields {
			if a := f.Arm(row, s.counts); a != nil {
				arms = append(arms, a)
			}
		}
	}
	return arms
}

// early is the fewest blocks that say anything: two counts show whether they
// vary, and six times give a median its interval.
func (s stage) early() int {
	if s.counts {
		return 2
	}
	return 6
}

func (s stage) measures(unit string) bool { return s.counts == (unit == record.Work) }

// ladderGroups makes a group of each table.
func (s stage) ladderGroups(e Entry) (groups []*race.Group) {
	judge := rank.NewJudge(&e.Tree.Run)
	for _, table := range e.Tree.Tables() {
		g := &race.Group{Arms: s.arms(table...), SameWork: e.Tree.Setup.With != nil, Plan: judge.Plan, Early: s.early()}
		g.Open = func(blocks int) []*record.Row {
			if !s.counts {
				return judge.Doubtful(table)
			}
			if gate.Unchanging(0, table...) || len(table) == 1 || blocks >= g.Plan.Enough() {
				return nil
			}
			return table
		}
		if g.Arms != nil {
			groups = append(groups, g)
		}
	}
	return groups
}

// gateGroups makes a group of each benchmark's two sides. One that only one side
// can run is a group of its own.
func (s stage) gateGroups(e Entry) (groups []*race.Group) {
	judge := gate.NewJudge(&e.Base.Run, &e.Tree.Run, *e.Policy)
	plan := e.Tree.Setup.Plan(e.Tree.Setup.Gate.Tests)
	for _, pair := range gate.Match(&e.Base.Run, &e.Tree.Run) {
		g := &race.Group{Arms: s.arms(pair.New, pair.Old), SameWork: true, Plan: plan, Early: s.early()}
		g.Open = func(blocks int) []*record.Row {
			compared := len(g.Arms) == 2 && pair.Old.Failure == nil && pair.New.Failure == nil
			if !compared || judge.Enough(pair, blocks, s.measures) {
				return nil
			}
			return []*record.Row{pair.Old, pair.New}
		}
		if g.Arms != nil {
			groups = append(groups, g)
		}
	}
	return groups
}

// countTests is how many verdicts share the gate's chance of a false alarm.
func (e Entry) countTests() (tests int) {
	for _, pair := range gate.Match(&e.Base.Run, &e.Tree.Run) {
		if pair.Old != nil && pair.New != nil && pair.Old.Failure == nil && pair.New.Failure == nil {
			tests += len(e.Policy.For(pair.ID()).Units)
		}
	}
	if shard := e.Tree.Setup.Shard; shard != nil {
		tests *= shard.Count // each has an equal part of that chance
	}
	return tests
}
