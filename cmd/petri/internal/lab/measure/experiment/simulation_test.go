package experiment

import (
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
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A weather is the kinds of noise on a simulated machine, beyond 2% of jitter.
type weather struct {
	name string
	// drift wanders by tens of percent, and lags: whoever goes second is slower.
	drift bool
	// outliers make one sample in twenty take up to three times as long.
	outliers bool
	// humps make a third of the samples 30% slower, unless they are in a duet.
	humps bool
	// layout makes every second row 15% slower in 3 builds of 8, on each side apart.
	layout bool
	duets  bool
	// link is how long each side's takes. Long ones make the race take more rounds on fewer layouts.
	link    time.Duration
	options []func(*Method)
}

var (
	storm    = weather{"all", true, true, true, true, false, 0, nil}
	weathers = []weather{
		{name: "calm"},
		{name: "drift", drift: true},
		{name: "outliers", outliers: true},
		{name: "layout", layout: true},
		storm,
		{"all, in duets", true, true, true, true, true, 0, nil},
		{"all, in duets, with slow links", true, true, true, true, true, 300 * time.Millisecond, nil},
	}
)

// simulate gates some rows, of which the first takes so many times as long.
func simulate(t *testing.T, seed uint64, w weather, rows int, slowdown, threshold float64) (gate.Comparison, *rig) {
	options := append([]func(*Method){withThreshold(threshold)}, w.options...)
	if w.duets {
		options = append(options, withDuets)
	}
	r := newRig(seed, "old", options...)
	random := rand.New(rand.NewPCG(seed, 1))
	level, samples := 0.0, 0
	noise := func(inDuet bool) float64 {
		factor := math.Exp(0.02 * random.NormFloat64())
		samples++
		if w.drift {
			level = 0.995*level + 0.02*random.NormFloat64()
			factor *= math.Exp(level + 0.03*float64(samples%2))
		}
		if w.outliers && random.IntN(20) == 0 {
			factor *= 1 + 2*random.Float64()
		}
		if w.humps && !inDuet && random.IntN(3) == 0 {
			factor *= 1.3
		}
		return factor
	}
	for side, f := range r.entry.Fields {
		program := &shuffler{link: w.link, clock: &r.linking}
		for row := range rows {
			ns := 1e6
			if row == 0 && f == r.entry.Newest() {
				ns *= slowdown
			}
			a := r.enter(f, fmt.Sprint("row", row), "", steady(ns).then(func(p *process) {
				p.timed *= noise(p.inDuet)
				if w.layout && row%2 == 1 && rand.NewPCG(uint64(program.layout), uint64(2*row+side)).Uint64()%8 < 3 {
					p.timed *= 1.15
				}
			}))
			a.Program = program
			a.Kind = race.Steady
		}
	}
	return *r.run(t).Comparison, r
}

// rate fails if something happens in more of some races than a share allows, by
// more than their number explains.
func rate(t *testing.T, what string, runs uint64, share float64, happens func(seed uint64) bool) {
	t.Helper()
	count := 0
	for seed := range runs {
		if happens(seed) {
			count++
		}
	}
	allowed := share*float64(runs) + 1
	if !long() { // the long run holds it to the share itself
		allowed += 2.4 * math.Sqrt(share*float64(runs))
	}
	if float64(count) > allowed {
		t.Errorf("%s in %d of %d races, which is over %g%%", what, count, runs, 100*share)
	}
	t.Logf("%s in %d of %d races", what, count, runs)
}

func inEveryWeather(t *testing.T, test func(t *testing.T, w weather)) {
	for _, w := range weathers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

// At a threshold of 0 hardly a row is cleared, so nearly all take every look, and
// any sure change is an alarm. This is the rule at its weakest.
func TestFalseAlarmsStayUnderFivePercent(t *testing.T) {
	inEveryWeather(t, func(t *testing.T, w weather) {
		rate(t, "a change was seen", trials(100), 0.05, func(seed uint64) bool {
			c, _ := simulate(t, seed, w, 3, 1, 0)
			return slices.ContainsFunc(c.Rows, func(row gate.Row) bool { return row.Verdict.Changed() })
		})
	})
}

func TestManyRowsShareTheChanceOfAnAlarm(t *testing.T) {
	t.Parallel()
	rate(t, "a false alarm came", trials(20), 0.05, func(seed uint64) bool {
		c, _ := simulate(t, seed, storm, 40, 1, 0)
		return c.Regressions > 0
	})
}

// A row that is just over its threshold is the hardest to hold back.
func TestASlowRowIsClearedAtMostOnceInTwenty(t *testing.T) {
	inEveryWeather(t, func(t *testing.T, w weather) {
		rate(t, "the slow row was cleared", trials(400), 0.05, func(seed uint64) bool {
			c, _ := simulate(t, seed, w, 1, 1.0501, 5)
			return c.Rows[0].Cleared
		})
	})
}

func TestClearingTakesNoLongerAmongManyRows(t *testing.T) {
	c, r := simulate(t, 1, weather{}, 60, 1, 10)
	for i, row := range c.Rows {
		if blocks := len(r.entry.Newest().Rows[i].Blocks); !row.Cleared || blocks != 8 {
			t.Errorf("%s: cleared %t after %d blocks, want true after the first look's 8", row.Name, row.Cleared, blocks)
		}
	}
}

func TestAGainNearTheThresholdIsClearedAndPassesStrict(t *testing.T) {
	c, r := simulate(t, 1, weather{}, 1, 0.955, 5)
	row := c.Rows[0]
	if row.Verdict != judge.Unclear || !row.Cleared || c.Incomplete() || len(r.entry.Newest().Rows[0].Blocks) != 8 ||
		!strings.Contains(c.Cells().String(), "not slower") {
		t.Errorf("after %d blocks:\n%s", len(r.entry.Newest().Rows[0].Blocks), c.Cells())
	}
}

// Which rows measure on depends on their samples. That must not spoil the
// intervals, even where it is a toss-up: for a change of just the threshold.
func TestIntervalsHoldTheTrueChange(t *testing.T) {
	t.Parallel()
	rate(t, "the interval missed", trials(400), 0.05, func(seed uint64) bool {
		c, _ := simulate(t, seed, storm, 1, 1.03, 3)
		return *c.Rows[0].Low > 3 || *c.Rows[0].High < 3
	})
}

func TestPower(t *testing.T) {
	inEveryWeather(t, func(t *testing.T, w weather) {
		for _, c := range []struct {
			slowdown, threshold, misses float64
			want                        judge.Verdict
		}{
			{1.10, 5, 0.05, judge.Regression},
			{0.85, 5, 0.10, judge.Improvement},
			{1.03, 1, 0.20, judge.Regression},
		} {
			if w.humps && c.threshold == 1 { // no machine that bad has the time for it
				continue
			}
			if w.name == storm.name {
				c.misses = 0.2
			}
			rate(t, fmt.Sprint(c.slowdown, " times the time was missed"), trials(50), c.misses, func(seed uint64) bool {
				got, _ := simulate(t, seed, w, 3, c.slowdown, c.threshold)
				return got.Rows[0].Verdict != c.want
			})
		}
	})
}

func TestTimeGoesWhereTheDoubtIs(t *testing.T) {
	c, r := simulate(t, 1, weather{layout: true}, 2, 1.6, 0.1)
	sure, doubtful := len(r.entry.Newest().Rows[0].Blocks), len(r.entry.Newest().Rows[1].Blocks)
	if sure > 12 || doubtful != 100 || !strings.Contains(c.Summary(), "1 undecided, which could hide a slowdown of up to") {
		t.Errorf("the sure row took %d blocks and the doubtful one %d: %s", sure, doubtful, c.Summary())
	}
}

func TestTheBudgetCountsSamplesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	r := newRig(1, "old", withThreshold(0), func(m *Method) { m.Budget = time.Second })
	calls := 0
	slowToSize := noisy(random, 0.01, steady(1e6)).then(func(p *process) {
		if calls++; calls == 1 {
			p.timed = float64(time.Millisecond)
			p.untimed = float64(time.Hour)
		}
	})
	r.pair("x", slowToSize, noisy(random, 0.01, steady(1e6)))
	for _, f := range r.entry.Fields {
		r.entry.Arms(record.Pairs, f.Rows[0])[0].Kind = race.Unknown
	}
	r.entry.Newest().Setup.Fitted = false
	r.run(t)
	// A round is two samples of 24 ms.
	if blocks := len(r.entry.Newest().Rows[0].Blocks); blocks < 20 || blocks > 23 {
		t.Errorf("a budget of a second gave %d blocks", blocks)
	}
}

func TestTheMediansAreThoseOfTheSavedSamples(t *testing.T) {
	explained := false
	for seed := range uint64(10) {
		c, r := simulate(t, seed, storm, 3, 1.1, 5)
		saved, _ := record.Decode("saved", r.entry.Newest().Encode())
		for i, row := range c.Rows {
			if want := stats.Median(saved.Rows[i].Values(record.Time)); math.Abs(row.New.Median-want) > 1e-6 {
				t.Errorf("the median is %g ns, and that of the file %g ns", row.New.Median, want)
			}
		}
		explained = explained || strings.Contains(c.Document().Text(), judge.WhyMediansStray)
	}
	if !explained {
		t.Error("no table said why its medians do not give its changes")
	}
}

func TestSavedFilesGiveTheVerdictsOfTheirRace(t *testing.T) {
	c, r := simulate(t, 1, weathers[5], 3, 1.1, 5)
	var runs []*record.Run
	for _, run := range r.entry.Runs() {
		saved, _ := record.Decode("saved", run.Encode())
		runs = append(runs, saved)
	}
	again, err := Judge(runs...)
	if err != nil || again.Comparison.Document().Text() != c.Document().Text() {
		t.Errorf("%v; the race said\n%s\nand its files\n%s", err, c.Document().Text(), again.Document().Text())
	}
}

func TestSlowLinksAreSharedByMoreRounds(t *testing.T) {
	blocks := func(link time.Duration) (counts [2]int) {
		_, r := simulate(t, 1, weather{layout: true, link: link}, 2, 1, 0.1)
		row := r.entry.Newest().Rows[1]
		return [2]int{len(row.Blocks), len(row.Samples)}
	}
	quick, slow := blocks(0), blocks(time.Second)
	if quick != blocks(0) || slow != blocks(time.Second) || slow[0] >= quick[0]/2 {
		t.Errorf("blocks and samples were %v with quick links and %v with slow ones, which should share far fewer layouts", quick, slow)
	}
}
