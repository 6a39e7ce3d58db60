package gotest

import (
	"context"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
)

// findUrgent marks the benchmarks that run a changed statement, so that their verdicts come first. It only
// orders the race, so one operation of each will do, and a failure costs nothing but time.
func (s *Subject) findUrgent(ctx context.Context, found []*Benchmark) {
	const few = 10 // a suite of so many is over before the extra build has paid for itself
	suspects := slices.DeleteFunc(slices.Clone(found), func(b *Benchmark) bool { return b.failure != nil || !b.touched || !s.inShard(b) })
	if len(suspects) <= few {
		for _, b := range suspects {
			b.urgent = true
		}
		return
	}
	s.Progress(race.Progress{Phase: "finding the benchmarks that run changed code", Total: len(suspects)})
	changed := s.changedOrNextToARemoval()
	b := suspects[0].binary
	var err error
	if len(changed) > 0 {
		b.Program, err = b.counting(ctx, false)
	}
	if len(changed) == 0 || err != nil {
		return
	}
	var skip []string
	for _, other := range found {
		if !slices.Contains(suspects, other) || other.operation() > slowOperation {
			skip = append(skip, other.Name)
		}
	}
	report, _ := b.reportOf(func(env []string) error {
		_, _, err := b.plainly(ctx, invocation{bench: s.pattern(b.Pkg), skip: patterns(skip), time: times(1), env: env})
		return err
	})
	for _, suspect := range suspects {
		for _, call := range report[goName(suspect.Name)] {
			for file, positions := range b.ownStatements(call) {
				suspect.urgent = suspect.urgent || slices.ContainsFunc(positions, func(p count.Position) bool { return changed[file][p] })
			}
		}
	}
}

// changedOrNextToARemoval has statements of the new side, by their file from the root.
func (p *Project) changedOrNextToARemoval() map[string]map[count.Position]bool {
	byFile := map[string]map[count.Position]bool{}
	for _, file := range p.Changes {
		changed, all := p.ChangedStatements(file)
		for _, statement := range all {
			before, own := p.Lines(file).Old(statement.Line-1), p.Lines(file).Old(statement.Line)
			if before > 0 && own > before+1 {
				changed[statement.Position] = true
			}
		}
		if len(changed) > 0 {
			byFile[file] = changed
		}
	}
	return byFile
}
