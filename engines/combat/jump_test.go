package combat_test

import (
	"context"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
)

// stepsAtMost returns a context that ends after so many rounds fought one by one.
func stepsAtMost(t *testing.T, most int64) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	var rounds atomic.Int64
	return engines.WithProgress(ctx, func(work int64) {
		if rounds.Add(work) > most {
			cancel()
		}
	})
}

func TestABillionRoundsAreJumped(t *testing.T) {
	const most = combat.MaxValue
	armies := duel(combat.Group{Units: 1, HitPoints: most, Damage: 1, Initiative: 1},
		combat.Group{Units: most, HitPoints: 1})
	for _, bystanders := range []int64{0, 70} { // beyond bitset too
		for i := range bystanders {
			armies.Immune = append(armies.Immune, combat.Group{Units: 1, HitPoints: 1, Initiative: 5 + i, AttackType: "fire"})
		}
		o, _, err := combat.Resolve(stepsAtMost(t, 1000), combat.Fight{Armies: armies})
		if err != nil || o.Rounds != most || o.Winner != combat.ImmuneWins {
			t.Errorf("%s after %d rounds, %v", o.Winner, o.Rounds, err)
		}
	}
}

// A few kills a round on each side make long stretches, which end in every way.
func drawLongFight(t *rapid.T) combat.Armies {
	armies := drawArmies(t)
	scale := rapid.Int64Range(20, 150).Draw(t, "scale")
	for _, army := range [][]combat.Group{armies.Immune, armies.Infection} {
		for i := range army {
			g := &army[i]
			g.Units, g.Damage = g.Units*scale, g.Damage%4
			g.HitPoints = scale * rapid.Int64Range(1, 6).Draw(t, "toughness")
		}
	}
	return armies
}

func TestJumpsMatchTheReference(t *testing.T) {
	jump, _ := combat.Named("jump")
	var fought, stepped int64
	rapid.Check(t, func(rt *rapid.T) {
		f := combat.Fight{Armies: drawLongFight(rt), MaxRounds: rapid.SampledFrom([]int64{0, 0, 100, 333}).Draw(rt, "rounds")}
		for f.Boost = range 4 {
			err := enginetest.CompareFight(t.Context(), jump, f)
			if err != nil {
				rt.Fatal(err)
			}
			o, _ := jump.Run(engines.WithProgress(t.Context(), func(work int64) { stepped += work }), f)
			fought += o.Rounds
		}
	})
	if stepped > fought*9/10 {
		t.Errorf("%d of %d rounds were fought one by one, too many to test jumping", stepped, fought)
	}
}
