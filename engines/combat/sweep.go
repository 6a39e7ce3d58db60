package combat

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Sweeper is an engine that can fight many boosts in one call, and so share
// its set-up, its memory or its vector lanes among them. [Searcher] uses this
// method if an engine has it.
type Sweeper interface {
	Engine
	// Sweep takes boosts from s and fights them until none is left. It reports
	// the fight at boost 0 and every win. It may drop any other fight that it
	// knows is lost, or that s no longer wants.
	//
	// If it cannot fight a boost, it settles the lower ones that it has taken and
	// returns the error. Several calls run at once, each with its own s.
	Sweep(ctx context.Context, s *Sweep) error
}

// A Sweep hands out the boosts of a search to one goroutine, in rising order.
type Sweep struct {
	*span
	// first and last are the boosts of its latest Take.
	first, last atomic.Int64
	// cancel ends the work on those.
	cancel   context.CancelFunc
	kept     *kept
	suspects suspects
}

// A span is a range of boosts that several sweeps share. It ends early at the
// lowest that wins or fails. Every lower boost is still settled, which makes
// the result independent of scheduling.
type span struct {
	*searching
	next, end atomic.Int64
	sweeps    []Sweep

	mu  sync.Mutex
	err error
}

// kept is what an engine set up for one goroutine, for the search's later spans.
type kept struct{ engine, state any }

// keep returns that state, and makes it the first time.
func keep[State any](s *Sweep, engine any, setUp func() (State, error)) (State, error) {
	if s.kept.engine == engine {
		return s.kept.state.(State), nil
	}
	state, err := setUp()
	if err == nil {
		*s.kept = kept{engine, state}
	}
	return state, err
}

// Armies are those of the search. They are valid, and must not be changed.
func (s *Sweep) Armies() Armies { return s.search.Armies }

// Take claims up to so many boosts: from first up to, but not including, end.
// Those are equal if none is left. All that were taken before must be settled.
func (s *Sweep) Take(most int) (first, end int64) {
	end = s.next.Add(int64(max(most, 1)))
	first = end - int64(max(most, 1))
	s.first.Store(first)
	end = max(first, min(end, s.end.Load()))
	s.last.Store(end - 1)
	if s.watcher != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tell(s.settled())
	}
	return first, end
}

// settled returns a boost below which all are known to lose.
func (s *span) settled() int64 {
	lowest := s.end.Load()
	for i := range s.sweeps {
		lowest = min(lowest, s.sweeps[i].first.Load())
	}
	return lowest
}

// Wants reports whether a boost that was taken can still be the answer.
func (s *Sweep) Wants(boost int64) bool { return boost < s.end.Load() }

// Report hands over the outcome of a whole fight.
func (s *Sweep) Report(boost int64, o Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if boost == 0 {
		s.result.Unboosted = o
		s.tell(0)
	}
	if o.Winner == ImmuneWins && s.endAt(boost) {
		s.result.Found, s.result.Boost, s.result.Winning, s.err = true, boost, o, nil
	}
}

// givesUp reports whether a fight that stands so need not go on.
func (s *Sweep) givesUp(boost int64, units []int64) bool {
	return !s.Wants(boost) || boost > 0 && s.roster.hopeless(units, boost, &s.suspects)
}

// finish reports a fight that is over, if that matters. Most do not, and so
// allocate nothing.
func (s *Sweep) finish(boost int64, units []int64, rounds int64) {
	if boost == 0 || s.roster.wiped(infection, units) {
		s.Report(boost, s.roster.outcome(units, rounds, Stalemate))
	}
}

// endAt reports whether boost is the lowest to end the span so far. If so, it
// stops the sweeps that have only higher ones.
func (s *span) endAt(boost int64) bool {
	if boost >= s.end.Load() {
		return false
	}
	s.end.Store(boost)
	for i := range s.sweeps {
		if s.sweeps[i].first.Load() > boost {
			s.sweeps[i].cancel()
		}
	}
	return true
}

// sweep settles the boosts from first up to end, on all cores.
func (s *searching) sweep(ctx context.Context, e Sweeper, first, end int64) error {
	span := &span{searching: s, sweeps: make([]Sweep, min(int64(len(s.kept)), end-first))}
	span.next.Store(first)
	span.end.Store(end)
	contexts := make([]context.Context, len(span.sweeps))
	for i := range span.sweeps {
		sweep := &span.sweeps[i]
		sweep.span, sweep.kept = span, &s.kept[i]
		sweep.first.Store(first)
		sweep.last.Store(first - 1)
		contexts[i], sweep.cancel = context.WithCancel(ctx)
		defer sweep.cancel()
	}
	// A helper that has not begun by the end is not waited for: waking a core can
	// take longer than a whole search.
	var working sync.RWMutex
	for i := 1; i < len(span.sweeps); i++ {
		go func() {
			if working.TryRLock() {
				defer working.RUnlock()
				span.sweeps[i].run(contexts[i], e)
			}
		}()
	}
	if len(span.sweeps) > 1 {
		// The scheduler keeps the newest goroutine for this core, and another sleeps before it takes that one.
		go func() {}()
	}
	span.sweeps[0].run(contexts[0], e)
	// For the same reason, a helper that is nearly done is awaited without sleeping.
	for start := time.Now(); !working.TryLock(); runtime.Gosched() {
		if time.Since(start) > time.Millisecond {
			working.Lock()
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return span.err
}

func (s *Sweep) run(ctx context.Context, e Sweeper) {
	err := e.Sweep(ctx, s)
	if err == nil && s.next.Load() < s.end.Load() {
		err = fmt.Errorf("engine %s left boosts of a sweep untaken", e.Name())
	}
	if err == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The error is that of the last boost taken, so a win among those outranks it.
	at := max(s.first.Load(), s.last.Load())
	if s.result.Found && s.result.Boost <= at {
		return
	}
	if s.endAt(at) || s.err == nil && !s.result.Found {
		s.err = err
	}
}

// fightByFight sweeps with any engine, by one whole Run per boost.
type fightByFight struct{ Engine }

func (f fightByFight) Sweep(ctx context.Context, s *Sweep) error {
	for boost, end := s.Take(1); boost < end; boost, end = s.Take(1) {
		outcome, err := f.Run(ctx, Fight{Armies: s.Armies(), Boost: boost})
		if err != nil {
			return err
		}
		s.Report(boost, outcome)
	}
	return nil
}
