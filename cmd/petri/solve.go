package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

type solveFlags struct {
	simulationFlags
	maxMemory byteSize
	maxBoost  count
}

func solveCommand() *cobra.Command {
	f := solveFlags{maxMemory: virus.DefaultMaxMemory, maxBoost: combat.MaxValue}
	cmd := &cobra.Command{
		Use:     "solve [FILE]",
		Short:   "Recognise the puzzle and answer both parts",
		Example: "  petri solve\n  petri gen combat > armies.txt\n  petri solve armies.txt --engine heap --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.limit(cmd.Context(), func(ctx context.Context) error { return f.run(ctx, args) })
		},
	}
	f.register(cmd, bench.Virus, bench.Combat)
	cmd.Flags().Var(&f.maxMemory, "max-memory", "limit on the virus grid")
	cmd.Flags().Var(&f.maxBoost, "max-boost", "largest boost to try")
	return cmd
}

type solution struct {
	Puzzle bench.Puzzle `json:"puzzle"`
	Part1  *int64       `json:"part1"`
	Part2  *int64       `json:"part2"`
	*boostFinding
	Engine  string        `json:"engine"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

type boostFinding struct {
	Boost  *int64 `json:"boost"`
	Proved bool   `json:"proved"`
}

func (f solveFlags) run(ctx context.Context, args []string) error {
	if err := f.maxBoost.atMost("max-boost", combat.MaxValue, "10^9"); err != nil {
		return err
	}
	if f.engine != "" {
		if err := checkChoice("engine", f.engine, engineNames(bench.Virus, bench.Combat)); err != nil {
			return err
		}
	}
	var inputs []input
	if len(args) == 1 {
		in, err := readInput(ctx, args[0])
		if err != nil {
			return err
		}
		inputs = append(inputs, in)
	} else {
		for _, e := range listEngines(bench.Virus, bench.Combat) {
			if e.Name == f.engine || f.engine == "" && e.Reference {
				inputs = append(inputs, example(e.Puzzle))
			}
		}
	}
	var solutions []solution
	var text string
	for _, in := range inputs {
		s, err := f.solve(ctx, in)
		if err != nil {
			return err
		}
		solutions, text = append(solutions, s), text+s.text(int64(f.maxBoost))
	}
	if len(solutions) == 1 {
		return f.print(solutions[0], text)
	}
	return f.print(solutions, text)
}

func (f solveFlags) solve(ctx context.Context, in input) (s solution, err error) {
	start := time.Now()
	if in.puzzle() == bench.Virus {
		s, err = f.solveVirus(ctx, in)
	} else {
		s, err = f.solveCombat(ctx, in)
	}
	s.Elapsed = time.Since(start)
	return s, err
}

func (f solveFlags) solveVirus(ctx context.Context, in input) (solution, error) {
	m, err := in.puzzleMap()
	if err != nil {
		return solution{}, err
	}
	walk, err := chooseRunner(virus.Engines(), f.engine, virus.Walk)
	if err != nil {
		return solution{}, fmt.Errorf("%s is a virus map: %w", in.name, err)
	}
	parts := []virus.Problem{virus.Part1(m), virus.Part2(m)}
	ctx, stop := showProgress(ctx, "bursts", parts[0].Bursts+parts[1].Bursts)
	defer stop()
	var answers [2]int64
	var engine string
	for i, part := range parts {
		part.MaxMemory = int64(f.maxMemory)
		var r virus.Result
		if r, engine, err = walk(ctx, part); err != nil {
			return solution{}, err
		}
		answers[i] = r.Infections
	}
	return solution{Puzzle: bench.Virus, Part1: &answers[0], Part2: &answers[1], Engine: engine}, nil
}

func (f solveFlags) solveCombat(ctx context.Context, in input) (solution, error) {
	armies, err := parse(in, combat.Parse)
	if err != nil {
		return solution{}, err
	}
	search, err := chooseSearch(f.engine)
	if err != nil {
		return solution{}, fmt.Errorf("%s holds combat armies: %w", in.name, err)
	}
	ctx, stop := showProgress(ctx, "rounds", 0)
	defer stop()
	r, engine, err := search(ctx, combat.Search{Armies: armies, MaxBoost: int64(f.maxBoost)})
	return solution{
		Puzzle: bench.Combat, Part1: optional(r.Unboosted.Units()), Part2: optional(r.Winning.Units()),
		boostFinding: &boostFinding{optional(r.Boost, r.Found), r.Proved}, Engine: engine,
	}, err
}

// optional is null in JSON unless ok.
func optional[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}

// text ends with the two answers, as --exec expects of any solver.
func (s solution) text(maxBoost int64) string {
	text := fmt.Sprintf("%s, solved by %s in %s\n", s.Puzzle, s.Engine, human.Time(float64(s.Elapsed)))
	if s.Part1 != nil {
		text += fmt.Sprintf("part 1: %d\n", *s.Part1)
	} else {
		text += "part 1: none, the fight is a stalemate\n"
	}
	switch {
	case s.Part2 == nil:
		return text + fmt.Sprintf("part 2: none, %s\n", noWin(s.Proved, maxBoost))
	case s.boostFinding != nil:
		return text + fmt.Sprintf("part 2 (boost %d): %d\n", *s.Boost, *s.Part2)
	}
	return text + fmt.Sprintf("part 2: %d\n", *s.Part2)
}
