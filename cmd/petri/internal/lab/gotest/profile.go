package gotest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/safefile"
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

// Profile hands each matching benchmark's study to keep.
func (p *Project) Profile(ctx context.Context, how Profiling, keep func(flame.Study) error) error {
	studies := 0
	for _, set := range p.packages {
		if set.bySide[0] == nil {
			continue
		}
		p.Progress(race.Progress{Phase: "building", Detail: set.path})
		bySide, err := p.working(ctx, set, how)
		for i := 0; err == nil && i < len(bySide[0]); i++ {
			sides := bySide[0][i : i+1 : i+1]
			name := sides[0].name
			if len(bySide) > 1 {
				if twin := slices.IndexFunc(bySide[1], func(b *benchmark) bool { return b.name == name }); twin >= 0 {
					sides = append(sides, bySide[1][twin])
				} else {
					how.Warn("%s has no working %s, so its graph is no difference", p.Sides[1].Name, name)
				}
			}
			p.Progress(race.Progress{Phase: "profiling", Done: i, Total: len(bySide[0]), Detail: name})
			var s flame.Study
			s, err = study(ctx, sides, how)
			if err == nil {
				err = keep(s)
			}
			studies++
		}
		if err != nil {
			return err
		}
	}
	for _, warning := range p.Warnings {
		how.Warn("%s", warning)
	}
	if studies == 0 {
		return p.noMatch()
	}
	return nil
}

// working returns each side's benchmarks that run. One that fails on the first side is an error.
func (p *Project) working(ctx context.Context, set *packageSet, how Profiling) ([][]*benchmark, error) {
	programs, err := p.buildAll(ctx, set)
	bySide := make([][]*benchmark, len(programs))
	for i := 0; i < len(programs) && err == nil; i++ {
		if programs[i] == nil {
			continue
		}
		var found []*benchmark
		found, _, err = binary{programs[i], p.Sides[i], set.bySide[i], p.Cores[0], p}.discover(ctx, nil)
		for _, b := range found {
			switch {
			case b.failure.Fatal() && i == 0:
				return nil, fmt.Errorf("%s.%s: %w", set.path, b.name, b.failure)
			case b.failure != nil:
				how.Warn("in %s, %s %v", b.side.Name, b.name, b.failure)
			default:
				err = cmp.Or(err, b.tryAlone(ctx))
				bySide[i] = append(bySide[i], b)
			}
			if b.after != nil && i == 0 {
				how.Warn("%s; their work is in its profile", b.dependenceNote())
			}
		}
	}
	return bySide, err
}

// newStudy has no profiles yet. The sides are the new and any old.
func newStudy(sides []*benchmark) flame.Study {
	first := sides[0]
	s := flame.Study{Title: first.name + " in " + first.pkg.ImportPath, Run: "op", Date: time.Now()}
	s.Stem = safefile.NamePart(first.pkg.Name) + "-" + safefile.NamePart(first.name)
	s.Commit = record.ShortCommit(first.side.Commit)
	if len(sides) > 1 {
		s.Title += ", against " + sides[1].side.Name
		s.Stem += "-vs-" + safefile.NamePart(sides[1].side.Name)
		s.Commit += ", against " + record.ShortCommit(sides[1].side.Commit)
	}
	return s
}

// study profiles the same number of operations on each side.
func study(ctx context.Context, sides []*benchmark, how Profiling) (s flame.Study, err error) {
	s = newStudy(sides)
	sides = slices.Clone(sides)
	counts := make([]int, len(sides))
	for i := 0; i < len(sides) && err == nil; i++ {
		if how.Mode != "work" {
			counts[i], err = sides[i].runsFor(ctx, how.Mode, how.Duration)
		} else if sides[i], err = sides[i].counting(ctx, true); err == nil {
			counts[i], err = sides[i].runsToCount(ctx)
		}
	}
	if err != nil {
		return s, err
	}
	recordings, err := recordAll(ctx, sides, how.Mode, counts)
	if err == nil {
		s.New, err = sides[0].read(recordings[0], how.Mode, sides[0].pkg.Root())
	}
	if err == nil && len(sides) > 1 {
		s.Old, err = sides[1].read(recordings[1], how.Mode, sides[1].pkg.Root())
	}
	return s, err
}

// recordAll is given the operations that each side would like.
func recordAll(ctx context.Context, sides []*benchmark, mode string, counts []int) ([]recording, error) {
	// Enough for the faster side, unless that would take the slower one for ever.
	runs := min(slices.Max(counts), 3*slices.Min(counts))
	take, parts := (*benchmark).recordMemory, 1
	switch mode {
	case "work":
		take = (*benchmark).recordWork
		runs = slices.Min(counts)
	case "cpu":
		take = (*benchmark).recordTime
		if len(sides) > 1 && runs >= 400 { // they take turns, so that the machine drifts for both
			parts = 4
		}
	}
	recordings := make([]recording, len(sides))
	for range parts {
		for i, b := range sides {
			part, err := take(b, ctx, runs/parts)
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
