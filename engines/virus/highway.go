// The highway engine stops stepping once it can prove what comes next.
//
// Many ants end up building a highway: a pattern that repeats every so many
// bursts, shifted by a fixed drift. Whole periods are then a multiplication.
//
//	   chaos      period   period   period
//	  #.##.#.    +------+ +------+ +------+
//	  .###..# -> | ant  | |      | |      | -> ... all provably clean
//	  ##.#.#.    +------+ +------+ +------+
//
// The engine steps on flat's grid, which takes every rule; Walk adds the same
// looking ahead to tiled. A highway must reach an edge, so it looks for one only
// when the grid has to grow, and on a long walk now and then for a cycle that
// stays in place. A repeat is no proof, since the highway may yet hit the map or
// its own trail; period.go has the proof. Without one, it keeps stepping.

package virus

import (
	"context"
	"errors"
	"runtime"

	"example.com/petri/engines"
)

type highwayEngine struct{}

func (highwayEngine) Name() string     { return "highway" }
func (highwayEngine) Idea() string     { return "proves that the walk is periodic, then jumps to the end" }
func (highwayEngine) BuildsOn() string { return flatEngine{}.Name() }

func (e highwayEngine) Run(ctx context.Context, p Problem) (Result, error) {
	result, _, err := stepOrJump(ctx, p, flatEngine{}, packedEngine{})
	if refusal, ok := errors.AsType[*engines.UnsupportedError](err); ok {
		refusal.Engine = e.Name()
	}
	return result, err
}

// stepOrJump tries the grids in turn until one fits. It names the grid's
// engine if that did all the work.
func stepOrJump(ctx context.Context, p Problem, grids ...gridEngine) (result Result, engine string, err error) {
	if err := p.Validate(); err != nil {
		return Result{}, "", err
	}
	for _, grid := range grids {
		var w *walker
		w, err = newWalker(grid, p)
		if err != nil {
			continue
		}
		result, err = seekHighway(ctx, w, p)
		switch {
		case result.Highway != nil:
			return result, highwayEngine{}.Name(), nil
		case !errors.Is(err, errors.ErrUnsupported):
			return result, grid.Name(), err
		}
		runtime.GC() // the abandoned grid must not count against the next one
	}
	return Result{}, "", err
}

// A look ahead costs some 50 times as much per burst as a step. Its window is
// sized to stay a small share of the growth or the stepping that prompted it,
// and it finds any period up to half the window.
const (
	shortestWindow  = 512
	longestWindow   = 1 << 22
	nodesPerWindow  = 256
	burstsPerWindow = 4096
	firstTimedLook  = 1 << 14
	longWalk        = 1 << 24 // a shorter cycle is stepped through in a fraction of a second
)

func seekHighway(ctx context.Context, w *walker, p Problem) (Result, error) {
	var rule transitions
	rule.compile(p.Rule)
	var proofs prover
	timedLook := p.Bursts
	if p.Bursts > longWalk {
		timedLook = firstTimedLook
	}
	for stepped := int64(0); ; {
		done, err := w.walkToEdge(ctx, min(p.Bursts, timedLook)-stepped)
		if err != nil {
			return Result{}, err
		}
		stepped += done
		if stepped == p.Bursts {
			return w.result(), nil
		}

		atEdge := stepped < timedLook
		window := stepped / burstsPerWindow
		if atEdge {
			window = max(window, w.loaded.cells()/nodesPerWindow)
		} else {
			timedLook *= 8
		}
		window = min(max(window, shortestWindow), longestWindow)
		if p.Bursts-stepped > 32*window {
			length := guessPeriod(w, &rule, window)
			if length > 0 && proofs.repeatsForEver(tracePeriod(w, &rule, length)) {
				return jumpToEnd(ctx, w, &rule, stepped, length)
			}
		}
		if atEdge {
			err = w.grow()
		}
		if err != nil {
			return Result{}, err
		}
	}
}

// jumpToEnd finishes a walk that is proved to repeat every so many bursts.
func jumpToEnd(ctx context.Context, w *walker, rule *transitions, stepped, length int64) (Result, error) {
	// Stepping the odd bursts first leaves whole periods to jump.
	repeats, odd := (w.problem.Bursts-stepped)/length, (w.problem.Bursts-stepped)%length
	err := w.walkFor(ctx, odd)
	if err != nil {
		return Result{}, err
	}
	p := tracePeriod(w, rule, length)
	start, err := p.start(ctx, stepped+odd)
	if err != nil {
		return Result{}, err
	}
	return p.jump(start, stepped+odd, repeats), nil
}
