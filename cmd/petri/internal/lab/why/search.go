package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"
	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/gotest"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/judge"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A Search gathers the evidence on a gate's worst rows.
type Search struct {
	*gotest.Subject
	// EveryChange explains all the rows that changed, gains too.
	EveryChange bool
}

// Explain is an experiment's sequel.
func (s Search) Explain(ctx context.Context, e race.Entry, c gate.Comparison) {
	const mostRows, profiling = 3, 6 * time.Second
	regressed := slices.DeleteFunc(c.ChangedFirst().Rows, func(row gate.Row) bool {
		return !row.Fails() && !(s.EveryChange && row.Lead().Gated)
	})
	if !s.EveryChange {
		regressed = regressed[:min(len(regressed), mostRows)]
	}
	decisions := map[*gotest.Package]*[]build.Decision{}
	for i, row := range regressed {
		s.Progress(race.Progress{Phase: "finding out why", Done: i, Total: len(regressed), Detail: row.Name})
		old, new := row.Samples[0], row.Samples[1]
		x := explaining{Subject: s.Subject, out: e.Out, decisions: decisions, row: row}
		x.sides = []*gotest.Benchmark{s.Benchmark(new), s.Benchmark(old)}
		if row.New != nil && row.Change != nil { // the new side's own median has the machine's drift in it
			x.times = []float64{row.Old.Median * (1 + *row.Change/100), row.Old.Median}
		}
		new.Why = x.explain(ctx, profiling/time.Duration(min(max(len(regressed), 2), mostRows+1)))
	}
}

// explaining gathers the evidence on one row.
type explaining struct {
	*gotest.Subject
	out string
	// decisions are kept from row to row.
	decisions map[*gotest.Package]*[]build.Decision
	row       gate.Row
	// sides are the new and the old, and times theirs, if they were timed.
	times    []float64
	sides    []*gotest.Benchmark
	evidence Evidence
	graph    *flame.Study
}

// explain goes on after a part fails, since any other may have the answer.
func (x *explaining) explain(ctx context.Context, profiling time.Duration) *record.Explanation {
	const patience = 2 * time.Minute // for builds without a cache, and for slow benchmarks
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	x.evidence = Evidence{Unit: x.row.Lead().Unit, Lines: x.Lines, Gain: x.row.Lead().Verdict == judge.Improvement}
	if x.times != nil {
		x.evidence.Loss = math.Abs(x.times[0] - x.times[1])
	}
	if !slices.Contains([]string{record.Work, record.Allocs, record.Bytes}, x.evidence.Unit) && x.evidence.Loss > 0 {
		x.evidence.Unit = record.Time // which a rate, too, comes down to
	}
	if x.Runs != nil {
		return &record.Explanation{Findings: []record.Finding{}}
	}
	err := errors.Join(x.gatherWork(ctx), x.gatherMemory(ctx), x.gatherTime(ctx, profiling), x.gatherDecisions(ctx))
	e := &record.Explanation{Findings: Explain(x.evidence), Command: x.command()}
	if err != nil {
		e.Failure = human.Shorten(human.FirstLine(err.Error()), 300)
	}
	var drawn flame.Result
	if x.graph != nil && x.out != "" && drawn.Add(*x.graph, x.out) == nil {
		e.Graph = filepath.Base(drawn.Files[len(drawn.Files)-1])
	}
	return e
}

// both works on the two sides: at once, if the race has shown that they can run so.
func (x *explaining) both(work func(side int, b *gotest.Benchmark) error) error {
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
	s.New, err = read(x.sides[0], recordings[0], mode, x.sides[0].Side.Root())
	if err == nil {
		s.Old, err = read(x.sides[1], recordings[1], mode, x.sides[1].Side.Root())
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
	if mode == "cpu" && x.times != nil {
		s.New.ScaleTo(x.times[0])
		s.Old.ScaleTo(x.times[1])
		x.evidence.Calls = s.NewCalls()
	}
	if unit == x.evidence.Unit {
		x.graph = &s
	}
	return s.Lines(), nil
}

func (x *explaining) gatherWork(ctx context.Context) error {
	recordings, err := recordWork(ctx, x.sides, false) // a library's lines are not the user's to mend
	if err == nil {
		x.evidence.Work, err = x.lineChanges([2]recording(recordings), "work", record.Work)
	}
	return err
}

// runsFor goes by the race's times, or else by the first run of the suite.
func (x *explaining) runsFor(side int, d time.Duration) int {
	ns, _ := x.sides[side].InSuite.Value(record.Time)
	if x.times != nil {
		ns = x.times[side]
	}
	const mostRuns = 1e9
	return int(max(1, min(float64(d)/cmp.Or(ns, float64(d)), mostRuns)))
}

func (x *explaining) gatherMemory(ctx context.Context) error {
	allocates := func(b *gotest.Benchmark) bool {
		bytes, known := b.InSuite.Value(record.Bytes)
		return bytes > 0 || !known
	}
	if !slices.ContainsFunc(x.sides, allocates) {
		return nil
	}
	const mostRuns = 2048 // recording an allocation takes a hundred times as long as making it
	runs := min(x.runsFor(0, 5*time.Millisecond), x.runsFor(1, 5*time.Millisecond), mostRuns)
	var recordings [2]recording
	err := x.both(func(i int, b *gotest.Benchmark) (err error) {
		recordings[i], err = recordMemory(ctx, b, runs)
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
	err := x.both(func(i int, b *gotest.Benchmark) (err error) {
		recordings[i], err = recordTime(ctx, b, x.runsFor(i, d))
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
		if x.decisions[b.Pkg] == nil {
			decisions := new([]build.Decision)
			x.decisions[b.Pkg] = decisions
			builds.Go(func() (err error) {
				*decisions, err = b.Side.Decisions(ctx, b.Pkg.Package)
				return err
			})
		}
	}
	err := builds.Wait()
	if err == nil {
		x.evidence.New = *x.decisions[x.sides[0].Pkg]
		x.evidence.Old = *x.decisions[x.sides[1].Pkg]
	}
	return err
}

// command is the petri profile that shows the most of this regression.
func (x *explaining) command() string {
	b := x.sides[0]
	words := []string{"petri", "profile", b.Folder(), "--bench", b.Pattern(), "--against", x.Project.Against}
	if mode := map[string]string{record.Work: "work", record.Allocs: "allocs", record.Bytes: "mem"}[x.evidence.Unit]; mode != "" {
		words = append(words, "--mode", mode)
	}
	if b.Cores != runtime.NumCPU() {
		words = append(words, "--cpu", fmt.Sprint(b.Cores))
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
	return shellquote.Join(words...)
}
