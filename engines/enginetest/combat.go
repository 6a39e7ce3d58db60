package enginetest

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"example.com/petri/engines/combat"
)

// CheckCombat runs the whole kit on e's fights, and then on the boost search
// over e. The error is a *[Disagreement] if e gave a wrong result.
func CheckCombat(ctx context.Context, e combat.Engine, o Options) (tally Tally, err error) {
	if err := fights.check(ctx, e, o, &tally); err != nil {
		return tally, err
	}
	err = searches.check(ctx, combat.Searcher(e), o, &tally)
	return tally, err
}

// CompareFight checks e on one fight.
func CompareFight(ctx context.Context, e combat.Engine, f combat.Fight) error {
	return fights.compare(ctx, e, f)
}

var fights = kind[combat.Fight, combat.Outcome]{
	oracle:  combat.Reference().Run,
	differ:  differentOutcomes,
	smaller: smallerFights,
	clone: func(f combat.Fight) combat.Fight {
		f.Armies = cloneArmies(f.Armies)
		return f
	},
	replay: func(f combat.Fight) (string, []string) {
		command := []string{"combat", "--boost", fmt.Sprint(f.Boost)}
		if f.MaxRounds > 0 {
			command = append(command, "--max-rounds", fmt.Sprint(f.MaxRounds))
		}
		return f.Armies.String(), command
	},
	known: func() []knownAnswer[combat.Fight] {
		return []knownAnswer[combat.Fight]{
			{combat.Fight{Armies: combat.Example()}, 5216},
			{combat.Fight{Armies: combat.Example(), Boost: 1570}, 51},
		}
	},
	answer: winningUnits,
	edges:  tinyFights,
	puzzleLike: func(seed uint64) []combat.Fight {
		armies := combat.Generate(10, seed)
		return []combat.Fight{{Armies: armies}, {Armies: armies, Boost: 188}} // the most that a real input is known to need
	},
	random: randomFight,
}

func cloneArmies(a combat.Armies) combat.Armies {
	a.Immune, a.Infection = slices.Clone(a.Immune), slices.Clone(a.Infection)
	for _, army := range [][]combat.Group{a.Immune, a.Infection} {
		for i, g := range army {
			army[i].WeakTo, army[i].ImmuneTo = slices.Clone(g.WeakTo), slices.Clone(g.ImmuneTo)
		}
	}
	return a
}

func winningUnits(o combat.Outcome) int64 {
	units, _ := o.Units()
	return units
}

func differentOutcomes(want, got combat.Outcome) string {
	return firstDifference(
		field{"the winner", want.Winner, got.Winner},
		field{"the list of immune units", fmt.Sprint(want.Immune), fmt.Sprint(got.Immune)},
		field{"the list of infection units", fmt.Sprint(want.Infection), fmt.Sprint(got.Infection)},
		field{"the number of rounds", want.Rounds, got.Rounds},
	)
}

func smallerFights(f combat.Fight) iter.Seq[combat.Fight] {
	return func(yield func(combat.Fight) bool) {
		for boost := range below(f.Boost, 0) {
			if !yield(combat.Fight{Armies: f.Armies, Boost: boost, MaxRounds: f.MaxRounds}) {
				return
			}
		}
		for armies := range smallerArmies(f.Armies) {
			if !yield(combat.Fight{Armies: armies, Boost: f.Boost, MaxRounds: f.MaxRounds}) {
				return
			}
		}
	}
}

// tinyFights yields every fight of two groups against one, either way round,
// drawn from a few groups that between them have ties, traits and no damage.
func tinyFights(yield func(combat.Fight) bool) {
	var palette []combat.Group
	fire := []string{"fire"}
	for _, g := range []combat.Group{{Units: 4, HitPoints: 1}, {Units: 2, HitPoints: 3, Damage: 3},
		{Units: 6, HitPoints: 4, Damage: 1}} {
		g.AttackType = "fire"
		weak, immune := g, g
		weak.WeakTo, immune.ImmuneTo = fire, fire
		palette = append(palette, g, weak, immune)
	}
	n := len(palette)
	for choice := range n * n * n {
		groups := [3]combat.Group{palette[choice%n], palette[choice/n%n], palette[choice/n/n]}
		for _, lone := range []int64{1, 3, 5} { // before, between and after the pair
			groups[0].Initiative, groups[1].Initiative, groups[2].Initiative = lone, 2, 4
			one, two := []combat.Group{groups[0]}, []combat.Group{groups[1], groups[2]}
			if !yield(combat.Fight{Armies: combat.Armies{Immune: one, Infection: two}}) ||
				!yield(combat.Fight{Armies: combat.Armies{Immune: two, Infection: one}}) {
				return
			}
		}
	}
}

func randomFight(random *rand.Rand) combat.Fight {
	f := combat.Fight{Boost: random.Int64N(1 << random.IntN(8))}
	switch random.IntN(9) {
	case 0:
		f.Armies = combat.Generate(10, random.Uint64())
	case 1:
		f.Armies, f.MaxRounds = randomArmies(random, 80, 200), 1+random.Int64N(30)
	case 2: // numbers at which 32 bits and floats give out
		f.Armies, f.MaxRounds = randomArmies(random, 4, min(combat.MaxValue, int64(1)<<(10+random.IntN(22)))), 200
	case 3: // long stretches of the same kills
		f.Armies, f.MaxRounds = randomArmies(random, 4, 3000), 1+random.Int64N(3000)
		for _, army := range [][]combat.Group{f.Armies.Immune, f.Armies.Infection} {
			for i := range army {
				army[i].Damage, army[i].HitPoints = 1+army[i].Damage%4, 1000+army[i].HitPoints
			}
		}
		f.Boost %= 3
	case 4:
		f.Armies, f.MaxRounds = randomArmies(random, 6, 40), 1+random.Int64N(8)
	default:
		f.Armies = randomArmies(random, 10, 4<<random.IntN(6))
	}
	return f
}

// randomArmies have numbers up to most. Small ones make ties common.
func randomArmies(random *rand.Rand, mostGroups int, most int64) combat.Armies {
	sizes := [2]int{1 + random.IntN(mostGroups), 1 + random.IntN(mostGroups)}
	initiatives := random.Perm(sizes[0] + sizes[1])
	kinds, mostDamage := 1+random.IntN(max(5, mostGroups)), 2+random.Int64N(most-1)>>random.IntN(4)
	var sides [2][]combat.Group
	for side, size := range sizes {
		for i := range size {
			g := combat.Group{
				Units: 1 + random.Int64N(most), HitPoints: 1 + random.Int64N(most), Damage: random.Int64N(mostDamage),
				Initiative: int64(3 * initiatives[side*sizes[0]+i]), AttackType: fmt.Sprint("kind", random.IntN(kinds)),
			}
			for kind := range kinds {
				switch random.IntN(6) {
				case 0:
					g.WeakTo = append(g.WeakTo, fmt.Sprint("kind", kind))
				case 1:
					g.ImmuneTo = append(g.ImmuneTo, fmt.Sprint("kind", kind))
				}
			}
			sides[side] = append(sides[side], g)
		}
	}
	return combat.Armies{Immune: sides[0], Infection: sides[1]}
}
