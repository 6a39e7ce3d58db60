package gotest

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func (s *Subject) row(b *Benchmark) *record.Row {
	row := &record.Row{ID: b.ID(), Role: record.Benchmark, Failure: b.failure}
	name := cmp.Or(b.Name, record.WholePackage)
	row.Input, row.Engine, _ = record.Place(name, s.Key)
	if s.With != nil {
		side := slices.Index(s.Sides, b.Side)
		row.Input = name
		row.Engine = "base"
		if side > 0 {
			row.Engine = s.Sides[side].Name
		}
		row.Name = record.WithCores(name+"/with="+s.namePart(side), b.Cores)
	}
	if len(s.Cores) > 1 {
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
	if slices.ContainsFunc(s.Sides[:side], func(other *project.Side) bool { return record.NamePart(other.Name) == part }) {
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

func (s *Subject) takes(b *Benchmark) bool {
	return s.inShard(b) && (s.wanted == nil || s.wanted(b.ID()))
}

// enterRow runs nothing. What has to be learnt of a row waits for its turn in the race.
func (s *Subject) enterRow(b *Benchmark) {
	if !s.takes(b) {
		return
	}
	row, field := s.row(b), s.fields[b.Side]
	s.benchmarks[row] = b
	onlyCounted := s.Counting && slices.Equal(s.entry.Policy.For(b.ID()).Units, []string{record.Work})
	if b.failure != nil || onlyCounted {
		field.Add(row)
		return
	}
	arm := &race.Arm{Row: row, Take: b.Take, Program: b.Program, Untouched: !b.touched, Urgent: b.urgent}
	b.parallel = strings.Contains(b.source, " RunParallel ") && b.procs() > 1
	switch {
	case b.parallel:
		arm.NoDuet = race.Parallel
	case strings.Contains(b.source, " NumCPU "):
		arm.NoDuet = "asks for NumCPU, which is 1 in a duet"
	}
	arm.Prepare = func(ctx context.Context) error {
		err := b.tryAlone(ctx)
		if err == nil && s.entry.Newest().Setup.SampleTime > 0 {
			err = b.learnFirstTwo(ctx)
		}
		arm.Known = b.known
		if b.after != nil {
			arm.NoDuet = "runs after other benchmarks"
		}
		s.noteDependence(b)
		return err
	}
	if b.batched {
		s.joinBatch(b, arm)
	}
	field.Enter(arm)
}

func (s *Subject) noteDependence(b *Benchmark) {
	if b.after != nil && b.Side == s.New {
		s.entry.Newest().Warn("%s", b.DependenceNote())
	}
}
