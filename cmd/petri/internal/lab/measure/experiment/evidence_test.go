package experiment

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// alike varies a job by as much whenever it runs alone, and by 2% in a duet.
func alike(random *rand.Rand, alone float64, j job) job {
	return j.then(func(p *process) {
		spread := alone
		if p.inDuet {
			spread = 0.02
		}
		p.timed *= math.Exp(spread * random.NormFloat64())
	})
}

// hiding is a slowdown by some factor that only runs alone can see.
func hiding(seed uint64, noise, factor float64) (old, new job) {
	random := rand.New(rand.NewPCG(seed, 0))
	return alike(random, noise, steady(1000).then(inDuets(factor))), alike(random, noise, steady(1000*factor))
}

func TestAHiddenLossOfTwiceTheThresholdIsSeldomCleared(t *testing.T) {
	for _, c := range []struct {
		name                     string
		threshold, factor, noise float64
		rounds                   int
	}{
		{"the default", 5, 1.1, 0.05, 0},
		{"a rough machine", 5, 1.1, 0.15, 0},
		{"a wide threshold", 20, 1.4, 0.15, 0},
		{"six rounds", 5, 1.1, 0.05, 6},
		{"a narrow threshold", 1, 1.04, 0.005, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			rate(t, "the row was cleared", trials(400), 0.05, func(seed uint64) bool {
				old, new := hiding(seed, c.noise, c.factor)
				row, _ := gated(t, old, new, withDuets, withThreshold(c.threshold), withRounds(c.rounds))
				return row.Cleared
			})
		})
	}
}

func TestRunsAloneSeldomHoldAHarmlessRowBack(t *testing.T) {
	for _, noise := range []float64{0.05, 0.12} {
		rate(t, "the row was left open", trials(200), 0.03, func(seed uint64) bool {
			old, new := hiding(seed, noise, 1)
			row, _ := gated(t, old, new, withDuets)
			return !row.Cleared
		})
	}
}

func TestASmallHiddenLossIsFoundOnAQuietMachine(t *testing.T) {
	row, _ := gated(t, steady(1000).then(inDuets(1.04)), steady(1040), withDuets, withThreshold(1))
	if row.Verdict != judge.Regression || row.Sampler != record.Pairs {
		t.Errorf("%s, in %s", row.Verdict, row.Sampler)
	}
}

func TestRunsAloneThatSayNothingClearNothing(t *testing.T) {
	// Alone, the new side is by turns much faster and much slower.
	wild := func() job {
		calls := 0
		return steady(1000).then(func(p *process) {
			if !p.inDuet {
				calls++
				p.timed *= []float64{0.5, 2}[calls%2]
			}
		})
	}
	forced := func(m *Method) { m.Duets.Forced = true }
	for _, rounds := range []int{0, 6} {
		row, r := gated(t, steady(1000), wild(), withDuets, forced, withRounds(rounds))
		if !row.Open() || !strings.Contains(row.Unproved, "machine to themselves") || r.wall > 2*r.Budget || r.wall < r.Budget {
			t.Errorf("--rounds %d: %s, cleared %t, after %s", rounds, row.Verdict, row.Cleared, r.wall)
		}
	}
}

func TestOnlyARowThatRunsNoChangedCodeGetsTheLightCheck(t *testing.T) {
	alone := func(untouched ...bool) int {
		r := newRig(1, "old", withDuets)
		for i, f := range r.entry.Fields {
			r.enter(f, "x", "", steady(1000)).Untouched = untouched[i]
		}
		if !r.run(t).Comparison.Rows[0].Cleared {
			t.Error("the row was not cleared")
		}
		return len(r.entry.Newest().Rows[0].Alone)
	}
	if light, strict := alone(true, true), alone(true, false); light != 3 || strict < 6 {
		t.Errorf("%d runs alone without changed code, and %d with", light, strict)
	}
}

