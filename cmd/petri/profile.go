package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/explain/profiling"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/puzzles"
)

type profileFlags struct {
	simulationFlags
	packageFlags
	walkFlags
	maxRounds     count
	mode, vs, dir string
	test          string
	duration      time.Duration
	changed       func(flag string) bool
	progress      *meter
}

func profileCommand() *cobra.Command {
	f := profileFlags{progress: newMeter()}
	cmd := &cobra.Command{
		Use:   "profile PACKAGE | PPROF-FILE | " + puzzleChoice("|") + " [FILE]",
		Short: "Profile a benchmark or an engine, and draw its flame graph",
		Long: `Profile the benchmarks of a package, or an engine on both parts of an input, or take any pprof file.
Write the flame graph, folded stacks and the hottest lines. Figures are per operation or solve.
With --against or --vs, draw the difference.`,
		Example: `  petri profile ./parser --bench Parse
  petri profile ./parser --bench Parse --against main
  petri profile ./parser --test TestParse/large
  petri profile cpu.pprof --vs old.pprof
  petri profile virus --engine flat
  petri profile combat --engine bitset --vs heap
  petri profile combat --engine sort --mode mem`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch args = f.cutArguments(cmd, args); {
			case len(args) == 0:
				return usagef("say what to profile: a package, as in petri profile . --bench Parse; a pprof file; or %s", puzzleChoice(" or "))
			case len(args) > 2:
				return usagef("profile takes one package, one pprof file, or a puzzle and its input, but got %d arguments", len(args))
			}
			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return puzzles.All.Names(), cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			f.changed = cmd.Flags().Changed
			args = f.cutArguments(cmd, args)
			return f.limit(cmd.Context(), func(ctx context.Context) error { return f.run(ctx, args) })
		},
	}
	f.simulationFlags.register(cmd, puzzles.All...)
	f.packageFlags.register(cmd, "draw the difference from this git `revision`, or between two: A..B, A...B or A...")
	f.walkFlags.register(cmd)
	cmd.Flags().Var(&f.maxRounds, "max-rounds", "profile so many rounds of one fight instead of both parts")
	cmd.Flags().StringVar(&f.mode, "mode", "cpu", "cpu, mem (bytes), allocs (objects) or work (statements); for a file, its own kind")
	cmd.Flags().StringVar(&f.vs, "vs", "", "draw the difference from this `engine`, or pprof file")
	cmd.Flags().StringVar(&f.dir, "out", "", "`folder` for the files (default: a new one in petri-runs)")
	cmd.Flags().DurationVar(&f.duration, "duration", 2*time.Second, "repeat the work for this long")
	cmd.Flags().StringVar(&f.test, "test", "", "profile the test or subtest of this `name`, in place of a benchmark")
	cmd.MarkFlagsMutuallyExclusive("test", "bench")
	cmd.MarkFlagsMutuallyExclusive("vs", "against")
	complete(cmd, "mode", flame.Modes...)
	complete(cmd, "vs", puzzles.All.EngineNames()...)
	return cmd
}

// A studier makes the studies that the arguments ask for. It may build in scratch.
type studier func(ctx context.Context, scratch *disk.Scratch, keep func(flame.Study) error) error

// only refuses the flags that are for other kinds of argument.
func (f *profileFlags) only(kind string, allowed ...string) error {
	for _, flag := range []string{"engine", "vs", "against", "bench", "test", "tags", "same-tests", "cpu", "duration", "rule", "bursts",
		"max-rounds"} {
		if f.changed(flag) && !slices.Contains(allowed, flag) {
			return usagef("--%s is not for %s", flag, kind)
		}
	}
	return nil
}

func (f *profileFlags) studier(args []string) (studier, error) {
	if p := puzzles.All.Named(bench.Puzzle(args[0])); p != nil {
		return f.engineStudier(p, args[1:])
	}
	_, err := os.Stat(args[0])
	switch isPattern := f.isPattern(args[0]); {
	case err != nil && !isPattern:
		return nil, usagef("%s is no folder, file or puzzle; choose from %s", args[0], puzzleChoice(", "))
	case len(args) > 1:
		return nil, usagef("only a puzzle takes a second argument; set two profiles against each other with --vs")
	case isPattern:
		return f.packageStudier(args), f.only("a package", "against", "bench", "test", "tags", "same-tests", "cpu", "duration")
	}
	mode := ""
	if f.changed("mode") {
		mode = f.mode
	}
	study, err := flame.OfFiles(args[0], f.vs, mode)
	return func(_ context.Context, _ *disk.Scratch, keep func(flame.Study) error) error { return keep(study) },
		cmp.Or(f.only("a pprof file", "vs"), err)
}

