package judge

import (
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// row has a sample of each of some amounts, so many times over.
func row(unit string, times int, amounts ...float64) *record.Row {
	r := &record.Row{}
	for _, amount := range slices.Repeat(amounts, times) {
		r.Samples = append(r.Samples, record.Sample{Runs: 1, Values: []record.Value{{Amount: amount, Unit: unit}}})
	}
	return r
}

var looking = Judge{Plan: stats.Plan{Tests: 10, Looks: stats.Looks()}, Paired: true, PairedOnly: true}

func TestNoVerdictOutrunsItsChecks(t *testing.T) {
	duet := func(ns float64, alone ...float64) *record.Row {
		r := row(record.Time, 18, ns)
		r.Sampler = record.Duet
		r.Exposed = true
		r.Alone = row(record.Time, 1, alone...).Samples
		return r
	}
	unchecked, doubted, doubtedSlow := duet(200), duet(100), duet(200)
	unchecked.Unchecked = true
	doubted.Exposed = false
	doubted.Doubt = "its input grew"
	doubtedSlow.Doubt = "its input grew"
	eight := func(ns float64) []float64 { return slices.Repeat([]float64{ns}, 8) }
	for name, c := range map[string]struct {
		new   *record.Row
		want  Verdict
		alone stats.Finding
	}{
		"borne out":                  {duet(100, eight(100)...), WithinThreshold, stats.Agrees},
		"too few runs alone":         {duet(100, 100, 100, 100), Unclear, stats.Pending},
		"a gain with too few":        {duet(50, 50, 50, 50), Unclear, stats.Pending},
		"slower alone":               {duet(100, eight(120)...), Unclear, stats.Disagrees},
		"a regression needs none":    {duet(200), Regression, stats.Agrees},
		"not checked yet":            {unchecked, Unclear, stats.Agrees},
		"in doubt":                   {doubted, Unclear, stats.Agrees},
		"in doubt, and yet too slow": {doubtedSlow, Regression, stats.Agrees},
	} {
		got := looking.Contrast(duet(100, eight(100)...), c.new, record.Time, 5)
		if got.Verdict != c.want || got.Alone != c.alone || got.Cleared != (c.want == WithinThreshold) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCountsNeedNoPairs(t *testing.T) {
	for unit, want := range map[string]Verdict{record.Allocs: Regression, record.Time: Unclear} {
		if got := looking.Contrast(row(unit, 8, 1), row(unit, 8, 2), unit, 5); got.Verdict != want {
			t.Errorf("%s: %s", unit, got.Verdict)
		}
	}
}

func TestOnlyCountsCanBeConstant(t *testing.T) {
	for unit, want := range map[string]bool{record.Bytes: true, record.Work: true, record.Time: false} {
		if got := looking.Contrast(row(unit, 2, 7), row(unit, 2, 7), unit, 5); got.Cleared != want {
			t.Errorf("%s: cleared is %t", unit, got.Cleared)
		}
	}
	if looking.Contrast(row(record.Work, 1, 7), row(record.Work, 1, 7), record.Work, 5).Cleared {
		t.Error("one count a side cleared a row")
	}
}

func TestARateIsClearedByItsLowerEnd(t *testing.T) {
	got := looking.Contrast(row("MB/s", 8, 100), row("MB/s", 4, 80, 101), "MB/s", 5)
	if got.Cleared || got.Worst < 0.19 {
		t.Errorf("got %+v", got)
	}
}

func TestAClearedRowIsNotDrawnPastItsBound(t *testing.T) {
	c := Contrast{Verdict: Unclear, Cleared: true, Worst: 0.03125}
	c.Low, c.High = new(-40.0), new(50.0)
	if low, high := c.Reach(); *low != -40 || *high != 3.125 {
		t.Errorf("drawn from %v to %v", *low, *high)
	}
}

func TestARateThatFallsAloneIsALoss(t *testing.T) {
	duet := func(alone float64) *record.Row {
		r := row("MB/s", 18, 100)
		r.Sampler = record.Duet
		r.Exposed = true
		r.Alone = row("MB/s", 8, alone).Samples
		return r
	}
	if got := looking.Contrast(duet(100), duet(70), "MB/s", 5); got.Cleared {
		t.Errorf("got %+v", got)
	}
}

func TestRunsAloneThatPointToASmallLossClearNothing(t *testing.T) {
	duet := func(alone float64) *record.Row {
		r := row(record.Time, 18, 100)
		r.Sampler = record.Duet
		r.Exposed = true
		r.Alone = row(record.Time, 20, alone).Samples
		return r
	}
	if got := looking.Contrast(duet(100), duet(104), record.Time, 1); got.Cleared {
		t.Errorf("got %+v", got)
	}
}

func TestACountClearsNoRowThatPlainRunsShowToBeFarSlower(t *testing.T) {
	counted := func(statements, ns, cpu float64) *record.Row {
		r := row(record.Work, 8, statements)
		r.Plain = record.Cost{Time: ns, CPU: cpu}
		return r
	}
	for name, c := range map[string]struct {
		new       *record.Row
		threshold float64
		want      Verdict
	}{
		"noise":                   {counted(100, 15, 15), 5, WithinThreshold},
		"twice the time":          {counted(100, 20, 10), 5, Unclear},
		"twice the CPU time":      {counted(100, 10, 20), 5, Unclear},
		"a false gain":            {counted(1, 30, 30), 5, Unclear},
		"a loss that it has seen": {counted(300, 30, 30), 5, Regression},
		"a loss that is allowed":  {counted(100, 30, 30), 300, WithinThreshold},
	} {
		got := looking.Contrast(counted(100, 10, 10), c.new, record.Work, c.threshold)
		if got.Verdict != c.want || got.Cleared != (c.want == WithinThreshold) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTimeLeadsAmongEquals(t *testing.T) {
	work := Contrast{Unit: record.Work, Verdict: Regression}
	for verdict, want := range map[Verdict]string{Regression: record.Time, Improvement: record.Work} {
		if lead, _ := Lead([]Contrast{work, {Unit: record.Time, Verdict: verdict}}); lead.Unit != want {
			t.Errorf("beside a time of %s, %s leads", verdict, lead.Unit)
		}
	}
}

func TestASmallSureGainShowsBothEnds(t *testing.T) {
	old := row(record.Time, 30, 100)
	for want, amounts := range map[string][]float64{" to -": {94, 95.5, 97}, "at most ": {85, 97, 110}} {
		got := looking.Contrast(old, row(record.Time, 10, amounts...), record.Time, 5)
		if !got.OnlyCleared() || !strings.Contains(got.Interval(), want) {
			t.Errorf("%v: %s, %s", amounts, got.Verdict, got.Interval())
		}
	}
}
