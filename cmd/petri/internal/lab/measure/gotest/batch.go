package gotest

// Every process runs its package's TestMain and init functions. If those take seconds, a process for each
// sample would do little else. So one process then runs all the rows that are racing, as go test
// does, and each row takes its sample from the latest. The testing package finds the number of runs itself.

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// From a slowStart on, rows are batched. Each then runs for batchTime, which outlasts a cold start.
const slowStart, batchTime = time.Second, 300 * time.Millisecond

// A batch is the rows of one binary.
type batch struct {
	binary
	// asked has the layout on which each row last wanted a sample. One that has missed a whole layout has ended.
	asked map[string]int
	// needs has the benchmarks that have to run before a row.
	needs map[string][]string
	// samples are those of the latest process that no row has taken yet, and layout is the one that it had.
	samples map[string]race.Taken
	layout  int
}

func (t *batch) isRacing(name string) bool { return t.asked[name] >= t.Layouts-1 }

func (t *batch) take(ctx context.Context, b *Benchmark) (race.Taken, error) {
	if !t.isRacing(b.Name) { // another wave of rows has begun
		for name := range t.asked {
			t.asked[name] = t.Layouts - 1
		}
	}
	t.asked[b.Name] = t.Layouts
	if _, has := t.samples[b.Name]; !has || t.layout != t.Layouts {
		t.run(ctx)
	}
	if taken, has := t.samples[b.Name]; has {
		delete(t.samples, b.Name)
		return taken, nil
	}
	// Only a process of its own shows whose fault that is.
	taken, err := b.Take(ctx, b.batchRuns())
	if err != nil {
		delete(t.asked, b.Name)
	}
	return taken, err
}

func (t *batch) run(ctx context.Context) {
	racing := slices.DeleteFunc(slices.Collect(maps.Keys(t.asked)), func(name string) bool { return !t.isRacing(name) })
	all := slices.Clone(racing)
	for _, name := range racing {
		all = human.Union(all, t.needs[name]...)
	}
	r, usage, err := t.plainly(ctx, invocation{bench: strings.Join(patterns(all), "|"), time: batchTime.String(), limit: len(all)})
	t.samples, t.layout = map[string]race.Taken{}, t.Layouts
	usage.Wall /= time.Duration(len(racing))
	usage.CPU /= time.Duration(len(racing))
	for _, name := range racing {
		if sample := r.samples[name]; err == nil && sample.Runs > 0 {
			t.samples[name] = race.Taken{Sample: sample, Usage: usage}
		}
	}
}

// batchRuns take about as long as a row has in a batch.
func (b *Benchmark) batchRuns() int {
	ns, _ := b.InSuite.Value(record.Time)
	return max(1, int(float64(batchTime)/max(ns, 1)))
}

// wantBatches holds only if all sides are slow to start, since they have to be sampled alike.
func (s *Subject) wantBatches(binaries []binary) bool {
	isQuick := func(b binary) bool { return s.found[b.key()].startUp < slowStart }
	isForced := s.entry.Duets != nil && s.entry.Duets.Forced
	return s.entry.Newest().Setup.Fitted && !isForced && !slices.ContainsFunc(binaries, isQuick)
}

// joinBatch changes how a row's arm takes its samples.
func (s *Subject) joinBatch(b *Benchmark, arm *race.Arm) {
	t := s.batches[b.key()]
	if t == nil {
		t = &batch{binary: b.binary, asked: map[string]int{}, needs: map[string][]string{}}
		s.batches[b.key()] = t
	}
	t.asked[b.Name] = t.Layouts
	arm.Take = func(ctx context.Context, _ int) (race.Taken, error) { return t.take(ctx, b) }
	arm.Apart, arm.ApartRuns = b.Take, b.batchRuns()
	arm.Prepare = func(ctx context.Context) error {
		err := b.tryAlone(ctx)
		t.needs[b.Name] = b.after
		return err
	}
	arm.Kind = race.Uncounted
	arm.NoDuet = "shares a process with the other rows of tests that are slow to start"
}
