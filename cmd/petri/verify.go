package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/safefile"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

type verifyFlags struct {
	output
	contestFlags
	seed          uint64
	cases, inputs count
	dir           string
}

func verifyCommand() *cobra.Command {
	f := verifyFlags{cases: 150, inputs: 20}
	cmd := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Test every engine, and outside solvers, against the reference",
		Long: `Test every engine against the reference on known answers, tiny cases, random problems
and the given inputs. An outside solver gets the given inputs and generated ones.
A disagreement is shrunk, and the small input is written out.`,
		Example: `  petri verify --engine tiled,lanes
  petri verify --engine bitset --exec 'me=petri solve {}'`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.output.register(cmd)
	f.contestFlags.register(cmd, 30*time.Second)
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "seed of the random problems")
	cmd.Flags().Var(&f.cases, "cases", "random problems of each kind for an engine")
	cmd.Flags().Var(&f.inputs, "inputs", "generated inputs of each puzzle for an outside solver")
	cmd.Flags().StringVar(&f.dir, "out", "", "`folder` for failing inputs (default: a new one in petri-runs)")
	return cmd
}

// A check is the result of verifying one contestant.
type check struct {
	Puzzle   bench.Puzzle `json:"puzzle"`
	Name     string       `json:"name"`
	Agreed   int          `json:"agreed"`
	Declined int          `json:"declined"`
	Failure  string       `json:"failure,omitempty"`
	// Input is one that it fails on, and File is where that was written.
	Input string `json:"input,omitempty"`
	File  string `json:"file,omitempty"`
}

func (f *verifyFlags) run(ctx context.Context, paths []string) error {
	if f.cases < 1 {
		return usagef("--cases must be at least 1")
	}
	c, err := f.contest()
	if err != nil {
		return err
	}
	var files []bench.Workload
	if len(paths) == 0 {
		notef("no files given; using the examples and generated problems")
	} else if files, err = c.fileWorkloads(ctx, paths); err != nil {
		return err
	}
	filesOf := func(puzzle bench.Puzzle) []bench.Workload {
		return slices.DeleteFunc(slices.Clone(files), func(w bench.Workload) bool { return w.Puzzle != puzzle })
	}
	c.puzzles = slices.DeleteFunc(c.puzzles, func(p bench.Puzzle) bool { return files != nil && len(filesOf(p)) == 0 })

	progress := newSteps(len(c.engines) + len(c.solvers)*len(c.puzzles))
	var checks []check
	for _, puzzle := range c.puzzles {
		for _, e := range c.engines {
			if e.Puzzle == puzzle && ctx.Err() == nil {
				progress.Step("verifying "+string(puzzle), e.Name)
				checks = append(checks, f.checkEngine(ctx, e, filesOf(puzzle)))
			}
		}
		for _, s := range c.solvers {
			if s.Solves(puzzle) && ctx.Err() == nil {
				progress.Step("verifying "+string(puzzle), s.Name)
				checks = append(checks, f.checkSolver(ctx, s, puzzle, filesOf(puzzle)))
			}
		}
	}
	if progress.finish(); ctx.Err() != nil {
		return ctx.Err()
	}
	err = f.conclude(checks)
	if err != nil && len(c.solvers) > 0 && len(c.puzzles) > 1 {
		err = fmt.Errorf("%w; %s", err, solverHint)
	}
	return err
}

func (f *verifyFlags) checkEngine(ctx context.Context, info engineInfo, files []bench.Workload) check {
	options := enginetest.Options{Seed: f.seed, Cases: int(f.cases)}
	var tally enginetest.Tally
	var err error
	var compareFile func(data []byte) error // the files are known to parse
	if info.Puzzle == bench.Virus {
		e, _ := findEngine(virus.Engines(), info.Name)
		tally, err = enginetest.CheckVirus(ctx, e, options)
		compareFile = func(data []byte) error {
			m, _, _ := virus.Parse(data)
			return cmp.Or(enginetest.CompareWalk(ctx, e, virus.Part1(m)), enginetest.CompareWalk(ctx, e, virus.Part2(m)))
		}
	} else {
		e, _ := findEngine(combat.Engines(), info.Name)
		tally, err = enginetest.CheckCombat(ctx, e, options)
		compareFile = func(data []byte) error {
			const withinReach = 2000 // of the plain scan, which fights every boost
			armies, _, _ := combat.Parse(data)
			return enginetest.CompareSearch(ctx, combat.Searcher(e), combat.Search{Armies: armies, MaxBoost: withinReach})
		}
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if err = compareFile(files[i].Input); err == nil {
			tally.Agreed++
		} else if errors.Is(err, errors.ErrUnsupported) {
			tally.Declined, err = tally.Declined+1, nil
		}
	}
	result := check{Puzzle: info.Puzzle, Name: info.Name, Agreed: tally.Agreed, Declined: tally.Declined}
	if d, ok := errors.AsType[*enginetest.Disagreement](err); ok {
		result.Input = d.Input
		result.Failure = fmt.Sprintf("%s; replay with petri %s --engine %s FILE", d.Detail, strings.Join(d.Command, " "), d.Engine)
	} else if err != nil {
		result.Failure = err.Error()
	}
	return result
}

func (f *verifyFlags) checkSolver(ctx context.Context, s outside.Solver, puzzle bench.Puzzle, files []bench.Workload) check {
	result := check{Puzzle: puzzle, Name: s.Name}
	for n := 0; n-len(files) < int(f.inputs) && result.Failure == ""; n++ {
		input := outside.Generate(puzzle, f.seed, n)
		if n < len(files) {
			input = files[n].Input
		}
		switch finding, err := s.Verify(ctx, puzzle, input, f.timeout); {
		case err != nil:
			result.Failure = err.Error()
		case finding == nil:
			result.Agreed++
		case finding.Failure.Status == record.Refused:
			result.Declined++
		default:
			result.Failure, result.Input = finding.Failure.Error(), string(finding.Input)
		}
	}
	return result
}

func (f *verifyFlags) conclude(checks []check) error {
	dir := cmp.Or(f.dir, newRunDir())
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
			c.File = unusedName(filepath.Join(dir, fmt.Sprint(c.Puzzle, "-", fileNamePart(c.Name))), ".txt") + ".txt"
			// The answers get their own file, since an outside solver may not skip a note.
			note := fmt.Sprintf("%s on %s: %s\n", c.Name, filepath.Base(c.File), c.Failure)
			writeErr = cmp.Or(writeErr, safefile.Write(c.File, []byte(c.Input)), safefile.Write(strings.TrimSuffix(c.File, ".txt")+".answers", []byte(note)))
			details += fmt.Sprintf("the input, written to %s:\n%s", c.File, c.Input)
		}
		cells = append(cells, []string{string(c.Puzzle), c.Name, fmt.Sprint(c.Agreed), fmt.Sprint(c.Declined), verdict})
	}
	if err := cmp.Or(f.print(checks, cells.String()+details), writeErr); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %s failed", failed, human.Count(len(checks), "check"))
}
