package race

import (
	"context"
	"time"

	"example.com/petri/cmd/petri/internal/lab/duet"
)

// A Sampler takes one round of a group.
type Sampler interface {
	// Round calls each of takes once, and returns when all have. The longest
	// is expected to take about each, when it runs alone.
	Round(ctx context.Context, takes []func(context.Context), each time.Duration) error
}

// pairs takes samples one after the other. Nothing else may run meanwhile.
type pairs struct{}

func (pairs) Round(ctx context.Context, takes []func(context.Context), _ time.Duration) error {
	for _, take := range takes {
		take(ctx)
	}
	return nil
}

// Duets are a sampler that takes a round's samples at once, and several rounds at a time.
type Duets struct {
	Sampler
	duet.Machine
	// Forced keeps a group in duets that are not faithful, with a warning.
	Forced bool
}
