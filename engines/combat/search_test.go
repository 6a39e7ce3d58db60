package combat_test

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
)

func drawArmies(t *rapid.T) combat.Armies {
	kinds := []string{"fire", "cold", "acid"}
	initiatives := rapid.Permutation([]int64{1, 2, 3, 4, 5, 6, 7, 8}).Draw(t, "initiatives")
	var sides [2][]combat.Group
	for side, toughest := range []int64{60, 3000} {
		for i := range rapid.IntRange(1, 4).Draw(t, "groups") {
			g := combat.Group{
				Units:      rapid.Int64Range(1, 12).Draw(t, "units"),
				HitPoints:  rapid.Int64Range(1, toughest).Draw(t, "hit points"),
				Damage:     rapid.Int64Range(0, 50).Draw(t, "damage"),
				Initiative: initiatives[4*side+i],
				AttackType: rapid.SampledFrom(kinds).Draw(t, "type"),
			}
			traits := rapid.Permutation(kinds).Draw(t, "traits")
			g.WeakTo, g.ImmuneTo = traits[:rapid.IntRange(0, 1).Draw(t, "weak")], traits[rapid.IntRange(2, 3).Draw(t, "immune"):]
			sides[side] = append(sides[side], g)
		}
	}
	return combat.Armies{Immune: sides[0], Infection: sides[1]}
}

// byDefault puts MinBoost through the tests of a search.
type byDefault struct{}

func (byDefault) Name() string { return "default" }

func (byDefault) Run(ctx context.Context, s combat.Search) (combat.SearchResult, error) {
	r, _, err := combat.MinBoost(ctx, s)
	return r, err
}

func TestSearchMatchesThePlainScan(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := combat.Search{Armies: drawArmies(rt), MaxBoost: 3000}
		if err := enginetest.CompareSearch(t.Context(), byDefault{}, s); err != nil {
			rt.Fatal(err)
		}
	})
}

// The search only scouts after its first sweep, so test the scout from any boost.
func TestScoutSkipsOnlyLosses(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		armies := drawArmies(rt)
		for boost := int64(0); boost < 1500; {
			run, err := combat.LosingRun(t.Context(), armies, boost)
			if err != nil {
				rt.Fatal(err)
			}
			for end := boost + min(max(run, 1), 1500); boost < end; boost++ {
				o, _ := reference.Run(t.Context(), combat.Fight{Armies: armies, Boost: boost})
				if wins := o.Winner == combat.ImmuneWins; wins != (run == 0) {
					rt.Fatalf("boost %d: winner %s, in a run of %d losses\n%s", boost, o.Winner, run, armies)
				}
			}
		}
	})
}

func TestSearchIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(3) {
		s := combat.Search{Armies: combat.Generate(10, seed), MaxBoost: combat.MaxValue}
		var want *combat.SearchResult
		for _, cores := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(cores)
			for _, e := range allEngines()[1:] {
				got, err := combat.Searcher(e).Run(t.Context(), s)
				if want == nil {
					want = &got
				}
				if diff := cmp.Diff(*want, got); err != nil || diff != "" {
					t.Errorf("seed %d, %s on %d cores: %v\n%s", seed, e.Name(), cores, err, diff)
				}
			}
		}
	}
}

// sabotaged is the reference up to a boost, and misbehaves above it.
type sabotaged struct {
	above int64
	fault func(context.Context) error
}

func (sabotaged) Name() string { return "sabotaged" }

func (e sabotaged) Run(ctx context.Context, f combat.Fight) (combat.Outcome, error) {
	if f.Boost > e.above {
		return combat.Outcome{}, e.fault(ctx)
	}
	return reference.Run(ctx, f)
}

func TestSearchIgnoresFightsAboveTheWin(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	broken := errors.New("broken")
	fail := func(context.Context) error { return broken }
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	s := combat.Search{Armies: combat.Example(), MaxBoost: combat.MaxValue}
	for _, fault := range []func(context.Context) error{fail, hang} {
		if r, err := combat.Searcher(sabotaged{1570, fault}).Run(t.Context(), s); err != nil || r.Boost != 1570 {
			t.Errorf("got boost %d, %v; want 1570", r.Boost, err)
		}
	}
	if _, err := combat.Searcher(sabotaged{10, fail}).Run(t.Context(), s); !errors.Is(err, broken) {
		t.Errorf("a failure below the win gave %v", err)
	}
}

