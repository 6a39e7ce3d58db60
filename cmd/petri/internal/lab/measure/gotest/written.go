package gotest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Written are the benchmarks that petri has written for one package. Each side has been given them.
type Written struct {
	Old, New  *project.Package
	Workloads []Workload
}

// A Workload is one of them.
type Workload struct {
	// Name is its function's, less "Benchmark", and File the text that the user can keep.
	Name string
	File []byte
	// Source says where it comes from, Function whose cost it is, and Call what it runs.
	Source         record.Source
	Function, Call string
	// Changed is set if a call of the search is of a function that holds the change itself.
	Changed bool
	// Calls is how often one operation repeats that call.
	Calls int
	// Sizes, if there are any, name its sub-benchmarks, as in n=64. Otherwise it has only the one named Loss.
	Sizes []int
	// Gain is the call of a sub-benchmark of that name, on which the same function seems to have become faster, or "".
	Gain string
}

// The sub-benchmarks of a workload from the search.
const Loss, Gain = "loss", "gain"

// A Pair is one benchmark on the two sides.
type Pair struct{ Old, New *Benchmark }

// Try builds some written benchmarks, and runs each for a moment. It returns those that work on both sides, by their names.
func (s *Suite) Try(ctx context.Context, w Written) (map[string]Pair, error) {
	own := *s
	own.Bench = "^BenchmarkPetri_"
	var builds errgroup.Group
	builds.Go(func() error { return w.Old.Build(ctx) })
	builds.Go(func() error { return w.New.Build(ctx) })
	err := builds.Wait()
	pairs := map[string]Pair{}
	for _, pkg := range []*project.Package{w.Old, w.New} {
		var found discovery
		if err == nil {
			found, err = own.binaryOf(pkg, s.Cores[0]).discover(ctx, nil)
		}
		for _, b := range found.benchmarks {
			isWritten := slices.ContainsFunc(w.Workloads, func(w Workload) bool { return w.Name == function(b.Name) })
			if b.failure == nil && isWritten {
				b.touched, b.earlier = true, nil
				pairs[b.Name] = Pair{cmp.Or(pairs[b.Name].Old, b), b}
			}
		}
	}
	maps.DeleteFunc(pairs, func(_ string, p Pair) bool { return p.Old.Pkg != w.Old || p.New.Pkg != w.New })
	return pairs, err
}

// Gate is the subject of a gate on some pairs.
func (s *Suite) Gate(pairs []Pair, e race.Entry) *Subject {
	subject := &Subject{Suite: s, Key: record.DefaultKey}
	subject.begin(e)
	for _, p := range pairs {
		subject.enterRow(p.Old)
		subject.enterRow(p.New)
	}
	return subject
}

// Kept is the bytes that stay alive for each operation, or 0 unless they grow steadily with the operations.
func (b *Benchmark) Kept(ctx context.Context) float64 {
	ns, _ := b.InSuite.Value(record.Time)
	const fewest, most, length = 16, 4096, float64(10 * time.Millisecond)
	runs := int(min(most, length/max(ns, 1)))
	if runs < fewest {
		return 0
	}
	var heaps [3]float64
	for i := range heaps {
		_, notes, err := b.takeNotes(ctx, runs<<i, harness.NoteHeap)
		if err != nil || notes == nil {
			return 0
		}
		heaps[i] = notes.Heap
	}
	const chance = 32 << 10 // the runtime's own may differ by so much
	first, second := heaps[1]-heaps[0], (heaps[2]-heaps[1])/2
	if min(first, second) < chance || second < first/2 {
		return 0
	}
	return second / float64(runs)
}

// Screen sets the new side's least amount of a unit against the old one's. It gives no verdict.
// A time gets a few more short runs, for as long as the ratio is over a bound.
func (p Pair) Screen(ctx context.Context, unit string, bound float64) (times, more float64) {
	const mostRounds = 3
	old, _ := p.Old.InSuite.Value(unit)
	new, _ := p.New.InSuite.Value(unit)
	ratio := func() float64 { return (new + 0.5) / (old + 0.5) } // one allocation where there was none is a large ratio, but not an endless one
	least := func(b *Benchmark, known float64) float64 {
		taken, _ := b.Take(ctx, b.InSuite.Runs)
		if again, ok := taken.Value(unit); ok {
			return min(known, again)
		}
		return known
	}
	for round := 0; unit == record.Time && round < mostRounds && ratio() > bound; round++ {
		old, new = least(p.Old, old), least(p.New, new)
	}
	return ratio(), new - old
}
