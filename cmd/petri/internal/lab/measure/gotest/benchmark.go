package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Benchmark is one that a binary has, or a sub-benchmark.
type Benchmark struct {
	binary
	// Name has neither "Benchmark" nor the number of CPUs. It is "" for a failure
	// that belongs to the whole package.
	Name string
	// Title is set if it stands for a test.
	Title   string
	failure *record.Failure

	// InSuite is a short sample from a run of the whole suite, in which earlier came before it.
	InSuite record.Sample
	earlier []string
	survey  *survey
	// touched is set if it may run code that the sides differ in, and urgent if it is seen to.
	touched, urgent bool
	// source is its test code.
	source string
	// Window is set if its statements are counted for the race.
	Window   Window
	parallel bool
	// batched is set if it is to share its processes with the other rows.
	batched bool
	// whole is set if it is no benchmark, but one run of a program.
	whole *wholeRun
	// after are those that have to run first, if it cannot run alone, and dependence says why.
	after      []string
	dependence string
	triedAlone bool
	// known is a short sample of it alone, if one was taken.
	known *race.Taken
	// shapes are those of a run of one operation, and of more.
	shapes [2]harness.Shape
	// firstTwo are the notes on a run of two operations, if one was needed.
	firstTwo *harness.Notes
	// allocatesNothing is set if that was so in its latest run of several operations.
	allocatesNothing bool
}

// ID is that of the benchmark's row.
func (b *Benchmark) ID() record.ID {
	if b.Name == "" {
		return record.ID{Package: b.Pkg.Twin, Name: record.WholePackage}
	}
	return record.ID{Package: b.Pkg.Twin, Name: record.WithCores(b.Name, b.Cores)}
}

// bare is the name of func Benchmark, which would otherwise have none.
const bare = "Benchmark"

// goName and ownName turn a name into that of go test, and back.
func goName(name string) string {
	if name == bare {
		return name
	}
	return "Benchmark" + name
}

func ownName(goName string) string { return cmp.Or(strings.TrimPrefix(goName, "Benchmark"), bare) }

// Pattern is the -bench that chooses this benchmark alone.
func (b *Benchmark) Pattern() string { return exactly(b.Name) }

// function is the name of the top-level benchmark, less "Benchmark".
func function(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return cmp.Or(top, bare)
}

// invocation runs the benchmark so many times. Those that it needs before it may
// be far slower, so then all get the same time.
func (b *Benchmark) invocation(runs int) invocation {
	in := invocation{bench: exactly(b.Name), skip: []string{below(b.Name)}, time: times(runs)}
	if bytes, _ := b.InSuite.Value(record.Bytes); runs > 1 {
		in.env = append(in.env, harness.WarmHeap(bytes*float64(runs)))
	}
	if b.after == nil {
		return in
	}
	in.limit = 1 + len(b.after)
	for _, name := range b.after {
		in.bench += "|" + exactly(name)
	}
	if ns, _ := b.InSuite.Value(record.Time); runs > 1 {
		in.time = time.Duration(max(1, ns*float64(runs))).String()
	}
	return in
}

// Take returns one sample. Whatever is the benchmark's fault is a *record.Failure.
func (b *Benchmark) Take(ctx context.Context, runs int) (race.Taken, error) {
	if b.whole != nil {
		return b.takeWhole(ctx, runs)
	}
	taken, notes, err := b.takeNotes(ctx, runs)
	if notes != nil {
		b.refine(&taken.Sample, *notes)
	}
	return taken, err
}

// takeNotes gives no notes without the harness.
func (b *Benchmark) takeNotes(ctx context.Context, runs int, env ...string) (race.Taken, *harness.Notes, error) {
	shape := &b.shapes[min(runs, 2)-1]
	in := b.invocation(runs)
	file := b.suite.tempFile("notes")
	defer os.Remove(file)
	var said child.Tail
	if b.Pkg.Overlay.Wall != nil { // it may open no file
		in.stderr = &said
		env = append(env, harness.NotesInto("-"))
	}
	in.env = slices.Concat(in.env, []string{harness.NotesInto(file), shape.Setting()}, env)
	taken, err := b.takeBy(ctx, in)
	if b.after == nil && err == nil {
		taken.Runs = runs // what it printed last may have run into the count
	}
	text, _ := os.ReadFile(file)
	notes, found := harness.ReadNotes(string(text)+said.String(), goName(b.Name))
	if err != nil || !found {
		return taken, nil, err
	}
	*shape = notes.Shape
	b.allocatesNothing = runs > 1 && notes.Allocs == 0
	taken.Load = notes.Load
	return taken, &notes, nil
}

var tempFiles atomic.Int64

// tempFile has a name of the same length every time, since the environment's length moves the stack.
func (s *Suite) tempFile(kind string) string {
	return filepath.Join(s.scratch.Dir, fmt.Sprintf("%s-%09d", kind, tempFiles.Add(1)))
}

// TakeWith gives the process more flags and variables, and returns its sample as go test prints it.
func (b *Benchmark) TakeWith(ctx context.Context, runs int, flags []string, env ...string) (race.Taken, error) {
	in := b.invocation(runs)
	in.flags = flags
	in.env = append(in.env, env...)
	return b.takeBy(ctx, in)
}

func (b *Benchmark) takeBy(ctx context.Context, in invocation) (race.Taken, error) {
	r, usage, err := b.plainly(ctx, in)
	sample := r.samples[b.Name]
	switch {
	case ctx.Err() != nil:
		return race.Taken{}, ctx.Err()
	case r.failed && !errors.Is(err, child.ErrTimeout):
		return race.Taken{}, &record.Failure{Status: record.Failed, Detail: child.Quote("", "%s", r.lastWords())}
	case err != nil:
		return race.Taken{}, failure(err, r.lastWords())
	case sample.Runs == 0:
		return race.Taken{}, b.explainSilence(ctx, in)
	}
	return race.Taken{Sample: sample, Usage: usage}, nil
}

// explainSilence is for a benchmark that gave no result. Only a verbose run tells of a skip.
func (b *Benchmark) explainSilence(ctx context.Context, in invocation) error {
	t, _ := b.verbosely(ctx, in)
	for _, o := range t.outcomes {
		if o.failure != nil && strings.HasPrefix(b.Name+"/", o.name+"/") {
			return o.failure
		}
	}
	return &record.Failure{Status: record.Failed,
		Detail: "it gives no result when it runs alone, as happens if its name differs from run to run"}
}
