package experiment

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// ladderGroups makes a group of each table.
func ladderGroups(f *race.Field) (groups []*race.Group) {
	judge := rank.NewJudge(&f.Run)
	for _, table := range f.Tables() {
		g := &race.Group{Arms: f.Arms(table...), SameWork: f.Setup.With != nil, Plan: judge.Plan}
		g.Open = func(int) []*record.Row { return judge.Doubtful(table) }
		if g.Arms != nil {
			groups = append(groups, g)
		}
	}
	return groups
}

// gateGroups makes a group of each benchmark's two sides, and counts the tests
// among them. One that only one side can run is a group of its own.
func gateGroups(tree, base *race.Field, p policy.Policy) (groups []*race.Group) {
	judge := gate.NewJudge(&base.Run, &tree.Run, p)
	tests := 0
	for _, pair := range gate.Match(&base.Run, &tree.Run) {
		g := &race.Group{Arms: slices.Concat(tree.Arms(pair.New), base.Arms(pair.Old)), SameWork: true}
		g.Open = func(blocks int) []*record.Row {
			compared := len(g.Arms) == 2 && pair.Old.Failure == nil && pair.New.Failure == nil
			if !compared || blocks >= g.Plan.First() && judge.Settled(pair, func(string) bool { return true }) {
				return nil
			}
			return []*record.Row{pair.Old, pair.New}
		}
		if len(g.Arms) == 2 {
			tests += len(p.For(pair.ID()).Units)
		}
		if g.Arms != nil {
			groups = append(groups, g)
		}
	}
	if shard := tree.Setup.Shard; shard != nil {
		tests *= shard.Count // each has an equal part of the chance of a false alarm
	}
	tree.Setup.Gate.Tests = tests
	for _, g := range groups {
		g.Plan = tree.Setup.Plan(tests)
	}
	return groups
}
