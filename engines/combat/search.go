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
// Its answer does not depend on their number. It is much faster if e is a [Sweeper].
//
// A larger boost can lose again, so bisection would be wrong: every boost below
// the answer is either fought or proved to lose.
func Searcher(e Engine) engines.Engine[Search, SearchResult] { return searcher{e} }

type searcher struct{ fights Engine }

func (s searcher) Name() string { return s.fights.Name() }

// boostsPerSweep covers any real puzzle input, so those never wait for a scout.
const boostsPerSweep = 256

// SearchProgress is what a search has found so far.
type SearchProgress struct {
	// Unboosted has no Winner until that fight is over.
	Unboosted Outcome
	// RuledOut is how many boosts, from 0 up, are known to lose.
	RuledOut int64
}

type watcherKey struct{}

// WatchSearch returns a context under which a search tells watch of its
// progress, one call at a time.
func WatchSearch(ctx context.Context, watch func(SearchProgress)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watch)
}

// searching is one search under way.
type searching struct {
	search   Search
	roster   *roster
	result   SearchResult
	ruledOut int64
	watcher  func(SearchProgress)
	// kept has an entry for each goroutine.
	kept []kept
}

func (s *searching) tell(ruledOut int64) {
	s.ruledOut = max(s.ruledOut, ruledOut)
	if s.watcher != nil {
		s.watcher(SearchProgress{s.result.Unboosted, s.ruledOut})
	}
}

// Run alternates between sweeping a range of boosts with the engine, and
// letting a scout skip those that provably lose.
func (e searcher) Run(ctx context.Context, search Search) (SearchResult, error) {
	err := Fight{Armies: search.Armies, Boost: search.MaxBoost}.Validate()
	if err != nil {
		return SearchResult{}, err
	}
	sweeper, sweeps := e.fights.(Sweeper)
	if !sweeps {
		sweeper = fightByFight{e.fights}
	}
	s := &searching{search: search, roster: newRoster(search.Armies), kept: make([]kept, runtime.GOMAXPROCS(0))}
	s.watcher, _ = ctx.Value(watcherKey{}).(func(SearchProgress))

	firstHope, width := s.roster.extraToHope(s.roster.units, 0), int64(boostsPerSweep)
	if firstHope >= boostsPerSweep {
		width = 1 // only the unboosted fight is worth running yet
	}
	var scout *scout
	next := int64(0)
	for next <= search.MaxBoost {
		end := min(next+width, search.MaxBoost+1)
		err := s.sweep(ctx, sweeper, next, end)
		if err != nil || s.result.Found {
			return s.result, err
		}
		if width == 1 {
			next, width = firstHope, boostsPerSweep
			continue
		}
		if scout == nil {
			scout = newScout(s.roster)
		}
		next, err = scout.skipFrom(ctx, end-1, search.MaxBoost, s.tell)
		if err != nil {
			return s.result, err
		}
	}
	s.result.Proved = next == never
	return s.result, nil
}
