package experiment

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestADuetShowsTheTimesOfRunsAlone(t *testing.T) {
	row, r := gated(t, steady(1000), steady(1200), withDuets)
	saved := r.entry.Newest().Rows[0]
	if row.Sampler != record.Duet || row.Verdict != judge.Regression || row.Old.Median != 1000 || row.New.Median != 1200 ||
		saved.Scale[record.Time] != 0.5 || len(saved.Alone) < 3 {
		t.Errorf("%s: %s from %s to %s, scaled by %v", row.Sampler, row.Verdict, row.Old, row.New, saved.Scale)
	}
}

func inDuets(factor float64) job {
	return func(p *process) {
		if p.inDuet {
			p.timed *= factor
		}
	}
}

func TestWhatADuetWouldDistortGoesToPairs(t *testing.T) {
	busy := func(cores float64) job { return func(p *process) { p.busy = cores } }
	clash := func(p *process) {
		if p.inDuet {
			p.err = &record.Failure{Status: record.Failed, Detail: "address in use"}
		}
	}
	locked := func(p *process) {
		if p.inDuet {
			p.untimed += 3 * p.timed
		}
	}
	large := func(p *process) { p.memory = 3 << 30 }
	// In every case the new side takes 20% longer when it runs alone.
	for _, c := range []struct {
		why      string
		old, new job
	}{
		{"runs in parallel", steady(1000).then(busy(1.9)), steady(1200).then(busy(1.9))},
		{"waits for part", steady(1000).then(busy(0.3)), steady(1200).then(busy(0.3))},
		{"behaves differently", steady(1000).then(inDuets(1.2)), steady(1200)},
		{"behaves differently", steady(1000), steady(1200).then(inDuets(1.5))},
		{"cannot run beside", steady(1000).then(clash), steady(1200)},
		{"cannot run beside", steady(1000).then(locked), steady(1200)},
		{"too much memory", steady(1000).then(large), steady(1200).then(large)},
		{"near --timeout", steady(20e9), steady(24e9)},
	} {
		row, _ := gated(t, c.old, c.new, withDuets, func(m *Method) { m.Limit = time.Minute })
		if row.Sampler != record.Pairs || !strings.Contains(row.NoDuet, c.why) || math.Abs(*row.Change-20) > 0.1 {
			t.Errorf("want pairs, as it %s; got %s (%s) and %+.1f%%", c.why, row.Sampler, row.NoDuet, *row.Change)
		}
	}
}

func TestTheCollectorsCoreIsNotTheBenchmarks(t *testing.T) {
	wanting := func(cores float64, serial bool) job {
		return steady(1000).then(func(p *process) { p.load.Cores, p.load.Serial = cores, serial })
	}
	for want, sides := range map[string][2]job{
		"": {wanting(1.8, true), wanting(1.8, true)},
		"gives the garbage collector more work on one side": {wanting(1.2, true), wanting(1.8, true)},
		"runs in parallel": {wanting(1.8, false), wanting(1.8, true)},
	} {
		if row, _ := gated(t, sides[0], sides[1], withDuets); row.NoDuet != want {
			t.Errorf("got %s (%s), want %q", row.Sampler, row.NoDuet, want)
		}
	}
}

func TestAProbeThatWaitedForACoreCostsNoDuet(t *testing.T) {
	serial := func(p *process) { p.load.Cores, p.load.Serial = 1, true }
	duets := false
	queuedAtFirst := func(p *process) {
		if duets = duets || p.inDuet; !duets {
			p.timed *= 9
			p.busy = 1.0 / 9
		}
	}
	for want, new := range map[record.Sampling]job{record.Duet: steady(1000).then(queuedAtFirst), record.Pairs: steady(9000)} {
		if row, _ := gated(t, steady(1000).then(serial), new.then(serial), withDuets); row.Sampler != want {
			t.Errorf("got %s (%s), want %s", row.Sampler, row.NoDuet, want)
		}
	}
}

func TestNoiseAloneSeldomEndsADuet(t *testing.T) {
	rate(t, "the row went to pairs", trials(200), 0.05, func(seed uint64) bool {
		plain := noisy(rand.New(rand.NewPCG(seed, 0)), crowded, steady(1000))
		row, _ := gated(t, plain, plain, withDuets)
		return row.Sampler != record.Duet
	})
}

func TestAFewOddRunsAloneDoNotEndADuet(t *testing.T) {
	// Sizing comes before the first duet, so this counts only the runs alone that check them.
	first := func(runs int, odd job) job {
		var duets bool
		return steady(1000).then(func(p *process) {
			duets = duets || p.inDuet
			if duets && !p.inDuet && runs > 0 {
				runs--
				odd(p)
			}
		})
	}
	for name, c := range map[string]struct {
		new  job
		want record.Sampling
	}{
		"three are slow":         {first(3, func(p *process) { p.timed *= 1.3 }), record.Duet},
		"two want more cores":    {first(2, func(p *process) { p.load.Cores = 1.3 }), record.Duet},
		"three want a lot more":  {first(3, func(p *process) { p.load.Cores = 1.9 }), record.Pairs},
		"most want more of them": {first(99, mostly(func(p *process) { p.load.Cores = 1.3 })), record.Pairs},
	} {
		r := newRig(1, "old", withDuets)
		r.pair("x", steady(1000).then(func(p *process) { p.load.Cores = 1.15 }), c.new)
		if row := r.run(t).Comparison.Rows[0]; row.Sampler != c.want {
			t.Errorf("if %s: %s (%s), want %s", name, row.Sampler, row.NoDuet, c.want)
		}
	}
}

