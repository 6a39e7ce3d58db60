package why

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/explain/profiling"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// gather takes the profiles and the counts. It goes on after a part fails, since any other may have the answer.
func (x *explaining) gather(ctx context.Context) *record.Explanation {
	const patience, duration = 2 * time.Minute, 2 * time.Second // for builds without a cache, and for slow benchmarks
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	e := &record.Explanation{Findings: []record.Finding{}, Command: x.command()}
	var err error
	switch {
	case x.Written:
	case x.Runs == nil:
		err = errors.Join(x.restore(ctx), x.gatherWork(ctx), x.gatherMemory(ctx), x.gatherTime(ctx, duration), x.gatherDecisions(ctx))
		e.Findings = Explain(x.evidence)
	case x.row.Lead().Unit == record.Size:
		var grown []record.Finding
		grown, err = x.grownPackages(ctx)
		e.Findings = append(e.Findings, grown...)
	}
	if err != nil {
		e.Failure = firstWords(err)
	}
	var drawn flame.Result
	if x.graph != nil && x.out != "" && drawn.Add(*x.graph, x.out) == nil {
		e.Graph = filepath.Base(drawn.Files[len(drawn.Files)-1])
	}
	return e
}

// firstWords are enough of an error for one line. The cause of a failed build comes after the line that names the package.
func firstWords(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "it ran out of time"
	}
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(line string) bool { return strings.HasPrefix(line, "# ") })
	if len(lines) > 1 && strings.HasSuffix(lines[0], ":") {
		lines[0] += " " + lines[1]
	}
	return human.Shorten(append(lines, err.Error())[0], 300)
}

// restore undoes the race's last layout, which has no symbols for a saved profile's disassembly.
func (x *explaining) restore(ctx context.Context) error {
	var links errgroup.Group
	for _, b := range x.sides {
		links.Go(func() error { return b.Restore(ctx) })
	}
	return links.Wait()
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

// lineChanges also keeps the new calls, and the study for the graph if it is of the unit that regressed.
func (x *explaining) lineChanges(recordings []profiling.Recording, mode, unit string) ([]flame.Change, error) {
	s, err := profiling.Study(x.sides, recordings, mode, func(pkg *project.Package) string { return pkg.Side.Root() })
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
	recordings, err := profiling.Work(ctx, x.sides, false) // a library's lines are not the user's to mend
	if err == nil {
		x.evidence.Work, err = x.lineChanges(recordings, "work", record.Work)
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
	recordings := make([]profiling.Recording, len(x.sides))
	err := x.both(func(i int, b *gotest.Benchmark) (err error) {
		recordings[i], err = profiling.Memory(ctx, b, runs)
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
	recordings := make([]profiling.Recording, len(x.sides))
	err := x.both(func(i int, b *gotest.Benchmark) (err error) {
		recordings[i], err = profiling.Time(ctx, b, x.runsFor(i, d))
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
