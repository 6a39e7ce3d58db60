package gotest

import (
	"context"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/harness"
	"example.com/petri/cmd/petri/internal/lab/linediff"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Counting returns the benchmark in a binary that counts statements, which is built once.
func (b *Benchmark) Counting(ctx context.Context, deep bool) (*Benchmark, error) {
	if b.Pkg.counters == nil {
		b.Pkg.counters = map[bool]*build.Program{}
	}
	if b.Pkg.counters[true] != nil {
		deep = true
	}
	if b.Pkg.counters[deep] == nil {
		program, err := b.Side.CountingTests(ctx, b.Pkg.Package, deep)
		if err != nil {
			return nil, fmt.Errorf("cannot build %s in %s to count its statements:\n%w", b.Pkg.Twin, b.Side.Name, err)
		}
		b.Pkg.counters[deep] = program
	}
	counter := *b
	counter.Program = b.Pkg.counters[deep]
	return &counter, nil
}

// Count runs a counting benchmark.
func (b *Benchmark) Count(ctx context.Context, runs int) (harness.Count, race.Taken, error) {
	report := b.Path + ".counts"
	defer os.Remove(report)
	in := b.invocation(runs)
	in.time = times(runs)
	in.flags = []string{fmt.Sprint("-test.count=", harness.Repeats)}
	// A collection empties every sync.Pool, at a moment that differs from run to run.
	in.env = []string{harness.CountInto(report), "GOGC=off", "GOMEMLIMIT=2GiB"}
	in.limit = 4 * max(in.limit, 1) // it runs twice, and counting slows it
	taken, err := b.takeBy(ctx, in)
	if err != nil {
		return harness.Count{}, taken, err
	}
	text, _ := os.ReadFile(report)
	c, err := harness.ReadCount(string(text), goName(b.Name))
	if err != nil {
		return c, taken, &record.Failure{Status: record.Failed, Detail: err.Error()}
	}
	taken.Sample = record.Sample{Runs: runs, Values: []record.Value{{Amount: c.PerOperation(), Unit: record.Work}}}
	return c, taken, nil
}

// RunsToCount is a power of two, and goes by counts wherever it can, so that the
// same code gets the same number.
func (b *Benchmark) RunsToCount(ctx context.Context) (int, error) {
	const fewest, most = 2, 1 << 14
	const mostStatements, mostStops, mostTime = 1 << 20, 512, 100e6
	probe, _, err := b.Count(ctx, fewest)
	if err != nil {
		return 0, err
	}
	ns, _ := b.InSuite.Value(record.Time)
	stops := float64(probe.Stops-1) / fewest
	runs := min(most, mostStatements/probe.PerOperation(), mostStops/stops, mostTime/ns)
	return 1 << (bits.Len(uint(max(runs, fewest))) - 1), nil
}

// addCounters gives each row that is gated on work an arm that counts it. All sides
// of a benchmark get the same number of operations.
func (s *Subject) addCounters(ctx context.Context) error {
	var rows []*record.Row
	for _, f := range s.entry.Fields {
		rows = append(rows, f.Rows...)
	}
	rows = slices.DeleteFunc(rows, func(row *record.Row) bool {
		return row.Failure != nil || !s.entry.Policy.For(s.benchmarks[row].id()).Gates(record.Work)
	})
	s.Progress(race.Progress{Phase: "building to count statements, which takes longest the first time"})
	s.buildCounters(ctx, rows)
	runs := map[record.ID]int{}
	for _, row := range rows {
		s.Progress(race.Progress{Phase: "sizing the counts", Detail: row.Title()})
		b, err := s.benchmarks[row].Counting(ctx, true)
		if err != nil {
			return err
		}
		own, err := b.RunsToCount(ctx)
		if failure, failed := err.(*record.Failure); failed {
			row.Failure = failure
			continue
		}
		if err != nil {
			return err
		}
		if known, ok := runs[b.id()]; !ok || own < known {
			runs[b.id()] = own
		}
		s.fields[b.Side].Attach(record.Counts, &race.Arm{
			Row: row, Kind: race.Uncounted,
			Take: func(ctx context.Context, _ int) (race.Taken, error) {
				c, taken, err := b.Count(ctx, runs[b.id()])
				if err == nil && b.Side == s.Sides[0] {
					s.noteRun(b, c)
				}
				return taken, err
			},
		})
	}
	return nil
}

// buildCounters builds the sides at once. What fails is tried again, and reported, later.
func (s *Subject) buildCounters(ctx context.Context, rows []*record.Row) {
	var sides sync.WaitGroup
	for _, side := range s.Sides {
		sides.Go(func() {
			var err error
			for i := 0; i < len(rows) && err == nil; i++ {
				if b := s.benchmarks[rows[i]]; b.Side == side {
					_, err = b.Counting(ctx, true)
				}
			}
		})
	}
	sides.Wait()
}

// noteRun remembers the blocks that a benchmark ran, by their file from the root.
func (s *Subject) noteRun(b *Benchmark, c harness.Count) {
	if len(c.Blocks) == 0 {
		s.entry.Newest().Warn("%s executes no statement outside the test files, so its work says nothing", b.id().Name)
	}
	folders := b.Pkg.Folders()
	for block := range c.Blocks {
		if file := b.Side.Relative(filepath.Join(folders[block.Package], block.File)); file != "" {
			if s.ran[file] == nil {
				s.ran[file] = map[harness.Block]bool{}
			}
			s.ran[file][block] = true
		}
	}
}

// Lines follows a file from the old side to the new.
func (p *Project) Lines(file string) *linediff.Map {
	if p.diffs == nil {
		p.diffs = map[string]*linediff.Map{}
	}
	if p.diffs[file] == nil {
		read := func(side *Side) []string { return linediff.Read(filepath.Join(side.Root(), file)) }
		p.diffs[file] = linediff.Match(read(p.Sides[1]), read(p.Sides[0]))
	}
	return p.diffs[file]
}

// notRun lists the changed statements that no counted benchmark has executed.
func (s *Subject) notRun() (spans []record.Span) {
	for _, file := range s.Changes {
		if filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || strings.Contains("/"+file, "/testdata/") {
			continue
		}
		joins := false // whether the statement before was listed too
		for _, statement := range harness.Statements(filepath.Join(s.Sides[0].Root(), file)) {
			listed := false
			for line := statement.Start.Line; line <= statement.End.Line; line++ {
				listed = listed || s.Lines(file).Changed(line)
			}
			for block := range s.ran[file] {
				listed = listed && !block.Holds(statement)
			}
			if listed && !joins {
				spans = append(spans, record.Span{File: file, First: statement.Start.Line})
			}
			if listed {
				spans[len(spans)-1].Last = statement.End.Line
			}
			joins = listed
		}
	}
	return spans
}
