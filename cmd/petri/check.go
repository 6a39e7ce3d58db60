package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/check"
	"example.com/petri/cmd/petri/internal/lab/render/report"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

type checkFlags struct {
	gateFlags
	packageFlags
	methodFlags
	whyFlags
	total, timeout time.Duration
	unconfined     bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PACKAGE...]",
		Short: "Is this change slower, wrong or racy? It needs no benchmark",
		Long: `Check all that the current branch has changed, in every module: run the tests, search for other results
and new races, race the benchmarks that run changed code, and search for slowdowns that no benchmark shows.
The exit status is 1 for a result, a race or a test, and else 3 for a slowdown.`,
		Example: `  petri check                             # this branch, against its merge base with the default one
  petri check ./parser --against v1.2`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, cmd.Flags().Changed) },
	}
	f.gateFlags.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("strict").Usage = "exit 4 if any of the change is unchecked, or a row is undecided"
	flags.StringVar(&f.against, "against", "", "the old side, as a git `revision` or a range (default: the merge base with the default branch)")
	flags.StringVar(&f.tags, "tags", "", "build `tags`, as in go test")
	flags.DurationVar(&f.total, "budget", time.Minute, "time for the whole, but for builds and the project's own tests")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "a test, or one run of a benchmark, that takes longer has hung")
	f.whyFlags.register(cmd, "a slowdown", 0)
	flags.Lookup("why-budget").Usage += " (default: what is left of --budget)"
	flags.BoolVar(&f.unconfined, "unconfined", false, "make calls without a wall: made-up arguments may then reach files and the network")
	f.registerBasics(cmd)
	cmd.RegisterFlagCompletionFunc("against", completeRevision)
	groupFlags(cmd,
		flagGroup{"What to check", "against tags"},
		flagGroup{"What fails", "threshold gate strict accept config"},
		flagGroup{"How long to look, and how", "budget sample-time timeout seed unconfined"},
		flagGroup{"What to print and keep", "why why-budget markdown json out force"},
	)
	return cmd
}

func (f *checkFlags) run(ctx context.Context, patterns []string, changed func(string) bool) error {
	progress := newMeter()
	defer progress.clear()
	f.bench, f.cores, f.sampler = ".", defaultCores(), "auto"
	f.budget = f.total / 12 // for one row
	if i := slices.IndexFunc(patterns, func(arg string) bool { return !f.isPattern(arg) }); i >= 0 {
		return usagef("%s is no folder or pattern", patterns[i])
	}
	r := check.Request{Packages: f.options(patterns, f.timeout, progress.show), Whole: f.total, Why: f.why, WhyBudget: f.whyBudget, Unconfined: f.unconfined}
	err := f.packageFlags.check(changed)
	if err == nil {
		r.Experiment, err = newExperiment(&f.policyFlags, &f.packageFlags, &f.methodFlags, changed, f.timeout, progress)
	}
	if err != nil {
		return err
	}
	result, err := r.Run(ctx)
	progress.clear()
	if result == nil || result.Comparison == nil {
		return err
	}
	if f.force {
		report.Remove(result.Out)
	}
	notef("saved in %s; petri report %[1]s shows all of it", result.Out)
	c := result.Comparison
	unprinted := f.print(checkResult{c.Verification, c, c.Unchecked, c.Check.Slowdowns, result.Out}, c.Document())
	annotate(c.Annotations())
	return cmp.Or(err, c.Status(f.strict), unprinted)
}

type checkResult struct {
	Verification *record.Verification `json:"verification"`
	Comparison   *gate.Comparison     `json:"comparison"`
	Unchecked    []record.Unchecked   `json:"unchecked"`
	Slowdowns    []record.Slowdown    `json:"slowdowns"`
	Out          string               `json:"out"`
}
