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
// the immune groups, or arms a group that had no damage. The scout runs a fight
// and keeps the least extra boost that would do any of those. Every boost short
// of that replays the same fight, blow for blow.
//
// It also watches for an infection group that no immune group can hurt. Such a
// group settles the fight early, before later blows narrow the range.
type scout struct{ *heapFight }

func newScout(r *roster) scout { return scout{newHeapFight(r)} }

// firstHope returns a boost below which every boost loses.
func (s scout) firstHope() int64 {
	s.reset(0)
	return s.extraToHurtAll()
}

// skipFrom starts at a boost that is known to lose, and returns the next that
// may win. It stops once skips get so short that sweeping is faster.
func (s scout) skipFrom(ctx context.Context, lost, maxBoost int64) (int64, error) {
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
		credit = min(credit+losing-costInFights, patience)
	}
	return boost, nil
}

// losingRun returns how many boosts in a row, from this one, surely lose.
func (s scout) losingRun(ctx context.Context, boost int64) (int64, error) {
	s.reset(boost)
	replays := int64(never) // boosts that fight the same so far
	proved := s.extraToHurtAll()
	for proved < replays && s.plan() {
		if err := engines.Checkpoint(ctx, 1); err != nil {
			return 0, err
		}
		replays = min(replays, s.extraToReplan())
		var deaths int64
		for attacker, defender := range s.targets {
			killed := s.strike(attacker)
			deaths += killed
			switch {
			case defender == noTarget || s.units[attacker] == 0:
			case s.groups[attacker].side == immune && s.units[defender] > 0:
				replays = min(replays, s.extraToKill(attacker, defender, s.factors[attacker], killed+1))
			case s.groups[attacker].side == infection && s.units[defender] == 0:
				proved = max(proved, min(replays, s.extraToHurtAll()))
				if err := ctx.Err(); err != nil {
					return 0, err
				}
			}
		}
		if deaths == 0 {
			break
		}
	}
	for i := range s.groups {
		if s.groups[i].side == infection && s.units[i] > 0 {
			return max(proved, replays), nil
		}
	}
	return 0, nil
}

// extraToKill returns the least extra boost with which an attack kills so many.
func (s scout) extraToKill(attacker, defender int, factor, kills int64) int64 {
	return divideUp(kills*s.groups[defender].hitPoints, factor*s.units[attacker]) - s.damage[attacker]
}

// extraToReplan returns the least extra boost that could change this round's
// targets. Among groups in order, the first to swap are neighbours.
func (s scout) extraToReplan() int64 {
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

// extraToHurtAll returns the least extra boost with which every infection group
// can lose a unit to some immune group as they now stand.
func (s scout) extraToHurtAll() (extra int64) {
	for defender := range s.groups {
		if s.groups[defender].side != infection || s.units[defender] == 0 {
			continue
		}
		least := int64(never)
		for attacker := 0; attacker < len(s.groups) && least > extra; attacker++ {
			if a := &s.groups[attacker]; a.side == immune && s.units[attacker] > 0 {
				if factor := s.groups[defender].factor(a.kind); factor > 0 {
					least = min(least, s.extraToKill(attacker, defender, factor, 1))
				}
			}
		}
		if extra = max(extra, least); extra == never {
			break
		}
	}
	return extra
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
