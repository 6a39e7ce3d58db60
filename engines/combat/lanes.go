// The lanes engine fights sixteen boosts at once.
//
// Within one fight, each choice waits for the one before and branches on it.
// Across boosts the work is independent and the same, so it goes side by side in
// AVX2 registers, with comparisons and blends where the branches were:
//
//	boost          32   33   34  ...   47
//	group 1 units  912  915  919 ...  951     one register
//	group 2 units    0    0   14 ...  207
//
// A lane stops when its fight is over or hopeless, and a group leaves when it is
// dead in every lane. The sixteen stay in step, without refilling, because close
// boosts lose the same groups and so the rounds get cheaper as they go.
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
func (lanesEngine) Idea() string { return "sixteen boosts at once in AVX2 lanes, without a branch" }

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
	if !l.batch.Fits(f.Boost) {
		return Outcome{}, tooStrongForLanes(f.Boost)
	}
	busy := l.batch.Start(f.Boost, 1)
	for rounds := int64(0); ; l.batch.Compact() {
		stretch := int64(roundsPerLook)
		if f.MaxRounds > 0 {
			stretch = min(stretch, f.MaxRounds-rounds)
		}
		over, done := l.batch.Run(busy, stretch)
		rounds += done
		switch err := engines.Checkpoint(ctx, done); {
		case err != nil:
			return Outcome{}, err
		case over != 0:
			return l.outcomeOf(0, rounds, Stalemate), nil
		case rounds == f.MaxRounds:
			return l.outcomeOf(0, rounds, Undecided), nil
		}
	}
}

func tooStrongForLanes(boost int64) error {
	return &engines.UnsupportedError{Engine: lanesEngine{}.Name(), What: fmt.Sprintf(
		"groups of over %d units, %d damage or %d effective power, as there are at boost %d", lanes.MaxUnits, lanes.MaxDamage, lanes.MaxPower, boost)}
}

func (e lanesEngine) newSweeper(r *roster) (sweeper, error) { return e.newFights(r) }

type laneFights struct {
	*roster
	batch *lanes.Batch
}

func (e lanesEngine) newFights(r *roster) (laneFights, error) {
	if max(r.sizes[immune], r.sizes[infection]) > lanes.MaxGroups {
		return laneFights{}, tooManyGroups(e, lanes.MaxGroups)
	}
	groups := make([]lanes.Group, len(r.groups))
	for i, m := range r.groups {
		groups[i] = lanes.Group{Immune: m.side == immune, Units: m.units, HitPoints: m.hitPoints, Damage: m.damage}
	}
	factor := func(attacker, defender int) int64 { return r.groups[defender].factor(r.groups[attacker].kind) }
	return laneFights{r, lanes.New(groups, factor, e.portable)}, nil
}

func (l laneFights) outcomeOf(lane int, rounds int64, ifStanding Winner) Outcome {
	return l.outcome(func(group int) int64 { return l.batch.Units(lane, group) }, rounds, ifStanding)
}

func (l laneFights) sweep(ctx context.Context, s *sweep) error {
	for first, ok := s.take(lanes.Count); ok; first, ok = s.take(lanes.Count) {
		fights := 0
		for ; fights < lanes.Count && s.wants(first+int64(fights)); fights++ {
			if boost := first + int64(fights); !l.batch.Fits(boost) {
				s.fail(boost, tooStrongForLanes(boost))
				break
			}
		}
		if err := l.fightBatch(ctx, s, first, fights); err != nil {
			return err
		}
	}
	return nil
}

func (l laneFights) fightBatch(ctx context.Context, s *sweep, first int64, fights int) error {
	busy := l.batch.Start(first, fights)
	for rounds := int64(0); busy != 0; l.batch.Compact() {
		over, done := l.batch.Run(busy, roundsPerLook-rounds%roundsPerLook)
		if err := engines.Checkpoint(ctx, done*int64(bits.OnesCount32(uint32(busy)))); err != nil {
			return err
		}
		rounds += done
		for lane := range fights {
			boost := first + int64(lane)
			if over.Has(lane) && (boost == 0 || l.batch.ImmuneWon(lane)) {
				s.record(boost, l.outcomeOf(lane, rounds, Stalemate))
			}
			if over.Has(lane) || busy.Has(lane) && (!s.wants(boost) || over == 0 && boost > 0 && l.batch.Hopeless(lane)) {
				busy &^= 1 << lane
				l.batch.Drop(lane)
			}
		}
		if over != 0 {
			rounds++
		}
	}
	return nil
}
