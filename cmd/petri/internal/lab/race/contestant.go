package race

import (
	"context"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// A Contestant is a row and the way to take one sample for it.
type Contestant struct {
	Row *record.Row
	// Take runs the job so many times in a fresh process. An error that is a
	// *record.Failure ends the row; any other ends the race.
	Take func(ctx context.Context, runs int) (record.Sample, error)
	// Counted is false for a contestant that ignores runs.
	Counted bool
	// Program is nil if the contestant's code cannot be laid out anew.
	Program Program
	// Controlled asks for the fastest of its table to race against itself too.
	Controlled bool

	runs int
}

// A Program holds the code of some contestants.
type Program interface {
	// Shuffle puts its functions in the order that a seed gives.
	Shuffle(ctx context.Context, seed uint32) error
}

// A Field is the contestants of one revision, and the run that they fill.
type Field struct {
	record.Run
	Contestants []*Contestant
}

// Enter adds a contestant and its row.
func (f *Field) Enter(c *Contestant) {
	f.Add(c.Row)
	f.Contestants = append(f.Contestants, c)
}

// Progress is how far some long work has got.
type Progress struct {
	Phase string
	// Done and Total count the phase's steps, if it has any.
	Done, Total int
	Detail      string
}
