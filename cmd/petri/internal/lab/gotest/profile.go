package gotest

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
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

// A subject is a benchmark on one side.
type subject struct {
	binary
	side *Side
	name string
}

// Profile hands each matching benchmark's study to keep.
func (p *Project) Profile(ctx context.Context, how Profiling, keep func(flame.Study) error) error {
	studies := 0
	for _, pkg := range p.Tree.packages {
		current, err := p.subjects(ctx, p.Tree, pkg.ImportPath, how)
		if err != nil {
			return err
		}
		var earlier []subject
		if p.Base != nil && len(current) > 0 {
			earlier, err = p.subjects(ctx, p.Base, pkg.ImportPath, how)
		}
		for i := 0; i < len(current) && err == nil; i++ {
			sides := current[i : i+1 : i+1]
			if twin := slices.IndexFunc(earlier, func(s subject) bool { return s.name == sides[0].name }); twin >= 0 {
				sides = append(sides, earlier[twin])
			} else if p.Base != nil {
				how.Warn("%s has no working %s, so its graph is no difference", p.Base.Name, sides[0].name)
			}
			p.options.Progress(race.Progress{Phase: "profiling", Done: i, Total: len(current), Detail: sides[0].name})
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
	if studies == 0 {
		return p.noMatch()
	}
	return nil
}

func (p *Project) subjects(ctx context.Context, s *Side, importPath string, how Profiling) (subjects []subject,
	err error) {
	pkg := s.find(importPath)
	if pkg == nil {
		return nil, nil
	}
	p.options.Progress(race.Progress{Phase: "building " + s.Name, Detail: importPath})
	b, err := p.build(ctx, s, pkg)
	if err != nil {
		return nil, err
	}
	found, _, err := b.discover(ctx)
	for _, o := range found {
		switch {
		case o.failure.Fatal() && s == p.Tree:
			return nil, fmt.Errorf("%s.%s: %w", importPath, o.name, o.failure)
		case o.failure != nil:
			how.Warn("in %s, %s %v", s.Name, o.name, o.failure)
		default:
			subjects = append(subjects, subject{b, s, o.name})
		}
	}
	return subjects, err
}

// study profiles the same number of operations on each side.
func study(ctx context.Context, sides []subject, how Profiling) (flame.Study, error) {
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
func (s subject) flags(mode string) (flags []string, file string) {
	file = s.Path + ".pprof"
	if mode == "mem" {
		return []string{"-test.memprofilerate=1", "-test.memprofile=" + file}, file
	}
	return []string{"-test.cpuprofile=" + file}, file
}

// runsFor counts the operations that fill the duration. Recording allocations
// slows them, so it is on already.
func (s subject) runsFor(ctx context.Context, how Profiling) (int, error) {
	var flags []string
	if how.Mode == "mem" {
		flags, _ = s.flags(how.Mode)
	}
	take := func(ctx context.Context, runs int) (record.Sample, error) {
		return s.sample(ctx, s.name, runs, flags...)
	}
	runs, err := race.RunsFor(ctx, take, how.Duration)
	return runs, s.blame(err)
}

func (s subject) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s in %s: %w", s.name, s.side.Name, err)
	}
	return nil
}

func (s subject) profile(ctx context.Context, mode string, runs int) (*flame.Profile, error) {
	flags, file := s.flags(mode)
	_, err := s.sample(ctx, s.name, runs, flags...)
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
