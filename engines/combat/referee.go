package combat

import (
	"context"
	"fmt"
	"math"

	"example.com/petri/engines"
)

// An arena runs the rounds of one fight at a time, and keeps its memory from one
// to the next. Each scalar engine above the reference has its own.
type arena interface {
	// start begins a fight from these units, or refuses it.
	start(units []int64, boost int64) error
	// advance fights up to so many rounds, and returns how many had a death.
	// If that is fewer, the fight is over.
	advance(rounds int64) (done int64)
	// count writes the units that are left.
	count(units []int64)
}

// A jumper is an arena that can skip rounds.
type jumper interface {
	// jump goes on by up to so many rounds with a death, and returns how many.
	jump(most int64) int64
}

// An arenaEngine is an engine that can hand out its arena.
type arenaEngine interface {
	newArena(*roster) (arena, error)
}

// A referee takes an arena through whole fights.
type referee struct {
	*roster
	arena arena
	// units are as of the last look.
	units []int64
}

// roundsPerLook is how often a fight stops for the context, and to see whether
// it is still worth finishing.
const roundsPerLook = 48

func newReferee(e arenaEngine, r *roster) (*referee, error) {
	a, err := e.newArena(r)
	return &referee{r, a, make([]int64, len(r.groups))}, err
}

func runFight(ctx context.Context, e arenaEngine, f Fight) (Outcome, error) {
	err := f.Validate()
	if err != nil {
		return Outcome{}, err
	}
	r, err := newReferee(e, newRoster(f.Armies))
	if err == nil {
		err = r.arena.start(r.roster.units, f.Boost)
	}
	if err != nil {
		return Outcome{}, err
	}
	rounds, ending, err := r.fight(ctx, f.MaxRounds, func() bool { return false })
	if err != nil {
		return Outcome{}, err
	}
	return r.outcome(r.units, rounds, ending), nil
}

// fight runs the arena to the end, to maxRounds if that is positive, or until
// abandon returns true.
func (r *referee) fight(ctx context.Context, maxRounds int64, abandon func() bool) (rounds int64, ending Winner,
	err error) {
	if maxRounds <= 0 {
		maxRounds = math.MaxInt64
	}
	for {
		asked := min(roundsPerLook, maxRounds-rounds)
		done := r.arena.advance(asked)
		rounds += done
		if j, jumps := r.arena.(jumper); jumps && done == asked {
			rounds += j.jump(maxRounds - rounds)
		}
		r.arena.count(r.units)
		err := engines.Checkpoint(ctx, done)
		switch {
		case done < asked:
			return rounds, Stalemate, err
		case err != nil || rounds == maxRounds || abandon():
			return rounds, Undecided, err
		}
	}
}

// sweepArena is Sweep for an engine with an arena.
func sweepArena(ctx context.Context, e arenaEngine, s *Sweep) error {
	r, err := keep(s, e, func() (*referee, error) { return newReferee(e, s.roster) })
	for err == nil {
		boost, end := s.Take(1)
		if boost == end {
			break
		}
		err = r.settle(ctx, s, boost, r.roster.units, 0)
	}
	return err
}

// settle finishes a sweep's fight from where it stands after so many rounds. It
// drops the fight once that is hopeless or no longer wanted.
func (r *referee) settle(ctx context.Context, s *Sweep, boost int64, units []int64, rounds int64) error {
	err := r.arena.start(units, boost)
	if err != nil {
		return err
	}
	more, ending, err := r.fight(ctx, 0, func() bool { return s.givesUp(boost, r.units) })
	if err == nil && ending != Undecided {
		s.finish(boost, r.units, rounds+more)
	}
	return err
}

func unsupported(e Engine, format string, args ...any) error {
	return &engines.UnsupportedError{Engine: e.Name(), What: fmt.Sprintf(format, args...)}
}

func tooManyGroups(e Engine, most int) error {
	return unsupported(e, "armies of more than %d groups", most)
}
