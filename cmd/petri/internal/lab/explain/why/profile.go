package why

import (
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Profiling says how to profile benchmarks.
type Profiling struct {
	// Mode is one of flame.Modes.
	Mode string
	// Duration is about how long each side runs.
	Duration time.Duration
	// Warn hears of a benchmark that is left out, or has nothing to compare with.
	Warn func(format string, args ...any)
}

// Run hands each matching benchmark's study to keep.
func (how Profiling) Run(ctx context.Context, p *gotest.Suite, keep func(flame.Study) error) error {
	return p.Each(ctx, "profiling", how.Warn, func(sides []*gotest.Benchmark) error {
		s, err := study(ctx, sides, how)
		if err != nil {
			return err
		}
		return keep(s)
	})
}

// newStudy has no profiles yet. The sides are the new and any old.
func newStudy(sides []*gotest.Benchmark) flame.Study {
	first := sides[0]
	s := flame.Study{Title: first.Name + " in " + first.Pkg.ImportPath, Run: "op", Date: time.Now()}
	s.Stem = disk.NamePart(first.Pkg.Name) + "-" + disk.NamePart(first.Name)
	s.Commit = record.ShortCommit(first.Side.Commit)
	if len(sides) > 1 {
		s.Title += ", against " + sides[1].Side.Name
		s.Stem += "-vs-" + disk.NamePart(sides[1].Side.Name)
		s.Commit += ", against " + record.ShortCommit(sides[1].Side.Commit)
	}
	return s
}

// study profiles the same number of operations on each side.
func study(ctx context.Context, sides []*gotest.Benchmark, how Profiling) (s flame.Study, err error) {
	s = newStudy(sides)
	var recordings []recording
	if how.Mode == "work" {
		recordings, err = recordWork(ctx, sides, true)
	} else {
		recordings, err = recordAll(ctx, sides, how)
	}
	if err == nil {
		s.New, err = read(sides[0], recordings[0], how.Mode, sides[0].Pkg.Root())
	}
	if err == nil && len(sides) > 1 {
		s.Old, err = read(sides[1], recordings[1], how.Mode, sides[1].Pkg.Root())
	}
	return s, err
}

func recordAll(ctx context.Context, sides []*gotest.Benchmark, how Profiling) ([]recording, error) {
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
	take, parts := recordMemory, 1
	if how.Mode == "cpu" {
		take = recordTime
		if len(sides) > 1 && runs >= 400 { // they take turns, so that the machine drifts for both
			parts = 4
		}
	}
	recordings := make([]recording, len(sides))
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
