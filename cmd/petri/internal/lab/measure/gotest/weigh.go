package gotest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A package's own tests are workloads too. The same tests run on both sides in a binary with counters,
// and one whose cost has grown is written down as a benchmark. That only nominates it: a race decides.

// A Test is one, or a subtest, that has passed on both sides.
type Test struct {
	// Name is as go test gives it. Function is the first changed one that it runs, or else its own.
	Name, Function string
	Old, New       harness.Weight
}

// Growth is the most that any of its costs has been multiplied by, where that is large enough to be no chance.
func (t Test) Growth() float64 {
	growth := func(old, new, leastLoss float64) float64 {
		if new-old < leastLoss {
			return 1
		}
		return new / max(old, leastLoss/4)
	}
	// A single reading of the clock may be off by half.
	byTime := growth(t.Old.Nanoseconds, t.New.Nanoseconds, 20_000) / 1.5
	return max(byTime, growth(t.Old.Blocks, t.New.Blocks, 400), growth(t.Old.Allocs, t.New.Allocs, 3), growth(t.Old.Bytes, t.New.Bytes, 1024))
}

// A Weighing is that of one package's tests.
type Weighing struct {
	Tests []Test
	// old has been given the new side's tests, if they build there.
	old, new *project.Package
}

// Weigh runs the tests that may lead to the change. Those that pass on both sides are evidence of speed.
func (s *Subject) Weigh(ctx context.Context, t project.Twin, limit time.Duration) (w Weighing, err error) {
	w.old, w.new = t.Old, t.New
	tests := change.TestsOf(t.New.Package)
	edit := s.Change.EditOf(t.Old.Package, t.New.Package)
	names := slices.DeleteFunc(tests.Functions("Test"), func(name string) bool { return name == "TestMain" || !edit.Touches(name) })
	if len(names) == 0 {
		return w, nil
	}
	s.Progress(race.Progress{Phase: "weighing the tests", Detail: t.Path})
	var builds errgroup.Group
	builds.Go(func() error {
		_, err := t.New.Counting(ctx, false)
		return err
	})
	w.old = t.Old.WithTestsOf(t.New)
	if _, err = w.old.Counting(ctx, false); err != nil && w.old != t.Old {
		w.old = t.Old
		before := change.TestsOf(t.Old.Package)
		names = slices.DeleteFunc(names, func(name string) bool { return before.Source(name) != tests.Source(name) })
		_, err = w.old.Counting(ctx, false)
	}
	if err = cmp.Or(builds.Wait(), err); err != nil || len(names) == 0 {
		return w, err
	}
	// Names lead nearly everywhere, so one run finds the tests that do get to the change. Only those are weighed.
	var running []string
	for _, pkg := range []*project.Package{w.new, w.old} {
		if !s.Change.Needs(s.sideOf(pkg.Side)) {
			continue
		}
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(running, name) })
		_, counts := s.weighSide(ctx, pkg, names, 1, limit/2)
		for _, name := range names {
			if counts[name] != nil && s.Change.FirstRunBy(pkg.Statements(s.sideOf(pkg.Side), counts[name][0]), t.New.Package, name) != nil {
				running = append(running, name)
			}
		}
	}
	names = running
	// The first of two runs also fills caches.
	oldWeights, oldCounts := s.weighSide(ctx, w.old, names, 2, limit/3)
	newWeights, newCounts := s.weighSide(ctx, w.new, names, 2, limit/3)
	functions := map[string]string{}
	for _, name := range names {
		if oldCounts[name] != nil && newCounts[name] != nil {
			ran := slices.Concat(w.old.Statements(change.Old, oldCounts[name][0]), w.new.Statements(change.New, newCounts[name][0]))
			if part := s.Change.FirstRunBy(ran, t.New.Package, name); part != nil && part.Function {
				functions[name] = part.Name
			} else if part != nil {
				functions[name] = name
			}
			s.account.Ran(ran...)
			s.account.RanTest(t.New.Package, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(newWeights)) {
		top, _, _ := strings.Cut(name, "/")
		if old, ok := oldWeights[name]; ok && functions[top] != "" {
			w.Tests = append(w.Tests, Test{name, functions[top], old, newWeights[name]})
		}
	}
	return w, ctx.Err()
}

// weighSide runs some tests so many times, if there is time. A test that fails or is cut off has no weight.
func (s *Suite) weighSide(ctx context.Context, pkg *project.Package, names []string, runs int, limit time.Duration) (map[string]harness.Weight, map[string][]count.Count) {
	if len(names) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	b := s.binaryOf(pkg, s.Cores[0])
	b.Program, _ = pkg.Counting(ctx, false) // it has been built
	notes := s.tempFile("notes")
	defer os.Remove(notes)
	counts, _ := b.reportOf(func(env []string) error {
		flags := []string{"-test.run=^(" + strings.Join(names, "|") + ")$", fmt.Sprint("-test.count=", runs)}
		_, err := b.run(ctx, invocation{time: times(1), flags: flags, env: append(env, harness.WeighTests, harness.NotesInto(notes))}, io.Discard, io.Discard)
		return err
	})
	text, _ := os.ReadFile(notes)
	return harness.ReadWeights(string(text)), counts
}

// Write makes benchmarks of some of its tests.
func (w Weighing) Write(tests []Test) (written Written) {
	files := map[string][]byte{}
	for _, t := range tests {
		name := Name(w.new.Dir, t.Name, t.Name)
		file := testBenchmark(w.new, name, t.Name)
		files[FileOf(name)] = file
		written.Workloads = append(written.Workloads, Workload{Name: name, File: file, Source: record.FromTest, Function: t.Function, Call: t.Name, Calls: 1})
	}
	written.Old, written.New = w.old.With(project.Overlay{Files: files}), w.new.With(project.Overlay{Files: files})
	return written
}

// withTest returns a package that also has a benchmark of one of its tests, or nil if it lacks that.
func withTest(pkg *project.Package, test string) *project.Package {
	top, _, _ := strings.Cut(test, "/")
	if pkg == nil || change.TestsOf(pkg.Package).Count(top) == 0 {
		return nil
	}
	name := Name(pkg.Dir, test, test)
	return pkg.With(project.Overlay{Files: map[string][]byte{FileOf(name): testBenchmark(pkg, name, test)}})
}

// EachTest is Each for one test or subtest, by its full name, in place of benchmarks.
func (s *Suite) EachTest(ctx context.Context, test string, use func(sides []*Benchmark) error) error {
	own, used := *s, false
	own.Bench = "^BenchmarkPetri_"
	for _, path := range s.Paths {
		var sides []*Benchmark
		for _, side := range slices.Backward(s.Sides) {
			pkg := withTest(side.Package(path), test)
			if pkg == nil {
				break
			}
			err := pkg.Build(ctx)
			if err != nil {
				return err
			}
			d, err := own.binaryOf(pkg, s.Cores[0]).discover(ctx, nil)
			found := d.benchmarks
			at := slices.IndexFunc(found, func(b *Benchmark) bool { return b.Name == "" || b.Name == Name(pkg.Dir, test, test) })
			if err != nil || at < 0 {
				return cmp.Or(err, fmt.Errorf("%s did not run in %s", test, side.Name))
			}
			if found[at].failure != nil {
				return fmt.Errorf("%s cannot be run again and again in %s: %w", test, side.Name, found[at].failure)
			}
			found[at].Title = test
			sides = append(sides, found[at])
		}
		if sides != nil {
			used = true
			if err := use(sides); err != nil {
				return err
			}
		}
	}
	if !used {
		return fmt.Errorf("%s has no test %s", strings.Join(s.Patterns, " "), test)
	}
	return nil
}

const testBenchmarkSource = `// This runs %[1]s as a benchmark.

package %[2]s

import (
	"flag"
	"testing"
)

func Benchmark%[3]s(b *testing.B) {
	// Package testing chooses subtests by the flag -run, one level at a time.
	levels := %#[4]v
	found := false
	choose := func(level, name string) (bool, error) {
		found = found || level == %[7]q && levels[level] == name
		return levels[level] == name, nil
	}
	for name, value := range map[string]string{"test.run": %[5]q, "test.count": "1"} {
		defer flag.Set(name, flag.Lookup(name).Value.String())
		flag.Set(name, value)
	}
	tests := []testing.InternalTest{{Name: %[6]q, F: %[6]s}}
	b.ReportAllocs()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		if !testing.RunTests(choose, tests) || !found {
			b.Fatal("the test fails, or has no such subtest")
		}
	}
}
`

func testBenchmark(pkg *project.Package, name, test string) []byte {
	path := strings.Split(test, "/")
	levels := map[string]string{}
	var run []string
	for i, name := range path {
		run = append(run, strconv.Itoa(i))
		levels[run[i]] = name
	}
	clause := pkg.Name
	if change.TestsOf(&build.Package{Dir: pkg.Dir, TestGoFiles: pkg.TestGoFiles}).Count(path[0]) == 0 {
		clause += "_test"
	}
	return fmt.Appendf(nil, testBenchmarkSource, strconv.Quote(test), clause, name, levels, strings.Join(run, "/"), path[0], run[len(run)-1])
}
