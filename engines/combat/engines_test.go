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
	"example.com/petri/engines/combat/internal/fused"
	"example.com/petri/engines/combat/internal/lanes"
	"example.com/petri/engines/enginetest"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // before parsing, so the command line can override it
	os.Exit(m.Run())
}

var reference = combat.Reference()

func allEngines() []combat.Engine {
	return append(combat.Engines(), combat.PortableLanes, combat.PortableFused)
}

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

// Hits just short of a kill, and just enough for one, at every scale and on both
// sides of each limit at which an engine changes its arithmetic.
func TestDivisionIsExact(t *testing.T) {
	attackers := [][2]int64{{1, 1}, {7, 9}, {85, 32767}, {43, 65026 / 2}, {2047, 1366}, {65535, 42}, {65535, 43},
		{256, 32767}, {65535, 128}, {65536, 128}, {1, 54362489}, {8191, 8193}, {8192, 8192},
		{999_999, 1000},
		{2048, 2048}, {2047, 2049}, {1, 1 << 22}, {1<<22 - 1, 1}, {1 << 22, 1}, {5, 838861}}
	for _, attacker := range attackers {
		for factor, weakTo := range map[int64][]string{1: nil, 2: {"fire"}} {
			hit := factor * attacker[0] * attacker[1]
			for kills := int64(1); kills <= min(hit, 60_000); kills += 1 + kills/4 {
				for _, hitPoints := range []int64{hit / kills, hit/kills + 1, (hit + 1) / kills} {
					armies := duel(
						combat.Group{Units: attacker[0], HitPoints: 1, Damage: attacker[1], Initiative: 2},
						combat.Group{Units: 65_000, HitPoints: min(hitPoints, combat.MaxValue), WeakTo: weakTo},
					)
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
}

func TestLargestHitFits(t *testing.T) {
	const most = combat.MaxValue
	armies := duel(combat.Group{Units: most, HitPoints: most, Damage: most, Initiative: 2},
		combat.Group{Units: most, HitPoints: most, Damage: most, WeakTo: []string{"fire"}})
	o, _, err := combat.Resolve(t.Context(), combat.Fight{Armies: armies, Boost: most})
	if units, _ := o.Units(); err != nil || o.Winner != combat.ImmuneWins || units != most {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestDefaultIsTheFastestEngineThatFits(t *testing.T) {
	for groups, want := range map[int]string{10: "lanes", 11: "keys", 15: "keys", 16: "jump", 65: "jump"} {
		if want == "lanes" && !lanes.Vectorised() {
			want = "keys"
		}
		if want == "lanes" && fused.Vectorised() {
			want = "fused"
		}
		armies := combat.Generate(groups, 1)
		if _, engine, err := combat.MinBoost(t.Context(), combat.Search{Armies: armies}); err != nil || engine != want {
			t.Errorf("a search of %d groups ran on %s, %v; want %s", groups, engine, err, want)
		}
	}
	if _, engine, err := combat.Resolve(t.Context(), combat.Fight{Armies: combat.Example()}); err != nil ||
		engine != "keys" {
		t.Errorf("one fight ran on %s, %v; want keys", engine, err)
	}
}

func TestEndlessFightReportsProgressAndStops(t *testing.T) {
	armies := duel(combat.Group{Units: 1, HitPoints: 1, Damage: 1, Initiative: 1},
		combat.Group{Units: 30_000, HitPoints: 1, Damage: 1})
	armies.Immune[0].ImmuneTo = []string{"fire"}
	for _, e := range allEngines() {
		if e.Name() == "jump" || e.Name() == "fused" { // no fight is endless there
			continue
		}
		ctx, cancel := context.WithCancel(t.Context())
		var rounds int64
		_, err := e.Run(engines.WithProgress(ctx, func(work int64) {
			rounds += work
			if rounds > 1000 {
				cancel()
			}
		}), combat.Fight{Armies: armies})
		cancel()
		if !errors.Is(err, context.Canceled) || rounds > 2000 {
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
