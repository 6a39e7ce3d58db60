package experiment

import (
	"errors"
	"math"
	"slices"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestARematchSamplesAsItsRowDid(t *testing.T) {
	failure := &record.Failure{Status: record.Failed}
	for name, c := range map[string]struct {
		gate    func(*Method)
		other   func(*process)
		inDuets bool
		err     error
	}{
		"pairs":                {gate: func(*Method) {}, other: func(*process) {}},
		"duets":                {gate: withDuets, other: func(*process) {}, inDuets: true},
		"a build that fails":   {gate: withDuets, other: func(p *process) { p.err = failure }, err: failure},
		"a duet that distorts": {gate: withDuets, other: func(p *process) { p.timed *= map[bool]float64{true: 2, false: 1}[p.inDuet] }},
	} {
		row, r := gated(t, steady(1000), steady(2000), c.gate)
		var last process
		program := &shuffler{}
		other := r.enter(&race.Field{}, "x", "", steady(1000).then(c.other).then(func(p *process) { last = *p }))
		rematch := race.Rematch{Row: row.Samples[1], Unit: record.Time, Take: other.Take, Program: program}
		rematch.Enough = func(ratios []float64) bool { return len(ratios) == 4 }
		ratios, err := rematch.Run(t.Context(), r.entry)
		if !errors.Is(err, c.err) {
			t.Fatalf("%s: %v", name, err)
		}
		if err != nil {
			continue
		}
		if len(ratios) != 4 || slices.ContainsFunc(ratios, func(ratio float64) bool { return math.Abs(ratio-0.5) > 1e-9 }) {
			t.Errorf("%s: the ratios are %v", name, ratios)
		}
		if last.runs != r.runs() || last.inDuet != c.inDuets || program.layout == 0 {
			t.Errorf("%s: the last sample was %+v, on layout %d", name, last, program.layout)
		}
	}
}
