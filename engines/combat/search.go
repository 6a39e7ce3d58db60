package combat

import (
	"context"
	"runtime"

	"example.com/petri/engines"
)

// A Search asks for the smallest boost with which the immune system wins.
type Search struct {
	Armies Armies
	// MaxBoost is the largest boost to try. The puzzle's question is MaxValue.
	MaxBoost int64
}

// A SearchResult answers both parts of the puzzle.
type SearchResult struct {
	// Unboosted is the fight with no boost.
	Unboosted Outcome
	// Found says whether a boost up to MaxBoost wins. If so, Boost is the
	// smallest and Winning is its fight.
	Found   bool
	Boost   int64
	Winning Outcome
	// Proved says that no boost of any size can win.
	Proved bool
}

// Searcher returns an exact boost search whose fights run on e, on all cores.
// Its answer does not depend on their number.
//
// A larger boost can lose again, so bisection would be wrong: every boost below
// the answer is either fought or proved to lose.
func Searcher(e Engine) engines.Engine[Search, SearchResult] { return searcher{e} }

type searcher struct{ fights Engine }

func (s searcher) Name() string { return s.fights.Name() }

// boostsPerSweep covers any real puzzle input, so those never wait for a scout.
const boostsPerSweep = 256

// Run alternates between sweeping a range of boosts with the engine, and
// letting a scout skip those that provably lose.
func (s searcher) Run(ctx context.Context, search Search) (SearchResult, error) {
	if err := (Fight{Armies: search.Armies, Boost: search.MaxBoost}).Validate(); err != nil {
		return SearchResult{}, err
	}
	roster := newRoster(search.Armies)
	sweepers := make([]sweeper, runtime.GOMAXPROCS(0))
	newSweeper := func() (sweeper, error) {
		if e, ok := s.fights.(sweepEngine); ok {
			return e.newSweeper(roster)
		}
		return fightByFight{s.fights, search.Armies}, nil
	}

	scout := newScout(roster)
	width := int64(boostsPerSweep)
	firstHope := scout.firstHope()
	if firstHope >= boostsPerSweep {
		width = 1 // only the unboosted fight is worth running yet
	}
	var sweep sweep
	next := int64(0)
	for next <= search.MaxBoost {
		end := min(next+width, search.MaxBoost+1)
		if err := sweep.run(ctx, next, end, sweepers, newSweeper); err != nil || sweep.result.Found {
			return sweep.result, err
		}
		if width == 1 {
			next, width = firstHope, boostsPerSweep
			continue
		}
		var err error
		if next, err = scout.skipFrom(ctx, end-1, search.MaxBoost); err != nil {
			return SearchResult{}, err
		}
	}
	sweep.result.Proved = next == never
	return sweep.result, nil
}
