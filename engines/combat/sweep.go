package combat

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// A sweeper fights boosts from a sweep on one goroutine until none is left. It
// records at least the unboosted fight and every win. It may abandon any other
// fight that it can prove lost, or that the sweep no longer wants.
type sweeper interface {
	sweep(context.Context, *sweep) error
}

// A sweepEngine can share its setup and its memory between boosts.
type sweepEngine interface {
	newSweeper(*roster) (sweeper, error)
}

// A sweep hands out a range of boosts in order, and keeps the lowest that ends
// the search, by winning or by failing. Every lower boost is still fought to
// the end, which makes the result independent of scheduling.
type sweep struct {
	next, end atomic.Int64

	mu      sync.Mutex
	result  SearchResult
	err     error
	running map[int64]context.CancelFunc
}

// run sweeps the boosts from first up to end with one goroutine per sweeper.
// It fills in missing sweepers, each on its own goroutine.
func (s *sweep) run(ctx context.Context, first, end int64, sweepers []sweeper, newSweeper func() (sweeper, error)) error {
	s.next.Store(first)
	s.end.Store(end)
	errs := make([]error, min(int64(len(sweepers)), end-first))
	work := func(i int) {
		if sweepers[i] == nil {
			if sweepers[i], errs[i] = newSweeper(); errs[i] != nil {
				return
			}
		}
		errs[i] = sweepers[i].sweep(ctx, s)
	}
	var helpers sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		helpers.Go(func() { work(i) })
	}
	work(0)
	helpers.Wait()
	return cmp.Or(cmp.Or(errs...), s.err)
}

// take claims the next so many boosts, of which the sweep may want only some.
func (s *sweep) take(boosts int64) (first int64, ok bool) {
	first = s.next.Add(boosts) - boosts
	return first, s.wants(first)
}

func (s *sweep) wants(boost int64) bool { return boost < s.end.Load() }

func (s *sweep) record(boost int64, o Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if boost == 0 {
		s.result.Unboosted = o
	}
	if o.Winner == ImmuneWins && s.endAt(boost) {
		s.result.Found, s.result.Boost, s.result.Winning, s.err = true, boost, o, nil
	}
}

// fail ends the search with an error, unless a lower boost wins.
func (s *sweep) fail(boost int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endAt(boost) {
		s.err = err
	}
}

// endAt reports whether boost is the lowest to end the search so far.
func (s *sweep) endAt(boost int64) bool {
	if !s.wants(boost) {
		return false
	}
	s.end.Store(boost)
	for other, cancel := range s.running {
		if other > boost {
			cancel()
		}
	}
	return true
}

// watch returns a context that ends when the sweep stops wanting the boost.
func (s *sweep) watch(ctx context.Context, boost int64) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[int64]context.CancelFunc{}
	}
	if s.running[boost] = cancel; !s.wants(boost) {
		cancel()
	}
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, boost)
	}
}

// fightByFight sweeps with any engine, by one whole Run per boost.
type fightByFight struct {
	engine Engine
	armies Armies
}

func (f fightByFight) sweep(ctx context.Context, s *sweep) error {
	for boost, ok := s.take(1); ok; boost, ok = s.take(1) {
		fightCtx, release := s.watch(ctx, boost)
		outcome, err := f.engine.Run(fightCtx, Fight{Armies: f.armies, Boost: boost})
		release()
		if err != nil {
			s.fail(boost, err)
		} else {
			s.record(boost, outcome)
		}
	}
	return nil
}
