package virus

import (
	"context"
	"errors"
)

// Watch steps through p and shows visit the state at the start, after every so
// many bursts, and at the end. A Result is valid only during its visit. Watch
// takes any rule and never jumps; an error from visit stops it.
func Watch(ctx context.Context, p Problem, every int64, visit func(bursts int64, r Result) error) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if every < 1 {
		return errors.New("a walk is watched every 1 or more bursts")
	}
	w, err := newWalker(packedEngine{}, p) // its results cost nothing to make
	if err != nil {
		return err
	}
	for done := int64(0); ; {
		if err := visit(done, w.result()); err != nil || done == p.Bursts {
			return err
		}
		bursts := min(every, p.Bursts-done)
		if err := w.walkFor(ctx, bursts); err != nil {
			return err
		}
		done += bursts
	}
}
