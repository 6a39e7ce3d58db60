package gotest

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

func (s *Subject) row(b *Benchmark, side int) *record.Row {
	row := &record.Row{ID: b.id(), Role: record.Benchmark, Failure: b.failure}
	name := cmp.Or(b.Name, wholePackage)
	row.Input, row.Engine, _ = record.Place(name, s.Key)
	if s.Options.With != nil {
		row.Input = name
		row.Engine = "base"
		if side > 0 {
			row.Engine = s.Sides[side].Name
		}
		row.Name = record.WithCores(name+"/with="+s.namePart(side), b.Cores)
	}
	if len(s.Options.Cores) > 1 {
		row.Input = record.WithCores(row.Input, b.Cores)
	}
	return row
}

// namePart stands for a variant in a benchmark's name. Two may differ only in what a name cannot hold.
func (s *Subject) namePart(side int) string {
	if side == 0 {
		return "base"
	}
	part := record.NamePart(s.Sides[side].Name)
	if slices.ContainsFunc(s.Sides[:side], func(other *Side) bool { return record.NamePart(other.Name) == part }) {
		return fmt.Sprintf("%s#%02d", part, side)
	}
	return part
}

// inShard goes by the name alone, so every machine agrees, whatever else it finds.
// The rows of one table stay together.
func (s *Subject) inShard(b *Benchmark) bool {
	shard := s.entry.Newest().Setup.Shard
	if shard == nil || b.Name == "" {
		return true
	}
	table, _, _ := record.Place(b.Name, s.Key)
	h := fnv.New64a()
	fmt.Fprint(h, b.Pkg.Twin, " ", table)
	return int(h.Sum64()>>16%uint64(shard.Count)) == shard.Index-1
}

func (s *Subject) enterRow(ctx context.Context, b *Benchmark, side int, source benchmarkSource) error {
	if !s.inShard(b) || s.wanted != nil && !s.wanted(b.id()) {
		return nil
	}
	row, field := s.row(b, side), s.fields[b.Side]
	s.benchmarks[row] = b
	if b.failure != nil {
		field.Add(row)
		return nil
	}
	s.Options.Progress(race.Progress{Phase: "finding the benchmarks", Detail: row.Title()})
	err := b.tryAlone(ctx)
	if slices.Equal(s.entry.Policy.For(b.id()).Units, []string{record.Work}) && s.Counting {
		field.Add(row) // it is only counted
		return err
	}
	if err == nil && s.entry.Newest().Setup.SampleTime > 0 {
		err = b.learnFirstTwo(ctx)
	}
	arm := &race.Arm{Row: row, Take: b.Take, Program: b.Program, Known: b.known, Untouched: !source.touched}
	switch {
	case b.after != nil:
		arm.NoDuet = "runs after other benchmarks"
		if side == 0 {
			s.warn("%s", b.DependenceNote())
		}
	case source.uses["RunParallel"] && b.procs() > 1:
		arm.NoDuet = race.Parallel
	case source.uses["NumCPU"]:
		arm.NoDuet = "asks for NumCPU, which is 1 in a duet"
	}
	field.Enter(arm)
	return err
}
