package combat

import (
	"math"
	"math/rand/v2"
)

// Example returns the puzzle's example armies.
func Example() Armies {
	return Armies{
		Immune: []Group{
			{Units: 17, HitPoints: 5390, Damage: 4507, Initiative: 2, AttackType: "fire",
				WeakTo: []string{"radiation", "bludgeoning"}},
			{Units: 989, HitPoints: 1274, Damage: 25, Initiative: 3, AttackType: "slashing",
				WeakTo: []string{"bludgeoning", "slashing"}, ImmuneTo: []string{"fire"}},
		},
		Infection: []Group{
			{Units: 801, HitPoints: 4706, Damage: 116, Initiative: 1, AttackType: "bludgeoning", WeakTo: []string{"radiation"}},
			{Units: 4485, HitPoints: 2961, Damage: 12, Initiative: 4, AttackType: "slashing", WeakTo: []string{"fire", "cold"},
				ImmuneTo: []string{"radiation"}},
		},
	}
}

// Generate returns puzzle-like armies of 1 to MaxGroups groups a side. The
// puzzle's have 10. No group is immune to every attack of its enemy.
func Generate(groups int, seed uint64) Armies {
	random := rand.New(rand.NewPCG(seed, 24))
	between := func(least, most int64) int64 { return least + random.Int64N(most-least+1) }
	kinds := []string{"bludgeoning", "cold", "fire", "radiation", "slashing"}
	hitPoints := [2][2]int64{immune: {1_100, 14_000}, infection: {5_000, 69_000}}
	initiatives := random.Perm(2 * groups)

	var armies [2][]Group
	for s := range armies {
		for i := range groups {
			units := 20 + int64(9_780*math.Pow(random.Float64(), 2.4)) // the median is 1,900
			armies[s] = append(armies[s], Group{
				Units:      units,
				HitPoints:  between(hitPoints[s][0], hitPoints[s][1]),
				Damage:     max(1, between(6_000, 100_000)/units),
				Initiative: int64(1 + initiatives[s*groups+i]),
				AttackType: kinds[random.IntN(len(kinds))],
			})
		}
	}
	for s, army := range armies {
		for i := range army {
			g, feared := &army[i], armies[side(s).enemy()][i].AttackType
			traits := min(random.IntN(5), random.IntN(5)+1)
			for _, k := range random.Perm(len(kinds))[:traits] {
				if kinds[k] == feared || random.IntN(2) == 0 {
					g.WeakTo = append(g.WeakTo, kinds[k])
				} else {
					g.ImmuneTo = append(g.ImmuneTo, kinds[k])
				}
			}
		}
	}
	return Armies{armies[immune], armies[infection]}
}