func TestFixedRoundsAreCheckedToTheEndAndNoMoreAreKept(t *testing.T) {
	// A change that will be quoted takes eight checks.
	row, r := gated(t, steady(1000), steady(1300), withDuets, withRounds(6))
	if saved := r.entry.Newest().Rows[0]; row.Verdict != judge.Regression || len(saved.Samples) != 6 || len(saved.Alone) != 8 {
		t.Errorf("%s, from %d samples and %d runs alone", row.Verdict, len(saved.Samples), len(saved.Alone))
	}
}

func TestTheTestThatWasUsedIsNamed(t *testing.T) {
	for rounds, want := range map[int]judge.Test{4: judge.RankSum, 6: judge.SignedRank, 0: judge.SignedRank} {
		r := newRig(1, "old", withRounds(rounds))
		r.pair("x", steady(1000), steady(2000))
		c := r.run(t).Comparison
		warned := strings.Contains(strings.Join(c.Warnings, ""), "simpler test")
		if row := c.Rows[0]; row.Verdict != judge.Regression || row.Test != want || warned != (want == judge.RankSum) {
			t.Errorf("--rounds %d: %s by the %s test, with %q", rounds, row.Verdict, row.Test, c.Warnings)
		}
	}
}

func TestTheFirstLookAccusesOnlyByThePairedTest(t *testing.T) {
	r := newRig(1, "old")
	r.pair("x", steady(1000), steady(2000))
	r.pair("y", steady(1000), steady(1000))
	c := r.run(t).Comparison
	blocks := func(row int) int { return len(r.entry.Newest().Rows[row].Blocks) }
	if c.Rows[0].Test != judge.SignedRank || blocks(0) != 12 || blocks(1) != 8 || c.Regressions != 1 || len(c.Problems()) > 0 {
		t.Errorf("after %d and %d blocks:\n%s", blocks(0), blocks(1), c.Document().Text())
	}
}

func failingInDuets(status record.Status) job {
	return steady(1000).then(func(p *process) {
		if p.inDuet {
			p.err = &record.Failure{Status: status, Detail: "got 4, want 5"}
		}
	})
}

func TestNoFailureInADuetGoesUnsaid(t *testing.T) {
	for status, fails := range map[record.Status]bool{record.Wrong: true, record.Crashed: true, record.Failed: false} {
		r := newRig(1, "old", withDuets)
		r.pair("x", steady(1000), failingInDuets(status))
		got := r.run(t)
		said := fmt.Sprint(got.Status(true), got.Warnings)
		if (got.Status(false) != nil) != fails || !strings.Contains(said, "got 4, want 5") {
			t.Errorf("%s: %s", status, said)
		}
	}
}

func TestRowsThatHaveStoppedOutliveTheirDuets(t *testing.T) {
	r := newRig(1, "", withDuets)
	random := rand.New(rand.NewPCG(1, 0))
	duets := 0
	for i, ns := range []float64{64_000, 8000, 1000, 1000} {
		r.enter(r.entry.Newest(), "x", string(rune('a'+i)), steady(ns).then(func(p *process) {
			p.timed *= 0.85 + 0.3*random.Float64()
			if i == 3 && p.inDuet {
				duets++
			}
			if duets == 8 && p.inDuet { // by now the slowest has stopped
				p.err = &record.Failure{Status: record.Failed}
			}
		}))
	}
	if got := r.run(t); len(got.Tables[0].Rows) != 4 || duets != 8 {
		t.Errorf("after %d duets:\n%s", duets, got.Document().Text())
	}
}

func TestAControlHasSamplesOfItsOwn(t *testing.T) {
	r := newRig(1, "", withRounds(6))
	random := rand.New(rand.NewPCG(1, 0))
	r.enter(r.entry.Newest(), "x", "a", noisy(random, calm, steady(1000))).Controlled = true
	r.run(t)
	rows := r.entry.Newest().Rows
	own, control := rows[0].Values(record.Time), rows[1].Values(record.Time)
	if len(own) != 6 || len(control) != 6 || slices.ContainsFunc(control, func(ns float64) bool { return slices.Contains(own, ns) }) {
		t.Errorf("the row has %v, and its control %v", own, control)
	}
}

