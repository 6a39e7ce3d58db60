package gotest

import (
	"context"
	"errors"
	"math"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// go test rounds allocations down, so nine in ten operations may allocate and it says 0.
// And what is allocated only once, it spreads over a second of operations, where a short
// sample would spread it over few. Both are mended from the harness's exact totals.

// manyRuns are enough to tell what each operation allocates from what the first two did.
const manyRuns = 32

// learnFirstTwo is for a benchmark that may allocate, and is fast enough to have many runs.
func (b *Benchmark) learnFirstTwo(ctx context.Context) error {
	ns, _ := b.InSuite.Value(record.Time)
	if b.firstTwo != nil || b.after != nil || ns*manyRuns > float64(time.Second) {
		return nil
	}
	if b.allocatesNothing {
		return nil
	}
	taken, notes, err := b.takeNotes(ctx, 2)
	if _, failed := errors.AsType[*record.Failure](err); failed {
		return nil // its first sample will say so
	}
	b.firstTwo = notes
	if b.known == nil && err == nil {
		b.known = &taken
	}
	return err
}

// refine replaces the allocations that a sample printed, unless the benchmark reports its own.
func (b *Benchmark) refine(s *record.Sample, notes harness.Notes) {
	ns, _ := s.Value(record.Time)
	var first harness.Notes
	if b.firstTwo != nil {
		first = *b.firstTwo
	}
	runs := float64(s.Runs)
	// recurring is the total without most of what was allocated once.
	recurring := func(total, firstTwo float64) float64 {
		usual := max(runs, float64(time.Second)/max(ns, 1))
		once := min(firstTwo, total) - 2*max(total-firstTwo, 0)/(runs-2)
		if runs < manyRuns || once <= 0 {
			return total
		}
		return total - once*(1-runs/usual)
	}
	for i, v := range s.Values {
		switch {
		case v.Unit == record.Bytes && v.Amount == math.Floor(notes.Bytes/runs):
			s.Values[i].Amount = math.Floor(recurring(notes.Bytes, first.Bytes)/runs + 1e-9)
		case v.Unit == record.Allocs && v.Amount == math.Floor(notes.Allocs/runs):
			s.Values[i].Amount = perOperation(recurring(notes.Allocs, first.Allocs), runs)
		}
	}
}

// perOperation keeps hundredths, unless they come of a few allocations, as the runtime's own may be.
func perOperation(allocs, runs float64) float64 {
	const strays = 16
	whole := math.Floor(allocs/runs + 1e-9)
	if allocs-whole*runs <= strays {
		return whole
	}
	return math.Round(100*allocs/runs) / 100
}
