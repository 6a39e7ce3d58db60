package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/unchecked"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify"
)

// differentialFlags are those of petri verify for packages.
type differentialFlags struct {
	packageFlags
	accept, with, pairs          []string
	config, function             string
	budget                       time.Duration
	programs                     count
	tests, races, strict, unsafe bool
	markdown                     bool
}

// differentialOnly are the flags that only packages take.
var differentialOnly = []string{
	"against", "with", "pair", "func", "budget", "programs", "tests", "races", "strict", "unconfined", "accept", "config", "tags", "markdown",
}

// testTimeout is how long a test, or an outside solver, may take.
const testTimeout = 30 * time.Second

func (f *differentialFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.against, "against", "", "compare the working tree with this git `revision`, or two: A..B, A...B or A...")
	flags.StringArrayVar(&f.with, "with", nil, "compare with a variant under these `settings`: KEY=VALUE and flags of go build (repeatable)")
	flags.StringArrayVar(&f.pairs, "pair", nil, "compare two functions of one package, as `OLD=NEW` (repeatable)")
	flags.StringVar(&f.function, "func", "", "only the functions that match this `regexp`, as Parse or Decimal.Add")
	flags.StringVar(&f.tags, "tags", "", "build `tags`, as in go test")
	flags.DurationVar(&f.budget, "budget", 0, "CPU time to search on each core, in all packages together (default 20s, or 10s once it finds no new code)")
	flags.Var(&f.programs, "programs", "try so many programs on each core, however long they take, in place of --budget")
	flags.BoolVar(&f.tests, "tests", true, "run the packages' own tests first")
	flags.BoolVar(&f.races, "races", true, "look for new data races too")
	flags.BoolVar(&f.strict, "strict", false, "exit 4 if any of the change is unchecked")
	flags.BoolVar(&f.unsafe, "unconfined", false, "make the calls without a wall: made-up arguments may then reach files and the network")
	flags.StringArrayVar(&f.accept, "accept", nil, "a difference in a function that matches this `regexp` fails nothing (repeatable)")
	flags.StringVar(&f.config, "config", "", "the policy `file` (default: the nearest "+policy.FileName+")")
	flags.BoolVar(&f.markdown, "markdown", false, "print the result for a pull request")
	cmd.RegisterFlagCompletionFunc("against", completeRevision)
	cmd.MarkFlagsMutuallyExclusive("against", "with", "pair")
	cmd.MarkFlagsMutuallyExclusive("budget", "programs")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

var pairSyntax = lazy.Compile(`^([\pL_][\pL\pN_]*)=([\pL_][\pL\pN_]*)$`)

func (f *differentialFlags) request(changed func(string) bool) (r *verify.Request, err error) {
	r = &verify.Request{Budget: f.budget, MostPrograms: int64(f.programs), Tests: f.tests, Races: f.races, Unconfined: f.unsafe}
	switch {
	case !changed("against") && f.with == nil && f.pairs == nil:
		return nil, usagef("say what to compare the packages with: --against REVISION, --with SETTINGS or --pair OLD=NEW")
	case f.budget <= 0 && changed("budget"):
		return nil, usagef("--budget must be more than 0")
	}
	if _, err := revision.ParseSpec(f.against); err != nil && changed("against") {
		return nil, usagef("--against: %v", err)
	}
	for _, pair := range f.pairs {
		names := pairSyntax.FindStringSubmatch(pair)
		if names == nil || names[1] == names[2] {
			return nil, usagef("--pair %s: expected two functions of the package, as SumSlow=SumFast", pair)
		}
		r.Pairs = append(r.Pairs, names[1:])
	}
	if f.function != "" {
		r.Func, err = regexp.Compile(f.function)
	}
	if err != nil {
		return nil, usagef("--func: %v", err)
	}
	r.Policy, err = (&policyFlags{accept: f.accept, config: f.config}).policy(changed, nil)
	return r, err
}

// runPackages is petri verify for those that some patterns name.
func (f *verifyFlags) runPackages(ctx context.Context, patterns []string, changed func(string) bool) error {
	progress := newMeter()
	defer progress.clear()
	r, err := f.differential.request(changed)
	if err != nil {
		return err
	}
	r.Seed = f.seed
	r.Timeout = f.timeout
	r.Out = f.dir
	options := f.differential.options(patterns, 0, progress.show)
	options.With, err = parseVariants(f.differential.with)
	if err != nil {
		return err
	}
	v, d, err := compareResults(ctx, r, options)
	progress.clear()
	if err != nil {
		return err
	}
	err = printVerification(resultFlags{f.output, f.differential.markdown}, r.Out, v, d)
	if err == nil && f.differential.strict && len(v.Unchecked) > 0 {
		return fmt.Errorf("%w: some of the change is unchecked", gate.ErrUndecided)
	}
	return err
}

// printVerification also saves it, if the run has a folder. It returns what fails the run, if anything does.
func printVerification(out resultFlags, dir string, v *record.Verification, d human.Document) error {
	unprinted := out.print(v, d)
	if dir != "" {
		if err := (record.SavedVerification{Command: d.Command, Conditions: d.Conditions, Verification: *v}).Save(dir); err != nil {
			notef("%v", err)
		}
	}
	annotate(findings.Annotations(v) + unchecked.Annotations(v.Unchecked))
	if v.Fails() {
		return errors.New(d.Headline)
	}
	return unprinted
}

// compareResults gives a request its cores, its scratch folder and any trailers of the range.
func compareResults(ctx context.Context, r *verify.Request, o gotest.Options) (*record.Verification, human.Document, error) {
	var d human.Document
	scratch, err := disk.NewScratch()
	if err != nil {
		return nil, d, err
	}
	defer scratch.Remove()
	o.SameTests = false
	project, err := project.Open(ctx, o.Options, scratch, r.Out)
	if err != nil {
		return nil, d, err
	}
	if len(project.Paths) == 0 {
		return nil, d, fmt.Errorf("%s matches no package", strings.Join(o.Patterns, " "))
	}
	var warnings []string
	if project.Range != nil {
		r.Policy.Accept = slices.Concat(r.Policy.Accept, project.Range.Accepted)
		r.Policy, _ = policy.New(r.Policy.Policy) // the range has checked its patterns
		warnings = slices.DeleteFunc([]string{project.Range.Note}, func(note string) bool { return note == "" })
	}
	r.Cores = runtime.GOMAXPROCS(0)
	r.Scratch = scratch
	r.Progress = o.Progress
	v, err := r.Run(ctx, project)
	d = findings.Document(v)
	d.Command, d.Warnings = commandLine(), slices.Concat(warnings, project.Warnings)
	if len(project.Sides) == 2 { // otherwise the command says it best
		d.Conditions = []string{project.Sides[0].Name + " (old) against " + project.Sides[1].Name + " (new)"}
	}
	return v, d, err
}
