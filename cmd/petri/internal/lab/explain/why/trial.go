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
	"example.com/petri/cmd/petri/internal/lab/source/patch"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A bench undoes parts of one package's change, and races what is left against the new side.
type bench struct {
	*patch.Change
	workbench func(context.Context) (*gotest.Workbench, error)
	// closures are the parts that some are known to build with, or nil if they never do.
	closures map[string][]*patch.Part
	// complaint is the compiler's last on what could not be mended.
	complaint string
}

func (b *bench) key(parts []*patch.Part) string {
	key := make([]byte, len(b.Parts))
	for i, p := range b.Parts {
		if slices.Contains(parts, p) {
			key[i] = 1
		}
	}
	return string(key)
}

// build undoes some parts, and whatever else it takes. It returns no benchmark if nothing helps.
func (b *bench) build(ctx context.Context, parts []*patch.Part, like *gotest.Benchmark) (*gotest.Benchmark, []*patch.Part, error) {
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
func (x *explaining) try(ctx context.Context, parts []*patch.Part) (trial, error) {
	b := x.bench
	if len(parts) == len(b.Parts) { // that is the old side, which the gate has raced
		return trial{parts, 1}, nil
	}
	if known, ok := x.trials[b.key(parts)]; ok {
		return known, nil
	}
	x.Progress(race.Progress{Phase: "finding out why", Done: x.place, Total: x.rows,
		Detail: fmt.Sprintf("%s: experiment %d", x.row.Name, x.raced+1)})
	built, undone, err := b.build(ctx, parts, x.sides[0])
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
		t.share, err = x.recovered(ctx, built)
	}
	if failure, failed := errors.AsType[*record.Failure](err); failed { // half a change may well be wrong
		b.complaint = failure.Detail
		t, err = trial{}, nil
	}
	if err == nil {
		x.trials[b.key(parts)] = t
		x.trials[b.key(undone)] = t
	}
	return t, err
}

// recovered is the share of the row's change that another build of it lacks.
func (x *explaining) recovered(ctx context.Context, other *gotest.Benchmark) (float64, error) {
	m := x.row.Lead()
	switch m.Unit {
	case record.Size:
		size, err := other.Size(ctx)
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
	rematch := race.Rematch{Row: x.row.Samples[1], Unit: m.Unit, Take: other.Take, Program: other.Program}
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
