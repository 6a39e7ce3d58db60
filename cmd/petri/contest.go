package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
)

// contestFlags choose who takes part in bench and verify.
type contestFlags struct {
	puzzle   string
	engines  []string
	commands []string
	timeout  time.Duration
}

func (f *contestFlags) register(cmd *cobra.Command, timeout time.Duration) {
	cmd.Flags().StringVar(&f.puzzle, "puzzle", "", "only this puzzle: virus or combat")
	cmd.Flags().StringSliceVar(&f.engines, "engine", nil, "only these engines, separated by commas")
	cmd.Flags().StringArrayVar(&f.commands, "exec", nil, "enter an outside solver as `[PUZZLE:]NAME=CMD`; {} in CMD is the input's path (repeatable)")
	cmd.Flags().DurationVar(&f.timeout, "timeout", timeout, "stop a contestant that takes longer on one input")
	complete(cmd, "puzzle", puzzleNames...)
	complete(cmd, "engine", engineNames(bench.Virus, bench.Combat)...)
}

// A contest is the checked form of contestFlags.
type contest struct {
	puzzles []bench.Puzzle
	engines []engineInfo
	solvers []outside.Solver
}

func (f *contestFlags) contest() (c contest, err error) {
	c.puzzles = []bench.Puzzle{bench.Virus, bench.Combat}
	if f.puzzle != "" {
		if err := checkChoice("puzzle", f.puzzle, puzzleNames); err != nil {
			return c, err
		}
		c.puzzles = []bench.Puzzle{bench.Puzzle(f.puzzle)}
	}
	if f.timeout < 0 {
		return c, usagef("--timeout %s is negative", f.timeout)
	}
	for _, name := range f.engines {
		if err := checkChoice("engine", name, engineNames(c.puzzles...)); err != nil {
			return c, err
		}
	}
	c.engines = slices.DeleteFunc(listEngines(c.puzzles...), func(e engineInfo) bool { return len(f.engines) > 0 && !slices.Contains(f.engines, e.Name) })
	c.puzzles = slices.DeleteFunc(c.puzzles, func(p bench.Puzzle) bool {
		return !slices.ContainsFunc(c.engines, func(e engineInfo) bool { return e.Puzzle == p })
	})
	for _, command := range f.commands {
		if err := c.enter(command); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *contest) enter(command string) error {
	solver, err := outside.Parse(command)
	if err != nil {
		return usageError{err}
	}
	if slices.Contains(engineNames(bench.Virus, bench.Combat), solver.Name) || slices.ContainsFunc(c.solvers, solver.Clashes) {
		return usagef("--exec: the name %q is taken", solver.Name)
	}
	c.solvers = append(c.solvers, solver)
	return solver.Find()
}

// solverHint explains the likeliest cause of a solver's failure on one of two puzzles.
const solverHint = "if a solver is for one puzzle, say which with --puzzle or --exec PUZZLE:NAME=CMD"
