package gotest

// The arms of --gate work. A count cannot see assembly, the runtime or another process, nor work
// that is left to a goroutine when the timer stops. So each row also gets a few plain runs, by which
// the judge tells whether its count has missed a gross slowdown.

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A tally is one benchmark on all its sides, from the oldest. They are counted in the same window.
type tally struct {
	sides  []*counted
	window Window
	// exclusive is set once its sides have failed to run at once.
	ready, exclusive bool
}

type counted struct {
	*Benchmark
	row     *record.Row
	counter *Benchmark
	pace    race.Pace
	err     error
	// ahead is a count that was taken beside another side's, and has not been asked for yet.
	ahead *taking
}

// addCounters gives each row that is gated on work an arm that counts it.
func (s *Subject) addCounters(ctx context.Context) error {
	var rows []*record.Row
	for _, f := range s.entry.Fields {
		rows = append(rows, f.Rows...)
	}
	rows = slices.DeleteFunc(rows, func(row *record.Row) bool {
		return row.Failure != nil || !s.countsWork(s.benchmarks[row])
	})
	err := s.buildCounters(ctx, rows)
	tallies := map[record.ID]*tally{}
	for _, row := range rows {
		side := &counted{Benchmark: s.benchmarks[row], row: row}
		if tallies[side.ID()] == nil {
			tallies[side.ID()] = &tally{}
		}
		t := tallies[side.ID()]
		t.sides = append(t.sides, side)
		s.fields[side.Side].Attach(record.Counts, s.countingArm(t, side))
	}
	return err
}

func (s *Subject) countsWork(b *Benchmark) bool {
	return s.Counting && s.entry.Policy.For(b.ID()).Gates(record.Work)
}

func (s *Subject) countingArm(t *tally, side *counted) *race.Arm {
	return &race.Arm{
		Row: side.row, Kind: race.Uncounted, Urgent: side.urgent,
		Prepare: func(ctx context.Context) error {
			t.prepare(ctx, len(s.entry.Fields) > 1)
			s.noteDependence(side.Benchmark)
			if side.counter != nil && side.counter.Uncounted != nil {
				s.entry.Newest().Warn("petri cannot parse %s, so no statement there is counted%s",
					human.Names(side.counter.Uncounted), syntax.Advice(side.Pkg.Go.Version))
			}
			return side.err
		},
		Take: func(ctx context.Context, _ int) (race.Taken, error) {
			c, taken, err := t.count(ctx, side)
			if err == nil && side.Side == s.New && len(c.Times) == 0 {
				s.entry.Newest().Warn("%s executes no statement outside the test files, so its work says nothing", side.ID().Name)
			}
			s.noteCoverage(side.Benchmark, c)
			return taken, err
		},
	}
}

// buildCounters builds the sides at once.
func (s *Subject) buildCounters(ctx context.Context, rows []*record.Row) error {
	s.Progress(race.Progress{Phase: "building to count statements, which takes longest the first time"})
	errs := make([]error, len(s.Sides))
	var sides sync.WaitGroup
	for i, side := range s.Sides {
		sides.Go(func() {
			for _, row := range rows {
				if b := s.benchmarks[row]; b.Side == side && errs[i] == nil {
					_, errs[i] = b.Pkg.Counting(ctx, true)
				}
			}
		})
	}
	sides.Wait()
	return cmp.Or(errs...)
}

func (t *tally) prepare(ctx context.Context, gated bool) {
	if t.ready {
		return
	}
	t.ready = true
	t.window = Window{Runs: math.MaxInt}
	for _, side := range t.sides {
		var own Window
		own, side.err = side.prepare(ctx)
		if side.err == nil {
			t.window = t.window.Shared(own)
		}
	}
	for _, side := range t.sides {
		side.Window = t.window
	}
	if gated {
		t.runPlainly(ctx)
	}
}

type taking struct {
	count.Count
	race.Taken
}

// count takes a slow row's on all sides at once, since no clock is read. One that fails so is taken again, alone.
func (t *tally) count(ctx context.Context, side *counted) (count.Count, race.Taken, error) {
	if t.window.Whole && side.ahead == nil && !t.exclusive {
		var all errgroup.Group
		all.SetLimit(side.Cores)
		for _, other := range t.sides {
			if other.row.Ran() && other.ahead == nil {
				all.Go(func() error {
					c, taken, err := other.counter.Count(ctx, t.window)
					if err == nil {
						other.ahead = &taking{c, taken}
					}
					return err
				})
			}
		}
		t.exclusive = all.Wait() != nil
	}
	if ahead := side.ahead; ahead != nil {
		side.ahead = nil
		return ahead.Count, ahead.Taken, nil
	}
	return side.counter.Count(ctx, t.window)
}

func (c *counted) prepare(ctx context.Context) (w Window, err error) {
	err = c.tryAlone(ctx)
	if err != nil {
		return w, err
	}
	c.pace, err = race.FindPace(ctx, c.Take, c.known)
	if err != nil {
		return w, err
	}
	c.counter, err = c.Counting(ctx, true)
	if err != nil {
		return w, err
	}
	return c.counter.WindowFor(ctx, c.pace.Nanoseconds())
}

// runPlainly keeps each side's least figures, since noise only adds. It goes on while some side looks much slower than an older one.
func (t *tally) runPlainly(ctx context.Context) {
	const mostRounds, mostTime, length = 8, 3 * time.Second, 50 * time.Millisecond
	working := slices.DeleteFunc(slices.Clone(t.sides), func(c *counted) bool { return c.err != nil })
	// The sample that gave the pace is short. Changed code deserves a longer look.
	wanted := false
	for _, c := range working {
		c.row.Plain = c.pace.Sample().Cost()
		wanted = wanted || c.touched && c.pace.Sample().Wall < 2*length
	}
	var spent time.Duration
	for round := 0; round < mostRounds && spent < mostTime && (round == 0 && wanted || looksSlower(working)); round++ {
		for _, c := range working {
			var taken race.Taken
			taken, c.err = c.Take(ctx, c.pace.RunsFor(length))
			if c.err != nil {
				return
			}
			c.row.Plain = c.row.Plain.Least(taken.Cost())
			spent += taken.Wall
		}
	}
}

func looksSlower(sides []*counted) bool {
	const suspect = 1.3
	for i, newer := range sides {
		if slices.ContainsFunc(sides[:i], func(older *counted) bool { return newer.row.Plain.Over(older.row.Plain) > suspect }) {
			return true
		}
	}
	return false
}
