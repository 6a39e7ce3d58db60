package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/why"
)

// Explain notes the changed lines that were not run, and why the worst rows regressed.
func (s *Subject) Explain(ctx context.Context, c gate.Comparison) {
	const mostRows, profiling = 3, 6 * time.Second
	if s.Counting {
		s.entry.Tree.NotRun = s.notRun()
	}
	regressed := slices.DeleteFunc(c.ChangedFirst().Rows, func(row gate.Row) bool {
		return !row.Fails() && !(s.everyChange && row.Lead().Gated)
	})
	if !s.everyChange {
		regressed = regressed[:min(len(regressed), mostRows)]
	}
	if !s.Why {
		return
	}
	pairs := gate.Match(&s.entry.Base.Run, &s.entry.Tree.Run)
	for i, row := range regressed {
		s.Progress(race.Progress{Phase: "finding out why", Done: i, Total: len(regressed), Detail: row.Name})
		pair := pairs[slices.IndexFunc(pairs, func(p gate.Pair) bool { return p.Name == row.Name })]
		x := explaining{Subject: s, row: row, sides: []*benchmark{s.benchmarks[pair.New], s.benchmarks[pair.Old]}}
		pair.New.Why = x.explain(ctx, profiling/time.Duration(min(max(len(regressed), 2), mostRows+1)))
	}
}

// explaining gathers the evidence on one row.
type explaining struct {
	*Subject
	row gate.Row
	// sides are the new and the old.
	sides    []*benchmark
	evidence why.Evidence
	graph    *flame.Study
}

// explain goes on after a part fails, since any other may have the answer.
func (x *explaining) explain(ctx context.Context, profiling time.Duration) *record.Explanation {
	const patience = 2 * time.Minute // for builds without a cache, and for slow benchmarks
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	x.evidence = why.Evidence{Unit: x.row.Lead().Unit, Lines: x.lines, Gain: x.row.Lead().Verdict == gate.Improvement}
	if x.row.New != nil {
		x.evidence.Loss = math.Abs(x.row.New.Median - x.row.Old.Median)
	}
	if !slices.Contains([]string{record.Work, record.Allocs, record.Bytes}, x.evidence.Unit) && x.evidence.Loss > 0 {
		x.evidence.Unit = record.Time // which a rate, too, comes down to
	}
	err := errors.Join(x.gatherWork(ctx), x.gatherMemory(ctx), x.gatherTime(ctx, profiling), x.gatherDecisions(ctx))
	e := &record.Explanation{Findings: why.Explain(x.evidence), Command: x.command()}
	if err != nil {
		e.Failure = human.Shorten(human.FirstLine(err.Error()), 300)
	}
	var drawn flame.Result
	if x.graph != nil && x.entry.Out != "" && drawn.Add(*x.graph, x.entry.Out) == nil {
		e.Graph = filepath.Base(drawn.Files[len(drawn.Files)-1])
	}
	return e
}

// both works on the two sides: at once, if the race has shown that they can run so.
func (x *explaining) both(work func(side int, b *benchmark) error) error {
	var sides errgroup.Group
	if x.row.Sampler != record.Duet {
		sides.SetLimit(1)
	}
	for i, b := range x.sides {
		sides.Go(func() error { return work(i, b) })
	}
	return sides.Wait()
}

func (x *explaining) study(recordings [2]recording, mode string) (s flame.Study, err error) {
	s = newStudy(x.sides)
	s.New, err = x.sides[0].read(recordings[0], mode, x.sides[0].side.Root())
	if err == nil {
		s.Old, err = x.sides[1].read(recordings[1], mode, x.sides[1].side.Root())
	}
	return s, err
}

// lineChanges also keeps the new calls, and the study for the graph if it is of the unit that regressed.
func (x *explaining) lineChanges(recordings [2]recording, mode, unit string) ([]flame.Change, error) {
	s, err := x.study(recordings, mode)
	if err != nil {
		return nil, err
	}
	if mode == "cpu" && (len(s.New.Stacks) == 0 || len(s.Old.Stacks) == 0) { // it only waits
		return nil, nil
	}
	if mode == "cpu" && x.row.New != nil {
		s.New.ScaleTo(x.row.New.Median)
		s.Old.ScaleTo(x.row.Old.Median)
		x.evidence.Calls = s.NewCalls()
	}
	if unit == x.evidence.Unit {
		x.graph = &s
	}
	return s.Lines(), nil
}

