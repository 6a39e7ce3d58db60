package experiment

import (
	"math/rand/v2"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
)

func TestARaceThatIsOutOfTimeGoesOnOnlyWithALoss(t *testing.T) {
	r := newRig(1, "old", withDuets, func(m *Method) { m.Total = time.Nanosecond })
	r.pair("same", steady(100), steady(100))
	r.pair("slower", steady(100), steady(150))
	rows := r.run(t).Comparison.Rows
	if !rows[0].Open() || rows[0].Unproved == "" || rows[1].Verdict != judge.Regression {
		t.Errorf("want an unchecked row and a regression, got %+v", rows)
	}
}

func TestUnchangedCodeStartsWithShorterSamplesAndOutgrowsThem(t *testing.T) {
	const ns = 100
	for _, c := range []struct {
		untouched   bool
		new         float64
		first, last time.Duration
	}{
		{true, ns, race.ShortestSample / 2, race.ShortestSample / 2},
		{true, 1.048 * ns, race.ShortestSample / 2, race.ShortestSample},
		{false, ns, race.ShortestSample, race.ShortestSample},
	} {
		r, random := newRig(1, "old", withDuets), rand.New(rand.NewPCG(1, 1))
		r.enter(r.entry.Fields[0], "x", "", steady(ns)).Untouched = c.untouched
		r.enter(r.entry.Newest(), "x", "", noisy(random, 0, steady(c.new))).Untouched = c.untouched
		r.run(t)
		samples := r.entry.Newest().Rows[0].Samples
		first, last := time.Duration(ns*samples[0].Runs), time.Duration(ns*samples[len(samples)-1].Runs)
		if first != c.first || last != c.last {
			t.Errorf("%+v: its samples went from %s to %s", c, first, last)
		}
	}
}
