package race

import (
	"context"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// An Arm is a row and the way to take one sample for it.
type Arm struct {
	Row *record.Row
	// Take runs the job so many times in a fresh process, which it starts from
	// the calling goroutine. A *record.Failure ends the row, and any other error
	// the race.
	Take func(ctx context.Context, runs int) (Taken, error)
	Kind Kind
	// Apart is set if Take shares a process with other arms. It takes a like sample by itself, given ApartRuns.
	Apart     func(ctx context.Context, runs int) (Taken, error)
	ApartRuns int
	// Program is nil if the arm's code cannot be laid out anew.
	Program Program
	// Prepare, if it is set, is called once when the arm's turn comes, and fails as Take does.
	// It may set Known and NoDuet.
	Prepare func(ctx context.Context) error
	// Known is a sample that was taken on the way here, if any. Sizing starts from it.
	Known *Taken
	// NoDuet says why the arm has to run alone, if that is known beforehand.
	NoDuet string
	// Untouched is set if it is known to run no code that the sides differ in.
	Untouched bool
	// Urgent is set if it is known to run some. Its group then goes first.
	Urgent bool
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

// sampleTime is that of a whole process.
func (a *Arm) sampleTime() time.Duration { return a.pace.timeOf(a.runs) + a.pace.setUp }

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
	// Load is zero if the process did not tell.
	Load harness.Load
}

// timed is the part of the process's life that the sample speaks of.
func (t Taken) timed() time.Duration {
	ns, _ := t.Value(record.Time)
	return time.Duration(ns * float64(t.Runs))
}

// Cost is what one operation took.
func (t Taken) Cost() record.Cost {
	ns, _ := t.unqueued().Value(record.Time)
	return record.Cost{Time: ns, CPU: ns * max(busyCores(t), 1)}
}

// unqueued is the sample without the time that it spent waiting for a core.
func (t Taken) unqueued() record.Sample {
	const negligible = 0.01
	if t.Load.Queued < negligible {
		return t.Sample
	}
	factors := map[string]float64{}
	for _, v := range t.Values {
		if strings.HasPrefix(v.Unit, "ns/") {
			factors[v.Unit] = 1 - t.Load.Queued
		} else if strings.HasSuffix(v.Unit, "/s") {
			factors[v.Unit] = 1 / (1 - t.Load.Queued)
		}
	}
	return scaled(t.Sample, factors)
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
