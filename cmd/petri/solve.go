package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/puzzles"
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
	f.register(cmd, puzzles.All...)
	cmd.Flags().Var(&f.maxMemory, "max-memory", "limit on the virus grid")
	cmd.Flags().Var(&f.maxBoost, "max-boost", "largest boost to try")
	return cmd
}

func (f solveFlags) run(ctx context.Context, args []string) error {
	err := cmp.Or(f.maxBoost.atMost("max-boost", combat.MaxValue, "10^9"), f.checkEngine(puzzles.All...))
	if err != nil {
		return err
	}
	if len(args) == 1 {
		in, err := puzzles.Read(args[0], notef)
		if err != nil {
			return err
		}
		s, err := f.solve(ctx, in)
		if err != nil {
			return err
		}
		return f.print(s, s.String())
	}
	var solutions []puzzles.Solution
	var text string
	for _, p := range puzzles.All {
		if f.checkEngine(p) != nil {
			continue
		}
		in, _ := p.ReadOrExample(nil, notef)
		s, err := f.solve(ctx, in)
		if err != nil {
			return err
		}
		solutions, text = append(solutions, s), text+s.String()
	}
	if len(solutions) == 1 {
		return f.print(solutions[0], text)
	}
	return f.print(solutions, text)
}

func (f solveFlags) solve(ctx context.Context, in puzzles.Input) (puzzles.Solution, error) {
	p := puzzles.Recognize(in.Data)
	if mismatch := f.checkEngine(p); mismatch != nil {
		_, err := p.Workload(in) // it may be no input at all
		return puzzles.Solution{}, cmp.Or(err, fmt.Errorf("%s %s: %w", in.Name, p.Holds, mismatch))
	}
	ctx, stop := showProgress(ctx, p.WorkUnit+"s", p.Work)
	defer stop()
	return p.Solve(ctx, in, puzzles.SolveOptions{Engine: f.engine, MaxMemory: int64(f.maxMemory),
		MaxBoost: int64(f.maxBoost)})
}
