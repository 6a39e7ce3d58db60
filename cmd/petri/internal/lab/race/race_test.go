package race

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// lettered returns a race of fixed rounds whose contestants, in heats, log their letters.
func lettered(seed uint64, rounds int, fault func(log string) error, heats ...string) (t *track, log *string) {
	t, log = newTrack(seed, false), new(string)
	t.Rounds = rounds
	for _, heat := range heats {
		for _, name := range strings.Split(heat, "") {
			c := t.enter(t.Tree, heat, name, func(int) (float64, float64, error) {
				*log += name
				return 1e6, 0, fault(*log)
			})
			c.Counted, c.runs = false, 1
		}
	}
	return t, log
}

func noFault(string) error { return nil }

func start(t *testing.T, track *track) {
	t.Helper()
	err := track.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
}

func TestRoundsAreShuffledFairly(t *testing.T) {
	track, log := lettered(1, 400, noFault, "ab", "cd")
	start(t, track)
	first := map[byte]int{}
	for round := range slices.Chunk([]byte(*log), 4) {
		first[round[0]]++
		if !slices.Contains([]string{"ab", "ba", "cd", "dc"}, string(round[:2])) ||
			string(slices.Sorted(slices.Values(round))) != "abcd" {
			t.Fatalf("round %q does not run each contestant once, with its heat", round)
		}
	}
	for i, name := range []byte("abcd") {
		if first[name] < 70 || first[name] > 130 || len(track.Tree.Rows[i].Samples) != 400 {
			t.Errorf("%c ran first in %d of 400 rounds", name, first[name])
		}
	}
}

func TestTheSeedFixesTheOrder(t *testing.T) {
	order := func(seed uint64) string {
		track, log := lettered(seed, 5, noFault, "abc", "de")
		start(t, track)
		return *log
	}
	if one, again, other := order(1), order(1), order(2); one != again || one == other {
		t.Errorf("orders %q, %q and %q", one, again, other)
	}
}

func TestAFailureEndsItsRowAndTakesItsTimes(t *testing.T) {
	track, log := lettered(1, 5, func(log string) error {
		if strings.HasSuffix(log, "a") && strings.Count(log, "a") == 3 {
			return &record.Failure{Status: record.Wrong}
		}
		return nil
	}, "ab")
	start(t, track)
	a, b := track.Tree.Rows[0], track.Tree.Rows[1]
	if !a.Failure.Fatal() || len(a.Samples) != 0 || len(b.Samples) != 5 || strings.Count(*log, "a") != 3 {
		t.Errorf("after %q: %+v, %+v", *log, a, b)
	}
}

func TestAnInterruptedRaceSavesItsWholeRounds(t *testing.T) {
	track, _ := lettered(1, 5, func(log string) error {
		if len(log) == len("abcabcabc") {
			return context.Canceled
		}
		return nil
	}, "abc")
	var saved []int
	track.Save = func() error {
		saved = nil
		for _, row := range track.Tree.Rows {
			saved = append(saved, len(row.Samples))
		}
		return nil
	}
	err := track.Start(t.Context())
	if !errors.Is(err, context.Canceled) || !slices.Equal(saved, []int{2, 2, 2}) {
		t.Errorf("saved %v samples, with %v", saved, err)
	}
}

// gated races one benchmark, and returns its row.
func gated(t *testing.T, old, new job) (gate.Row, *track) {
	t.Helper()
	track := newTrack(1, true)
	track.enter(track.Base, "x", "y", old)
	track.enter(track.Tree, "x", "y", new)
	start(t, track)
	return track.compare().Rows[0], track
}

func TestAClearRowStopsAtTheFirstLookWithEqualWork(t *testing.T) {
	for want, ns := range map[gate.Verdict]float64{gate.Regression: 1200, gate.Improvement: 800,
		gate.WithinThreshold: 1010} {
		row, track := gated(t, steady(1000), steady(ns))
		old, new := track.Base.Rows[0], track.Tree.Rows[0]
		if row.Verdict != want || len(new.Blocks) != track.heats[0].plan.First() ||
			old.Samples[0].Runs != new.Samples[0].Runs {
			t.Errorf("%s after blocks %v of %d and %d runs; want %s", row.Verdict, new.Blocks, old.Samples[0].Runs,
				new.Samples[0].Runs, want)
		}
	}
}

func TestASlowRowGetsThePairsThatItNeeds(t *testing.T) {
	row, track := gated(t, steady(8e9), steady(9e9))
	if row.Verdict != gate.Regression || row.New.Samples != track.heats[0].plan.First() {
		t.Errorf("%s after %d samples", row.Verdict, row.New.Samples)
	}
}

func TestALadderStopsItsSlowReferenceEarly(t *testing.T) {
	track := newTrack(1, false)
	for i, ns := range []float64{1e9, 13e6, 10e6} {
		track.enter(track.Tree, "x", string(rune('a'+i)), steady(ns))
	}
	start(t, track)
	rows := rank.New(&track.Tree.Run).Tables[0].Rows
	if rows[0].Engine != "c" || rows[0].VsPrevious.Verdict != rank.Faster || rows[0].VsBaseline.Verdict != rank.Faster ||
		rows[2].Samples != fewestBlocks {
		t.Errorf("got\n%s", rank.New(&track.Tree.Run))
	}
}

func TestRowsOfOneLayoutStopWhenTheyAreNear(t *testing.T) {
	track := newTrack(1, false)
	track.enter(track.Tree, "x", "a", steady(1e8))
	// One slow sample would keep an interval that is sure from lying within 20%.
	swings, calls := []float64{0.87e8, 1.15e8, 0.87e8, 1.15e8, 0.87e8, 1.15e8, 0.87e8, 1.24e8}, 0
	b := track.enter(track.Tree, "x", "b", func(runs int) (float64, float64, error) {
		calls++
		return swings[calls%len(swings)] * float64(runs), 0, nil
	})
	start(t, track)
	if got, want := len(b.Row.Samples), track.heats[0].plan.First(); got != want {
		t.Errorf("it took %d samples, want the first look's %d", got, want)
	}
}

func TestTheFilesGiveTheSameVerdicts(t *testing.T) {
	track := simulate(t, 3, weather{name: "all", drift: true, outliers: true, layout: true}, 1.1, 5)
	want := track.compare()
	for _, f := range track.fields() {
		read, err := record.Decode("file", f.Encode())
		if err != nil {
			t.Fatal(err)
		}
		f.Run = *read
	}
	if diff := cmp.Diff(want, track.compare(),
		cmpopts.IgnoreUnexported(gate.Comparison{}, gate.Row{}, gate.Metric{})); diff != "" || want.Regressions == 0 {
		t.Errorf("%d regressions\n%s", want.Regressions, diff)
	}
}

func TestTheFirstBuildTakesAtMostATenthOfABudget(t *testing.T) {
	for built, want := range map[time.Duration]time.Duration{time.Second: time.Second / 2, time.Hour: time.Second} {
		track, _ := lettered(1, 0, noFault, "ab", "cd")
		track.Built = built
		start(t, track)
		if got := track.heats[1].overhead; got != want {
			t.Errorf("a build of %s cost one of two heats %s, want %s", built, got, want)
		}
	}
}
