// Package puzzles is the list of puzzles, and all that petri does with any of
// them: it enters their engines and outside solvers in the lab, and verifies them.
package puzzles

import (
	"context"
	"slices"

	"example.com/petri/bench"
	"example.com/petri/engines"
	"example.com/petri/engines/enginetest"
)

// All is the one list. The first takes any input that no other recognises.
var All = List{Virus, Combat}

// A Puzzle is all that shared code knows of one.
type Puzzle struct {
	Name bench.Puzzle
	// Holds completes "FILE ..." for one of its inputs.
	Holds string
	// WorkUnit is what a plain solver repeats, and SizeUnit what a series of workloads grows.
	WorkUnit, SizeUnit string
	// Work is the WorkUnits of both parts, if that is the same for every input.
	Work    int64
	Engines []Engine
	Example func() []byte
	// JobFlags are those that ask for a job other than both parts.
	JobFlags  []string
	Generator Generator

	recognize func(data []byte) bool
	// check reports whether both parts can run on an input.
	check func(data []byte) (notes []string, err error)
	// solve answers both parts.
	solve func(context.Context, Input, SolveOptions) (Solution, error)
	// fastest names the engine that takes a workload by default.
	fastest func(context.Context, bench.Workload) (string, error)

	kit func(ctx context.Context, engine string, o enginetest.Options) (enginetest.Tally, error)
	// compare checks an engine against the reference on a sound input.
	compare func(ctx context.Context, engine string, data []byte) error
	// fair reports whether a solver of real inputs should manage this one.
	fair   func(ctx context.Context, data []byte) bool
	shrink func(data []byte, fails func([]byte) bool)
	// trace has the flags that show each part step by step.
	trace [2]string
}

// A Generator writes puzzle-like inputs.
type Generator struct {
	Generate func(size int, seed uint64) []byte
	// The sizes count Units.
	Usual, Largest int
	Units          string
	// small are sizes that a person can work by hand.
	small []int
}

// An Engine describes one of petri's own.
type Engine struct {
	Puzzle    bench.Puzzle `json:"puzzle"`
	Name      string       `json:"name"`
	Idea      string       `json:"idea"`
	Reference bool         `json:"reference"`
	BuildsOn  string       `json:"builds_on,omitempty"`
	// Portable is set if it has assembly that this processor or build cannot run.
	Portable bool `json:"portable,omitempty"`
}

func describe[P, R any](puzzle bench.Puzzle, ladder []engines.Engine[P, R]) (described []Engine) {
	for rung, e := range ladder {
		d := Engine{Puzzle: puzzle, Name: e.Name(), Reference: rung == 0}
		if teacher, ok := e.(interface{ Idea() string }); ok {
			d.Idea = teacher.Idea()
		}
		if heir, ok := e.(interface{ BuildsOn() string }); ok {
			d.BuildsOn = heir.BuildsOn()
		}
		if twin, ok := e.(interface{ Portable() bool }); ok {
			d.Portable = twin.Portable()
		}
		described = append(described, d)
	}
	return described
}

// A List is some puzzles.
type List []*Puzzle

// Names lists the puzzles' names.
func (l List) Names() (names []string) {
	for _, p := range l {
		names = append(names, string(p.Name))
	}
	return names
}

// Named returns nil for a name that is not in the list.
func (l List) Named(name bench.Puzzle) *Puzzle {
	i := slices.Index(l.Names(), string(name))
	if i < 0 {
		return nil
	}
	return l[i]
}

// Engines lists the puzzles' engines.
func (l List) Engines() (all []Engine) {
	for _, p := range l {
		all = append(all, p.Engines...)
	}
	return all
}

// EngineNames lists their names.
func (l List) EngineNames() (names []string) {
	for _, e := range l.Engines() {
		names = append(names, e.Name)
	}
	return names
}

// Recognize returns the puzzle that an input is for.
func Recognize(data []byte) *Puzzle {
	for _, p := range All[1:] {
		if p.recognize(data) {
			return p
		}
	}
	return All[0]
}

// A Runner solves a problem and names the engine that did.
type Runner[P, R any] func(context.Context, P) (R, string, error)

// choose returns the named engine, which never hands over to another, or for ""
// the default.
func choose[P, R any](name string, named func(string) (engines.Engine[P, R], bool), fastest Runner[P, R]) Runner[P, R] {
	e, ok := named(name)
	if !ok {
		return fastest
	}
	return func(ctx context.Context, problem P) (R, string, error) {
		result, err := e.Run(ctx, problem)
		return result, name, err
	}
}
