package gotest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
)

// Each hands on every matching benchmark that runs, with its twin if an old side has one.
// What is left out, or has no twin, is a warning.
func (p *Project) Each(ctx context.Context, phase string, warn func(string, ...any), use func(sides []*Benchmark) error) error {
	used := 0
	for _, set := range p.packages {
		if set.bySide[0] == nil {
			continue
		}
		p.Progress(race.Progress{Phase: "building", Detail: set.path})
		bySide, err := p.working(ctx, set, warn)
		for i := 0; err == nil && i < len(bySide[0]); i++ {
			sides := bySide[0][i : i+1 : i+1]
			name := sides[0].Name
			if len(bySide) > 1 {
				if twin := slices.IndexFunc(bySide[1], func(b *Benchmark) bool { return b.Name == name }); twin >= 0 {
					sides = append(sides, bySide[1][twin])
				} else {
					warn("%s has no working %s, so its graph is no difference", p.Sides[1].Name, name)
				}
			}
			p.Progress(race.Progress{Phase: phase, Done: i, Total: len(bySide[0]), Detail: name})
			err = use(sides)
			used++
		}
		if err != nil {
			return err
		}
	}
	for _, warning := range p.Warnings {
		warn("%s", warning)
	}
	if used == 0 {
		return p.noMatch()
	}
	return nil
}

// working returns each side's benchmarks that run. One that fails on the first side is an error.
func (p *Project) working(ctx context.Context, set *packageSet, warn func(string, ...any)) ([][]*Benchmark, error) {
	programs, err := p.buildAll(ctx, set)
	bySide := make([][]*Benchmark, len(programs))
	for i := 0; i < len(programs) && err == nil; i++ {
		if programs[i] == nil {
			continue
		}
		var found []*Benchmark
		found, _, err = binary{programs[i], p.Sides[i], set.bySide[i], p.Cores[0], p}.discover(ctx, nil)
		for _, b := range found {
			switch {
			case b.failure.Fatal() && i == 0:
				return nil, fmt.Errorf("%s.%s: %w", set.path, b.Name, b.failure)
			case b.failure != nil:
				warn("in %s, %s %v", b.Side.Name, b.Name, b.failure)
			default:
				err = cmp.Or(err, b.tryAlone(ctx))
				bySide[i] = append(bySide[i], b)
			}
			if b.after != nil && i == 0 {
				warn("%s; their work is in its profile", b.DependenceNote())
			}
		}
	}
	return bySide, err
}
