package combat

import (
	"context"
	"errors"

	"example.com/petri/engines"
	"example.com/petri/engines/combat/internal/fused"
	"example.com/petri/engines/combat/internal/lanes"
	"example.com/petri/engines/internal/ladder"
)

// An Engine runs one fight. [Searcher] turns it into a boost search.
type Engine = engines.Engine[Fight, Outcome]

// Engines returns the ladder, the reference first. Each rung adds one idea,
// which its Idea() string method states, to the rung that its BuildsOn() string
// method names. New rungs go at the end.
func Engines() []Engine {
	return []Engine{
		sortEngine{},
		heapEngine{},
		bitsetEngine{},
		lanesEngine{},
		keysEngine{},
		jumpEngine{},
		fusedEngine{},
	}
}

// Reference returns the engine that reads like the rules, and checks the others.
func Reference() Engine { return sortEngine{} }

// Named returns one of [Engines], if there is one of that name.
func Named(name string) (e Engine, ok bool) { return ladder.Find(Engines(), name) }

// Resolve runs f on the fastest engine that can take it, and names that engine.
func Resolve(ctx context.Context, f Fight) (outcome Outcome, engine string, err error) {
	// One fight would leave all lanes but one empty.
	return firstToFit(func(e Sweeper) (Outcome, error) { return e.Run(ctx, f) }, keysEngine{}, jumpEngine{})
}

// MinBoost runs s on the fastest engine that can take it, and names that engine.
func MinBoost(ctx context.Context, s Search) (result SearchResult, engine string, err error) {
	search := func(e Sweeper) (SearchResult, error) { return Searcher(e).Run(ctx, s) }
	// The portable twins are there to be read and checked, not to be fast.
	switch {
	case fused.Vectorised():
		return firstToFit(search, fusedEngine{}, lanesEngine{}, keysEngine{}, jumpEngine{})
	case lanes.Vectorised():
		return firstToFit(search, lanesEngine{}, keysEngine{}, jumpEngine{})
	}
	return firstToFit(search, keysEngine{}, jumpEngine{})
}

// firstToFit takes Sweepers so that the linker knows them as such. Otherwise a search pays two page faults to find out.
func firstToFit[R any](run func(Sweeper) (R, error), defaults ...Sweeper) (result R, engine string, err error) {
	for _, e := range defaults {
		engine = e.Name()
		result, err = run(e)
		if !errors.Is(err, errors.ErrUnsupported) {
			break
		}
	}
	return result, engine, err
}
