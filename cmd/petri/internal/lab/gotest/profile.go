package gotest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// A Profiling says how to profile benchmarks.
type Profiling struct {
	// Mode is "cpu" or "mem".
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

// study profiles the same number of operations on each side.
func study(ctx context.Context, sides []*benchmark, how Profiling) (flame.Study, error) {
	first := sides[0]
	s := flame.Study{Title: first.name + " in " + first.pkg.ImportPath, Run: "op"}
	s.Stem = safefile.NamePart(path.Base(first.pkg.ImportPath)) + "-" + safefile.NamePart(first.name)
	runs, err := first.runsFor(ctx, how)
	if err != nil {
		return s, err
	}
	if len(sides) > 1 {
		s.Title, s.Stem = s.Title+", against "+sides[1].side.Name, s.Stem+"-vs-"+safefile.NamePart(sides[1].side.Name)
		theirs, err := sides[1].runsFor(ctx, how)
		if err != nil {
			return s, err
		}
		// Enough for the faster side, unless that would take the slower one for ever.
		runs = min(max(runs, theirs), 3*min(runs, theirs))
		s.Old, err = sides[1].profile(ctx, how.Mode, runs)
		if err != nil {
			return s, err
		}
	}
	s.New, err = first.profile(ctx, how.Mode, runs)
	return s, err
}

// flags make a test binary write a profile.
func (s *benchmark) flags(mode string) (flags []string, file string) {
	file = s.Path + ".pprof"
	if mode == "mem" {
		return []string{"-test.memprofilerate=1", "-test.memprofile=" + file}, file
	}
	return []string{"-test.cpuprofile=" + file}, file
}

// runsFor counts the operations that fill the duration. Recording allocations
// slows them, so it is on already.
func (s *benchmark) runsFor(ctx context.Context, how Profiling) (int, error) {
	var flags []string
	if how.Mode == "mem" {
		flags, _ = s.flags(how.Mode)
	}
	take := func(ctx context.Context, runs int) (race.Taken, error) {
		in := s.invocation(runs)
		in.flags = flags
		return s.takeBy(ctx, in)
	}
	runs, err := race.RunsFor(ctx, take, how.Duration)
	return runs, s.blame(err)
}

func (s *benchmark) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s in %s: %w", s.name, s.side.Name, err)
	}
	return nil
}

func (s *benchmark) profile(ctx context.Context, mode string, runs int) (*flame.Profile, error) {
	flags, file := s.flags(mode)
	in := s.invocation(runs)
	in.flags = flags
	taken, err := s.takeBy(ctx, in)
	runs = taken.Runs
	if err != nil {
		return nil, s.blame(err)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, s.blame(err)
	}
	raw, err := profile.ParseData(data)
	if err != nil {
		return nil, s.blame(err)
	}
	// A b.N benchmark also runs once to begin with, and a b.Loop one does not.
	if runs > 1 && !loops(raw) {
		runs++
	}
	return flame.Read(raw, flame.Reading{Name: s.side.Name, Mode: mode, Runs: runs, Dir: s.pkg.Root()})
}

// loops reports whether the work ran inside the first call, as b.Loop's does.
func loops(p *profile.Profile) bool {
	return !slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.Name == "testing.(*B).launch" })
}