// mostly does a job two times in three.
func mostly(j job) job {
	calls := 0
	return func(p *process) {
		calls++
		if calls%3 != 0 {
			j(p)
		}
	}
}

func TestASlowdownThatADuetHidesIsSeldomCleared(t *testing.T) {
	rate(t, "the row was cleared", trials(200), 0.05, func(seed uint64) bool {
		random := rand.New(rand.NewPCG(seed, 0))
		row, _ := gated(t, noisy(random, calm, steady(1000).then(inDuets(1.3))), noisy(random, calm, steady(1300)), withDuets)
		return row.Cleared
	})
}

func TestAKernelWithoutShortSlicesKeepsTheSteadierSampler(t *testing.T) {
	coarse := func(m *Method) { m.Duets.Coarse = true }
	for alone, want := range map[float64]record.Sampling{0.0001: record.Pairs, 0.5: record.Duet} {
		plain := noisy(rand.New(rand.NewPCG(1, 0)), alone, steady(1000))
		if row, _ := gated(t, plain, plain, withDuets, coarse); row.Sampler != want {
			t.Errorf("with noise of %g alone: %s, want %s", alone, row.Sampler, want)
		}
	}
}

func TestAForcedDuetWarnsThatItMisleads(t *testing.T) {
	row, r := gated(t, steady(1000), steady(1200).then(inDuets(2)), withDuets, func(m *Method) { m.Duets.Forced = true })
	if warnings := strings.Join(r.entry.Newest().Warnings, ""); row.Sampler != record.Duet || !strings.Contains(warnings, "may mislead") {
		t.Errorf("%s, with %q", row.Sampler, warnings)
	}
}

func TestASuiteThatClashesIsNotTriedRowByRow(t *testing.T) {
	r := newRig(1, "old", withDuets)
	program := &shuffler{}
	for _, name := range strings.Split("abcdefgh", "") {
		r.pair(name, steady(1000), steady(1000).then(func(p *process) {
			if p.inDuet {
				p.err = &record.Failure{Status: record.Failed, Detail: "timed out"}
			}
		}))
	}
	for _, f := range r.entry.Fields {
		for _, row := range f.Rows {
			r.entry.Arms(record.Pairs, row)[0].Program = program
		}
	}
	if c := r.run(t).Comparison; r.duets > 4 || len(c.Rows) != 8 || c.Undecided > 0 {
		t.Errorf("%d processes ran in duets: %s", r.duets, c.Summary())
	}
}

func TestALadderGoesToDuetsOnceItsSlowReferenceHasStopped(t *testing.T) {
	r := newRig(1, "", withDuets)
	random := rand.New(rand.NewPCG(1, 0))
	for i, ns := range []float64{1e9, 10.5e6, 10e6} {
		r.enter(r.entry.Newest(), "x", string(rune('a'+i)), noisy(random, crowded, steady(ns)))
	}
	got := r.run(t)
	rows := got.Tables[0].Rows
	if rows[0].Sampler != record.Duet || rows[2].Sampler != record.Pairs || rows[2].Samples != 6 || !rows[0].VsBaseline.Clear() {
		t.Errorf("got\n%s", got.Document().Text())
	}
}

func TestTimesHoldWhenADuetLosesSomeOfItsRows(t *testing.T) {
	r := newRig(1, "", withDuets)
	random := rand.New(rand.NewPCG(1, 0))
	times := []float64{64_000, 16_000, 4000, 1000, 1000}
	for i, ns := range times { // with noise that keeps the last two going
		r.enter(r.entry.Newest(), "x", string(rune('a'+i)), steady(ns).then(func(p *process) { p.timed *= 0.8 + 0.4*random.Float64() }))
	}
	r.run(t)
	rows := r.entry.Newest().Rows
	if rows[4].Sampler != record.Duet || len(rows[4].Blocks) <= len(rows[1].Blocks) {
		t.Fatalf("the fastest row had %d blocks of %s, and a slow one %d", len(rows[4].Blocks), rows[4].Sampler, len(rows[1].Blocks))
	}
	for i, row := range rows {
		if got := row.Values(record.Time); slices.Min(got) < 0.65*times[i] || slices.Max(got) > 1.4*times[i] {
			t.Errorf("a row of %g ns has samples from %g to %g", times[i], slices.Min(got), slices.Max(got))
		}
	}
}

func TestALineOfCommitsIsCheckedAtItsEnds(t *testing.T) {
	for distorted, want := range map[int]record.Sampling{2: record.Duet, 4: record.Pairs} {
		r := newRig(1, "", withDuets)
		var mostRuns [5]int
		r.entry = r.NewEntry(len(mostRuns), "the first", nil, "")
		for commit, f := range r.entry.Fields {
			j := steady(1000).then(func(p *process) { mostRuns[commit] = max(mostRuns[commit], p.runs) })
			if commit == distorted {
				j = j.then(inDuets(1.5))
			}
			r.enter(f, "x", "", j)
		}
		err := Sample(t.Context(), r.entry, Gates, func() error { return nil })
		if got := r.entry.Fields[0].Rows[0].Sampler; err != nil || got != want || 2*mostRuns[1] > mostRuns[4] {
			t.Errorf("with commit %d distorted: %s, %v, and runs of up to %v", distorted, got, err, mostRuns)
		}
	}
}
