package puzzles

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/petri/bench"
	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
)

// Combat is the Immune System Simulator.
var Combat = &Puzzle{
	Name: bench.Combat, Holds: "holds combat armies", WorkUnit: "round", SizeUnit: "groups a side",
	Engines:  describe(bench.Combat, combat.Engines()),
	JobFlags: []string{"max-rounds"},
	Example:  func() []byte { return []byte(combat.Example().String()) },
	Generator: Generator{
		Generate: func(size int, seed uint64) []byte { return []byte(combat.Generate(size, seed).String()) },
		Usual:    10, Largest: combat.MaxGroups, Units: "groups", small: []int{1, 2, 3, 5},
	},
	recognize: combat.Recognize,
	check: func(data []byte) ([]string, error) {
		_, notes, err := combat.Parse(data)
		return notes, err
	},
	solve: solveCombat, fastest: fastestFighter,
	kit: func(ctx context.Context, engine string, o enginetest.Options) (enginetest.Tally, error) {
		e, _ := combat.Named(engine)
		return enginetest.CheckCombat(ctx, e, o)
	},
	compare: func(ctx context.Context, engine string, data []byte) error {
		e, _ := namedSearcher(engine)
		return enginetest.CompareSearch(ctx, e, plainSearch(data))
	},
	// Real armies need a boost, and a small one.
	fair: func(ctx context.Context, data []byte) bool {
		r, _, err := combat.MinBoost(ctx, plainSearch(data))
		return err == nil && r.Found && r.Boost > 0
	},
	shrink: func(data []byte, fails func([]byte) bool) {
		armies, _, _ := combat.Parse(data)
		enginetest.ShrinkArmies(armies, func(smaller combat.Armies) bool { return fails([]byte(smaller.String())) })
	},
	trace: [2]string{"--boost 0", "--min-boost"},
}

// plainSearch goes as far as fighting every boost can, on a sound input.
func plainSearch(data []byte) combat.Search {
	armies, _, _ := combat.Parse(data)
	return combat.Search{Armies: armies, MaxBoost: 2000}
}

// Fighter returns the named engine, or for "" the default.
func Fighter(engine string) Runner[combat.Fight, combat.Outcome] {
	return choose(engine, combat.Named, combat.Resolve)
}

// Searcher is Fighter for the boost search.
func Searcher(engine string) Runner[combat.Search, combat.SearchResult] {
	search := choose(engine, namedSearcher, combat.MinBoost)
	return func(ctx context.Context, s combat.Search) (combat.SearchResult, string, error) {
		var found combat.SearchProgress
		report, _ := ctx.Value(reachKey{}).(func(string))
		if _, limited := ctx.Deadline(); limited || report != nil { // watching costs a lock per boost
			ctx = combat.WatchSearch(ctx, func(p combat.SearchProgress) {
				found = p
				if report != nil {
					report(fmt.Sprint("at boost ", p.RuledOut))
				}
			})
		}
		r, name, err := search(ctx, s)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("%w; %s", err, describeProgress(found))
		}
		return r, name, err
	}
}

type reachKey struct{}

// WithReach returns a context under which a search says how far it has got.
func WithReach(ctx context.Context, report func(string)) context.Context {
	return context.WithValue(ctx, reachKey{}, report)
}

func describeProgress(p combat.SearchProgress) string {
	if p.Unboosted.Winner == "" {
		return "the fight without a boost had not ended"
	}
	return fmt.Sprintf("%s; part 2: every boost below %d loses", part1Line(p.Unboosted), p.RuledOut)
}

func namedSearcher(name string) (engines.Engine[combat.Search, combat.SearchResult], bool) {
	e, ok := combat.Named(name)
	return combat.Searcher(e), ok
}

// A BoostFinding is what a solution of combat adds to the answers.
type BoostFinding struct {
	Boost  *int64 `json:"boost"`
	Proved bool   `json:"proved"`
}

func solveCombat(ctx context.Context, in Input, o SolveOptions) (Solution, error) {
	armies, err := Parse(in, combat.Parse)
	if err != nil {
		return Solution{}, err
	}
	r, engine, err := Searcher(o.Engine)(ctx, combat.Search{Armies: armies, MaxBoost: o.MaxBoost})
	s := Solution{
		Part1: Optional(r.Unboosted.Units()), Part2: Optional(r.Winning.Units()),
		BoostFinding: &BoostFinding{Optional(r.Boost, r.Found), r.Proved}, Engine: engine,
	}
	s.lines = [2]string{part1Line(r.Unboosted), "part 2: none, " + NoWin(r.Proved, o.MaxBoost)}
	if r.Found {
		s.lines[1] = fmt.Sprintf("part 2 (boost %d): %d", r.Boost, *s.Part2)
	}
	return s, err
}

// part1Line puts the unboosted fight into words.
func part1Line(o combat.Outcome) string {
	return "part 1: " + cmp.Or(Solution{Part1: Optional(o.Units())}.answer().Part1, "none, the fight is a stalemate")
}

// NoWin describes a search that found none.
func NoWin(proved bool, maxBoost int64) string {
	if proved {
		return "no boost of any size can win (proved)"
	}
	return fmt.Sprintf("no boost up to %d wins; a larger one may", maxBoost)
}

func fastestFighter(ctx context.Context, w bench.Workload) (engine string, err error) {
	armies, _, err := combat.Parse(w.Input)
	if err == nil && w.BothParts() {
		_, engine, err = combat.MinBoost(ctx, combat.Search{Armies: armies, MaxBoost: combat.MaxValue})
	} else if err == nil {
		_, engine, err = combat.Resolve(ctx, combat.Fight{Armies: armies, MaxRounds: w.Rounds})
	}
	return engine, err
}
