package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A binary is one side's tests of one package, on one number of CPUs. With
// several in a process, the first sample of a b.Loop benchmark runs on the wrong one.
type binary struct {
	*build.Program
	Side  *project.Side
	Pkg   *project.Package
	Cores int
	suite *Suite
}

// An invocation is what one process is asked to do.
type invocation struct {
	// bench, skip and time are as go test's -bench, -skip and -benchtime.
	bench, time string
	skip        []string
	flags, env  []string
	// limit is how many times the usual limit it may take, if more than once.
	limit int
	// stderr, if it is set, gets that too.
	stderr io.Writer
	// began, if it is set, hears of each benchmark, and how many came before it.
	began func(before int, name string)
}

func times(runs int) string { return fmt.Sprint(runs, "x") }

// procs is the binary's GOMAXPROCS, which a variant may set.
func (b binary) procs() int {
	if own, err := strconv.Atoi(b.Side.Getenv("GOMAXPROCS")); err == nil && own > 0 {
		return own
	}
	return b.Cores
}

func (b binary) run(ctx context.Context, in invocation, stdout, stderr io.Writer) (child.Usage, error) {
	// Whatever the process leaves in its temporary folder goes with it.
	temp, err := disk.Temp()
	if err != nil {
		return child.Usage{}, err
	}
	defer disk.RemoveAll(temp)
	skip := slices.DeleteFunc(append([]string{b.Side.Skip}, in.skip...), func(pattern string) bool { return pattern == "" })
	flags := []string{
		b.Path, "-test.run=^$", "-test.bench=" + in.bench, "-test.benchtime=" + in.time, "-test.benchmem",
		"-test.paniconexit0", fmt.Sprint("-test.cpu=", b.procs()),
	}
	if len(skip) > 0 {
		flags = append(flags, "-test.skip="+strings.Join(skip, "|"))
	}
	env := append(disk.TempSettings(temp), fmt.Sprint("GOMAXPROCS=", b.procs()))
	command := child.Command{
		Argv: slices.Concat(b.Side.Runner, flags, b.Side.TestFlags, in.flags, b.suite.Arguments),
		Dir:  cmp.Or(b.Pkg.RunsIn, b.Pkg.Dir), Env: slices.Concat(env, b.Side.Env, in.env),
		Stdout: stdout, Stderr: stderr, Limit: b.suite.Limit * time.Duration(max(in.limit, 1)),
	}
	if b.Pkg.Overlay.Wall != nil {
		// The wall lets a worker's pipes be used, so nothing else may get their numbers.
		null, err := os.Open(os.DevNull)
		if err != nil {
			return child.Usage{}, err
		}
		defer null.Close()
		command.Files = []*os.File{null, null}
		command.Env = slices.Concat(command.Env, b.Pkg.Overlay.Wall, []string{harness.Confined})
	}
	return command.Run(ctx)
}

// verbosely runs under -test.v=test2json, which says all that happens. No time
// may come from it: testing.Verbose is true, and benchmarks log by that.
func (b binary) verbosely(ctx context.Context, in invocation) (*transcript, error) {
	t := &transcript{began: in.began}
	t.lines.Read = t.readAny
	in.flags = append(in.flags, "-test.v=test2json")
	_, err := b.run(ctx, in, &t.lines, &t.lines)
	return t, err
}

// plainly runs as go test -bench does.
func (b binary) plainly(ctx context.Context, in invocation) (*results, child.Usage, error) {
	r := newResults(b.procs())
	r.began = in.began
	usage, err := b.run(ctx, in, &r.lines, io.MultiWriter(&r.stderr, cmp.Or(in.stderr, io.Discard)))
	return r, usage, err
}

// exactly is the pattern for one benchmark, where "flat" would also match "flat2".
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(goName(name)), "/", "$/^") + "$"
}

// below is the pattern for the names that go on from one. Beside "/users" there
// may be a "/users/export", which the testing package takes for its child.
func below(name string) string { return exactly(name) + "/^" }

func failure(err error, lastWords string) *record.Failure {
	event := err.Error()
	if errors.Is(err, child.ErrTimeout) {
		event += " (--timeout)"
	}
	return &record.Failure{Status: record.Failed, Detail: child.Quote(event, "%s", lastWords)}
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
