package gotest

import (
	"context"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
)

// Each hands on every matching benchmark of the new side that runs, and after it its twin, if an old side has one.
// What is left out, or has no twin, is a warning.
func (s *Suite) Each(ctx context.Context, phase string, warn func(string, ...any), use func(sides []*Benchmark) error) error {
	used := 0
	for _, path := range s.Paths {
		if s.New.Package(path) == nil {
			continue
		}
		s.Progress(race.Progress{Phase: "building", Detail: path})
		bySide, err := s.working(ctx, path, warn)
		for i := 0; err == nil && i < len(bySide[s.New]); i++ {
			sides := bySide[s.New][i : i+1 : i+1]
			name := sides[0].Name
			if twin := slices.IndexFunc(bySide[s.Old], func(b *Benchmark) bool { return b.Name == name }); twin >= 0 {
				sides = append(sides, bySide[s.Old][twin])
			} else if s.Old != nil {
				warn("%s has no working %s, so its graph is no difference", s.Old.Name, name)
			}
			s.Progress(race.Progress{Phase: phase, Done: i, Total: len(bySide[s.New]), Detail: name})
			err = use(sides)
			used++
		}
		if err != nil {
			return err
		}
	}
	for _, warning := range s.Warnings {
		warn("%s", warning)
	}
	if used == 0 {
		return s.NoMatch()
	}
	return nil
}

// working returns each side's benchmarks that run. One that fails on the new side is an error.
func (s *Suite) working(ctx context.Context, path string, warn func(string, ...any)) (bySide map[*project.Side][]*Benchmark, err error) {
	binaries := []binary{}
	if err = s.Build(ctx, path); err == nil {
		binaries = s.binaries(path, s.Cores[0])
		err = s.discoverAll(ctx, binaries, policy.Policy{})
	}
	bySide = map[*project.Side][]*Benchmark{}
	for _, binary := range binaries {
		for _, b := range s.found[binary.key()].benchmarks {
			switch {
			case err != nil:
				return nil, err
			case b.failure.Fatal() && b.Side == s.New:
				return nil, fmt.Errorf("%s.%s: %w", path, b.Name, b.failure)
			case b.failure != nil:
				warn("in %s, %s %v", b.Side.Name, b.Name, b.failure)
			default:
				err = b.tryAlone(ctx)
				bySide[b.Side] = append(bySide[b.Side], b)
			}
			if b.after != nil && b.Side == s.New {
				warn("%s; their work is in its profile", b.DependenceNote())
			}
		}
	}
	return bySide, err
}
