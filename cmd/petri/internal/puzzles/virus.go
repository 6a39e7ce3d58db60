package puzzles

import (
	"context"
	"fmt"

	"example.com/petri/bench"
	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

// Virus is the Sporifica Virus.
var Virus = &Puzzle{
	Name: bench.Virus, Holds: "is a virus map", WorkUnit: "burst", SizeUnit: "bursts",
	Work:     virus.Part1(virus.Map{}).Bursts + virus.Part2(virus.Map{}).Bursts,
	Engines:  describe(bench.Virus, virus.Engines()),
	JobFlags: []string{"rule", "bursts"},
	Example:  func() []byte { return []byte(virus.Example().String()) },
	Generator: Generator{
		Generate: func(size int, seed uint64) []byte { return []byte(virus.Generate(size, seed).String()) },
		// A longer side would pass the input limit.
		Usual: 25, Largest: 8191, Units: "nodes", small: []int{3, 5, 9},
	},
	check: func(data []byte) ([]string, error) {
		_, notes, err := parseForBothParts(data)
		return notes, err
	},
	solve: solveVirus, fastest: fastestWalker,
	kit: func(ctx context.Context, engine string, o enginetest.Options) (enginetest.Tally, error) {
		e, _ := virus.Named(engine)
		return enginetest.CheckVirus(ctx, e, o)
	},
	compare: compareWalks, shrink: shrinkMap,
	fair:  func(context.Context, []byte) bool { return true },
	trace: [2]string{"--rule LR --bursts 70", "--bursts 100"},
}

// Walker returns the named engine, or for "" the default.
func Walker(engine string) Runner[virus.Problem, virus.Result] {
	return choose(engine, virus.Named, virus.Walk)
}

func parseForBothParts(data []byte) (virus.Map, []string, error) {
	m, notes, err := virus.Parse(data)
	if err == nil {
		err = virus.Part1(m).Validate()
	}
	return m, notes, err
}

func solveVirus(ctx context.Context, in Input, o SolveOptions) (s Solution, err error) {
	m, err := Parse(in, parseForBothParts)
	if err != nil {
		return s, err
	}
	var answers [2]int64
	for i, part := range []virus.Problem{virus.Part1(m), virus.Part2(m)} {
		part.MaxMemory = o.MaxMemory
		r, engine, err := Walker(o.Engine)(ctx, part)
		if err != nil {
			return s, err
		}
		s.Engine, answers[i], s.lines[i] = engine, r.Infections, fmt.Sprintf("part %d: %d", i+1, r.Infections)
	}
	s.Part1, s.Part2 = &answers[0], &answers[1]
	return s, nil
}

func fastestWalker(ctx context.Context, w bench.Workload) (string, error) {
	m, _, err := virus.Parse(w.Input)
	if err != nil {
		return "", err
	}
	p := virus.Part2(m)
	if !w.BothParts() {
		p.Rule, p.Bursts = w.Rule, w.Bursts
	}
	_, engine, err := virus.Walk(ctx, p)
	return engine, err
}

func compareWalks(ctx context.Context, engine string, data []byte) error {
	e, _ := virus.Named(engine)
	m, _, _ := virus.Parse(data)
	err := enginetest.CompareWalk(ctx, e, virus.Part1(m))
	if err != nil {
		return err
	}
	return enginetest.CompareWalk(ctx, e, virus.Part2(m))
}

// shrinkMap keeps a square map square, as a solver may assume.
func shrinkMap(data []byte, fails func([]byte) bool) {
	square := func(m virus.Map) bool { return len(m.Rows) == len(m.Rows[0]) }
	m, _, _ := virus.Parse(data)
	enginetest.ShrinkMap(m, func(smaller virus.Map) bool {
		return (square(smaller) || !square(m)) && fails([]byte(smaller.String()))
	})
}
