package race

import (
	"context"
	"time"

	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// An Arm is a row and the way to take one sample for it.
type Arm struct {
	Row *record.Row
	// Take runs the job so many times in a fresh process, which it starts from
	// the calling goroutine. A *record.Failure ends the row, and any other error
	// the race.
	Take func(ctx context.Context, runs int) (Taken, error)
	Kind Kind
	// Program is nil if the arm's code cannot be laid out anew.
	Program Program
	// Known is a sample that was taken on the way here, if any. Sizing starts from it.
	Known *Taken
	// NoDuet says why the arm has to run alone, if that is known beforehand.
	NoDuet string
	// Sampler is set if its samples are no timings.
	Sampler record.Sampler
	// Controlled asks for the fastest of its group to race against itself too.
	Controlled bool

	pace pace
	// runs are those of a sample.
	runs   int
	blocks []block
	// earlier is its row as an earlier race left it, with samples of other units.
	earlier record.Row
	// alone are its samples that had the machine to themselves, if it is in duets.
	alone []Taken
}

// A Kind says what is known of an arm's runs.
type Kind uint8

// The kinds.
const (
	// Unknown runs may start slowly, or take a slow path now and then.
	Unknown Kind = iota
	// Steady runs are all alike, so one of them tells the pace.
	Steady
	// Uncounted arms choose their own number of runs.
	Uncounted
)

// A Taken is a sample, and what its process took.
type Taken struct {
	record.Sample
	child.Usage
}

// timed is the part of the process's life that the sample speaks of.
func (t Taken) timed() time.Duration {
	ns, _ := t.Value(record.Time)
	return time.Duration(ns * float64(t.Runs))
}

// A block is an arm's samples on one layout, as they were taken.
type block struct {
	samples []record.Sample
	// company is the number of arms that shared its core in a duet, or 0.
	company int
}

func (b block) inDuet() bool { return b.company > 0 }

// A Program holds the code of some arms.
type Program interface {
	// Shuffle puts its functions in the order that a seed gives.
	Shuffle(ctx context.Context, seed uint32) error
}

// A Field is a run, and the arms that fill its rows.
type Field struct {
	record.Run
	arms map[armKey]*Arm
}

// A row may have one arm that counts its statements, and one that times it.
type armKey struct {
	row    *record.Row
	counts bool
}

// Enter adds an arm and its row.
func (f *Field) Enter(a *Arm) {
	f.Add(a.Row)
	f.Attach(a)
}

// Attach adds an arm for a row that the field has.
func (f *Field) Attach(a *Arm) {
	if f.arms == nil {
		f.arms = map[armKey]*Arm{}
	}
	f.arms[armKey{a.Row, a.Sampler == record.Counts}] = a
}

// Arm is nil if the row has none of that kind, or has failed.
func (f *Field) Arm(row *record.Row, counts bool) *Arm {
	if row == nil || row.Failure != nil {
		return nil
	}
	return f.arms[armKey{row, counts}]
}
