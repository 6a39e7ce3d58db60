// The lanes engine fights eight boosts at once, and seldom chooses a target.
//
// Targets depend only on how each army is ranked. The rankings change in most
// rounds, but mostly back and forth, as groups of near-equal power overtake each
// other; and neighbouring boosts go through the same ones. So a round is:
//
//	1. rank    all 8 fights at once in AVX2, into one 64-bit key each
//	2. look up the key's plan: who attacks whom, in order
//	3. attack  with a multiplication in place of each division
//
// Only a new key has its plan worked out, about one round in twenty. Plans last
// for one Run. A lane whose fight is over or hopeless takes the next boost.
// Package lanes has the details.

package combat

import (
	"context"
	"fmt"
	"math/bits"

	"example.com/petri/engines"
	"example.com/petri/engines/combat/internal/lanes"
)

// lanesEngine uses assembly where the processor allows, unless portable is set.
type lanesEngine struct{ portable bool }

func (lanesEngine) Name() string { return "lanes" }
func (lanesEngine) Idea() string { return "eight boosts ranked at once in AVX2, sharing their plans" }

// roundsPerLook is how often the lanes stop for the context and for cuts.
const roundsPerLook = 32

// Run fights in one lane.
func (e lanesEngine) Run(ctx context.Context, f Fight) (Outcome, error) {
	if err := f.Validate(); err != nil {
		return Outcome{}, err
	}
	l, err := e.newFights(newRoster(f.Armies))
	if err != nil {
		return Outcome{}, err
	}
	if err := l.start(0, f.Boost); err != nil {
		return Outcome{}, err
	}
	for over := lanes.Set(0); over == 0; {
		rounds := int64(roundsPerLook)
		if f.MaxRounds > 0 {
			rounds = min(rounds, f.MaxRounds-l.batch.Rounds(0))
		}
		if rounds == 0 {
			if l.batch.Stop(0) {
				break
			}
			return l.outcomeOf(0, Undecided), nil
		}
		over, rounds = l.batch.Run(1, rounds)
		if err := engines.Checkpoint(ctx, rounds); err != nil {
			return Outcome{}, err
		}
	}
	return l.outcomeOf(0, Stalemate), nil
}

func (e lanesEngine) newSweeper(r *roster) (sweeper, error) { return e.newFights(r) }

type laneFights struct {
	*roster
	batch  *lanes.Batch
	boosts [lanes.Count]int64
}

func (e lanesEngine) newFights(r *roster) (*laneFights, error) {
	if max(r.sizes[immune], r.sizes[infection]) > lanes.MaxGroups {
		return nil, tooManyGroups(e, lanes.MaxGroups)
	}
	var groups [2 * lanes.MaxGroups]lanes.Group
	for i := range r.groups {
		m := &r.groups[i]
		groups[i] = lanes.Group{Immune: m.side == immune, Units: m.units, HitPoints: m.hitPoints, Damage: m.damage}
	}
	factor := func(attacker, defender int) int64 { return r.groups[defender].factor(r.groups[attacker].kind) }
	return &laneFights{roster: r, batch: lanes.New(groups[:len(r.groups)], factor, e.portable)}, nil
}

func (l *laneFights) start(lane int, boost int64) error {
	if !l.batch.Start(lane, boost) {
		return &engines.UnsupportedError{
			Engine: lanesEngine{}.Name(),
			What:   fmt.Sprintf("groups of over %d units or over %d effective power, which boost %d has", lanes.MaxUnits, lanes.MaxPower, boost),
		}
	}
	l.boosts[lane] = boost
	return nil
}

func (l *laneFights) outcomeOf(lane int, ifStanding Winner) Outcome {
	return l.outcome(func(group int) int64 { return l.batch.Units(lane, group) }, l.batch.Rounds(lane), ifStanding)
}

func (l *laneFights) sweep(ctx context.Context, s *sweep) error {
	var busy lanes.Set
	for untilLook := int64(roundsPerLook); ; {
		for lane := range lanes.Count {
			if busy.Has(lane) {
				continue
			}
			if boost, ok := s.take(); !ok {
				break
			} else if err := l.start(lane, boost); err != nil {
				s.fail(boost, err)
			} else {
				busy |= 1 << lane
			}
		}
		if busy == 0 {
			return nil
		}

		over, rounds := l.batch.Run(busy, untilLook)
		busy &^= over
		for lane := range lanes.Count {
			if over.Has(lane) && (l.boosts[lane] == 0 || l.batch.ImmuneWon(lane)) {
				s.record(l.boosts[lane], l.outcomeOf(lane, Stalemate))
			}
		}

		if untilLook -= rounds; untilLook == 0 {
			untilLook = roundsPerLook
			if err := engines.Checkpoint(ctx, roundsPerLook*int64(bits.OnesCount(uint(busy)))); err != nil {
				return err
			}
			for lane, boost := range l.boosts {
				if busy.Has(lane) && (!s.wants(boost) || boost > 0 && l.batch.Hopeless(lane)) {
					busy &^= 1 << lane
				}
			}
		}
	}
}
