package experiment

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
)

// rarelySlow adds a third to an operation's mean time, all of it once in a period.
func rarelySlow(ns float64, period int) job {
	return steady(ns).then(func(p *process) { p.timed += float64(p.runs/period*period) * ns / 3 })
}

func slowToStart(ns, start float64) job {
	return steady(ns).then(func(p *process) { p.timed += start })
}

// How much short runs vary on two kinds of machine.
const calm, crowded = 0.06, 0.2

func TestARareSlowPathIsMetOrFlagged(t *testing.T) {
	for _, c := range []struct {
		noise, ns, misses float64
		period            int
		duets             bool
	}{
		{0, 50, 0, 1 << 20, false},
		{0, 100_000, 0, 4096, false},
		{crowded, 1_000, 0.03, 8192, false},
		{crowded, 10_000, 0.03, 8192, true},
		{crowded, 100_000, 0.08, 4096, true},
		// In pairs, only a few noisy long runs can show these.
		{calm, 10_000, 0.05, 8192, false},
		{calm, 100_000, 0.05, 4096, false},
		{crowded, 100_000, 0.15, 4096, false},
	} {
		rate(t, fmt.Sprintf("%+v was missed", c), trials(100), c.misses, func(seed uint64) bool {
			random := rand.New(rand.NewPCG(seed, 0))
			var options []func(*Method)
			if c.duets {
				options = append(options, withDuets)
			}
			row, r := gated(t, noisy(random, c.noise, steady(c.ns)), noisy(random, c.noise, rarelySlow(c.ns, c.period)), options...)
			return row.Cleared && !strings.Contains(strings.Join(r.entry.Newest().Warnings, ""), "seldom taken")
		})
	}
}

// It is too small to show in either side's own time, and only their ratio has it.
func TestASmallRareSlowPathIsMet(t *testing.T) {
	row, _ := gated(t, steady(1e5), steady(1e5).then(func(p *process) { p.timed += float64(p.runs/1000) * 1e7 }))
	if row.Verdict != judge.Regression {
		t.Errorf("%s, %+.1f%%", row.Verdict, *row.Change)
	}
}

func TestTimesAreWarmOrSayThatTheyAreNot(t *testing.T) {
	const ns = 30_000
	for _, start := range []float64{0, 2e6, 8e6, 40e6, 400e6} {
		row, _ := gated(t, slowToStart(ns, start), slowToStart(ns, start))
		if warm := row.New.Median < 1.3*ns; !warm && !row.Cold || start <= 8e6 && row.Cold {
			t.Errorf("with a start of %g ns: %g ns, cold %t", start, row.New.Median, row.Cold)
		}
	}
}

func TestAColdStartDoesNotMakeSamplesAsLongAsARarePathWould(t *testing.T) {
	_, r := gated(t, slowToStart(100_000, 8e6), slowToStart(100_000, 8e6))
	if sample := time.Duration(r.runs() * 100_000); sample < 30*time.Millisecond || sample > race.WarmSample {
		t.Errorf("samples of %s", sample)
	}
}

func TestABenchmarkThatStopsItsTimerStaysShort(t *testing.T) {
	stopping := steady(20).then(func(p *process) { p.untimed += 1e5 * float64(p.runs) })
	if _, r := gated(t, stopping, stopping); r.wall > 10*time.Second {
		t.Errorf("it took %s", r.wall)
	}
}

func TestAStoppedTimerInAnEarlierSampleIsNotTakenForASetUp(t *testing.T) {
	r := newRig(1, "old")
	for _, f := range r.entry.Fields {
		a := r.enter(f, "x", "", steady(20).then(func(p *process) { p.untimed += 2e4 * float64(p.runs) }))
		known, _ := a.Take(t.Context(), 100_000)
		a.Known = &known
	}
	if r.run(t); r.wall > 15*time.Second {
		t.Errorf("it took %s", r.wall)
	}
}

func TestACostlySetUpGetsLongerSamples(t *testing.T) {
	costly := steady(1000).then(func(p *process) { p.untimed = 400e6 })
	if _, r := gated(t, costly, costly); r.runs() != 200_000 {
		t.Errorf("samples of %d µs, after a set-up of 400 ms", r.runs())
	}
}

func TestNoiseSeldomMakesSamplesLong(t *testing.T) {
	const ns = 120_000
	rate(t, "samples were long or cold", trials(100), 0.1, func(seed uint64) bool {
		plain := noisy(rand.New(rand.NewPCG(seed, 0)), crowded, steady(ns))
		row, r := gated(t, plain, plain, withDuets)
		return time.Duration(ns*r.runs()) > race.WarmSample/2 || row.Cold
	})
}

func TestAStallDoesNotMakeSamplesTiny(t *testing.T) {
	for _, ns := range []float64{30, 1_400, 400_000} {
		for call := range 8 {
			stalled := steady(ns).then(func(p *process) {
				if call--; call == -1 {
					p.timed += 120e6
				}
			})
			row, r := gated(t, stalled, steady(ns))
			if sample := time.Duration(ns * float64(r.runs())); sample < race.ShortestSample/2 || row.Cold {
				t.Errorf("%g ns: samples of %s, cold %t", ns, sample, row.Cold)
			}
		}
	}
}

func TestAFirstCallIsNotTakenForThePace(t *testing.T) {
	const ns = 2_000
	for _, firstCall := range []float64{60e6, 200e6, 800e6} {
		// With b.N, the testing package makes one call before it times more.
		lazy := steady(ns).then(func(p *process) {
			if p.runs == 1 {
				p.timed = firstCall
			}
		})
		if row, _ := gated(t, lazy, lazy); row.New.Median != ns || row.Cold {
			t.Errorf("b.N after a first call of %g ns: %g ns, cold %t", firstCall, row.New.Median, row.Cold)
		}
		// With b.Loop, every sample has that call in it, and has to outlast it.
		if row, _ := gated(t, slowToStart(ns, firstCall), slowToStart(2*ns, firstCall)); row.Verdict != judge.Regression {
			t.Errorf("b.Loop with a first call of %g ns: %s at %g ns", firstCall, row.Verdict, row.New.Median)
		}
	}
}

func TestASlowBenchmarkRunsOnceASample(t *testing.T) {
	for _, ns := range []float64{700e6, 3e9} {
		row, r := gated(t, steady(ns), steady(1.2*ns))
		if r.runs() != 1 || row.Cold || row.Verdict != judge.Regression || float64(r.wall) > 26*ns {
			t.Errorf("%g ns: %s after %s, with %d runs, cold %t", ns, row.Verdict, r.wall, r.runs(), row.Cold)
		}
	}
}

func TestAFastSideDoesNotKeepASlowOneRunning(t *testing.T) {
	row, r := gated(t, steady(100), steady(1e6))
	if row.Verdict != judge.Regression || r.wall > 10*time.Second || r.runs() != r.entry.Fields[0].Rows[0].Samples[0].Runs {
		t.Errorf("%s after %s", row.Verdict, r.wall)
	}
}

func TestABenchmarkThatIgnoresItsCountIsTimedByTheCall(t *testing.T) {
	once := func(ns float64) job { return func(p *process) { p.timed = ns } }
	row, r := gated(t, once(2e6), once(6e6))
	if row.Verdict != judge.Regression || row.New.Median != 6e6 || !strings.Contains(strings.Join(r.entry.Newest().Warnings, ""), "ignore b.N") {
		t.Errorf("%s at %g ns, with %q", row.Verdict, row.New.Median, r.entry.Newest().Warnings)
	}
}
