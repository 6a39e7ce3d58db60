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
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/revision"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// baseFileName holds the samples of the revision given to --against.
const baseFileName = "base.txt"

type benchFlags struct {
	output
	contestFlags
	threshold  threshold
	rounds     count
	all, force bool
	dir        string
	against    string
	seed       uint64
	sampleTime time.Duration
}

func benchCommand() *cobra.Command {
	f := benchFlags{rounds: 10}
	cmd := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Check, race and rank the engines",
		Long: `Check, race and rank the engines, on the built-in workloads or on the given inputs.
Rounds are shuffled, every sample has a fresh process, and every answer is checked.`,
		Example: `  petri bench --puzzle combat --rounds 6
  petri bench --engine tiled --rounds 6 --exec 'me=petri solve --engine flat {}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("seed") {
				f.seed = uint64(rand.Uint32())
			}
			if !cmd.Flags().Changed("sample-time") && len(f.commands) > 0 {
				f.sampleTime = 0 // an outside solver runs cold, so the engines must too
			}
			if !cmd.Flags().Changed("rounds") && f.against != "" {
				f.rounds = 20
			}
			return f.run(cmd.Context(), args)
		},
	}
	f.output.register(cmd)
	f.contestFlags.register(cmd, time.Minute)
	f.threshold.register(cmd)
	flags := cmd.Flags()
	flags.Var(&f.rounds, "rounds", "samples of each contestant on each input; 20 with --against")
	flags.BoolVar(&f.all, "all", false, "add the large workloads")
	flags.StringVar(&f.dir, "out", "", "`folder` for the raw samples (default: a new one in petri-runs)")
	flags.BoolVar(&f.force, "force", false, "replace the results that --out already holds")
	flags.StringVar(&f.against, "against", "", "race the working tree against this git `revision`; exit 3 on a regression")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of the shuffle (default: random)")
	flags.DurationVar(&f.sampleTime, "sample-time", 100*time.Millisecond, "repeat the job for this long in each sample; 0, as with --exec, is one cold run")
	cmd.MarkFlagsMutuallyExclusive("against", "exec")
	return cmd
}

func (f *benchFlags) plan(ctx context.Context, files []string) (race.Plan, error) {
	if f.rounds < 1 || f.rounds > 1e6 || f.sampleTime < 0 {
		return race.Plan{}, usagef("--rounds must be from 1 to 10^6, and --sample-time not negative")
	}
	c, err := f.contest()
	if err != nil {
		return race.Plan{}, err
	}
	plan := race.Plan{Solvers: c.solvers, Rounds: int(f.rounds), Limit: f.timeout}
	if len(files) > 0 {
		if plan.Workloads, err = c.fileWorkloads(ctx, files); err != nil {
			return plan, err
		}
	} else {
		notef("no files given; racing on the examples and on generated inputs")
	}
	for _, w := range bench.Workloads() {
		named := slices.ContainsFunc(plan.Workloads, func(other bench.Workload) bool { return other.Puzzle == w.Puzzle && other.Name == w.Name })
		if slices.Contains(c.puzzles, w.Puzzle) && !named && (w.BothParts() && len(files) == 0 || !w.BothParts() && f.all) {
			plan.Workloads = append(plan.Workloads, w)
		}
	}
	slices.SortStableFunc(plan.Workloads, func(a, b bench.Workload) int { return cmp.Compare(b.Puzzle, a.Puzzle) })
	for _, e := range c.engines {
		contestant := race.Contestant{Puzzle: e.Puzzle, Name: e.Name, Role: record.Engine}
		if e.Reference {
			contestant.Role = record.Reference
		}
		plan.Engines = append(plan.Engines, contestant)
	}
	plan.Setup = record.Here(cmp.Or(builtCommit(), revision.Current(ctx), "unknown"))
	plan.Setup.Seed, plan.Setup.SampleTime = f.seed, f.sampleTime
	plan.Binary, err = os.Executable()
	return plan, err
}

// A benchRun follows a race, and saves it after every round.
type benchRun struct {
	*steps
	dir        string
	baseCommit string // "" without --against
}

func (b benchRun) RoundDone(r *race.Race) error {
	base := filepath.Join(b.dir, baseFileName)
	if b.baseCommit == "" {
		os.Remove(base) // under --force, it would seem to belong to this run
	} else {
		r.Base.Setup.Commit = b.baseCommit
		if err := safefile.Write(base, r.Base.Encode()); err != nil {
			return err
		}
	}
	return safefile.Write(filepath.Join(b.dir, record.FileName), r.Run.Encode())
}

func (f *benchFlags) run(ctx context.Context, files []string) error {
	plan, err := f.plan(ctx, files)
	if err != nil {
		return err
	}
	run := benchRun{dir: cmp.Or(f.dir, newRunDir())}
	for _, name := range []string{record.FileName, baseFileName} {
		if path := filepath.Join(run.dir, name); exists(path) && !f.force {
			return fmt.Errorf("%s already exists; choose another --out, or replace it with --force", path)
		}
	}
	if f.against != "" {
		if needed := gate.SamplesNeeded(plan.Cells()); plan.Rounds < needed {
			return fmt.Errorf("too few samples: a test of %s needs --rounds %d or more", human.Count(plan.Cells(), "row"), needed)
		}
		builds, err := os.MkdirTemp("", "petri-against-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(builds)
		notef("building %s and the working tree", f.against)
		tree, base, err := revision.BuildPair(ctx, f.against, builds)
		if err != nil {
			return err
		}
		plan.Binary, plan.Setup.Commit, plan.BaseBinary, run.baseCommit = tree.Binary, tree.Commit, base.Binary, base.Commit
	}
	if err := checkWritable(run.dir); err != nil {
		return err
	}

	run.steps = newSteps(plan.Steps())
	r, err := plan.Start(ctx, run)
	run.finish()
	if rounds := r.Run.Setup.Rounds; rounds > 0 {
		defer notef("%s saved in %s", human.Count(rounds, "round"), filepath.Join(run.dir, record.FileName))
	}
	if err != nil {
		return err
	}
	return f.conclude(r, run.dir)
}

type benchResult struct {
	rank.Ranking
	Out        string           `json:"out"`
	Comparison *gate.Comparison `json:"comparison,omitempty"`
}

func (f *benchFlags) conclude(r *race.Race, dir string) error {
	result := benchResult{Ranking: rank.New(&r.Run), Out: dir}
	text, err := result.Ranking.String(), failures(&r.Run)
	if f.against != "" && err == nil {
		var c gate.Comparison
		if c, err = compareRuns(r, f.against, float64(f.threshold)); err == nil {
			result.Comparison, err = &c, verdict(c)
			text += fmt.Sprintf("\n%s (old) against the working tree (new)\n%s", f.against, c)
		}
	}
	printErr := f.print(result, text)
	for _, warning := range result.Warnings {
		notef("warning: %s", warning)
	}
	return cmp.Or(printErr, err)
}

func failures(run *record.Run) error {
	var errs []error
	twoPuzzles, hint := run.Inputs[0].Puzzle != run.Inputs[len(run.Inputs)-1].Puzzle, false
	for _, row := range run.Rows {
		if row.Failure.Fatal() {
			errs = append(errs, fmt.Errorf("%s on %s input %s: %w", row.Engine, row.Puzzle, row.Input, row.Failure))
			hint = hint || twoPuzzles && row.Role == record.Outside
		}
	}
	if hint {
		errs = append(errs, errors.New(solverHint))
	}
	return errors.Join(errs...)
}

// compareRuns goes through the files' own bytes, so that it gives what petri
// compare would give on them.
func compareRuns(r *race.Race, rev string, threshold float64) (gate.Comparison, error) {
	older, oldErr := record.Decode(baseFileName, r.Base.Encode())
	newer, err := record.Decode(record.FileName, r.Run.Encode())
	if err := cmp.Or(oldErr, err); err != nil {
		return gate.Comparison{}, err
	}
	return gate.Compare(gate.Side{Name: rev, File: older}, gate.Side{Name: "the working tree", File: newer}, threshold)
}
