package experiment

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// lettered returns a race of fixed rounds whose arms, in groups, log their letters.
func lettered(seed uint64, rounds int, fault func(log string) error, groups ...string) (r *rig, log *string) {
	r = newRig(seed, "", func(m *Method) { m.Rounds = rounds })
	log = new(string)
	for _, group := range groups {
		for name := range strings.SplitSeq(group, "") {
			a := r.enter(r.entry.Newest(), group, name, steady(1e6).then(func(p *process) {
				*log += name
				p.err = fault(*log)
			}))
			a.Kind = race.Uncounted
		}
	}
	return r, log
}

func noFault(string) error { return nil }

func TestGoingFirstIsSharedEvenly(t *testing.T) {
	r, log := lettered(1, 400, noFault, "ab", "cd")
	r.run(t)
	first := map[string]int{}
	for round := range slices.Chunk([]byte(*log), 2) {
		first[string(round)]++
	}
	if want := map[string]int{"ab": 200, "ba": 200, "cd": 200, "dc": 200}; !maps.Equal(first, want) {
		t.Errorf("the rounds were %v, want %v", first, want)
	}
}

func TestTheSeedFixesTheOrder(t *testing.T) {
	order := func(seed uint64) string {
		r, log := lettered(seed, 5, noFault, "abc", "de")
		r.run(t)
		return *log
	}
	if one, again, other := order(1), order(1), order(2); one != again || one == other {
		t.Errorf("orders %q, %q and %q", one, again, other)
	}
}

func TestAFailureEndsItsRowAndTakesItsTimes(t *testing.T) {
	r, log := lettered(1, 5, func(log string) error {
		if strings.HasSuffix(log, "a") && strings.Count(log, "a") == 3 {
			return &record.Failure{Status: record.Wrong}
		}
		return nil
	}, "ab")
	r.run(t)
	a, b := r.entry.Newest().Rows[0], r.entry.Newest().Rows[1]
	if !a.Failure.Fatal() || len(a.Samples) != 0 || len(b.Samples) != 5 || strings.Count(*log, "a") != 3 {
		t.Errorf("after %q: %+v, %+v", *log, a, b)
	}
}

func TestAnInterruptedRaceSavesItsWholeRounds(t *testing.T) {
	r, _ := lettered(1, 5, func(log string) error {
		if len(log) == len("abcabcabc") {
			return context.Canceled
		}
		return nil
	}, "abc")
	got, err := r.start(t.Context())
	var samples []int
	for _, row := range got.Tables[0].Rows {
		samples = append(samples, row.Samples)
	}
	if !errors.Is(err, context.Canceled) || !slices.Equal(samples, []int{2, 2, 2}) || r.saves == 0 || !got.Setup.Unfinished {
		t.Errorf("%v samples in %d saves, with %v", samples, r.saves, err)
	}
}

func TestAnInterruptedGateKeepsWhatIsSettledAndClearsNothingUnchecked(t *testing.T) {
	r := newRig(1, "old", withDuets)
	r.pair("settled", steady(1000), steady(2000))
	calls := 0
	// Its duets agree, but its runs alone would have told otherwise in the end.
	r.pair("late", steady(1e5), rarelySlow(1e5, 4096).then(func(p *process) {
		if p.runs > 4096 && p.inDuet {
			calls++
		}
		if calls > 8 {
			p.err = context.Canceled
		}
	}))
	got, err := r.start(t.Context())
	rows := got.Comparison.Rows
	if !errors.Is(err, context.Canceled) || rows[0].Verdict != judge.Regression || !rows[1].Open() {
		t.Errorf("%v\n%s", err, got.Document().Text())
	}
}

func TestAClearRowStopsAtTheFirstLook(t *testing.T) {
	for want, ns := range map[judge.Verdict]float64{judge.Regression: 1200, judge.Improvement: 800, judge.WithinThreshold: 1010} {
		row, r := gated(t, steady(1000), steady(ns))
		if blocks := r.entry.Newest().Rows[0].Blocks; row.Verdict != want || !slices.Equal(blocks, slices.Repeat([]int{1}, 8)) {
			t.Errorf("%s after blocks %v; want %s after eight of one sample", row.Verdict, blocks, want)
		}
	}
}

func TestARowOfOneSideHasItsFigures(t *testing.T) {
	r := newRig(1, "old")
	r.enter(r.entry.Fields[0], "gone", "", steady(1000))
	r.enter(r.entry.Newest(), "fresh", "", steady(3000))
	text := strings.Join(strings.Fields(r.run(t).Document().Text()), " ")
	if !strings.Contains(text, "gone 1.00 µs ±0.0% vanished") || !strings.Contains(text, "fresh 3.00 µs ±0.0% added") {
		t.Errorf("got %s", text)
	}
}

func TestShardsShareTheChanceOfAnAlarm(t *testing.T) {
	_, r := gated(t, steady(1000), steady(1000), func(m *Method) { m.Shard = &record.Shard{Index: 1, Count: 7} })
	if tests := r.entry.Newest().Setup.Gate.Tests; tests != 7 {
		t.Errorf("one row in one shard of seven counts as %d tests", tests)
	}
}

func TestNoiseOnTheOldSideIsWarnedOf(t *testing.T) {
	const races = 20 // a few samples may happen to lie close together
	warned := 0
	for seed := range uint64(races) {
		r := newRig(1, "old")
		r.pair("x", noisy(rand.New(rand.NewPCG(seed, 0)), 0.8, steady(1000)), steady(1e5))
		if strings.Contains(strings.Join(r.run(t).Warnings, ""), "x in old varies") {
			warned++
		}
	}
	if t.Logf("%d of %d races warn", warned, races); warned < races/2 {
		t.Fail()
	}
}
