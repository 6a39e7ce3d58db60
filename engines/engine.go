// Package engines defines the one interface behind every simulation in petri.
// The puzzles are in the virus and combat packages; enginetest checks any
// engine against their references.
package engines

import (
	"context"
	"errors"
	"fmt"
)

// An Engine solves problems of type P. One call runs a whole simulation, so a
// benchmark measures the engine and not the dispatch.
//
// Run leaves the problem alone, is safe to call concurrently, calls
// [Checkpoint] between chunks of work and remembers nothing between calls.
type Engine[P, R any] interface {
	Name() string
	Run(ctx context.Context, problem P) (R, error)
}

// UnsupportedError reports a valid problem that one engine cannot take, for
// its shape or for the memory limit. It matches [errors.ErrUnsupported].
type UnsupportedError struct {
	Engine string
	// What completes the sentence "engine NAME does not support ...".
	What string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("engine %s does not support %s", e.Engine, e.What)
}

func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

type progressKey struct{}

// WithProgress returns a context under which engines tell report how many more
// bursts or rounds they have done. Several goroutines may call report at once.
func WithProgress(ctx context.Context, report func(work int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Checkpoint reports the work done since the last checkpoint, and returns an
// error if the engine should stop.
func Checkpoint(ctx context.Context, work int64) error {
	if report, ok := ctx.Value(progressKey{}).(func(int64)); ok {
		report(work)
	}
	return ctx.Err()
}

// MaxInputBytes is the size of the largest input that the parsers read.
const MaxInputBytes = 64 << 20
