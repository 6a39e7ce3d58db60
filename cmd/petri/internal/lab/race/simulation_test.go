package race

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/gate"
)

// A weather is the kinds of noise on a simulated machine, beyond 2% of jitter.
type weather struct {
	name string
	// drift wanders by tens of percent, and lags: whoever goes second is slower.
	drift bool
	// outliers make one sample in twenty take up to three times as long.
	outliers bool
	// humps make a third of the samples 30% slower.
	humps bool
	// layout makes every second row 15% slower in 3 builds of 8, on each side apart.
	layout bool
}

var weathers = []weather{
	{name: "calm"},
	{name: "drift", drift: true},
	{name: "outliers", outliers: true},
	{name: "two humps", humps: true},
	{name: "layout", layout: true},
	{"all", true, true, true, true},
}

const linkTime = 500 * time.Millisecond

// simulate gates five rows, of which the first takes so many times as long.
func simulate(t *testing.T, seed uint64, w weather, slowdown, threshold float64) *track {
	return simulateRows(t, seed, w, 5, slowdown, threshold)
}

func simulateRows(t *testing.T, seed uint64, w weather, rows int, slowdown, threshold float64) *track {
	track, random := newTrack(seed, true), rand.New(rand.NewPCG(seed, 1))
	track.Tree.Setup.Gate.Threshold = threshold
	level, samples := 0.0, 0
	noise := func() float64 {
		factor := math.Exp(0.02 * random.NormFloat64())
		samples++
		if w.drift {
			level = 0.995*level + 0.02*random.NormFloat64()
			factor *= math.Exp(level + 0.03*float64(samples%2))
		}
		if w.outliers && random.IntN(20) == 0 {
			factor *= 1 + 2*random.Float64()
		}
		if w.humps && random.IntN(3) == 0 {
			factor *= 1.3
		}
		return factor
	}
	for side, f := range track.fields() {
		var layout uint32
		program := &shuffler{func(seed uint32) {
			layout = seed
			if f == track.Tree { // the two sides link at once
				track.clock = track.clock.Add(linkTime)
			}
		}}
		for row := range rows {
			ns := 8e6
			if row == 0 && f == track.Tree {
				ns *= slowdown
			}
			c := track.enter(f, fmt.Sprint("row", row), "", func(int) (float64, float64, error) {
				unlucky := rand.NewPCG(uint64(layout), uint64(2*row+side)).Uint64()%8 < 3
				if w.layout && row%2 == 1 && unlucky {
					return 1.15 * ns * noise(), 0, nil
				}
				return ns * noise(), 0, nil
			})
			c.Program, c.Counted, c.runs = program, false, 1
		}
	}
	start(t, track)
	return track
}

func trials(full int) uint64 {
	if testing.Short() {
		return uint64(full / 10)
	}
	return uint64(full)
}

// At a threshold of 0 no row ever settles, so every row takes every look, and
// any sure change is an alarm. This is the rule at its weakest.
func TestFalseAlarmsStayUnderFivePercent(t *testing.T) {
	for _, w := range weathers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			runs, alarms := trials(400), 0
			for seed := range runs {
				c := simulate(t, seed, w, 1, 0).compare()
				if c.Undecided < len(c.Rows) {
					alarms++
				}
			}
			// Sure gains count here too, and they are half of the 5%.
			t.Logf("%d of %d runs saw a change, either way", alarms, runs)
			if float64(alarms) > 0.05*float64(runs)+1 {
				t.Fail()
			}
		})
	}
}

func TestManyRowsShareTheChanceOfAnAlarm(t *testing.T) {
	t.Parallel()
	runs, alarms := trials(60), 0
	for seed := range runs {
		alarms += min(1, simulateRows(t, seed, weathers[5], 40, 1, 0).compare().Regressions)
	}
	if float64(alarms) > 0.05*float64(runs)+0.7 {
		t.Errorf("%d false alarms in %d runs", alarms, runs)
	}
}

// Which rows measure on depends on their samples. That must not spoil the
// intervals, even where it is a toss-up: for a change of just the threshold.
func TestIntervalsHoldTheTrueChange(t *testing.T) {
	t.Parallel()
	runs, misses := trials(400), 0
	for seed := range runs {
		row := simulateRows(t, seed, weathers[5], 1, 1.03, 3).compare().Rows[0]
		if *row.Low > 3 || *row.High < 3 {
			misses++
		}
	}
	t.Logf("%d of %d intervals missed", misses, runs)
	if float64(misses) > 0.05*float64(runs)+1 {
		t.Fail()
	}
}

func TestARowThatLeansHasItsBudgetForSamples(t *testing.T) {
	spared := 0
	for seed := range uint64(20) {
		track := simulate(t, seed, weathers[5], 1.03, 1)
		for _, h := range track.heats {
			if h.spent-h.overhead > track.Budget+linkTime {
				t.Errorf("seed %d: %s was sampled for %s", seed, h.rows[0].Name, h.spent-h.overhead)
			}
		}
		if track.heats[0].spent > track.Budget+time.Second {
			spared++
		}
	}
	if spared < 5 {
		t.Errorf("the slowed row went on in %d races of 20", spared)
	}
}

func TestPower(t *testing.T) {
	for _, c := range []struct {
		slowdown, threshold, caught float64
		want                        gate.Verdict
	}{
		{1.10, 5, 0.95, gate.Regression},
		{0.90, 5, 0.95, gate.Improvement},
		{1.03, 1, 0.80, gate.Regression},
	} {
		for _, w := range weathers {
			t.Run(fmt.Sprint(c.slowdown, "/", w.name), func(t *testing.T) {
				t.Parallel()
				runs, caught, passed := trials(100), 0, 0
				for seed := range runs {
					switch simulate(t, seed, w, c.slowdown, c.threshold).compare().Rows[0].Verdict {
					case c.want:
						caught++
					case gate.WithinThreshold:
						passed++
					}
				}
				t.Logf("caught %d times and passed %d times in %d", caught, passed, runs)
				wanted := c.caught
				if w.name == "all" && c.threshold == 1 { // no machine that bad has time for more
					wanted = 0.4
				}
				if float64(caught+1) < wanted*float64(runs) || passed > 0 {
					t.Fail()
				}
			})
		}
	}
}

func TestTimeGoesWhereTheDoubtIs(t *testing.T) {
	track := simulate(t, 1, weather{layout: true}, 1.1, 1)
	clear, doubtful := track.heats[0], track.heats[1]
	if clear.spent > 3*time.Second || doubtful.spent < track.Budget-time.Second ||
		doubtful.spent > track.Budget+time.Second {
		t.Errorf("the clear row took %s and the doubtful one %s", clear.spent, doubtful.spent)
	}
	if summary := track.compare().Summary(); !strings.Contains(summary,
		"undecided, which could hide a slowdown of up to") {
		t.Errorf("it says %s", summary)
	}
}
