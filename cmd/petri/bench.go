package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/gotest"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/puzzles"
)

type benchFlags struct {
	gateFlags
	contestFlags
	packageFlags
	rounds             count
	all, force         bool
	dir, by            string
	seed               uint64
	sampleTime, budget time.Duration
	changed            func(flag string) bool
}

// The flags that only one kind of argument takes.
var (
	puzzleOnly  = []string{"puzzle", "engine", "exec", "all", "answers", "input-name", "part"}
	packageOnly = []string{"bench", "tags", "by"}
)

func benchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [PACKAGE... | FILE...]",
		Short: "Race the benchmarks of Go packages, or the engines; gate them against a revision",
		Long: `Race the benchmarks of Go packages, or petri's engines on the built-in workloads or on files.
Every sample has a fresh process, and those to be compared run back to back. A row stops
when its verdict is sure. With --against, the exit status is 3 if the working tree is slower:

  petri bench ./... --against main`,
		Example: `  petri bench --puzzle combat --rounds 6
  petri bench --engine tiled --rounds 6 --exec 'me=petri solve --engine flat {}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.changed = cmd.Flags().Changed
			return f.run(cmd.Context(), args)
		},
	}
	f.gateFlags.register(cmd)
	f.contestFlags.register(cmd, time.Minute)
	f.packageFlags.register(cmd, "race the working tree against this git `revision`; exit 3 on a regression")
	flags := cmd.Flags()
	flags.StringVar(&f.by, "by", record.DefaultKey,
		"rank the benchmarks that differ only in the name part `KEY`=..., or at this level")
	flags.DurationVar(&f.budget, "budget", 10*time.Second,
		"measuring time after which a row, or a ladder, is left undecided")
	flags.Var(&f.rounds, "rounds", "take exactly so many samples of each row (default: until it is decided)")
	flags.DurationVar(&f.sampleTime, "sample-time", 0,
		"repeat the job for this long in each sample; 0, as with --exec, is one cold run (default: fitted to each row)")
	flags.BoolVar(&f.all, "all", false, "add the engines' large workloads")
	flags.StringVar(&f.dir, "out", "", "`folder` for the raw samples (default: a new one in petri-runs)")
	flags.BoolVar(&f.force, "force", false, "replace the results that --out already holds")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of the order and the layouts (default: random)")
	cmd.MarkFlagsMutuallyExclusive("against", "exec")
	return cmd
}

func (f *benchFlags) check() error {
	switch {
	case f.changed("rounds") && (f.rounds < 1 || f.rounds > 1e6) || f.sampleTime < 0:
		return usagef("--rounds must be from 1 to 10^6, and --sample-time not negative")
	case f.budget <= 0:
		return usagef("--budget must be more than 0")
	case f.by == "" || f.by == "0" || strings.HasPrefix(f.by, "-"):
		return usagef("--by needs the key of a name part, or a level from 1")
	case f.against == "" && (f.changed("gate") || f.strict):
		return usagef("--gate and --strict need --against")
	}
	return cmp.Or(f.gateFlags.check(), f.packageFlags.check(), checkTimeout(f.timeout))
}

// patterns returns the packages to race, or nil for the engines.
func (f *benchFlags) patterns(ctx context.Context, args []string) ([]string, error) {
	forPuzzles, forPackages := slices.IndexFunc(puzzleOnly, f.changed), slices.IndexFunc(packageOnly, f.changed)
	files := slices.DeleteFunc(slices.Clone(args), gotest.IsPattern)
	if len(args) == 0 && forPuzzles < 0 && (forPackages >= 0 || f.against != "" && puzzles.Checkout(ctx) == "") {
		args = []string{"./..."}
	}
	switch packages := len(args) - len(files); {
	case packages > 0 && len(files) > 0:
		return nil, usagef("%s is no folder or pattern, and packages and puzzle inputs cannot race together", files[0])
	case packages > 0 && forPuzzles >= 0:
		return nil, usagef("--%s is for the puzzles, not for packages", puzzleOnly[forPuzzles])
	case packages > 0:
		return args, nil
	case forPackages >= 0:
		return nil, usagef("--%s is for packages, not for the puzzles", packageOnly[forPackages])
	}
	return nil, nil
}

// newRace returns a race with empty fields.
func (f *benchFlags) newRace(progress *meter) *race.Race {
	setup := record.Here("")
	setup.Seed, setup.SampleTime, setup.Cores = f.seed, f.sampleTime, f.cores
	if !f.changed("seed") {
		setup.Seed = uint64(rand.Uint32())
	}
	// An outside solver runs cold, so then the engines must too.
	if !f.changed("sample-time") && len(f.commands) == 0 {
		setup.SampleTime, setup.Fitted = race.ShortestSample, true
	}
	r := &race.Race{Rounds: int(f.rounds), Budget: f.budget, Progress: progress.show, Now: time.Now}
	if f.against != "" {
		rules := f.rules()
		setup.Gate = &record.Gate{Race: fmt.Sprintf("%016x", rand.Uint64()), Against: f.against, Threshold: rules.Threshold,
			Units: rules.Units}
		r.Base = &race.Field{Run: record.Run{Setup: setup}}
	}
	r.Tree = &race.Field{Run: record.Run{Setup: setup}}
	return r
}

func (f *benchFlags) run(ctx context.Context, args []string) error {
	patterns, err := f.patterns(ctx, args)
	err = cmp.Or(f.check(), err)
	if err != nil {
		return err
	}
	progress := newMeter()
	defer progress.clear()
	r := f.newRace(progress)
	enter := f.packageEntry(r, patterns)
	if patterns == nil {
		enter, err = f.engineEntry(r, args, progress)
	}
	if err != nil {
		return err
	}
	folder, err := race.TakeFolder(f.dir, f.force)
	if err != nil {
		return err
	}
	defer folder.Release()
	scratch, err := newScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	r.Save = func() error { return folder.Save(r.Tree, r.Base) }
	start := time.Now()
	err = enter(ctx, scratch, folder.Path)
	r.Built = time.Since(start)
	if err == nil {
		err = r.Start(ctx)
	}
	progress.clear()
	if folder.Saved > 0 {
		defer notef("%s saved in %s", human.Count(folder.Saved, "round"), filepath.Join(folder.Path, record.FileName))
	}
	if err != nil {
		return err
	}
	return f.conclude(r, folder.Path)
}

type benchResult struct {
	rank.Ranking
	Out        string           `json:"out"`
	Comparison *gate.Comparison `json:"comparison,omitempty"`
}

// conclude goes through the files' own bytes, so that it says what petri compare
// and petri report would say of them.
func (f *benchFlags) conclude(r *race.Race, dir string) error {
	tree, err := record.Decode(record.FileName, r.Tree.Encode())
	if err != nil {
		return err
	}
	result := benchResult{Ranking: rank.New(tree), Out: dir}
	text, markdown, failure := result.Ranking.String(), result.Ranking.Markdown(), faults(tree)
	warnings := result.Warnings
	if r.Base != nil {
		base, err := record.Decode(record.BaseFileName, r.Base.Encode())
		if err != nil {
			return err
		}
		c := gate.CompareFolder(base, tree)
		c.Warn(warnings...)
		result.Comparison, warnings, failure = &c, c.Warnings, cmp.Or(failure, f.verdict(c))
		text = fmt.Sprintf("%s%s (old) against the working tree (new)\n%s", result.Ladders(), f.against, c)
		markdown = c.Markdown() + result.Ladders().Markdown()
	} else {
		markdown += human.Remarks("Error", tree.Faults()) + human.Remarks("Warning", warnings)
	}
	return cmp.Or(f.print(result, text, markdown, warnings), failure)
}

func faults(run *record.Run) error {
	faults := run.Faults()
	if faults == nil {
		return nil
	}
	solverFailed := slices.ContainsFunc(run.Rows, func(row *record.Row) bool {
		return row.Role == record.Outside && row.Failure.Fatal()
	})
	if solverFailed && run.Inputs[0].Suite != run.Inputs[len(run.Inputs)-1].Suite {
		faults = append(faults, puzzles.SolverHint)
	}
	return errors.New(strings.Join(faults, "\n"))
}
