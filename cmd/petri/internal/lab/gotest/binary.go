package gotest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A binary is one side's tests of one package.
type binary struct {
	*build.Program
	pkg     *build.Package
	options Options
}

// run starts one process. It has one CPU count, since with several the first
// sample of a b.Loop benchmark runs on the wrong one.
func (b binary) run(ctx context.Context, pattern string, runs int, flags ...string) (*transcript, error) {
	t := &transcript{}
	argv := []string{
		b.Path, "-test.run=^$", "-test.bench=" + pattern, fmt.Sprintf("-test.benchtime=%dx", runs),
		"-test.benchmem", "-test.v=test2json", "-test.paniconexit0", fmt.Sprint("-test.cpu=", b.options.Cores),
	}
	_, err := child.Command{
		Argv: slices.Concat(argv, flags), Dir: b.pkg.Dir, Env: []string{fmt.Sprint("GOMAXPROCS=", b.options.Cores)},
		Stdout: t, Stderr: t, Limit: b.options.Limit,
	}.Run(ctx)
	return t, err
}

// exactly is the pattern for one benchmark, where "flat" would also match "flat2".
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta("Benchmark"+name), "/", "$/^") + "$"
}

func failure(t *transcript, err error) *record.Failure {
	event := err.Error()
	if errors.Is(err, child.ErrTimeout) {
		event += " (--timeout)"
	}
	return &record.Failure{Status: record.Failed, Detail: quote(event, t.lastWords())}
}

// sample takes one sample of a benchmark. Whatever is its fault is a *record.Failure.
func (b binary) sample(ctx context.Context, name string, runs int, flags ...string) (record.Sample, error) {
	t, err := b.run(ctx, exactly(name), runs, flags...)
	if ctx.Err() != nil {
		return record.Sample{}, ctx.Err()
	}
	result := ""
	for _, o := range t.outcomes {
		if o.failure.Fatal() || o.failure != nil && o.name == name {
			return record.Sample{}, o.failure
		}
		if o.name == name {
			result = o.result
		}
	}
	if err == nil && result == "" {
		err = errors.New("it gives no result when it runs alone, as happens if its name differs from run to run")
	}
	if err != nil {
		return record.Sample{}, failure(t, err)
	}
	run, err := record.Decode(name, []byte("BenchmarkIt "+result))
	if err != nil || len(run.Rows) == 0 {
		return record.Sample{}, &record.Failure{Status: record.Failed,
			Detail: fmt.Sprintf("cannot read its result %q", result)}
	}
	return run.Rows[0].Samples[0], nil
}

// addTraits reads Unit lines into a run.
func addTraits(run *record.Run, units []string) {
	read, err := record.Decode("units", []byte(strings.Join(units, "\n")))
	if err != nil {
		return
	}
	maps.Copy(read.Traits, run.Traits)
	run.Traits = read.Traits
}
