package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/puzzles"
)

type verifyFlags struct {
	output
	contestFlags
	seed          uint64
	cases, inputs count
	dir           string
	differential  differentialFlags
}

func verifyCommand() *cobra.Command {
	f := verifyFlags{cases: 150, inputs: 20}
	cmd := &cobra.Command{
		Use:   "verify [PACKAGE... | FILE...]",
		Short: "Find calls whose results a change has altered; or test the engines, or outside solvers",
		Long: `With packages, run their tests, and then search their exported API for a call whose result
differs between two sides. Each difference is shrunk and written as a Go test, and the exit status is 1.

Otherwise, test every engine against the reference on known answers, tiny cases, random problems
and the given inputs. With --exec, test that solver on the given inputs and generated ones,
and only the engines that --engine names. A disagreement is shrunk, and the small input is written out.`,
		Example: `  petri verify ./... --against main...       # the working tree against its merge base with main
  petri verify . --with '-tags purego'       # the same code, built another way
  petri verify . --pair SumSlow=SumFast      # two functions of one package
  petri verify --engine tiled,lanes
  petri verify --exec 'me=petri solve {}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.dispatch(cmd.Context(), args, cmd.Flags().Changed)
		},
	}
	f.output.register(cmd)
	f.contestFlags.register(cmd, testTimeout)
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "seed of the random problems or programs")
	cmd.Flags().Var(&f.cases, "cases", "random problems of each kind for an engine")
	cmd.Flags().Var(&f.inputs, "inputs", "generated inputs of each puzzle for an outside solver")
	cmd.Flags().StringVar(&f.dir, "out", "", "`folder` for failing inputs and written tests (default: a new one in petri-runs)")
	cmd.Flags().Lookup("timeout").Usage = "stop a test that is silent for longer, or a contestant that takes longer on one input"
	f.differential.register(cmd)
	groupFlags(cmd,
		flagGroup{"What to compare", "against with pair func tags tests races"},
		flagGroup{"What fails", "strict accept config"},
		flagGroup{"How to search", "budget programs seed timeout unconfined"},
		flagGroup{"What to print and keep", "markdown json out"},
		flagGroup{"For the puzzles", "puzzle engine cases exec inputs answers input-name part"},
	)
	return cmd
}

// dispatch tells packages from puzzle inputs, as petri bench does.
func (f *verifyFlags) dispatch(ctx context.Context, args []string, changed func(string) bool) error {
	enginesOnly := append([]string{"cases", "inputs"}, puzzleOnly...)
	patterns, err := f.differential.split(args, changed, enginesOnly, differentialOnly, false)
	switch {
	case err != nil:
		return err
	case patterns != nil:
		return f.runPackages(ctx, patterns, changed)
	}
	return f.run(ctx, args)
}

func (f *verifyFlags) run(ctx context.Context, paths []string) (err error) {
	if f.cases < 1 || f.inputs < 1 && len(paths) == 0 && len(f.commands) > 0 {
		return usagef("--cases must be at least 1, and so must --inputs without a file")
	}
	progress := newMeter()
	defer f.removeStages()
	v := puzzles.Verification{Seed: f.seed, Cases: int(f.cases), Inputs: int(f.inputs)}
	v.Contest, err = f.contest(progress)
	if err == nil {
		v.Files, err = v.ReadFiles(paths)
	}
	if err != nil {
		return err
	}
	if v.Files == nil {
		notef("no files given; using the examples and generated problems")
	}
	if len(v.Solvers) > 0 && len(f.engines) == 0 {
		v.Engines = nil
	}
	checks, err := v.Run(ctx)
	progress.clear()
	if err != nil {
		return err
	}
	if checks == nil {
		return usagef("no solver is entered for the puzzle that is chosen")
	}
	err = f.conclude(checks)
	if err != nil && len(v.Solvers) > 0 && checks[0].Puzzle != checks[len(checks)-1].Puzzle {
		err = fmt.Errorf("%w; %s", err, puzzles.SolverHint)
	}
	return err
}

func (f *verifyFlags) conclude(checks []puzzles.Check) error {
	cells, details, failed := human.Table{{"puzzle", "name", "agreed", "declined", "result"}}, "", 0
	var writeErr error
	for i := range checks {
		c := &checks[i]
		verdict := "ok"
		if c.Failure != "" {
			verdict, failed = "FAILED", failed+1
			details += fmt.Sprintf("\n%s on %s: %s\n", c.Name, c.Puzzle, c.Failure)
		}
		if c.Input != "" {
			writeErr = cmp.Or(writeErr, f.save(c))
			details += describeInput(*c)
		}
		cells = append(cells, []string{string(c.Puzzle), c.Name, fmt.Sprint(c.Agreed), fmt.Sprint(c.Declined), verdict})
	}
	err := cmp.Or(f.print(checks, cells.String()+details), writeErr)
	if err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %s failed", failed, human.Count(len(checks), "check"))
}

// save gives the answers their own file, since an outside solver may not skip a note.
func (f *verifyFlags) save(c *puzzles.Check) error {
	dir, err := disk.Folder(f.dir)
	if err != nil {
		return err
	}
	f.dir = dir
	stem, err := disk.Reserve(filepath.Join(dir, fmt.Sprint(c.Puzzle, "-", disk.NamePart(c.Name))), ".txt")
	if err != nil {
		return err
	}
	note := fmt.Sprintf("%s on %s.txt: %s\n", c.Name, filepath.Base(stem), c.Failure)
	err = disk.WriteAll(map[string][]byte{stem + ".txt": []byte(c.Input), stem + ".answers": []byte(note)})
	if err == nil {
		c.File = stem + ".txt"
	}
	return err
}

func describeInput(c puzzles.Check) string {
	if c.File == "" {
		return "the input:\n" + c.Input
	}
	text := fmt.Sprintf("the input, written to %s:\n%s", c.File, c.Input)
	if c.Trace != "" {
		text += fmt.Sprintf("see it step by step: petri %s %s %s --trace\n", c.Puzzle, shellquote.Join(c.File), c.Trace)
	}
	return text
}
