package virus

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// A real jump is of many periods. Over a few, the nodes between two visits of the
// road are not all paved yet.
func TestShortJumpsLeaveEveryNodeRight(t *testing.T) {
	for _, rule := range []Rule{"LR", "LLLR", "RRLR"} {
		p := Problem{Map: Map{Rows: []string{"."}}, Rule: rule, Bursts: MaxBursts}
		far, err := highwayEngine{}.Run(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		var table transitions
		table.compile(rule)
		for offset := int64(0); offset < far.Highway.Period; offset += far.Highway.Period / 7 {
			stepped := far.Highway.Start + offset
			w, _ := newWalker(flatEngine{}, p)
			w.walkFor(t.Context(), stepped)
			period := tracePeriod(w, &table, far.Highway.Period)
			if !new(prover).repeatsForEver(period) {
				t.Fatalf("%s: no proof after %d bursts", rule, stepped)
			}
			for repeats := range int64(4) {
				p.Bursts = stepped + repeats*far.Highway.Period
				want, _ := flatEngine{}.Run(t.Context(), p)
				if !maps.Equal(maps.Collect(period.jump(0, stepped, repeats).Nodes), maps.Collect(want.Nodes)) {
					t.Fatalf("%s: wrong nodes %d periods after burst %d", rule, repeats, stepped)
				}
			}
		}
	}
}

// periodAfter walks so far, and traces the period that follows.
func periodAfter(t *testing.T, p Problem, bursts int64) period {
	var table transitions
	table.compile(p.Rule)
	w, _ := newWalker(flatEngine{}, p)
	w.walkFor(t.Context(), bursts)
	length := guessPeriod(w, &table, shortestWindow)
	if length == 0 {
		t.Fatalf("%s has no period after %d bursts", p.Rule, bursts)
	}
	return tracePeriod(w, &table, length)
}

func TestAFlawIsSearchedForOnlyOnce(t *testing.T) {
	const rows = 100_001
	p := Problem{Map: Map{Rows: slices.Repeat([]string{"#"}, rows), StartRow: rows / 2}, Rule: "LLR", Bursts: MaxBursts}
	earlier, later := periodAfter(t, p, 1000), periodAfter(t, p, 5000)
	var proofs prover
	if proofs.repeatsForEver(earlier) {
		t.Fatal("the walk along the column was proved to outlast it")
	}
	for i := range 100 { // a new search would stop at one of these gaps, in whichever lane
		p.Map.Rows[rows/4+i], p.Map.Rows[3*rows/4+i] = ".", "."
	}
	if proofs.repeatsForEver(later) || max(proofs.flaw.Y, -proofs.flaw.Y) < rows/2-10 {
		t.Errorf("the second proof did not rest on the flaw at the column's end, but on %v", proofs.flaw)
	}
}

func TestAMarkAheadOnTheGridSpoilsTheProof(t *testing.T) {
	period := periodAfter(t, Problem{Map: Map{Rows: []string{"."}}, Rule: "LLR", Bursts: MaxBursts}, 100)
	if !new(prover).repeatsForEver(period) {
		t.Fatal("no proof on a clean road")
	}
	periods := period.base.loaded.lastVisit(period.ant.at, period.drift)
	if periods < 10 {
		t.Fatalf("the grid ends after %d periods, too soon for this test", periods)
	}
	period.base.grid.set(period.ant.at.plus(period.drift.times(periods-1)), 1)
	if new(prover).repeatsForEver(period) {
		t.Error("the highway was proved to run through an old trail")
	}
}

func TestLanesEndWhereTheyLeaveALongMap(t *testing.T) {
	const reach = 100_000
	p := Problem{Map: Map{Rows: []string{strings.Repeat(".", 2*reach+1)}, StartColumn: reach}, Rule: "LLR", Bursts: MaxBursts}
	period := periodAfter(t, p, 1000)
	for from := range period.touched {
		for at, n := range period.lane(from) {
			if n > reach/100 {
				t.Fatalf("a lane is still followed at %v, far from the map's one row", at)
			}
		}
	}
}

func TestLastVisitIsThatOfSteppingThrough(t *testing.T) {
	f := frame{Point{-1, 2}, 4, 3}
	starts, steps := squareFrame(8), squareFrame(4)
	for i := range starts.cells() * steps.cells() {
		from, step, want := starts.point(i/steps.cells()), steps.point(i%steps.cells()), int64(-1)
		for n := int64(0); n < 20 && (n == 0 || step != Point{}); n++ {
			if f.clearance(from.plus(step.times(n))) >= 0 {
				want = n
			}
		}
		if got := f.lastVisit(from, step); got != want {
			t.Fatalf("from %v by %v: %d, want %d", from, step, got, want)
		}
	}
}
