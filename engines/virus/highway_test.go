package virus_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

func jump(t *testing.T, m virus.Map, rule virus.Rule, bursts int64) virus.Result {
	t.Helper()
	r, err := named("highway").Run(t.Context(), virus.Problem{Map: m, Rule: rule, Bursts: bursts})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The periods are those listed by MrCamoga/Langton-s-Ant, except the last.
func TestPublishedPeriods(t *testing.T) {
	for rule, period := range map[virus.Rule]int64{"LR": 104, "LLR": 18, "LLLR": 52, "RRLR": 384, "RRRLLLR": 268, "RRLLLR": 896, "LLRRRLRLRLLR": 1968} {
		if h := jump(t, blank, rule, virus.MaxBursts).Highway; h == nil || h.Period != period {
			t.Errorf("%s: highway %+v, want period %d", rule, h, period)
		}
	}
}

// OEIS A255938 counts the black cells after n moves of the classic ant. It has
// a(n+104) = a(n) + 12 from n = 9977 on, so the reference's count at a small n
// gives the count at any n.
func TestA255938(t *testing.T) {
	for n, want := range []int64{0, 1, 2, 3, 4, 3, 4, 5, 6, 7, 6} {
		if got := jump(t, blank, "LR", int64(n)).Marked; got != want {
			t.Errorf("a(%d) = %d, want %d", n, got, want)
		}
	}
	for n := int64(virus.MaxBursts - 103); n <= virus.MaxBursts; n++ {
		small, _ := named("map").Run(t.Context(), virus.Problem{Map: blank, Rule: "LR", Bursts: 9977 + (n-9977)%104})
		if got, want := jump(t, blank, "LR", n).Marked, small.Marked+(n-9977)/104*12; got != want {
			t.Errorf("a(%d) = %d, want %d", n, got, want)
		}
	}
}

func TestHighwayThatHitsANode(t *testing.T) {
	// The classic highway leaves down and to the right; block it at several distances.
	for _, distance := range []int{120, 400} {
		rows := slices.Repeat([]string{strings.Repeat(".", 1001)}, 1001)
		rows[500+distance] = strings.Repeat("#", 1001)
		p := virus.Problem{Map: virus.Map{Rows: rows, StartColumn: 500, StartRow: 500}, Rule: "LR", Bursts: 300_000}
		if err := enginetest.CompareWalk(t.Context(), named("highway"), p); err != nil {
			t.Error(err)
		}
		if free := jump(t, blank, p.Rule, p.Bursts); free.Position == jump(t, p.Map, p.Rule, p.Bursts).Position {
			t.Errorf("the wall at %d is not in the highway's way", distance)
		}
	}
}

func TestCycleInPlace(t *testing.T) {
	r := jump(t, blank, "UU", virus.MaxBursts)
	if r.Highway == nil || r.Highway.Drift != (virus.Point{}) || r.Infections != virus.MaxBursts/2 {
		t.Errorf("got %+v, want a cycle without drift", r)
	}
}

func TestNoHighwayInChaos(t *testing.T) {
	if h := jump(t, blank, "LNRU", 20_000_000).Highway; h != nil {
		t.Errorf("found %+v", h)
	}
}

func TestJumpsMatchTheReference(t *testing.T) {
	jumps := 0
	rapid.Check(t, func(rt *rapid.T) {
		p := virus.Problem{
			Map:    virus.Generate(rapid.IntRange(1, 15).Draw(rt, "size"), rapid.Uint64().Draw(rt, "seed")),
			Rule:   virus.Rule(rapid.StringMatching("[LRNU]{2,5}").Draw(rt, "rule")),
			Bursts: rapid.Int64Range(30_000, 60_000).Draw(rt, "bursts"),
		}
		for _, e := range []virus.Engine{named("highway"), byDefault{}} {
			if err := enginetest.CompareWalk(t.Context(), e, p); err != nil {
				rt.Fatal(err)
			}
		}
		if jump(t, p.Map, p.Rule, p.Bursts).Highway != nil {
			jumps++
		}
	})
	if jumps < 20 {
		t.Errorf("only %d walks jumped, too few to test jumping", jumps)
	}
}