func (x *explaining) gatherWork(ctx context.Context) error {
	var counters [2]*benchmark
	var runs [2]int
	err := x.both(func(i int, b *benchmark) (err error) {
		counters[i], err = b.counting(ctx, false) // a library's lines are not the user's to mend
		if err == nil {
			runs[i], err = counters[i].runsToCount(ctx)
		}
		return err
	})
	var recordings [2]recording
	if err == nil {
		err = x.both(func(i int, _ *benchmark) (err error) {
			recordings[i], err = counters[i].recordWork(ctx, min(runs[0], runs[1]))
			return err
		})
	}
	if err == nil {
		x.evidence.Work, err = x.lineChanges(recordings, "work", record.Work)
	}
	return err
}

// runsFor goes by the race's times, or else by the first run of the suite.
func (x *explaining) runsFor(side int, d time.Duration) int {
	ns, _ := x.sides[side].inSuite.Value(record.Time)
	if x.row.New != nil {
		ns = [...]float64{x.row.New.Median, x.row.Old.Median}[side]
	}
	const mostRuns = 1e9
	return int(max(1, min(float64(d)/cmp.Or(ns, float64(d)), mostRuns)))
}

func (x *explaining) gatherMemory(ctx context.Context) error {
	allocates := func(b *benchmark) bool {
		bytes, known := b.inSuite.Value(record.Bytes)
		return bytes > 0 || !known
	}
	if !slices.ContainsFunc(x.sides, allocates) {
		return nil
	}
	const mostRuns = 2048 // recording an allocation takes a hundred times as long as making it
	runs := min(x.runsFor(0, 5*time.Millisecond), x.runsFor(1, 5*time.Millisecond), mostRuns)
	var recordings [2]recording
	err := x.both(func(i int, b *benchmark) (err error) {
		recordings[i], err = b.recordMemory(ctx, runs)
		return err
	})
	if err == nil {
		x.evidence.Objects, err = x.lineChanges(recordings, "allocs", record.Allocs)
	}
	if err == nil {
		x.evidence.Bytes, err = x.lineChanges(recordings, "mem", record.Bytes)
	}
	return err
}

func (x *explaining) gatherTime(ctx context.Context, d time.Duration) error {
	if x.row.Sampler != record.Duet {
		d /= 2
	}
	var recordings [2]recording
	err := x.both(func(i int, b *benchmark) (err error) {
		recordings[i], err = b.recordTime(ctx, x.runsFor(i, d))
		return err
	})
	if err == nil {
		x.evidence.Time, err = x.lineChanges(recordings, "cpu", record.Time)
	}
	return err
}

func (x *explaining) gatherDecisions(ctx context.Context) error {
	var builds errgroup.Group
	for _, b := range x.sides {
		if b.pkg.decisions == nil {
			builds.Go(func() error {
				decisions, err := b.side.Decisions(ctx, b.pkg.Package)
				b.pkg.decisions = append([]build.Decision{}, decisions...)
				return err
			})
		}
	}
	err := builds.Wait()
	if err == nil {
		x.evidence.New = x.sides[0].pkg.decisions
		x.evidence.Old = x.sides[1].pkg.decisions
	}
	return err
}

// command is the petri profile that shows the most of this regression.
func (x *explaining) command() string {
	b := x.sides[0]
	here, _ := queryOf(".")
	folder, err := filepath.Rel(b.side.Path(here.dir), b.pkg.Dir)
	if folder = filepath.ToSlash(folder); err == nil && !strings.HasPrefix(folder, ".") {
		folder = "./" + folder
	}
	words := []string{"petri", "profile", cmp.Or(folder, b.pkg.Dir), "--bench", exactly(b.name), "--against", x.Project.Against}
	if mode := map[string]string{record.Work: "work", record.Allocs: "allocs", record.Bytes: "mem"}[x.evidence.Unit]; mode != "" {
		words = append(words, "--mode", mode)
	}
	if b.cores != runtime.NumCPU() {
		words = append(words, "--cpu", fmt.Sprint(b.cores))
	}
	if x.Tags != "" {
		words = append(words, "--tags", x.Tags)
	}
	if x.SameTests {
		words = append(words, "--same-tests")
	}
	if x.Arguments != nil {
		words = append(append(words, "--"), x.Arguments...)
	}
	return human.Command(words)
}
