package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/render/report"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
)

type historyFlags struct {
	policyFlags
	resultFlags
	packageFlags
	methodFlags
	whyFlags
	since   string
	timeout time.Duration
}

func historyCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "history [PACKAGE...] --since REVISION [-- TEST-BINARY-ARGUMENT...]",
		Short: "Find the commits that made benchmarks slower or faster",
		Long: `Race the commits of a range against each other, and name each one that changed a benchmark by more
than the threshold, with the lines that explain it. The repository is left alone, and the exit status is 0
whatever is found. An interrupted search goes on if it is given the same --out.`,
		Example: `  petri history ./parser --since v1.2
  petri history ./... --since v1.2..v1.3 --gate work`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.run(cmd.Context(), f.cutArguments(cmd, args), cmd.Flags().Changed)
		},
	}
	f.policyFlags.register(cmd)
	f.resultFlags.register(cmd)
	f.packageFlags.register(cmd, "")
	f.methodFlags.register(cmd)
	cmd.Flags().StringVar(&f.since, "since", "", "search from this git `revision` to HEAD, or a range A..B")
	cmd.RegisterFlagCompletionFunc("since", completeRevision)
	f.registerRun(cmd)
	f.whyFlags.register(cmd, "each step", time.Minute)
	cmd.Flags().DurationVar(&f.timeout, "timeout", time.Minute, "one process that takes longer has hung")
	return cmd
}

func (f *historyFlags) request(patterns []string, changed func(string) bool, progress *meter) (r history.Request, err error) {
	if !changed("since") {
		return r, usagef("history needs --since, such as --since v1.2 or --since HEAD~50")
	}
	_, err = revision.ParseSpec(f.since)
	if err != nil {
		return r, usagef("--since: %v", err)
	}
	f.against = f.since // the folders of a range need not be in the working tree
	if i := slices.IndexFunc(patterns, func(arg string) bool { return !f.isPattern(arg) }); i >= 0 {
		return r, usagef("%s is no folder or pattern", patterns[i])
	}
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	r = history.Request{Since: f.since, Why: f.searchTime(), Out: f.dir, Force: f.force, Note: progress.notef}
	r.Packages = f.options(patterns, f.timeout, progress.show)
	r.Method, err = f.method(changed, f.timeout, progress)
	err = cmp.Or(f.packageFlags.check(changed), err)
	if err == nil {
		r.Cores = f.cores[0]
		r.Policy, err = f.policy(changed, nil)
	}
	if err == nil {
		err = f.fitPolicy(&r.Policy, changed)
	}
	return r, err
}

func (f *historyFlags) run(ctx context.Context, patterns []string, changed func(string) bool) error {
	progress := newMeter()
	defer progress.clear()
	request, err := f.request(patterns, changed, progress)
	if err != nil {
		return err
	}
	h, err := request.Run(ctx)
	progress.clear()
	if h == nil || err != nil && ctx.Err() == nil {
		return err
	}
	if f.force {
		report.Remove(h.Out)
	}
	notef("saved in %s; petri report %[1]s draws it", h.Out)
	return cmp.Or(err, f.print(h, h.Document()))
}