func TestWaitingForACoreIsNotWaiting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	crowd := func(p *process) {
		share := 0.2 + 0.4*random.Float64()
		if p.inDuet {
			share = 0.4
		}
		p.timed /= share
		p.busy = share
		p.load = harness.Load{Cores: 1, Queued: 1 - share}
	}
	row, _ := gated(t, steady(1000).then(crowd), steady(1000).then(crowd), withDuets)
	if row.Sampler != record.Duet || !row.Cleared || math.Abs(row.New.Median-1000) > 1 {
		t.Errorf("%s (%s): %s at %s", row.Sampler, row.NoDuet, row.Verdict, row.New)
	}
}

func TestManyCoresCostNoRowItsDuet(t *testing.T) {
	modest := steady(1000).then(func(p *process) {
		p.memory = 8 << 30 // that of the process which forked it
		p.load.Peak = 200 << 20
	})
	if row, _ := gated(t, modest, modest, withDuets, func(m *Method) { m.Duets.Cores = 64 }); row.Sampler != record.Duet {
		t.Errorf("%s: it %s", row.Sampler, row.NoDuet)
	}
}

func TestAllocationsThatOnlyALongRunMeetsAreFound(t *testing.T) {
	allocating := func(period int) job {
		return steady(1e5).then(func(p *process) { p.allocs = new(float64(p.runs/period*period) / float64(p.runs)) })
	}
	row, _ := gated(t, allocating(1<<40), allocating(1000), func(m *Method) { m.Policy.Units = []string{record.Allocs} })
	if row.Verdict != judge.Regression {
		t.Errorf("%s", row.Verdict)
	}
}

func TestALazyStartIsNotTakenForThePaceWhenNoiseStrikes(t *testing.T) {
	for _, stall := range []float64{1.3, 1.8} {
		lazy := steady(100).then(func(p *process) {
			p.timed += 110e6
			if p.runs == 2 {
				p.timed *= stall
			}
		})
		if row, _ := gated(t, lazy, lazy); row.New.Median > 1000 {
			t.Errorf("after a stall of %g times, a row of 100 ns is shown as %s", stall, row.New)
		}
	}
}

func TestAGateThatWasStoppedEarlyIsNoPass(t *testing.T) {
	_, r := simulate(t, 1, weather{layout: true}, 2, 1, 0.1)
	r.entry.Newest().Setup.Unfinished = true
	got, _ := Judge(r.entry.Runs()...)
	if err := got.Status(false); err == nil || !strings.Contains(err.Error(), "stopped before it had decided") {
		t.Errorf("got %v", err)
	}
}

func TestACutFileIsNoPass(t *testing.T) {
	_, r := gated(t, steady(1000), steady(2000))
	for side, run := range r.entry.Runs() {
		whole := run.Encode()
		for size := 0; size < len(whole)-1; size++ {
			if whole[size] != '\n' && size%7 != 0 {
				continue
			}
			runs := r.entry.Runs()
			var err error
			runs[side], err = record.Decode("cut", whole[:size])
			if err != nil {
				continue
			}
			if got, err := Judge(runs...); err == nil && got.Status(false) == nil {
				t.Fatalf("the gate passes with a file that ends %q", whole[max(0, size-40):size])
			}
		}
	}
}

