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

func (highwayEngine) Name() string { return "highway" }
func (highwayEngine) Idea() string { return "proves that the walk is periodic, then jumps to the end" }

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
		var w walker
		if w, err = grid.start(p); err != nil {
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

func seekHighway(ctx context.Context, w walker, p Problem) (Result, error) {
	var rule transitions
	rule.compile(p.Rule)
	timedLook := p.Bursts
	if p.Bursts > longWalk {
		timedLook = firstTimedLook
	}
	for stepped := int64(0); ; {
		done, err := walkToEdge(ctx, w, min(p.Bursts, timedLook)-stepped)
		if err != nil {
			return Result{}, err
		}
		if stepped += done; stepped == p.Bursts {
			return w.result(), nil
		}

		atEdge := stepped < timedLook
		window := stepped / burstsPerWindow
		if atEdge {
			window = max(window, w.bounds().cells()/nodesPerWindow)
		} else {
			timedLook *= 8
		}
		window = min(max(window, shortestWindow), longestWindow)
		if left := p.Bursts - stepped; left > 32*window {
			if length := guessPeriod(w, &rule, window); length > 0 && tracePeriod(w, &rule, length).repeatsForEver() {
				// Stepping the odd bursts first leaves whole periods to jump.
				if err := walkFor(ctx, w, left%length); err != nil {
					return Result{}, err
				}
				return tracePeriod(w, &rule, length).jump(stepped+left%length, left/length), nil
			}
		}
		if atEdge {
			if err := w.grow(); err != nil {
				return Result{}, err
			}
		}
	}
}
