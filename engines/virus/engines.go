package virus

import (
	"context"
	"errors"
	"fmt"

	"example.com/petri/engines"
	"example.com/petri/engines/internal/ladder"
)

// An Engine runs one walk.
type Engine = engines.Engine[Problem, Result]

// Engines returns the ladder, the reference first. Each rung adds one idea,
// which its Idea() string method states, to the rung that its BuildsOn() string
// method names. New rungs go at the end.
func Engines() []Engine {
	return []Engine{
		mapEngine{},
		flatEngine{},
		packedEngine{},
		tiledEngine{},
		highwayEngine{},
		tableEngine{},
	}
}

// Reference returns the engine that reads like the rules, and checks the others.
func Reference() Engine { return mapEngine{} }

// Named returns one of [Engines], if there is one of that name.
func Named(name string) (e Engine, ok bool) { return ladder.Find(Engines(), name) }

// Walk runs p in the fastest way there is and names the engine that did it. It
// steps on the fastest grid that fits the rule and the memory limit, and jumps
// if it finds a highway.
func Walk(ctx context.Context, p Problem) (result Result, engine string, err error) {
	result, engine, err = stepOrJump(ctx, p, tiledEngine{}, flatEngine{}, packedEngine{})
	if errors.Is(err, errors.ErrUnsupported) {
		// A thin diagonal trail fits in a hash map long after any rectangle
		// around it is too large.
		engine = mapEngine{}.Name()
		result, err = mapEngine{}.Run(ctx, p)
	}
	return result, engine, err
}

func errMemory(engine string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return &engines.UnsupportedError{Engine: engine, What: "this walk: its grid would pass the memory limit of " + size}
}
