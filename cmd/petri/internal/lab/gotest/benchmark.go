package gotest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/harness"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A benchmark is one that a binary has, or a sub-benchmark.
type benchmark struct {
	binary
	// name has neither "Benchmark" nor the number of CPUs. It is "" for a failure
	// that belongs to the whole package.
	name    string
	failure *record.Failure

	// inSuite is a short sample from a run of the whole suite, in which earlier came before it.
	inSuite record.Sample
	earlier []string
	// after are those that have to run first, if it cannot run alone, and dependence says why.
	after      []string
	dependence string
	// known is a short sample of it alone, if one was taken.
	known *race.Taken
}

func (b *benchmark) id() record.ID {
	if b.name == "" {
		return record.ID{Package: b.pkg.Twin, Name: wholePackage}
	}
	return record.ID{Package: b.pkg.Twin, Name: record.WithCores(b.name, b.cores)}
}

// wholePackage names the row of a failure that belongs to no benchmark.
const wholePackage = "(package)"

// function is the name of the top-level benchmark, less "Benchmark".
func function(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// invocation runs the benchmark so many times. Those that it needs before it may
// be far slower, so then all get the same time.
func (b *benchmark) invocation(runs int) invocation {
	in := invocation{bench: exactly(b.name), skip: []string{below(b.name)}, time: times(runs)}
	if bytes, _ := b.inSuite.Value(record.Bytes); runs > 1 {
		in.env = []string{harness.WarmHeap(bytes * float64(runs))}
	}
	if b.after == nil {
		return in
	}
	in.limit = 1 + len(b.after)
	for _, name := range b.after {
		in.bench += "|" + exactly(name)
	}
	if ns, _ := b.inSuite.Value(record.Time); runs > 1 {
		in.time = time.Duration(max(1, ns*float64(runs))).String()
	}
	return in
}

// take returns one sample. Whatever is the benchmark's fault is a *record.Failure.
func (b *benchmark) take(ctx context.Context, runs int) (race.Taken, error) {
	taken, err := b.takeBy(ctx, b.invocation(runs))
	if b.after == nil && err == nil {
		taken.Runs = runs // what it printed last may have run into the count
	}
	return taken, err
}

func (b *benchmark) takeBy(ctx context.Context, in invocation) (race.Taken, error) {
	r, usage, err := b.plainly(ctx, in)
	sample := r.samples[b.name]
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
func (b *benchmark) explainSilence(ctx context.Context, in invocation) error {
	t, _ := b.verbosely(ctx, in)
	for _, o := range t.outcomes {
		if o.failure != nil && strings.HasPrefix(b.name+"/", o.name+"/") {
			return o.failure
		}
	}
	return &record.Failure{Status: record.Failed,
		Detail: "it gives no result when it runs alone, as happens if its name differs from run to run"}
}

// tryAlone finds out whether the benchmark does the same without those before it.
// One that reads what a sibling left would time an empty input, or fail.
func (b *benchmark) tryAlone(ctx context.Context) error {
	if len(b.earlier) == 0 || b.inSuite.Runs == 0 || b.known != nil || b.after != nil {
		return nil
	}
	alone, err := b.take(ctx, b.inSuite.Runs)
	if err == nil && !muchFaster(alone.Sample, b.inSuite) {
		b.known = &alone
		return nil
	}
	// Its own function is the likelier source, and the cheaper.
	siblings := slices.DeleteFunc(slices.Clone(b.earlier), func(name string) bool { return function(name) != function(b.name) })
	var functions []string
	for _, name := range b.earlier[:len(b.earlier)-len(siblings)] {
		functions = append(functions, function(name))
	}
	for _, after := range [][]string{siblings, append(slices.Compact(functions), siblings...)} {
		if len(after) > 0 && b.after == nil {
			b.tryAfter(ctx, after)
		}
	}
	return ctx.Err()
}

// tryAfter settles on some predecessors, if they make the difference every time.
func (b *benchmark) tryAfter(ctx context.Context, after []string) {
	const tries = 3
	follower := *b
	follower.after = after
	for range tries {
		following, err := follower.take(ctx, b.inSuite.Runs)
		if err != nil {
			return
		}
		alone, err := b.take(ctx, following.Runs)
		switch {
		case err != nil:
			follower.dependence = "alone it " + human.FirstLine(err.Error())
		case muchFaster(alone.Sample, following.Sample):
			short, _ := alone.Value(record.Time)
			long, _ := following.Value(record.Time)
			follower.dependence = fmt.Sprintf("alone it takes %s, not %s", human.Time(short), human.Time(long))
		default:
			return
		}
	}
	*b = follower
}

func muchFaster(one, other record.Sample) bool {
	short, _ := one.Value(record.Time)
	long, _ := other.Value(record.Time)
	return 2*short < long
}

// dependenceNote is "" for a benchmark that runs alone.
func (b *benchmark) dependenceNote() string {
	if b.after == nil {
		return ""
	}
	return fmt.Sprintf("%s needs the benchmarks before it, so each sample runs them first, as go test does; %s",
		b.id().Name, b.dependence)
}
