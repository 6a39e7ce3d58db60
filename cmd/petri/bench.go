package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/explain/why"
	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/report"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify"
	"example.com/petri/cmd/petri/internal/puzzles"
)

type benchFlags struct {
	gateFlags
	contestFlags
	packageFlags
	methodFlags
	whyFlags
	all       bool
	by        string
	with      []string
	shard     shard
	precision threshold
	changed   func(flag string) bool
}

// The flags that only one kind of argument takes.
var (
	puzzleOnly  = []string{"puzzle", "engine", "exec", "all", "answers", "input-name", "part", "whole-process"}
	packageOnly = []string{"bench", "tags", "by", "with", "same-tests", "shard", "verify", "run"}
)

func benchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [PACKAGE... | FILE...] [-- TEST-BINARY-ARGUMENT...]",
		Short: "Race the benchmarks of Go packages, or the engines; gate them against a revision",
		Long: `Race the benchmarks of Go packages, or petri's engines on the built-in workloads or on files.
Each benchmark is sampled until its verdict is sure. With --against, the exit status is 3 if the
new side is slower. A bare "petri bench" races the engines; for your own code, name its packages.`,
		Example: `  petri bench ./... --against main...             # the working tree against its merge base with main
  petri bench ./... --against v1.2..v1.3          # two revisions
  petri bench . --against main --precision 2      # a figure to quote, to within 2 points
  petri bench . --with GOGC=400                   # the same code under other settings
  petri bench ./cmd/tool --against main --run 'fmt < big.txt'    # a whole program
  petri bench --puzzle combat --rounds 6
  petri bench --engine tiled --rounds 6 --exec 'me=petri solve --engine flat {}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.changed = cmd.Flags().Changed
			return f.run(cmd.Context(), f.cutArguments(cmd, args))
		},
	}
	f.gateFlags.register(cmd)
	f.contestFlags.register(cmd, time.Minute)
	cmd.Flags().BoolVar(&f.wholeProcess, "whole-process", false, "time each solver from start to exit, even if it prints elapsed_ns")
	f.packageFlags.register(cmd, "race the working tree against this git `revision`, or two: A..B, A...B or A...")
	f.methodFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.by, "by", record.DefaultKey,
		"rank the benchmarks that differ only in the name part `KEY`=..., or at this level")
	flags.StringArrayVar(&f.with, "with", nil, "rank a variant under these `settings`: KEY=VALUE and flags of go build (repeatable)")
	flags.Var(&f.shard, "shard", "measure only the Ith of N parts; petri report joins them")
	f.whyFlags.register(cmd, "the worst regressions", time.Minute)
	flags.BoolVar(&f.verify, "verify", false,
		"compare results before any timing, as petri verify does; false also leaves gains unchecked")
	flags.BoolVar(&f.all, "all", false, "add the engines' large workloads")
	flags.Var(&f.precision, "precision", "go on until each change is known to within so many points; --budget is then 1m")
	f.registerRun(cmd)
	cmd.MarkFlagsMutuallyExclusive("precision", "rounds")
	groupFlags(cmd,
		flagGroup{"What to race", "against with bench run same-tests tags cpu by shard"},
		flagGroup{"What fails the gate", "threshold gate strict accept verify config"},
		flagGroup{"How long to measure, and how", "precision budget timeout rounds sample-time sampler seed"},
		flagGroup{"What to print and keep", "why why-budget markdown json out force"},
		flagGroup{"For the puzzles", "puzzle engine all exec whole-process answers input-name part"},
	)
	return cmd
}

func (f *benchFlags) check() error {
	err := f.packageFlags.check(f.changed)
	switch {
	case err != nil:
		return err
	case f.changed("against") && f.changed("exec"):
		return usagef("--against compares two revisions of this repository, and --exec enters a solver from outside it; leave one out")
	case f.changed("precision") && f.precision.Percent <= 0:
		return usagef("--precision must be more than 0")
	case f.runs != nil && (f.changed("by") || f.verify):
		return usagef("--by and --verify are for benchmarks; with --run, the program's output is always compared")
	case f.by == "" || f.by == "0" || strings.HasPrefix(f.by, "-"):
		return usagef("--by needs the key of a name part, or a level from 1")
	case f.against == "" && (f.changed("gate") && !f.asksForWork() || f.strict || f.changed("accept")):
		return usagef("--gate, --strict and --accept need --against; only --gate work can do without")
	case f.against == "" && f.verify:
		return usagef("--verify needs --against; petri verify also takes --with")
	case f.changed("with") && (f.against != "" || f.changed("by")):
		return usagef("--with ranks settings of the working tree, so it goes with neither --against nor --by")
	}
	return nil
}

func (f *benchFlags) asksForWork() bool { return slices.Contains(policy.Units(f.units), record.Work) }

// patterns returns the packages to race, or nil for the engines.
func (f *benchFlags) patterns(ctx context.Context, args []string) ([]string, error) {
	implied := len(args) == 0 && (f.arguments != nil || f.against != "" && puzzles.Checkout(ctx) == "")
	return f.split(args, f.changed, puzzleOnly, packageOnly, implied)
}

func (f *benchFlags) packageSubject(ctx context.Context, patterns []string, x *experiment.Experiment, progress *meter) (experiment.Subject, error) {
	s := &gotest.Subject{
		Options: f.options(patterns, f.timeout, progress.show), Key: f.by, KeyGiven: f.changed("by"),
		MeasureIdentical: f.rounds > 0,
		Counting:         x.Policy.MayGate(record.Work) && (f.against != "" || f.asksForWork()),
	}
	var err error
	s.Options.With, err = parseVariants(f.with)
	if err != nil {
		return nil, err
	}
	b := &benchmarks{Subject: s, cores: runtime.GOMAXPROCS(0)}
	if f.why {
		b.why = &why.Search{Subject: s, Budget: f.searchTime()}
	}
	if wanted := x.Policy.Verify; f.against != "" && f.runs == nil {
		b.checksGains = wanted == nil
		if wanted != nil && *wanted {
			b.verified, err = f.verifyFirst(ctx, s.Options, x, progress)
		}
	}
	return b, err
}

// benchmarks are those of some packages, and what follows their gate.
type benchmarks struct {
	*gotest.Subject
	// why is nil if no cause is wanted.
	why *why.Search
	// verified is set if results were compared first. Otherwise gains may be checked afterwards, on so many cores.
	verified    *record.Verification
	checksGains bool
	cores       int
}

func (b *benchmarks) Conclude(ctx context.Context, e race.Entry, c gate.Comparison) {
	b.Settle(c)
	if b.why != nil {
		b.why.Explain(ctx, e, c)
	}
	if b.checksGains {
		b.verified = verify.CheckGains(ctx, b.Project, e, c, b.cores)
	}
	e.Newest().Verification = b.verified
}

// verifyFirst ends the command if results differ.
func (f *benchFlags) verifyFirst(ctx context.Context, o gotest.Options, x *experiment.Experiment, progress *meter) (*record.Verification, error) {
	r := &verify.Request{Seed: x.Seed, Tests: true, Races: true, Timeout: testTimeout, Policy: x.Policy, Out: x.Out}
	v, d, err := compareResults(ctx, r, o)
	progress.clear()
	switch {
	case err != nil:
		return nil, err
	case v.Accuses():
		return nil, printVerification(f.resultFlags, r.Out, v, d)
	}
	if r.Out != "" {
		os.Remove(filepath.Join(r.Out, record.VerificationFile)) // an earlier run's
	}
	x.Out = r.Out // it has made a folder if it has written a test
	return v, nil
}

func (f *benchFlags) engineSubject(ctx context.Context, paths []string, progress *meter) (experiment.Subject, error) {
	if len(f.cores) > 1 && f.changed("cpu") {
		return nil, usagef("the engines race on one --cpu count")
	}
	if f.asksForWork() {
		return nil, usagef("--gate work is for packages; the engines' benchmarks are in petri's own ./bench")
	}
	contest, err := f.contest(progress)
	if err != nil {
		return nil, err
	}
	files, err := contest.ReadFiles(append(paths, f.arguments...))
	if err != nil {
		return nil, err
	}
	if files == nil && !slices.ContainsFunc(puzzleOnly, f.changed) && f.against == "" && inOwnModule(ctx) {
		notef("this races petri's own puzzle engines. To race the benchmarks of this module, run: petri bench ./...")
	} else if files == nil {
		notef("no files given; racing on the examples and on generated inputs")
	}
	return puzzles.Subject{Contest: contest, Jobs: contest.Workloads(files, f.all), Against: f.against, Commit: builtCommit()}, nil
}

// inOwnModule reports whether the current folder is in a Go module other than petri's.
func inOwnModule(ctx context.Context) bool {
	module, err := child.Command{Argv: []string{"go", "env", "GOMOD"}, Env: []string{"GOTOOLCHAIN=local"}}.Output(ctx)
	return err == nil && filepath.Base(module) == "go.mod" && puzzles.Checkout(ctx) == ""
}

func (f *benchFlags) experiment(progress *meter) (x experiment.Experiment, err error) {
	x, err = newExperiment(&f.policyFlags, &f.packageFlags, &f.methodFlags, f.changed, f.timeout, progress)
	if len(f.commands) > 0 && x.Fitted { // an outside solver runs cold, so then the engines must too
		x.SampleTime = 0
		x.Fitted = false
	}
	x.Precision = float64(f.precision.Percent) / 100
	if x.Precision > 0 && !f.changed("budget") {
		x.Budget = time.Minute
	}
	x.Shard = f.shard.Shard
	return x, err
}

func (f *benchFlags) run(ctx context.Context, args []string) error {
	progress := newMeter()
	defer progress.clear()
	defer f.removeStages()
	patterns, err := f.patterns(ctx, args)
	err = cmp.Or(f.check(), err)
	if err != nil {
		return err
	}
	x, err := f.experiment(progress)
	if err != nil {
		return err
	}
	var subject experiment.Subject
	if patterns == nil {
		subject, err = f.engineSubject(ctx, args, progress)
	} else {
		subject, err = f.packageSubject(ctx, patterns, &x, progress)
	}
	if err != nil {
		return err
	}
	r, err := x.Run(ctx, subject)
	stage := progress.stage()
	progress.clear()
	if r == nil && ctx.Err() != nil && stage != "" {
		notef("no samples had been taken yet; it was at: %s", stage)
	}
	if r == nil {
		return err
	}
	if f.force {
		report.Remove(r.Out)
	}
	if r.Setup.Rounds > 0 {
		notef("%s saved in %s", human.Count(r.Setup.Rounds, "round"), filepath.Join(r.Out, record.FileName))
	}
	unprinted := f.print(r, r.Document())
	if r.Comparison != nil {
		annotate(r.Comparison.Annotations())
	}
	status := r.Status(f.strict)
	if status != nil && puzzles.SolverMayBeForOnePuzzle(r.Ranking) {
		status = fmt.Errorf("%w\n%s", status, puzzles.SolverHint)
	}
	return cmp.Or(err, status, unprinted)
}
