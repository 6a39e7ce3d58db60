package virus_test

import (
	"maps"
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
	for rule, period := range map[virus.Rule]int64{"LR": 104, "LLR": 18, "LLLR": 52, "RRLR": 384, "RRRLLLR": 268,
		"RRLLLR": 896, "LLRRRLRLRLLR": 1968} {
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
	walks, jumps := 0, 0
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
		walks++
		if h := jump(t, p.Map, p.Rule, p.Bursts).Highway; h != nil {
			jumps++
			if want := plainStart(p, h); h.Start != want {
				rt.Fatalf("the highway starts at %d, want %d", h.Start, want)
			}
		}
	})
	if jumps < walks/5 {
		t.Errorf("only %d walks jumped, too few to test jumping", jumps)
	}
}

// plainStart finds the last state met that differs from the one a period later.
func plainStart(p virus.Problem, h *virus.Highway) int64 {
	grid, at, heading := maps.Collect(p.Map.Nodes(p.Rule)), virus.Point{}, 0
	met, start := make([]virus.State, h.Stepped+2*h.Period), int64(0)
	for i := range int64(len(met)) {
		met[i] = grid[at]
		grid[at] = (met[i] + 1) % virus.State(len(p.Rule))
		heading = (heading + strings.IndexByte("NRUL", p.Rule[met[i]])) % 4
		at = virus.Point{X: at.X + []int64{0, 1, 0, -1}[heading], Y: at.Y + []int64{-1, 0, 1, 0}[heading]}
		if i >= h.Period && met[i] != met[i-h.Period] {
			start = i - h.Period + 1
		}
	}
	return start
}

func TestPublishedStarts(t *testing.T) {
	for rule, start := range map[virus.Rule]int64{"LR": 9977, "LLR": 39, "LLLR": 79} {
		r, _, err := virus.Walk(t.Context(), virus.Problem{Map: blank, Rule: rule, Bursts: virus.MaxBursts})
		if err != nil || r.Highway.Start != start || jump(t, blank, rule, virus.MaxBursts).Highway.Start != start {
			t.Errorf("%s: %+v, %v; want a start of %d", rule, r.Highway, err, start)
		}
	}
}

// A walk this long looks for its highway early, when the wall is still far
// beyond both the period and the grid.
func TestHighwayThatHitsAFarWall(t *testing.T) {
	rows := slices.Repeat([]string{strings.Repeat(".", 1001)}, 1001)
	rows[900] = strings.Repeat("#", 1001)
	p := virus.Problem{Map: virus.Map{Rows: rows, StartColumn: 500, StartRow: 500}, Rule: "LR", Bursts: 20_000_000}
	for _, e := range []virus.Engine{named("highway"), byDefault{}} {
		r, err := e.Run(t.Context(), p)
		if err != nil || r.Infections != 11150353 {
			t.Errorf("%s: %d infections, %v", e.Name(), r.Infections, err)
		}
	}
}

// One node in the way is enough, whichever way the carrier goes and however far off.
func TestStraightWalksStopAtOneNode(t *testing.T) {
	const reach = 3000
	for name, p := range map[string]virus.Problem{
		"up": {Rule: "NU", Map: virus.Map{Rows: append([]string{"#"}, slices.Repeat([]string{"."}, reach)...),
			StartRow: reach}},
		"down": {Rule: "NU", Map: virus.Map{Rows: slices.Concat([]string{"#"}, slices.Repeat([]string{"."}, reach),
			[]string{"#"})}},
		"right": {Rule: "NR", Map: virus.Map{Rows: []string{"#" + strings.Repeat(".", reach) + "#"}}},
		"left":  {Rule: "NL", Map: virus.Map{Rows: []string{"#" + strings.Repeat(".", reach) + "#"}, StartColumn: reach + 1}},
	} {
		p.Bursts = 100_000
		for _, e := range []virus.Engine{named("highway"), byDefault{}} {
			err := enginetest.CompareWalk(t.Context(), e, p)
			if err != nil {
				t.Errorf("%s: %.200v", name, err)
			}
		}
	}
}
