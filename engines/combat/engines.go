package combat

import (
	"context"
	"errors"
	"slices"

	"example.com/petri/engines"
	"example.com/petri/engines/combat/internal/lanes"
	"example.com/petri/engines/internal/ladder"
)

// An Engine runs one fight. [Searcher] turns it into a boost search.
type Engine = engines.Engine[Fight, Outcome]

// Engines returns the ladder, the reference first. Each rung adds one idea,
// which its Idea() string method states.
func Engines() []Engine {
	return []Engine{
		sortEngine{},
		heapEngine{},
		bitsetEngine{},
		lanesEngine{},
	}
}

// Reference returns the engine that reads like the rules, and checks the others.
func Reference() Engine { return sortEngine{} }

// Named returns one of [Engines], if there is one of that name.
func Named(name string) (e Engine, ok bool) { return ladder.Find(Engines(), name) }

// Resolve runs f on the fastest engine that can take it, and names that engine.
func Resolve(ctx context.Context, f Fight) (outcome Outcome, engine string, err error) {
	// One fight would leave all lanes but one empty.
	return highestRung(false, func(e Engine) (Outcome, error) { return e.Run(ctx, f) })
}

// MinBoost runs s on the fastest engine that can take it, and names that engine.
func MinBoost(ctx context.Context, s Search) (result SearchResult, engine string, err error) {
	// The lanes' portable twin is there to be read and checked, not to be fast.
	return highestRung(lanes.Vectorised(), func(e Engine) (SearchResult, error) { return Searcher(e).Run(ctx, s) })
}

func highestRung[R any](withLanes bool, run func(Engine) (R, error)) (R, string, error) {
	rungs := slices.DeleteFunc(Engines(), func(e Engine) bool { return !withLanes && e == lanesEngine{} })
	for i := len(rungs) - 1; ; i-- {
		if result, err := run(rungs[i]); i == 0 || !errors.Is(err, errors.ErrUnsupported) {
			return result, rungs[i].Name(), err
		}
	}
}