func (f *profileFlags) packageStudier(patterns []string) studier {
	return func(ctx context.Context, scratch *disk.Scratch, keep func(flame.Study) error) error {
		const patience = time.Minute // for one process, if there is no --timeout for the whole
		limit := max(f.timeout, patience+10*f.duration)
		options := f.options(patterns, limit, f.progress.show)
		options.Test = f.test
		project, err := gotest.Open(ctx, options, scratch, f.dir)
		if err != nil {
			return err
		}
		return profiling.Request{Mode: f.mode, Test: f.test, Duration: f.duration, Warn: f.progress.notef}.Run(ctx, project, keep)
	}
}

func (f *profileFlags) engineStudier(p *puzzles.Puzzle, args []string) (studier, error) {
	allowed := slices.Concat([]string{"engine", "vs", "against", "cpu", "duration"}, p.JobFlags)
	err := cmp.Or(f.only(string(p.Name), allowed...), f.checkEngine(p))
	if f.mode == "work" {
		err = cmp.Or(err, usagef("--mode work is for packages; the engines' benchmarks are in petri's own ./bench"))
	}
	if f.vs != "" {
		err = cmp.Or(err, checkChoice("engine", f.vs, puzzles.List{p}.EngineNames()))
	}
	if err != nil {
		return nil, err
	}
	in, err := p.ReadOrExample(args, notef)
	if err != nil {
		return nil, err
	}
	how := puzzles.Profiling{
		Engine: f.engine, Vs: f.vs, Against: f.against, Mode: f.mode, Duration: f.duration, Cores: f.cores[0],
		Limit: "none, without --timeout", Notef: notef, Commit: builtCommit(),
	}
	if f.timeout > 0 {
		how.Limit = fmt.Sprint(f.timeout, " (--timeout)")
	}
	how.Workload, err = f.workload(p, in)
	return func(ctx context.Context, scratch *disk.Scratch, keep func(flame.Study) error) error {
		study, err := how.Study(ctx, scratch)
		if same, ok := errors.AsType[puzzles.SameEngineError](err); ok {
			return usageError{same}
		}
		if err != nil {
			return err
		}
		return keep(study)
	}, err
}

// workload is both parts, unless a flag asks for one walk or fight.
func (f *profileFlags) workload(p *puzzles.Puzzle, in puzzles.Input) (bench.Workload, error) {
	if !f.changed("rule") && !f.changed("bursts") {
		w, err := p.Workload(in)
		w.Rounds = int64(f.maxRounds)
		return w, err
	}
	if f.bursts == 0 {
		return bench.Workload{}, usagef("--bursts must be at least 1")
	}
	walk, err := f.problem(in)
	return bench.Workload{Puzzle: p.Name, Name: in.Stem(), Input: in.Data, Rule: walk.Rule, Bursts: walk.Bursts}, err
}

func (f *profileFlags) run(ctx context.Context, args []string) error {
	err := cmp.Or(checkChoice("mode", f.mode, flame.Modes), f.packageFlags.check(f.changed))
	if len(f.cores) > 1 {
		err = cmp.Or(err, usagef("a profile is of one --cpu count"))
	}
	if err != nil {
		return err
	}
	study, err := f.studier(args)
	if err != nil {
		return err
	}
	dir, err := disk.Folder(f.dir)
	if err != nil {
		return err
	}
	if f.dir == "" {
		defer os.Remove(dir) // if it is still empty
	}
	scratch, err := disk.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Remove()

	var result flame.Result
	err = study(ctx, scratch, func(s flame.Study) error { return result.Add(s, dir) })
	f.progress.clear()
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		defer notef("warning: %s", warning)
	}
	return f.print(result, result.String())
}
