package fused

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"example.com/petri/engines/combat/internal/lanes"
)

// checkBlow has a group strike once, from each side and with each kernel, and compares its kills with those of integers.
func checkBlow(t *testing.T, units, damage, factor, hitPoints, defenders int64) {
	t.Helper()
	want := max(0, defenders-units*damage*factor/hitPoints)
	for _, immune := range []bool{false, true} {
		for _, portable := range []bool{false, true} {
			groups := []lanes.Group{
				{Immune: immune, Units: units, HitPoints: 1, Damage: damage},
				{Immune: !immune, Units: defenders, HitPoints: hitPoints},
			}
			var boost int64
			if immune { // the same damage, as a boost makes it
				boost = damage / 2
				groups[0].Damage -= boost
			}
			b := New(groups, func(attacker, _ int) int64 { return factor * int64(1-attacker) }, portable)
			if !b.Fits(boost) {
				t.Fatalf("%+v does not fit", groups)
			}
			b.Fight(b.Start(boost, 1), 1, 0)
			left := make([]int64, 2)
			if b.Count(0, left); left[1] != want {
				t.Fatalf("%+v with factor %d and boost %d, portable %t: %d are left, want %d", groups, factor, boost, portable, left[1], want)
			}
		}
	}
}

// A wrong kill count needs a hit on a multiple of the hit points, or one short of it. The largest hits are worst.
func TestABlowIsExactAtEveryEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	attackers := []int64{1, 2, 3, 2047, 2048, 2049, MaxUnits / 3, MaxUnits}
	for range 20 {
		attackers = append(attackers, 1+random.Int64N(1<<random.IntN(22)))
	}
	for _, units := range attackers {
		for factor := int64(1); factor <= 2; factor++ {
			damage := MaxPower / units
			hit := units * damage * factor
			edges := []int64{1 << 23, 1<<24 - 1, 1 << 24, 1<<24 + 1, 1e9}
			for _, multiple := range []int64{hit, hit + 1} {
				for n := int64(1); n*n <= multiple; n++ {
					if multiple%n == 0 {
						edges = append(edges, n, multiple/n)
					}
				}
			}
			for _, hitPoints := range edges {
				for _, defenders := range []int64{1, hit / hitPoints, hit/hitPoints + 1, MaxUnits} {
					checkBlow(t, units, damage, factor, hitPoints, min(max(defenders, 1), MaxUnits))
				}
			}
		}
	}
}

// The kernels agree on those edges, so the twin's arithmetic alone can be tried on many more.
func TestEveryLargeHitHasTheRightFloor(t *testing.T) {
	for hit := int64(2 * MaxPower); hit > 2*MaxPower-300; hit-- {
		for units := int64(1); units <= 3000; units++ {
			for n := int64(2); n <= 3000 && hit%units == 0; n++ {
				for _, hitPoints := range []int64{n, hit / n, (hit + 1) / n} {
					rate := divideUp(float32(hit/units), float32(hitPoints))
					if got := int64(Zero + MaxUnits - strike(Zero+MaxUnits, float32(units), rate)); got != hit/hitPoints {
						t.Fatalf("%d units deal %d to %d hit points and kill %d", units, hit, hitPoints, got)
					}
				}
			}
		}
	}
}

func TestNothingBeyondTheProofFits(t *testing.T) {
	for _, c := range []struct {
		units, damage, boost int64
		want                 bool
	}{{MaxUnits, 1, 0, true}, {MaxUnits + 1, 1, 0, false}, {MaxUnits + 1, 0, 0, false}, {2048, 2000, 48, true}, {2048, 2000, 49, false}, {1, MaxPower + 1, 0, false}} {
		groups := []lanes.Group{{Immune: true, Units: c.units, Damage: c.damage, HitPoints: 1}, {Units: 1, HitPoints: 1}}
		if got := New(groups, func(_, _ int) int64 { return 1 }, true).Fits(c.boost); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

// A signal can arrive between any two instructions, and its handler would inherit the mode.
func TestTheAssemblyNeverSetsTheRoundingMode(t *testing.T) {
	text, err := os.ReadFile("round_amd64.s")
	if err != nil || bytes.Contains(text, []byte("MXCSR")) || !bytes.Contains(text, []byte(".RU_SAE")) {
		t.Errorf("each instruction should carry its own rounding; %v", err)
	}
}
