package why

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A bench undoes parts of one package's change, and races what is left against the new side.
type bench struct {
	*change.Patch
	workbench func(context.Context) (*project.Workbench, error)
	// closures are the parts that some are known to build with, or nil if they never do.
	closures map[string][]*change.Hunk
	// complaint is the compiler's last on what could not be mended.
	complaint string
	// tests are found when an experiment first seems to give the loss back.
	tests *gotest.Tests
}

func (b *bench) key(parts []*change.Hunk) string {
	key := make([]byte, len(b.Hunks))
	for i, p := range b.Hunks {
		if slices.Contains(parts, p) {
			key[i] = 1
		}
	}
	return string(key)
}

// build undoes some parts, and whatever else it takes. It returns no package if nothing helps.
func (b *bench) build(ctx context.Context, parts []*change.Hunk, like *project.Package) (*project.Package, []*change.Hunk, error) {
	const mostRefusals = 8
	w, err := b.workbench(ctx)
	if err != nil {
		return nil, nil, err
	}
	key := b.key(parts)
	if closure, known := b.closures[key]; known {
		parts = closure
	}
	for refusals := 0; parts != nil && refusals < mostRefusals; refusals++ {
		err := w.Set(b.Undo(parts))
		if err != nil {
			return nil, nil, err
		}
		built, err := w.Build(ctx, like)
		if err == nil || ctx.Err() != nil {
			b.closures[key] = parts
			return built, parts, ctx.Err()
		}
		b.complaint = err.Error()
		more := b.Needs(parts, b.complaint)
		if more == nil {
			break
		}
		parts = slices.Concat(parts, more)
	}
	b.closures[key] = nil
	return nil, nil, nil
}

// try builds and races some parts for one row, unless it has before.
func (x *explaining) try(ctx context.Context, parts []*change.Hunk) (trial, error) {
	b := x.bench
	if len(parts) == len(b.Hunks) && b.IsWhole() { // that is the old side, which the gate has raced
		return trial{undone: parts, share: 1}, nil
	}
	if known, ok := x.trials[b.key(parts)]; ok {
		return known, nil
	}
	x.Progress(race.Progress{Phase: "finding out why", Done: x.place, Total: x.rows,
		Detail: fmt.Sprintf("%s: experiment %d", x.row.Name, x.raced+1)})
	built, undone, err := b.build(ctx, parts, x.sides[0].Pkg)
	if err != nil {
		return trial{}, err
	}
	t, known := x.trials[b.key(undone)]
	switch {
	case built == nil:
		t = trial{}
	case known && t.undone != nil:
		t.undone = undone
	default:
		x.raced++
		t = trial{undone: undone}
		t.share, err = x.measure(ctx, built)
	}
	if failure, failed := errors.AsType[*record.Failure](err); failed { // half a change may well be wrong
		b.complaint = failure.Detail
		t, err = trial{broken: true}, nil
	}
	if err == nil {
		x.trials[b.key(parts)] = t
		x.trials[b.key(undone)] = t
	}
	return t, err
}

// measure is recovered for a build that still does the job. One that fails early has not given the loss back.
func (x *explaining) measure(ctx context.Context, pkg *project.Package) (float64, error) {
	other, err := x.sides[0].In(ctx, pkg, x.sides[1])
	if err != nil {
		return 0, err
	}
	share, err := x.recovered(ctx, other)
	if err != nil || share <= 1-most || x.Runs != nil { // it claims nothing, or its output has been compared
		return share, err
	}
	// Two edits may make a gain and a loss, but hardly one that halves the work of both sides.
	m := x.row.Lead()
	if amount := m.New - share*(m.New-m.Old); (m.Unit == record.Time || m.Unit == record.Work) && amount < min(m.Old, m.New)/2 {
		return 0, &record.Failure{Status: record.Wrong, Detail: "it does far less than either side"}
	}
	if x.bench.tests == nil {
		x.bench.tests = new(gotest.TestsOf(ctx, x.sides[1], x.sides[0]))
	}
	return share, x.bench.tests.Hold(ctx, other)
}

// recovered is the share of the row's change that another build of it lacks.
func (x *explaining) recovered(ctx context.Context, other *gotest.Benchmark) (float64, error) {
	m := x.row.Lead()
	switch m.Unit {
	case record.Size:
		_, size, err := other.Pkg.Plain(ctx)
		return (m.New - float64(size)) / (m.New - m.Old), err
	case record.Work:
		counter, err := other.Counting(ctx, true)
		if err != nil {
			return 0, err
		}
		c, _, err := counter.Count(ctx, x.sides[0].Window)
		return (m.New - c.PerOperation()) / (m.New - m.Old), err
	case record.Allocs, record.Bytes:
		taken, err := other.Take(ctx, x.runs())
		amount, _ := taken.Value(m.Unit)
		return (m.New - amount) / (m.New - m.Old), err
	}
	return x.raceAgainstNew(ctx, other)
}

// runs are those of the race's samples.
func (x *explaining) runs() int {
	samples := x.row.Samples[1].Samples
	return samples[len(samples)-1].Runs
}

// raceAgainstNew takes layouts until their share is clear enough to halve by. It gives no verdict, so it needs no test.
func (x *explaining) raceAgainstNew(ctx context.Context, other *gotest.Benchmark) (float64, error) {
	m := x.row.Lead()
	loss := 1 - 1/(1+m.Stats.Estimate) // as a fraction of the new side's
	share := func(ratios []float64) float64 { return (1 - stats.Median(ratios)) / loss }
	rematch := race.Rematch{Row: x.row.Samples[1], Unit: m.Unit, Take: other.Take, Program: other.Layouts(), Large: loss >= 0.5}
	rematch.Enough = func(ratios []float64) bool {
		// A few values may agree by chance, so a layout is held to have its usual luck at least.
		const luck, close = 0.015, 0.07
		doubt := max(stat.StdDev(ratios, nil), luck) / math.Abs(loss) / math.Sqrt(float64(len(ratios)))
		middle := share(ratios)
		return doubt < close || min(math.Abs(middle-most), math.Abs(middle-(1-most))) > 2*doubt
	}
	ratios, err := rematch.Run(ctx, x.entry)
	if err != nil {
		return 0, err
	}
	return share(ratios), nil
}
