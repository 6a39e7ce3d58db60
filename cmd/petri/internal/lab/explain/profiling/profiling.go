// Package profiling takes profiles and counts of benchmarks.
package profiling

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Request says how to profile benchmarks.
type Request struct {
	// Mode is one of flame.Modes.
	Mode string
	// Test, if it is set, is profiled in place of the benchmarks.
	Test string
	// Duration is about how long each side runs.
	Duration time.Duration
	// Warn hears of a benchmark that is left out, or has nothing to compare with.
	Warn func(format string, args ...any)
}

// Run hands each matching benchmark's study to keep.
func (how Request) Run(ctx context.Context, p *gotest.Suite, keep func(flame.Study) error) error {
	use := func(sides []*gotest.Benchmark) error {
		s, err := study(ctx, sides, how)
		if err != nil {
			return err
		}
		return keep(s)
	}
	if how.Test != "" {
		return p.EachTest(ctx, how.Test, use)
	}
	return p.Each(ctx, "profiling", how.Warn, use)
}

// Study reads the recordings of the new side, and of any old one. Paths are shown from the folder that root gives.
func Study(sides []*gotest.Benchmark, recordings []Recording, mode string, root func(*project.Package) string) (s flame.Study, err error) {
	new := sides[0]
	name := cmp.Or(new.Title, new.Name)
	s = flame.Study{Title: name + " in " + new.Pkg.ImportPath, Run: "op", Date: time.Now()}
	s.Stem = disk.NamePart(new.Pkg.Name) + "-" + disk.NamePart(name)
	s.Commit = record.ShortCommit(new.Side.Commit)
	s.New, err = recordings[0].read(new, mode, root(new.Pkg))
	if err != nil || len(sides) == 1 {
		return s, err
	}
	old := sides[1]
	s.Title += ", against " + old.Side.Name
	s.Stem += "-vs-" + disk.NamePart(old.Side.Name)
	s.Commit += ", against " + record.ShortCommit(old.Side.Commit)
	s.Old, err = recordings[1].read(old, mode, root(old.Pkg))
	return s, err
}

// study profiles the same number of operations on each side.
func study(ctx context.Context, sides []*gotest.Benchmark, how Request) (s flame.Study, err error) {
	var recordings []Recording
	if how.Mode == "work" {
		recordings, err = Work(ctx, sides, true)
	} else {
		recordings, err = recordAll(ctx, sides, how)
	}
	if err != nil {
		return s, err
	}
	return Study(sides, recordings, how.Mode, (*project.Package).Root)
}

func recordAll(ctx context.Context, sides []*gotest.Benchmark, how Request) ([]Recording, error) {
	var counts []int
	for _, b := range sides {
		runs, err := runsFor(ctx, b, how.Mode, how.Duration)
		if err != nil {
			return nil, err
		}
		counts = append(counts, runs)
	}
	// Enough for the faster side, unless that would take the slower one for ever.
	runs := min(slices.Max(counts), 3*slices.Min(counts))
	take, parts := Memory, 1
	if how.Mode == "cpu" {
		take = Time
		if len(sides) > 1 && runs >= 400 { // they take turns, so that the machine drifts for both
			parts = 4
		}
	}
	recordings := make([]Recording, len(sides))
	for range parts {
		for i, b := range sides {
			part, err := take(ctx, b, runs/parts)
			if err == nil {
				err = recordings[i].add(part)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return recordings, nil
}
