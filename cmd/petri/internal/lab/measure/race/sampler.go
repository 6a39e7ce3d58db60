package race

import (
	"context"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/duet"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Sampler takes one round of a group.
type Sampler interface {
	Way() record.Sampling
	// Round calls each of takes once, and returns when all have. The longest
	// is expected to take about each, when it runs alone.
	Round(ctx context.Context, takes []func(context.Context), each time.Duration) error
}

// Pairs time their arms one after the other, and Counts count their statements so.
// Nothing else may run meanwhile.
var Pairs, Counts Sampler = inTurn(record.Pairs), inTurn(record.Counts)

type inTurn record.Sampling

func (s inTurn) Way() record.Sampling { return record.Sampling(s) }

func (inTurn) Round(ctx context.Context, takes []func(context.Context), _ time.Duration) error {
	for _, take := range takes {
		take(ctx)
	}
	return nil
}

// Measures reports whether a sampler's samples have a unit.
func Measures(s Sampler, unit string) bool {
	return (s.Way() == record.Counts) == (unit == record.Work)
}

// Duets are a sampler that takes a round's samples at once, and several rounds at a time.
type Duets struct {
	duet.Machine
	// Play is the Round.
	Play func(ctx context.Context, takes []func(context.Context), each time.Duration) error
	// Forced keeps a group in duets that are not faithful, with a warning.
	Forced bool
}

// Way is record.Duet.
func (*Duets) Way() record.Sampling { return record.Duet }

// Round plays one duet.
func (d *Duets) Round(ctx context.Context, takes []func(context.Context), each time.Duration) error {
	return d.Play(ctx, takes, each)
}
