package race

import (
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Rematch races a row of a finished race against another build of its benchmark. It gives no verdict.
//
// The row's samples have been sized and checked, so both arms take just as many runs. They play duets
// if the row did, and those are checked against runs alone as in any race.
type Rematch struct {
	Row  *record.Row
	Unit string
	// Take and Program are the other build's, as in an Arm.
	Take    func(ctx context.Context, runs int) (Taken, error)
	Program Program
	// Large is set if the change that it looks for is twofold or more. One round on a layout can then tell.
	Large bool
	// Enough is asked after each layout from the third to the twelfth. It gets the ratios so far.
	Enough func(ratios []float64) bool
}

// Run returns, for each layout, the ratio of the other build's amount to the row's.
// If either build fails, the error is its *record.Failure.
func (m Rematch) Run(ctx context.Context, e Entry) ([]float64, error) {
	raced := e.Arms(record.Pairs, m.Row)[0]
	if raced.Apart != nil { // the other build has no such company
		raced = &Arm{Row: raced.Row, Take: raced.Apart, Program: raced.Program, Kind: Steady, runs: raced.ApartRuns}
	}
	own := raced.again(raced.Take, raced.Program)
	other := raced.again(m.Take, m.Program)
	rule := rematching{m, own, other}
	g := &Group{SameWork: true, Rule: rule, rough: true, large: m.Large, arms: []*Arm{own, other}}
	const fewest, most = 3, 12
	for blocks := fewest; blocks <= most; blocks++ {
		g.Plan.Looks = append(g.Plan.Looks, stats.Look{Blocks: blocks})
	}

	r := &Race{Way: record.Pairs, Groups: []*Group{g}, Save: func() error { return nil }}
	r.Fields = []*Field{{}} // its warnings are no part of the result
	r.Options = Options{Budget: time.Hour, Seed: e.Seed, OneLayout: e.OneLayout, Now: e.Now, Progress: func(Progress) {}}
	if m.Row.Sampler == record.Duet {
		r.Duets = e.Duets
	}
	r.begin()
	g.running = slices.Clone(g.arms)
	for len(g.running) == 2 {
		err := r.layout(ctx)
		if err != nil {
			return nil, err
		}
	}
	for _, a := range g.arms {
		if a.Row.Failure != nil {
			return nil, a.Row.Failure
		}
	}
	ratios := rule.ratios()
	if ratios == nil {
		return nil, &record.Failure{Status: record.Failed, Detail: "it reports no " + m.Unit}
	}
	return ratios, nil
}

// again is an arm without samples that is sized like this one.
func (a *Arm) again(take func(context.Context, int) (Taken, error), p Program) *Arm {
	return &Arm{Row: &record.Row{ID: a.Row.ID}, Take: take, Program: p, Kind: a.Kind, pace: a.pace, runs: a.runs}
}

// rematching is the rule of a rematch.
type rematching struct {
	Rematch
	own, other *Arm
}

func (m rematching) Open(int) []*record.Row {
	if ratios := m.ratios(); ratios == nil || m.Enough(ratios) {
		return nil
	}
	return []*record.Row{m.own.Row, m.other.Row}
}

func (m rematching) ratios() (ratios []float64) {
	for i, b := range m.own.blocks {
		bases := record.Amounts(b.samples, m.Unit)
		amounts := record.Amounts(m.other.blocks[i].samples, m.Unit)
		var rounds []float64
		for at := range min(len(bases), len(amounts)) {
			if bases[at] > 0 {
				rounds = append(rounds, amounts[at]/bases[at])
			}
		}
		if rounds != nil {
			ratios = append(ratios, stats.Median(rounds))
		}
	}
	return ratios
}
