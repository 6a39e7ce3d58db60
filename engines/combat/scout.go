package combat

import (
	"context"
	"math"

	"example.com/petri/engines"
)

// never stands for a boost beyond all others.
const never = math.MaxInt64

// A scout proves that whole ranges of boosts lose, so that a search ends.
//
// A boost acts on a fight in only three ways: it changes a kill count, reorders
// the immune groups, or arms a group that had no damage. The scout runs the fight
// at one boost, and keeps a number, replays, under this invariant:
//
//	every boost from this one up to, but not including, this one + replays
//	has fought exactly the same fight so far, blow for blow.
//
// Each choice and each blow can only lower it. For example, 10 units of damage 7
// kill 2 units of 30 hit points. A third kill takes 90 damage, which is an extra
// boost of 2, so replays is at most 2 from then on. If the fight is lost, so are
// all those boosts.
//
// A fight that is hopeless midway is lost too, for those of the boosts that
// would still leave it hopeless. That settles it before later blows narrow the
// range.
type scout struct {
	*heapFight
	stretches *stretcher
}

func newScout(r *roster) *scout {
	h := newHeapFight(r)
	return &scout{h, newStretcher(h)}
}

// skipFrom starts at a boost that is known to lose, and returns the next that
// may win. It stops once skips get so short that sweeping is faster.
func (s *scout) skipFrom(ctx context.Context, lost, maxBoost int64, ruleOut func(below int64)) (int64, error) {
	const (
		costInFights = 8   // of scouting one boost, on a fast engine
		patience     = 256 // in fights: how much it may lose before it stops
	)
	boost := lost
	for credit := int64(0); boost <= maxBoost && credit >= 0; {
		losing, err := s.losingRun(ctx, boost)
		switch {
		case err != nil || losing == never:
			return losing, err
		case losing == 0:
			return boost, nil
		}
		boost += losing
		ruleOut(min(boost, maxBoost+1))
		credit = min(credit+losing-costInFights, patience)
	}
	return boost, nil
}

// losingRun returns how many boosts in a row, from this one, surely lose.
func (s *scout) losingRun(ctx context.Context, boost int64) (int64, error) {
	s.start(s.roster.units, boost)
	replays, proved := int64(never), s.extraToHope(s.units, boost)
	for round, deaths := 1, int64(1); deaths > 0 && proved < replays && s.plan(); round++ {
		replays, deaths = min(replays, s.extraToReplan()), 0
		// Within a stretch, each bound moves one way, so only its first round and
		// its last can lower replays. This is the first, and the next is the last.
		skipped := int64(0)
		if round%roundsPerLook == 0 {
			skipped = max(s.stretches.measure()-2, 0)
		}
		for attacker, defender := range s.targets {
			killed := s.strike(attacker)
			deaths += killed
			switch {
			case defender == noTarget || s.units[attacker] == 0:
			case s.groups[attacker].side == immune && s.units[defender] > 0:
				replays = min(replays, s.extraToKill(attacker, defender, s.factors[attacker], killed+1))
			case s.groups[attacker].side == infection && s.units[defender] == 0 && ctx.Err() == nil:
				proved = max(proved, min(replays, s.extraToHope(s.units, boost)))
			}
		}
		s.stretches.skip(skipped)
		err := engines.Checkpoint(ctx, 1)
		if err != nil {
			return 0, err
		}
	}
	if s.wiped(infection, s.units) {
		return 0, nil
	}
	return max(proved, replays), nil
}

// extraToKill returns the least extra boost with which an attack kills so many.
func (s *scout) extraToKill(attacker, defender int, factor, kills int64) int64 {
	return divideUp(kills*s.groups[defender].hitPoints, factor*s.units[attacker]) - s.damage[attacker]
}

// extraToReplan returns the least extra boost that could change this round's
// targets. Among groups in order, the first to swap are neighbours.
func (s *scout) extraToReplan() int64 {
	extra, ranking := int64(never), s.ranking[immune]
	for rank, group := range ranking {
		if s.damage[group] == 0 {
			return 1
		}
		if rank == 0 {
			continue
		}
		above := ranking[rank-1]
		if gain := s.units[group] - s.units[above]; gain > 0 {
			gap := s.power(above) - s.power(group)
			if above < group {
				gap++ // a tie is not enough
			}
			extra = min(extra, divideUp(gap, gain))
		}
	}
	return extra
}
