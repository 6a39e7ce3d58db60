package enginetest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
)

// CheckSearch runs the whole kit on a boost search of any design. The error is
// a *[Disagreement] if it differs from fighting every boost in turn.
func CheckSearch(ctx context.Context, e engines.Engine[combat.Search, combat.SearchResult], o Options) (tally Tally,
	err error) {
	err = searches.check(ctx, e, o, &tally)
	return tally, err
}

// CompareSearch checks e on one search. The reference fights every boost up to
// the first win, so MaxBoost has to be within its reach.
func CompareSearch(ctx context.Context, e engines.Engine[combat.Search, combat.SearchResult], s combat.Search) error {
	return searches.compare(ctx, e, s)
}

var searches = kind[combat.Search, combat.SearchResult]{
	oracle:  plainScan,
	differ:  differentSearches,
	smaller: smallerSearches,
	clone: func(s combat.Search) combat.Search {
		s.Armies = cloneArmies(s.Armies)
		return s
	},
	replay: func(s combat.Search) (string, []string) {
		return s.Armies.String(), []string{"combat", "--min-boost", "--max-boost", fmt.Sprint(s.MaxBoost)}
	},
	known: func() []knownAnswer[combat.Search] {
		return []knownAnswer[combat.Search]{{combat.Search{Armies: combat.Example(), MaxBoost: combat.MaxValue}, 51}}
	},
	answer: func(r combat.SearchResult) int64 { return winningUnits(r.Winning) },
	edges:  relapses,
	puzzleLike: func(seed uint64) []combat.Search {
		return []combat.Search{{Armies: combat.Generate(10, seed), MaxBoost: 100}}
	},
	random: func(random *rand.Rand) combat.Search {
		armies := randomArmies(random, 5, 8<<random.IntN(4))
		toughness := int64(1) << random.IntN(7)
		for i := range armies.Infection {
			armies.Infection[i].HitPoints *= toughness
		}
		return combat.Search{Armies: armies, MaxBoost: random.Int64N(600)}
	},
}

// plainScan fights each boost in turn. It can prove nothing, so here Proved
// means only that some much larger boosts lose too.
func plainScan(ctx context.Context, s combat.Search) (r combat.SearchResult, err error) {
	for boost := range s.MaxBoost + 1 {
		outcome, err := fights.oracle(ctx, combat.Fight{Armies: s.Armies, Boost: boost})
		if err != nil {
			return r, err
		}
		if boost == 0 {
			r.Unboosted = outcome
		}
		if outcome.Winner == combat.ImmuneWins {
			r.Found, r.Boost, r.Winning = true, boost, outcome
			return r, nil
		}
	}
	for boost := s.MaxBoost + 1; boost <= combat.MaxValue; boost += 1 + boost/2 {
		if outcome, err := fights.oracle(ctx, combat.Fight{Armies: s.Armies, Boost: boost}); err != nil ||
			outcome.Winner == combat.ImmuneWins {
			return r, err
		}
	}
	r.Proved = true
	return r, nil
}

func differentSearches(want, got combat.SearchResult) string {
	if got.Proved && !want.Proved {
		return "it claims that no boost can win, but one does"
	}
	if detail := differentOutcomes(want.Unboosted, got.Unboosted); detail != "" {
		return "without a boost, " + detail
	}
	return cmp.Or(
		firstDifference(field{"Found", want.Found, got.Found}, field{"the smallest winning boost", want.Boost, got.Boost}),
		differentOutcomes(want.Winning, got.Winning),
	)
}

func smallerSearches(s combat.Search) iter.Seq[combat.Search] {
	return func(yield func(combat.Search) bool) {
		for most := range below(s.MaxBoost, 0) {
			if !yield(combat.Search{Armies: s.Armies, MaxBoost: most}) {
				return
			}
		}
		for armies := range smallerArmies(s.Armies) {
			if !yield(combat.Search{Armies: armies, MaxBoost: s.MaxBoost}) {
				return
			}
		}
	}
}

// relapses yields armies that win at some boost and lose at a larger one. From
// boost 3 the fire group can kill the enemy; from 7 it is the stronger group,
// draws the enemy's first blow, and dies before it can strike.
func relapses(yield func(combat.Search) bool) {
	for most := range int64(40) {
		armies := combat.Armies{
			Immune: []combat.Group{
				{Units: 1, HitPoints: 1000, Damage: 60, Initiative: 2, AttackType: "cold"},
				{Units: 10, HitPoints: 1, Damage: 0, Initiative: 1, AttackType: "fire"},
			},
			Infection: []combat.Group{
				{Units: 1, HitPoints: 30, Damage: 10, Initiative: 3, AttackType: "fire", ImmuneTo: []string{"cold"}},
			},
		}
		if !yield(combat.Search{Armies: armies, MaxBoost: most}) {
			return
		}
	}
}