func TestAChangeCannotLetItselfOff(t *testing.T) {
	for name, c := range map[string]struct {
		rule   record.Rule
		ns     float64
		passes bool
	}{
		"a skip":                          {record.Rule{Skip: new(true)}, 3000, false},
		"a wider threshold":               {record.Rule{Threshold: new(500.0)}, 3000, false},
		"another unit":                    {record.Rule{Units: []string{record.Allocs}}, 3000, false},
		"a wider one that was not needed": {record.Rule{Threshold: new(500.0)}, 1000, true},
	} {
		c.rule.Bench = "x"
		r := newRig(1, "old", func(m *Method) {
			m.Policy, _ = policy.New(record.Policy{Threshold: 5, Units: []string{record.Time}, Rules: []record.Rule{c.rule}})
		})
		none := func(p *process) { p.allocs = new(0.0) }
		r.pair("x", steady(1000).then(none), steady(c.ns).then(none))
		r.pair("y", steady(1000), steady(1000))
		x := Experiment{Before: func(func(string) string) (record.Policy, error) { return policy.Default(), nil }}
		x.noteEditedPolicy(r.entry)
		got := r.run(t)
		if errors.Is(got.Status(true), gate.ErrUndecided) == c.passes || strings.Contains(got.Comparison.Summary(), "own edit") == c.passes {
			t.Errorf("%s: %v; %s", name, got.Status(true), got.Comparison.Summary())
		}
	}
}

func TestMoreThatADuetCannotShow(t *testing.T) {
	loaded := func(cores float64) job { return steady(1000).then(func(p *process) { p.load.Cores = cores }) }
	for why, c := range map[string]struct {
		old, new job
		prepare  func(r *rig)
	}{
		"runs in parallel": {loaded(0.9), loaded(1.18), func(*rig) {}},
		"asks for NumCPU":  {steady(1000), steady(1000), func(r *rig) { r.entry.Arms(record.Pairs, r.entry.Newest().Rows...)[0].NoDuet = "asks for NumCPU" }},
		"too short": {steady(1000), steady(1000), func(r *rig) {
			r.entry.Newest().Setup.SampleTime = time.Millisecond
			r.entry.Newest().Setup.Fitted = false
		}},
	} {
		r := newRig(1, "old", withDuets)
		r.pair("x", c.old, c.new)
		c.prepare(r)
		if row := r.run(t).Comparison.Rows[0]; row.Sampler != record.Pairs || !strings.Contains(row.NoDuet, why) {
			t.Errorf("want pairs, as it %s; got %s (%s)", why, row.Sampler, row.NoDuet)
		}
	}
}

func TestASlowRowGetsItsProofBeyondTheBudget(t *testing.T) {
	// The proof starts once the other checks have ended, and this budget has by then.
	row, _ := gated(t, steady(1e9), steady(1.077e9), withDuets, withRounds(6), withThreshold(8), func(m *Method) { m.Budget = time.Second })
	if !row.Cleared {
		t.Errorf("%s: %s", row.Verdict, row.Unproved)
	}
}

func TestAUnitThatIsNotGatedGetsTheBlocksToTellItsNews(t *testing.T) {
	none := func(p *process) { p.allocs = new(0.0) }
	r := newRig(1, "old", func(m *Method) { m.Policy.Units = []string{record.Allocs} })
	r.pair("x", steady(1000).then(none), steady(3000).then(none))
	r.pair("y", steady(1000).then(none), steady(1000).then(none))
	if row := r.run(t).Comparison.Rows[0]; row.TimeVerdict != judge.Regression || !row.Cleared {
		t.Errorf("its time has %s", row.TimeVerdict)
	}
}

func TestPairsThatCouldMissARarePathSaySo(t *testing.T) {
	for noise, want := range map[float64]bool{0.01: false, 0.2: true} {
		random := rand.New(rand.NewPCG(3, 0))
		_, r := gated(t, noisy(random, noise, steady(1000)), noisy(random, noise, steady(1000)))
		if got := strings.Contains(strings.Join(r.entry.Newest().Warnings, ""), "seldom taken"); got != want {
			t.Errorf("at a noise of %g, warned: %t", noise, got)
		}
	}
}