func TestSearchesThatEnd(t *testing.T) {
	invulnerable, ambush, lostKey := combat.Generate(10, 1), combat.Generate(10, 1), combat.Generate(10, 1)
	all := []string{"bludgeoning", "cold", "fire", "radiation", "slashing"}
	invulnerable.Infection[3].WeakTo, invulnerable.Infection[3].ImmuneTo = nil, all
	for i := range ambush.Infection {
		ambush.Infection[i].Damage, ambush.Infection[i].Initiative, ambush.Infection[i].AttackType = 10_000_000, int64(100+i), "acid"
	}
	// The only group that can hurt the infection's first is killed before it can.
	lostKey.Immune[0] = combat.Group{Units: 1, HitPoints: 1, Damage: 1, Initiative: 0, AttackType: "acid",
		WeakTo: []string{"frost"}}
	lostKey.Infection[0] = combat.Group{Units: 9000, HitPoints: 10, Damage: 50, Initiative: 99, AttackType: "frost",
		ImmuneTo: all}
	needle := duel(combat.Group{Units: 1, HitPoints: 5, Damage: 1, Initiative: 2},
		combat.Group{Units: 28, HitPoints: 19_296_042, Damage: 9})

	// The immune groups tie at boost 598, and the infection turns on the other from 599.
	tie := combat.Armies{
		Immune: []combat.Group{
			{Units: 1, HitPoints: 1000, Damage: 600, Initiative: 2, AttackType: "cold"},
			{Units: 2, HitPoints: 1, Damage: 1, Initiative: 1, AttackType: "fire"},
		},
		Infection: []combat.Group{{Units: 1, HitPoints: 1, Damage: 1000, Initiative: 3, AttackType: "fire",
			ImmuneTo: []string{"fire"}}},
	}

	type ending struct {
		Found, Proved bool
		Boost         int64
	}
	for name, c := range map[string]struct {
		search combat.Search
		want   ending
	}{
		"invulnerable": {combat.Search{Armies: invulnerable, MaxBoost: combat.MaxValue}, ending{Proved: true}},
		"ambush":       {combat.Search{Armies: ambush, MaxBoost: combat.MaxValue}, ending{Proved: true}},
		"lost key":     {combat.Search{Armies: lostKey, MaxBoost: combat.MaxValue}, ending{Proved: true}},
		"needle": {combat.Search{Armies: needle, MaxBoost: combat.MaxValue},
			ending{Found: true, Boost: 28*19_296_042 - 1}},
		"exact tie":     {combat.Search{Armies: tie, MaxBoost: combat.MaxValue}, ending{Found: true, Boost: 599}},
		"limit too low": {combat.Search{Armies: combat.Example(), MaxBoost: 1569}, ending{}},
		"limit is it":   {combat.Search{Armies: combat.Example(), MaxBoost: 1570}, ending{Found: true, Boost: 1570}},
	} {
		r, _, err := combat.MinBoost(t.Context(), c.search)
		if got := (ending{r.Found, r.Proved, r.Boost}); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
}

func TestScoutSkipsOnlyLossesInLongFights(t *testing.T) {
	bitset, _ := combat.Named("bitset")
	rapid.Check(t, func(rt *rapid.T) {
		armies, scale := drawLongFight(rt), rapid.Int64Range(20, 400).Draw(rt, "damage")
		for _, army := range [][]combat.Group{armies.Immune, armies.Infection} {
			for i := range army {
				army[i].Damage, army[i].HitPoints = army[i].Damage*scale, army[i].HitPoints*scale
			}
		}
		for boost := int64(0); boost < 300; {
			run, err := combat.LosingRun(t.Context(), armies, boost)
			for end := boost + min(max(run, 1), 300); boost < end; boost++ {
				o, _ := bitset.Run(t.Context(), combat.Fight{Armies: armies, Boost: boost})
				if wins := o.Winner == combat.ImmuneWins; err != nil || wins != (run == 0) {
					rt.Fatalf("boost %d: winner %s, in a run of %d losses, %v\n%s", boost, o.Winner, run, err, armies)
				}
			}
		}
	})
}

func TestTheScoutJumpsToo(t *testing.T) {
	// The immune system takes 10^9 rounds to win.
	armies := duel(combat.Group{Units: 1, HitPoints: 1, Damage: 1000, Initiative: 2},
		combat.Group{Units: 1e9, HitPoints: 1000})
	run, err := combat.LosingRun(stepsAtMost(t, 100_000), armies, 0)
	if err != nil || run != 0 {
		t.Errorf("a run of %d, %v", run, err)
	}
}

func TestAWatcherSeesPart1AndOnlyLossesRuledOut(t *testing.T) {
	var last combat.SearchProgress
	ctx := combat.WatchSearch(t.Context(), func(p combat.SearchProgress) {
		if p.RuledOut < last.RuledOut || p.RuledOut > 1570 {
			t.Errorf("it went from %d to %d", last.RuledOut, p.RuledOut)
		}
		last = p
	})
	_, _, err := combat.MinBoost(ctx, combat.Search{Armies: combat.Example(), MaxBoost: combat.MaxValue})
	if units, _ := last.Unboosted.Units(); err != nil || units != 5216 || last.RuledOut < 1300 {
		t.Errorf("it ended with %+v, %v", last, err)
	}
}
