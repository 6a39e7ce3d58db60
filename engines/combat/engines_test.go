package combat_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // before parsing, so the command line can override it
	os.Exit(m.Run())
}

var reference = combat.Engines()[0]

func allEngines() []combat.Engine { return append(combat.Engines(), combat.PortableLanes) }

func duel(immune, infection combat.Group) combat.Armies {
	immune.AttackType, infection.AttackType = "fire", "fire"
	return combat.Armies{Immune: []combat.Group{immune}, Infection: []combat.Group{infection}}
}

func TestConformance(t *testing.T) {
	for _, e := range allEngines() {
		t.Run(e.Name(), func(t *testing.T) {
			t.Parallel()
			enginetest.TestCombat(t, e)
		})
	}
}

// A hit one point short of a kill, and one that just makes it, at every scale.
func TestDivisionIsExact(t *testing.T) {
	for hitPoints := int64(1); hitPoints <= combat.MaxValue; hitPoints += 1 + hitPoints/3 {
		for kills := int64(1); kills*hitPoints <= combat.MaxValue; kills = 3*kills + 1 {
			for _, damage := range []int64{kills*hitPoints - 1, kills * hitPoints} {
				armies := duel(combat.Group{Units: 1, HitPoints: 1, Damage: damage, Initiative: 2}, combat.Group{Units: min(2*kills, combat.MaxValue), HitPoints: hitPoints})
				for _, e := range allEngines()[1:] {
					err := enginetest.CompareFight(t.Context(), e, combat.Fight{Armies: armies, MaxRounds: 1})
					if err != nil && !errors.Is(err, errors.ErrUnsupported) {
						t.Fatal(err)
					}
				}
			}
		}
	}
}

func TestLargestHitFits(t *testing.T) {
	const most = combat.MaxValue
	armies := duel(combat.Group{Units: most, HitPoints: most, Damage: most, Initiative: 2}, combat.Group{Units: most, HitPoints: most, Damage: most, WeakTo: []string{"fire"}})
	o, _, err := combat.Resolve(t.Context(), combat.Fight{Armies: armies, Boost: most})
	if units, _ := o.Units(); err != nil || o.Winner != combat.ImmuneWins || units != most {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestDefaultTakesTheHighestRungThatFits(t *testing.T) {
	for groups, want := range map[int]string{10: "lanes", 11: "bitset", 64: "bitset", 65: "heap"} {
		f := combat.Fight{Armies: combat.Generate(groups, 1), MaxRounds: 20}
		got, engine, err := combat.Resolve(t.Context(), f)
		expected, _ := reference.Run(t.Context(), f)
		if immune, _ := got.Survivors(); err != nil || engine != want || immune != sum(expected.Immune) {
			t.Errorf("%d groups: %s gave %+v, %v; want %s", groups, engine, got, err, want)
		}
	}
}

func sum(units []int64) (total int64) {
	for _, n := range units {
		total += n
	}
	return total
}

func TestEndlessFightReportsProgressAndStops(t *testing.T) {
	armies := duel(combat.Group{Units: 1, HitPoints: 1, Damage: 1, Initiative: 1}, combat.Group{Units: 30_000, HitPoints: 1})
	for _, e := range allEngines() {
		ctx, cancel := context.WithCancel(t.Context())
		var rounds int64
		_, err := e.Run(engines.WithProgress(ctx, func(work int64) {
			if rounds += work; rounds > 1000 {
				cancel()
			}
		}), combat.Fight{Armies: armies})
		if cancel(); !errors.Is(err, context.Canceled) || rounds > 2000 {
			t.Errorf("%s: %v after %d rounds", e.Name(), err, rounds)
		}
	}
}

func TestInvalidFights(t *testing.T) {
	sound := combat.Group{Units: 1, HitPoints: 1}
	for want, f := range map[string]combat.Fight{
		"has 0 groups":     {},
		"boost of -1":      {Armies: combat.Example(), Boost: -1},
		"0 hit points":     {Armies: duel(combat.Group{Units: 1, Initiative: 1}, sound)},
		"has initiative 0": {Armies: duel(sound, sound)},
	} {
		for _, e := range combat.Engines() {
			if _, err := e.Run(t.Context(), f); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %q", e.Name(), err, want)
			}
		}
	}
}

func FuzzEnginesAgree(f *testing.F) {
	f.Add(combat.Example().String(), uint16(1570))
	f.Add(combat.Generate(4, 1).String(), uint16(30))
	f.Fuzz(func(t *testing.T, input string, boost uint16) {
		armies, _, err := combat.Parse([]byte(input))
		if err != nil {
			t.Skip()
		}
		for _, e := range allEngines()[1:] {
			err := enginetest.CompareFight(t.Context(), e, combat.Fight{Armies: armies, Boost: int64(boost), MaxRounds: 500})
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				t.Fatal(err)
			}
		}
	})
}
