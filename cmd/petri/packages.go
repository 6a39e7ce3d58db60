package main

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/program"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
)

// packageFlags choose the benchmarks of a package.
type packageFlags struct {
	bench, tags, against string
	sameTests            bool
	cores                []int
	// arguments come after "--".
	arguments []string
	runs      runList
}

// A runList is a flag that takes a program's arguments, once for each row.
type runList []program.Run

func (l *runList) Set(text string) error {
	run, err := program.ParseRun(text)
	if err == nil && slices.ContainsFunc(*l, func(other program.Run) bool { return gotest.RunName(other) == gotest.RunName(run) }) {
		err = errors.New("another --run gives its row the same name")
	}
	if err == nil && run.Input != "" {
		_, err = os.Stat(run.Input)
	}
	*l = append(*l, run)
	return err
}

func (l *runList) String() string { return "" }
func (l *runList) Type() string   { return "arguments" }

func (f *packageFlags) registerRun(cmd *cobra.Command) {
	cmd.Flags().Var(&f.runs, "run", "race a main package with these `arguments`, and < FILE for its input (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("run", "bench")
	cmd.MarkFlagsMutuallyExclusive("run", "same-tests")
}

// fitPolicy leaves a program the units that it has. A policy file may also name those of benchmarks.
func (f *packageFlags) fitPolicy(p *policy.Policy, changed func(flag string) bool) error {
	if f.runs == nil {
		return nil
	}
	own, others := policy.ForPrograms(p.Units)
	if others != nil && changed("gate") {
		return usagef("--gate: a whole program has time, cpu, peak and size, but no %s", others[0])
	}
	p.Units = own
	if own == nil {
		p.Units = policy.Default().Units
	}
	return nil
}

// register has no --against if there is nothing to say of it.
func (f *packageFlags) register(cmd *cobra.Command, against string) {
	flags := cmd.Flags()
	flags.StringVar(&f.bench, "bench", ".", "only the benchmarks that match this `regexp`, as in go test, or a row's name")
	flags.StringVar(&f.tags, "tags", "", "build `tags`, as in go test")
	flags.IntSliceVar(&f.cores, "cpu", defaultCores(), "GOMAXPROCS for the benchmarks; a `list` gives a row for each count")
	flags.BoolVar(&f.sameTests, "same-tests", false, "give the old code the new side's _test.go files and testdata")
	if against != "" {
		flags.StringVar(&f.against, "against", "", against)
		cmd.RegisterFlagCompletionFunc("against", completeRevision)
	}
	cmd.RegisterFlagCompletionFunc("bench", completeBenchmark)
}

// defaultCores follow a -cpu in GOFLAGS, as go test does.
func defaultCores() (cores []int) {
	for _, word := range build.Words(os.Getenv("GOFLAGS")) {
		if list, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."), "cpu="); ok {
			for item := range strings.SplitSeq(list, ",") {
				count, _ := strconv.Atoi(item)
				cores = append(cores, max(count, 1))
			}
		}
	}
	if cores == nil {
		return []int{runtime.GOMAXPROCS(0)}
	}
	return cores
}

// cutArguments keeps those for the test binary, and returns the rest. A "--" that
// only keeps a file's name from being read as a flag has nothing before it.
func (f *packageFlags) cutArguments(cmd *cobra.Command, args []string) []string {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 || dash == len(args) {
		return args
	}
	if _, err := os.Stat(args[dash]); dash == 0 && (err == nil || !strings.HasPrefix(args[0], "-")) {
		return args
	}
	f.arguments = args[dash:]
	return args[:dash]
}

func (f *packageFlags) check(changed func(flag string) bool) error {
	switch {
	case len(f.cores) == 0 || slices.Min(f.cores) < 1 || f.bench == "":
		return usagef("--cpu must be at least 1, and --bench not empty")
	case len(slices.Compact(slices.Sorted(slices.Values(f.cores)))) < len(f.cores):
		return usagef("--cpu has a count twice")
	case f.runs != nil && f.arguments != nil:
		return usagef("a program's arguments go into --run, not after --")
	case f.sameTests && f.against == "":
		return usagef("--same-tests needs --against")
	}
	if _, err := revision.ParseSpec(f.against); err != nil && changed("against") {
		return usagef("--against: %v", err)
	}
	if err := gotest.CheckBench(f.bench); err != nil {
		return usagef("--bench %s: %v", f.bench, err)
	}
	return nil
}

// isPattern also takes a folder that only the revisions of a range may have.
func (f *packageFlags) isPattern(arg string) bool {
	_, err := os.Stat(arg)
	spec, _ := revision.ParseSpec(f.against)
	return project.IsPattern(arg) || err != nil && spec.New != "" && strings.HasPrefix(arg, "./")
}

func (f *packageFlags) options(patterns []string, limit time.Duration, progress func(race.Progress)) gotest.Options {
	return gotest.Options{
		Options: project.Options{Patterns: patterns, Against: f.against, SameTests: f.sameTests, Tags: f.tags, Arguments: f.arguments},
		Bench:   f.bench, Cores: f.cores, Runs: f.runs, Limit: limit, Progress: progress,
	}
}

func parseVariants(all []string) (variants []build.Variant, err error) {
	for i, settings := range all {
		v, err := build.ParseVariant(settings)
		if err != nil {
			return nil, usagef("--with %q: %v", settings, err)
		}
		if slices.Contains(all[:i], settings) {
			return nil, usagef("--with %q is given twice", settings)
		}
		variants = append(variants, v)
	}
	return variants, nil
}

// split returns the packages that some arguments name, or nil if they are for the puzzles. Each kind
// has flags of its own. Without an argument, those of packages, or implied, mean all of them.
func (f *packageFlags) split(args []string, changed func(string) bool, puzzleOnly, packageOnly []string, implied bool) ([]string, error) {
	forPuzzles := slices.IndexFunc(puzzleOnly, changed)
	forPackages := slices.IndexFunc(packageOnly, changed)
	files := slices.DeleteFunc(slices.Clone(args), f.isPattern)
	if len(args) == 0 && forPuzzles < 0 && (forPackages >= 0 || implied) {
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
