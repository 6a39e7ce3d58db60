package race

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/gate"
)

// rarelySlow adds a third to an operation's mean time, all of it once in a period.
func rarelySlow(ns float64, period int) job {
	return func(runs int) (float64, float64, error) {
		return ns*float64(runs) + float64(runs/period*period)*ns/3, 0, nil
	}
}

func slowToStart(ns, start float64) job {
	return func(runs int) (float64, float64, error) { return start + ns*float64(runs), 0, nil }
}

// How much short runs vary on two kinds of machine. Long ones vary by half of that.
const calm, crowded = 0.06, 0.2

func noisy(random *rand.Rand, noise float64, j job) job {
	return func(runs int) (float64, float64, error) {
		ns, bytes, err := j(runs)
		spread := noise / 2 * (1 + 1/(1+ns/50e6))
		return ns * math.Exp(spread*random.NormFloat64()), bytes, err
	}
}

func TestARareSlowPathIsCaught(t *testing.T) {
	for _, ns := range []float64{50, 2_000, 10_000, 100_000} {
		row, _ := gated(t, steady(ns), rarelySlow(ns, 4096))
		if row.Verdict != gate.Regression {
			t.Errorf("at %g ns an operation: %s, %+.1f%%", ns, row.Verdict, *row.Change)
		}
	}
}

func TestGarbageAloneIsCaught(t *testing.T) {
	const ns, bytes = 500_000, 100_000
	row, _ := gated(t, steady(ns), func(runs int) (float64, float64, error) {
		return float64(ns*runs + bytes*runs/collection*3_000_000), bytes, nil
	})
	if row.Verdict != gate.Regression {
		t.Errorf("%s, %+.1f%%", row.Verdict, *row.Change)
	}
}

func TestTimesAreWarmOrSayThatTheyAreNot(t *testing.T) {
	for _, warmUp := range []float64{0, 2e6, 8e6, 40e6} {
		const ns = 30_000
		row, _ := gated(t, slowToStart(ns, warmUp), slowToStart(ns, warmUp))
		if warm := row.New.Median < 1.15*ns; !warm && !row.Cold || warmUp <= 2e6 && row.Cold {
			t.Errorf("with a warm-up of %g ns: %g ns, cold %t", warmUp, row.New.Median, row.Cold)
		}
	}
}

func TestABenchmarkThatStopsItsTimerStaysShort(t *testing.T) {
	track := newTrack(1, false)
	track.enter(track.Tree, "x", "y", func(runs int) (float64, float64, error) {
		track.clock = track.clock.Add(time.Duration(runs) * 100 * time.Microsecond)
		return 20 * float64(runs), 0, nil
	})
	start(t, track)
	if took := track.clock.Sub(time.Time{}); took > track.Budget {
		t.Errorf("it took %s", took)
	}
}

func TestNoiseDoesNotHideARareSlowPath(t *testing.T) {
	for _, c := range []struct {
		noise, ns     float64
		period, least int
	}{
		{crowded, 1_000, 8192, 97},
		{crowded, 10_000, 2048, 97},
		// These fit in no short sample, so a few long runs have to show them.
		{calm, 10_000, 8192, 97},
		{calm, 100_000, 4096, 90},
		{crowded, 10_000, 8192, 65},
		{crowded, 100_000, 4096, 35},
	} {
		caught := 0
		for seed := range uint64(100) {
			random := rand.New(rand.NewPCG(seed, 0))
			row, _ := gated(t, noisy(random, c.noise, steady(c.ns)), noisy(random, c.noise, rarelySlow(c.ns, c.period)))
			if row.Verdict == gate.Regression {
				caught++
			}
		}
		t.Logf("%+v: caught %d times in 100", c, caught)
		if caught < c.least {
			t.Fail()
		}
	}
}

func TestNoiseDoesNotHideAColdStart(t *testing.T) {
	const ns = 120_000
	for _, start := range []float64{1e6, 2e6, 8e6, 40e6} {
		hidden := 0
		for seed := range uint64(100) {
			cold := noisy(rand.New(rand.NewPCG(seed, 0)), crowded, slowToStart(ns, start))
			row, track := gated(t, cold, cold)
			if runs := track.Tree.Rows[0].Samples[0].Runs; start > 0.125*ns*float64(runs) && !row.Cold {
				hidden++
			}
		}
		t.Logf("a start of %g ns went unsaid %d times in 100", start, hidden)
		if hidden > 10 {
			t.Fail()
		}
	}
}

func TestNoiseSeldomMakesSamplesLong(t *testing.T) {
	const ns = 120_000
	long := 0
	for seed := range uint64(100) {
		plain := noisy(rand.New(rand.NewPCG(seed, 0)), crowded, steady(ns))
		row, track := gated(t, plain, plain)
		if runs := track.Tree.Rows[0].Samples[0].Runs; time.Duration(ns*runs) > WarmSample/2 || row.Cold {
			long++
		}
	}
	t.Logf("%d of 100 rows were long or cold", long)
	if long > 8 {
		t.Fail()
	}
}

// stalled is a job whose machine stands still during one of its calls.
func stalled(call int, j job) job {
	return func(runs int) (float64, float64, error) {
		ns, bytes, err := j(runs)
		if call--; call == -1 {
			ns += 120e6
		}
		return ns, bytes, err
	}
}

func TestAStallDoesNotMakeSamplesTiny(t *testing.T) {
	for _, ns := range []float64{30, 1_400, 400_000} {
		for call := range 25 {
			row, track := gated(t, stalled(call, steady(ns)), steady(ns))
			sample := time.Duration(ns * float64(track.Tree.Rows[0].Samples[0].Runs))
			if sample < ShortestSample/2 || row.Cold {
				t.Errorf("%g ns, a stall in call %d: samples of %s, cold %t", ns, call, sample, row.Cold)
			}
		}
	}
}

func TestAFirstCallIsNotTakenForThePace(t *testing.T) {
	const ns = 2_000
	for _, firstCall := range []float64{60e6, 200e6, 800e6} {
		// With b.N, the testing package makes one call before it times more.
		lazy := func(runs int) (float64, float64, error) {
			if runs == 1 {
				return firstCall, 0, nil
			}
			return steady(ns)(runs)
		}
		if row, _ := gated(t, lazy, lazy); row.New.Median != ns || row.Cold {
			t.Errorf("b.N after a first call of %g ns: %g ns, cold %t", firstCall, row.New.Median, row.Cold)
		}
		track := newTrack(1, false)
		runs, err := RunsFor(t.Context(), track.enter(track.Tree, "x", "y", lazy).Take, time.Second)
		if err != nil || runs != 1e9/ns {
			t.Errorf("a second after a first call of %g ns: %d runs, %v", firstCall, runs, err)
		}
		// With b.Loop, every sample has that call in it.
		if row, _ := gated(t, slowToStart(ns, firstCall), slowToStart(ns, firstCall)); !row.Cold {
			t.Errorf("b.Loop with a first call of %g ns: %g ns, and not cold", firstCall, row.New.Median)
		}
	}
}

func TestASlowBenchmarkRunsOnceASample(t *testing.T) {
	for _, ns := range []float64{80e6, 700e6, 3e9} {
		row, track := gated(t, steady(ns), steady(ns))
		runs, sizing := track.Tree.Rows[0].Samples[0].Runs, track.heats[0].overhead
		if runs != 1 || row.Cold || float64(sizing) > 7*min(ns, 1e9) {
			t.Errorf("%g ns: %d runs, cold %t, after sizing for %s", ns, runs, row.Cold, sizing)
		}
	}
}
