package experiment

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func withPrecision(points float64) func(*Method) {
	return func(m *Method) {
		m.Precision = points / 100
		m.Budget = time.Minute
	}
}

func margin(row gate.Row) float64 { return max(*row.High-*row.Change, *row.Change-*row.Low) }

func TestAPreciseIntervalStillHoldsTheTrueChange(t *testing.T) {
	inEveryWeather(t, func(t *testing.T, w weather) {
		w.options = []func(*Method){withPrecision(2)}
		rate(t, "the interval missed", trials(20), 0.05, func(seed uint64) bool {
			c, _ := simulate(t, seed, w, 1, 0.58, 5)
			row := c.Rows[0]
			if margin(row) > 2 && !strings.Contains(strings.Join(c.Warnings, ""), "was not reached") {
				t.Fatalf("it stopped at %s without a word", row.Span())
			}
			return *row.Low > -42 || *row.High < -42
		})
	})
}

func TestARowThatRunsOutSaysHowFarItGot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	row, r := gated(t, alike(random, 0.3, steady(1000)), alike(random, 0.3, steady(500)), withPrecision(0.1))
	got, _ := Judge(r.entry.Runs()...)
	if text := got.Document().Text(); margin(row) < 0.1 || !strings.Contains(text, "improvement, only to within") || r.wall < 50*time.Second {
		t.Errorf("after %s:\n%s", r.wall, text)
	}
}

func TestADuetThatIsOffByMoreThanThePrecisionIsNotQuoted(t *testing.T) {
	row, _ := gated(t, steady(1000), steady(600).then(inDuets(1.04)), withDuets, withPrecision(1))
	if row.Sampler != record.Pairs || math.Abs(*row.Change+40) > 0.1 {
		t.Errorf("%s in %s", row.Size(), row.Sampler)
	}
}

func TestVariantsGoOnToThePrecision(t *testing.T) {
	r := newRig(1, "", withPrecision(1))
	random := rand.New(rand.NewPCG(1, 0))
	r.enter(r.entry.Newest(), "x", "base", alike(random, 0.05, steady(1000)))
	r.enter(r.entry.Newest(), "x", "other", alike(random, 0.05, steady(600)))
	if s := r.run(t).Tables[0].Rows[0].VsBaseline; 100/(*s.Low)-100/(*s.High) > 2 {
		t.Errorf("got %s", s)
	}
}

func TestOnlyTheRowsThatAreQuotedGoOnByThemselves(t *testing.T) {
	rate(t, "the headline was vague", trials(50), 0.05, func(seed uint64) bool {
		// Samples that a check has lengthened by chance would use up the budget first.
		r := newRig(seed, "old", func(m *Method) { m.Fitted = false })
		random := rand.New(rand.NewPCG(seed, 0))
		for i, ns := range []float64{750, 580, 1400} {
			r.pair(fmt.Sprint(i), alike(random, 0.1, steady(1000)), alike(random, 0.1, steady(ns)))
		}
		c := r.run(t).Comparison
		vague := func(row gate.Row) bool { return margin(row) > math.Abs(*row.Change)/5 }
		return c.Rows[1].Verdict != judge.Improvement || vague(c.Rows[1]) || vague(c.Rows[2]) || len(r.entry.Newest().Rows[0].Blocks) > 64
	})
}

func TestUrgentRowsAreAnnouncedBeforeTheOthersBegin(t *testing.T) {
	var log []string
	r := newRig(1, "old", func(m *Method) { m.Announce = func(news string) { log = append(log, news) } })
	for i := range 20 {
		r.pair(fmt.Sprint("quiet", i), steady(1000), steady(1000).then(func(*process) { log = append(log, "another") }))
	}
	r.enter(r.entry.Fields[0], "hot", "", steady(1000))
	r.enter(r.entry.Newest(), "hot", "", steady(2000)).Urgent = true
	c := r.run(t).Comparison
	if !strings.HasPrefix(log[0], "hot +100%") || !strings.HasSuffix(log[0], "REGRESSION") || len(c.Rows) != 21 || c.Undecided > 0 {
		t.Errorf("first %q; %s", log[0], c.Summary())
	}
}

func TestProgressCountsTheSettledRows(t *testing.T) {
	var shown []string
	r := newRig(1, "old", func(m *Method) {
		m.Progress = func(p race.Progress) {
			shown = append(shown, fmt.Sprint(p.Phase, " ", p.Done, "/", p.Total, " ", p.Detail))
		}
	})
	r.pair("x", steady(1000), steady(2000))
	r.pair("y", steady(1000), steady(1000))
	r.entry.Arms(record.Pairs, r.entry.Newest().Rows...)[0].Program = &shuffler{}
	r.run(t)
	for _, want := range []string{"sizing the samples 1/2 y", "settled 0/2 on layout 8, y", "settled 1/2 on layout 9, x"} {
		if !slices.Contains(shown, want) {
			t.Errorf("%q is not among %q", want, shown)
		}
	}
}

func TestASlowRowGetsTheFewestRunsAndSaysSo(t *testing.T) {
	const ns = 3e9
	row, r := gated(t, steady(ns), steady(ns), withDuets)
	if !row.Cleared || float64(r.wall) > 19*ns || !strings.Contains(strings.Join(r.entry.Newest().Warnings, ""), "fewest rounds") {
		t.Errorf("%s after %s, with %q", row.Verdict, r.wall, r.entry.Newest().Warnings)
	}
}

func TestInALargeSuiteTheWorstRowIsSettledFirst(t *testing.T) {
	var samples, before int
	r := newRig(1, "old", func(m *Method) { m.Announce = func(string) { before = cmp.Or(before, samples) } })
	for i := range 40 {
		r.pair(fmt.Sprint("quiet", i), steady(1000), steady(1000).then(func(*process) { samples++ }))
	}
	r.pair("hot", steady(1000), steady(1500))
	c := r.run(t).Comparison
	if before == 0 || before > samples/2 || c.Regressions != 1 || c.Undecided > 0 {
		t.Errorf("announced after %d of %d samples of the others; %s", before, samples, c.Summary())
	}
}
