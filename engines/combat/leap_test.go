package combat_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/combat/internal/fused"
	"example.com/petri/engines/combat/internal/lanes"
	"example.com/petri/engines/enginetest"
)

// A melee is armies as the kernels take them.
type melee struct {
	groups  []lanes.Group
	factors []int64
}

func (m melee) factor(attacker, defender int) int64 {
	return m.factors[attacker*len(m.groups)+defender]
}

// slowMelee has armies that wear each other down by a few units a round, so that there are stretches to leap along, and rankings that cross.
func slowMelee(random *rand.Rand) (m melee) {
	for side := range 2 {
		for range 1 + random.IntN(1+random.IntN(lanes.MaxGroups)) {
			m.groups = append(m.groups, lanes.Group{Immune: side == 0, Units: 1 + random.Int64N(3000), Damage: random.Int64N(12), HitPoints: 1000 + random.Int64N(12000)})
		}
	}
	random.Shuffle(len(m.groups), func(i, j int) { m.groups[i], m.groups[j] = m.groups[j], m.groups[i] })
	for range len(m.groups) * len(m.groups) {
		m.factors = append(m.factors, []int64{0, 1, 1, 1, 2}[random.IntN(5)])
	}
	return m
}

// endings have each lane's units, followed by its rounds.
type endings [lanes.Count][]int64

// A finisher fights sixteen boosts to the end, and counts the rounds that it really fought.
type finisher func(m melee, portable bool, leaps func() bool) (ends endings, fought int64)

const look = 7

func finishFused(m melee, portable bool, leaps func() bool) (ends endings, fought int64) {
	b := fused.New(m.groups, m.factor, portable)
	for busy := b.Start(0, fused.Count); busy != 0; fought += look {
		var longest int64
		if leaps() {
			longest = []int64{3, 1e9, 1e9}[fought%3]
		}
		over, _ := b.Fight(busy, look, longest)
		for lane := range over.Lanes {
			units := make([]int64, len(m.groups))
			b.Count(lane, units)
			ends[lane] = append(units, b.Rounds(lane))
		}
		busy &^= over
	}
	return ends, fought
}

func finishLanes(m melee, portable bool, leaps func() bool) (ends endings, fought int64) {
	b := lanes.New(m.groups, m.factor, portable)
	for busy := b.Start(0, lanes.Count); busy != 0; b.Compact() {
		b.Leap(leaps())
		over, done := b.Run(busy, look)
		fought += done
		for lane := range over.Lanes {
			units := make([]int64, len(m.groups))
			b.Count(lane, units)
			b.Drop(lane)
			ends[lane] = append(units, fought+b.Skipped(lane))
		}
		if busy &^= over; over != 0 {
			fought++
		}
	}
	return ends, fought
}

func TestLeapsChangeNoFightAndSaveRounds(t *testing.T) {
	seeds := []uint64{13161} // a rare fight that goes wrong if a stride outlives a pause in the leaps
	for seed := range uint64(60) {
		seeds = append(seeds, seed)
	}
	for name, finish := range map[string]finisher{"fused": finishFused, "lanes": finishLanes} {
		for _, portable := range []bool{false, true} {
			var stepped, leapt int64
			for _, seed := range seeds {
				random := rand.New(rand.NewPCG(seed, 0))
				m := slowMelee(random)
				want, fought := finishLanes(m, false, func() bool { return false })
				stepped += fought
				got, fought := finish(m, portable, func() bool { return random.IntN(6) > 0 })
				leapt += fought
				if !slices.EqualFunc(got[:], want[:], slices.Equal) {
					t.Fatalf("%s, portable %t, seed %d: got %v, want %v", name, portable, seed, got, want)
				}
			}
			if leapt > stepped*3/4 {
				t.Errorf("%s, portable %t: %d rounds with leaps, %d without", name, portable, leapt, stepped)
			}
		}
	}
}

func TestSearchesOfLongFightsMatchTheReference(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := combat.Search{Armies: drawLongFight(rt), MaxBoost: 3}
		for _, e := range allEngines() {
			if e.Name() != "lanes" && e.Name() != "fused" {
				continue
			}
			if err := enginetest.CompareSearch(t.Context(), combat.Searcher(e), s); err != nil && !errors.Is(err, errors.ErrUnsupported) {
				rt.Fatal(err)
			}
		}
	})
}
