package gotest

import (
	"context"
	"math/bits"
	"os"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Counting returns the benchmark in a binary that counts statements, which is built once.
func (b *Benchmark) Counting(ctx context.Context, deep bool) (*Benchmark, error) {
	program, err := b.Pkg.Counting(ctx, deep)
	counter := *b
	counter.Program = program
	return &counter, err
}

// reportOf has run start a process with more variables, and returns what that has counted.
func (b binary) reportOf(run func(env []string) error) (map[string][]count.Count, error) {
	report := b.suite.tempFile("counts")
	defer os.Remove(report)
	// A collection empties every sync.Pool, at a moment that differs from run to run.
	err := run([]string{harness.CountInto(report), "GOGC=off", "GOMEMLIMIT=2GiB"})
	text, _ := os.ReadFile(report)
	return count.Read(string(text)), err
}

// countCalls runs one process of a counting benchmark. One that loops on b.N is first called with 1.
func (b *Benchmark) countCalls(ctx context.Context, runs int) (calls []count.Count, taken race.Taken, err error) {
	report, err := b.reportOf(func(env []string) (err error) {
		in := b.invocation(runs)
		in.time = times(runs)
		in.env = env
		in.limit = countersCost * max(in.limit, 1)
		taken, err = b.takeBy(ctx, in)
		return err
	})
	calls = report[goName(b.Name)]
	if err == nil && calls == nil {
		err = &record.Failure{Status: record.Failed, Detail: count.ErrNoReport.Error()}
	}
	return calls, taken, err
}

// A Window is the operations to count: so many Runs, after as many that warm up.
type Window struct {
	Runs int
	// Whole has no warm-up, and takes in whatever go test would time. It is for operations so slow
	// that go test, too, makes only a few.
	Whole bool
	// fewest are the runs below which nothing is counted at all.
	fewest int
}

// Shared is the window for two sides of one benchmark.
func (w Window) Shared(other Window) Window {
	fewest := max(w.fewest, other.fewest)
	return Window{Runs: max(min(w.Runs, other.Runs), fewest), Whole: w.Whole || other.Whole, fewest: fewest}
}

// Count runs a counting benchmark.
func (b *Benchmark) Count(ctx context.Context, w Window) (c count.Count, taken race.Taken, err error) {
	calls, taken, err := b.countCalls(ctx, w.Runs)
	if err != nil {
		return c, taken, err
	}
	c = calls[len(calls)-1]
	if !w.Whole {
		first := taken.Wall
		calls, taken, err = b.countCalls(ctx, 2*w.Runs)
		if err != nil {
			return c, taken, err
		}
		taken.Wall += first
		c = lastBeyond(append([]count.Count{c}, calls[len(calls)-1]))
	}
	taken.Sample = record.Sample{Runs: w.Runs, Values: []record.Value{{Amount: c.PerOperation(), Unit: record.Work}}}
	return c, taken, nil
}

// lastBeyond is the last call, less the one before it if that was shorter.
func lastBeyond(calls []count.Count) count.Count {
	last, before := calls[len(calls)-1], calls[max(0, len(calls)-2)]
	if before.Operations >= last.Operations {
		return last
	}
	return last.Beyond(before)
}

// WindowFor sizes that of a counting benchmark whose plain operations take so many nanoseconds. Its runs are
// a power of two. They go by counts wherever they can, so that the same code gets the same number.
func (b *Benchmark) WindowFor(ctx context.Context, ns float64) (Window, error) {
	const slow, fewWhole = float64(125 * time.Millisecond), float64(time.Second / 2)
	if ns >= slow {
		return Window{Runs: int(max(1, fewWhole/ns)), Whole: true}, nil
	}
	probe, fewest, err := b.probe(ctx)
	if err != nil {
		return Window{}, err
	}
	const most, mostStatements, mostStops, mostTime = 1 << 14, 1 << 20, 512, float64(50 * time.Millisecond)
	// Inputs often take turns, and so many runs meet them all.
	const turns = 16
	// No core executes more in a nanosecond, so a probe with more has met a cold start.
	const fastest = 8
	byStatements := max(turns, mostStatements/min(probe.PerOperation(), fastest*ns))
	stops := float64(max(probe.Stops, 0)) / float64(probe.Operations)
	runs := min(most, byStatements, mostStops/stops, mostTime/ns)
	return Window{Runs: max(fewest, 1<<(bits.Len(uint(max(runs, 2)))-1)), fewest: fewest}, nil
}

// probe counts a few operations. A benchmark may work in batches, and do nothing until b.N has come to
// one, so it also returns the fewest runs that are needed, or 0.
func (b *Benchmark) probe(ctx context.Context) (c count.Count, fewest int, err error) {
	const first, most, longest = 2, 1 << 16, float64(time.Millisecond)
	for runs := first; ; runs *= 2 {
		calls, taken, err := b.countCalls(ctx, runs)
		if err != nil {
			return c, 0, err
		}
		c = lastBeyond(calls)
		ns, _ := taken.Value(record.Time)
		switch counted := c.PerOperation() > 0; {
		case counted && runs > first:
			return c, runs, nil
		case counted || runs == most || ns*float64(runs) > longest:
			return c, 0, nil
		}
	}
}
