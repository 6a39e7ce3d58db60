package gotest

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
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

var notInIdentifier = lazy.Compile(`[^\pL\pN]+`)

// Name gives a written benchmark one that no file or test in a folder has, so that it can be copied there.
// It ends in a checksum of some text, so that another run's has another, and go takes it for no system's.
func Name(dir, subject, text string) string {
	entries, _ := os.ReadDir(dir)
	for sum := crc32.ChecksumIEEE([]byte(text)); ; sum++ {
		name := fmt.Sprintf("Petri_%.40s_%06x", notInIdentifier.ReplaceAllString(subject, ""), sum%(1<<24))
		if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), FileOf(name)) }) {
			return name
		}
	}
}

// FileOf is the name of a written benchmark's file.
func FileOf(name string) string { return strings.ToLower(name) + "_test.go" }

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
		var found []*Benchmark
		if err == nil {
			found, _, err = own.binaryOf(pkg, s.Cores[0]).discover(ctx, nil)
		}
		for _, b := range found {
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

// ID is that of the benchmark's row.
func (b *Benchmark) ID() record.ID { return b.id() }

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

// Ratio is that of the new side's least amount of a unit to the old one's. It is no verdict.
// A time gets a few more short runs, for as long as the ratio is over a bound.
func (p Pair) Ratio(ctx context.Context, unit string, bound float64) float64 {
	const mostRounds = 5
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
	return ratio()
}
