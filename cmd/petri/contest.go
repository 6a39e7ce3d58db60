package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/puzzles"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
)

// contestFlags choose who takes part in bench and verify.
type contestFlags struct {
	puzzle             string
	engines, commands  []string
	answers, inputName string
	part               int
	wholeProcess       bool
	timeout            time.Duration
	// scratch has the solvers' copies of the current folder.
	scratch *disk.Scratch
}

func (f *contestFlags) register(cmd *cobra.Command, timeout time.Duration) {
	flags := cmd.Flags()
	flags.StringVar(&f.puzzle, "puzzle", "", "only this puzzle: "+puzzleChoice(" or "))
	flags.StringSliceVar(&f.engines, "engine", nil, "only these engines, separated by commas")
	flags.StringArrayVar(&f.commands, "exec", nil,
		"enter an outside solver as `[PUZZLE:]NAME=CMD`; {} in CMD is the input's path (repeatable)")
	flags.StringVar(&f.answers, "answers", "",
		"find a solver's answers as the first group of this `regexp`'s last two matches")
	flags.StringVar(&f.inputName, "input-name", "",
		"the fixed file that a solver opens, as a `path` from here; it is never changed")
	flags.IntVar(&f.part, "part", 0, "check only this part of a solver: 1 or 2")
	flags.DurationVar(&f.timeout, "timeout", timeout, "stop a contestant that takes longer on one input")
	complete(cmd, "puzzle", puzzles.All.Names()...)
	complete(cmd, "engine", puzzles.All.EngineNames()...)
}

func (f *contestFlags) contest(progress *meter) (c puzzles.Contest, err error) {
	c = puzzles.Contest{Puzzles: puzzles.All, Limit: f.timeout, Notef: progress.notef, Progress: progress.show}
	if f.puzzle != "" {
		err = checkChoice("puzzle", f.puzzle, puzzles.All.Names())
		c.Puzzles = puzzles.List{puzzles.All.Named(bench.Puzzle(f.puzzle))}
	}
	err = cmp.Or(err, checkTimeout(f.timeout))
	for i := 0; i < len(f.engines) && err == nil; i++ {
		err = checkChoice("engine", f.engines[i], c.Puzzles.EngineNames())
	}
	if err != nil {
		return c, err
	}
	chosen := func(e puzzles.Engine) bool { return len(f.engines) == 0 || slices.Contains(f.engines, e.Name) }
	c.Puzzles = slices.DeleteFunc(slices.Clone(c.Puzzles), func(p *puzzles.Puzzle) bool {
		return !slices.ContainsFunc(p.Engines, chosen)
	})
	c.Engines = slices.DeleteFunc(c.Puzzles.Engines(), func(e puzzles.Engine) bool { return !chosen(e) })
	c.Solvers, err = f.solvers()
	return c, err
}

func (f *contestFlags) solvers() (solvers []outside.Solver, err error) {
	habits, err := f.habits()
	if err != nil {
		return nil, err
	}
	for _, command := range f.commands {
		solver, err := outside.Parse(command, puzzles.All.Names())
		if err != nil {
			return nil, usageError{err}
		}
		if slices.Contains(puzzles.All.EngineNames(), solver.Name) || slices.ContainsFunc(solvers, solver.Clashes) {
			return nil, usagef("--exec: the name %q is taken", solver.Name)
		}
		err = solver.Find()
		if err != nil {
			return nil, err
		}
		solver.Habits = habits
		if f.scratch == nil {
			f.scratch, err = disk.NewScratch()
		}
		if err == nil {
			err = solver.Stage(f.scratch)
		}
		if err != nil {
			return nil, err
		}
		solvers = append(solvers, solver)
	}
	return solvers, nil
}

// removeStages is for when the solvers have run.
func (f *contestFlags) removeStages() {
	if f.scratch != nil {
		f.scratch.Remove()
	}
}

func (f *contestFlags) habits() (h outside.Habits, err error) {
	h = outside.Habits{InputName: f.inputName, Part: f.part, WholeProcess: f.wholeProcess}
	switch {
	case len(f.commands) == 0 && (f.answers != "" || h != outside.Habits{}):
		return h, usagef("--answers, --input-name, --part and --whole-process describe a solver, so they need --exec")
	case f.part < 0 || f.part > 2:
		return h, usagef("--part is 1 or 2, not %d", f.part)
	case filepath.IsAbs(f.inputName):
		return h, usagef("--input-name %s: the path must be relative, since the solver would open the real file", f.inputName)
	case f.answers == "":
		return h, nil
	}
	h.Answers, err = regexp.Compile("(?m)" + f.answers)
	if err != nil {
		return h, usagef("--answers: %v", err)
	}
	if h.Answers.NumSubexp() == 0 {
		return h, usagef(`--answers %s needs a group around the answer, as in 'total (\d+)'`, f.answers)
	}
	return h, nil
}
