package race

import (
	"context"
	"fmt"
	"time"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A track is a race on a clock that only its contestants move.
type track struct {
	Race
	clock time.Time
	saves int
}

func newTrack(seed uint64, gated bool) *track {
	t := &track{}
	setup := record.Setup{Seed: seed, Fitted: true, SampleTime: ShortestSample}
	t.Race = Race{
		Budget: 10 * time.Second, Progress: func(Progress) {},
		Now:  func() time.Time { return t.clock },
		Save: func() error { t.saves++; return nil },
	}
	if gated {
		setup.Gate = &record.Gate{Race: "r", Threshold: 5, Units: []string{record.Time}}
		t.Base = &Field{Run: record.Run{Setup: setup}}
	}
	t.Tree = &Field{Run: record.Run{Setup: setup}}
	return t
}

// A job says how long so many runs take in all, and what each allocates.
type job func(runs int) (ns, bytes float64, err error)

func steady(ns float64) job {
	return func(runs int) (float64, float64, error) { return ns * float64(runs), 0, nil }
}

func (t *track) enter(f *Field, input, engine string, j job) *Contestant {
	const startUp = 4 * time.Millisecond
	row := &record.Row{Name: fmt.Sprint(input, "/", engine), Input: input, Engine: engine, Role: record.Benchmark}
	c := &Contestant{Row: row, Counted: true, Take: func(_ context.Context, runs int) (record.Sample, error) {
		ns, bytes, err := j(runs)
		t.clock = t.clock.Add(startUp + time.Duration(ns))
		values := []record.Value{{Amount: ns / float64(runs), Unit: record.Time}, {Amount: bytes, Unit: record.Bytes}}
		return record.Sample{Runs: runs, Values: values}, err
	}}
	f.Enter(c)
	return c
}

func (t *track) compare() gate.Comparison {
	g := t.Tree.Setup.Gate
	return gate.Compare(gate.Side{Run: &t.Base.Run}, gate.Side{Run: &t.Tree.Run},
		gate.Rules{Threshold: g.Threshold, Units: g.Units})
}

// A shuffler is a Program that calls a function.
type shuffler struct{ shuffle func(seed uint32) }

func (s *shuffler) Shuffle(_ context.Context, seed uint32) error {
	s.shuffle(seed)
	return nil
}
