package gotest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/child"
)

// discover runs every matching benchmark once, since only running them reveals
// their sub-benchmarks. After one that ends the process, it starts again
// without those that it has seen.
func (b binary) discover(ctx context.Context) (found []*outcome, units []string, err error) {
	for {
		t, err := b.run(ctx, b.options.Bench, 1, skipping(found)...)
		units = append(units, t.units...)
		fresh := slices.DeleteFunc(slices.Clone(t.outcomes), func(o *outcome) bool {
			return slices.ContainsFunc(found, func(known *outcome) bool { return known.name == o.name })
		})
		failed := slices.ContainsFunc(fresh, func(o *outcome) bool { return o.failure.Fatal() })
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err == nil || t.finished && failed:
			return append(found, ended(fresh)...), units, nil
		case errors.Is(err, child.ErrTimeout) && len(ended(fresh)) > 0:
			// The limit is for one benchmark, and the last had only a part of it.
		case len(fresh) == 0 || t.finished && !panicked(t):
			// TestMain, or an init function.
			return append(append(found, ended(fresh)...), &outcome{failure: failure(t, err)}), units, nil
		default:
			fresh = b.blame(ctx, fresh, t, err)
		}
		found = append(found, ended(fresh)...)
	}
}

func skipping(seen []*outcome) (flags []string) {
	var patterns []string
	for _, o := range seen {
		patterns = append(patterns, exactly(o.name))
	}
	if patterns == nil {
		return nil
	}
	return []string{"-test.skip=" + strings.Join(patterns, "|")}
}

// ended keeps the benchmarks that have a result or a failure.
func ended(outcomes []*outcome) []*outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.result == "" && o.failure == nil })
}

func panicked(t *transcript) bool { return strings.Contains(t.lastWords(), "panic: ") }

// blame gives a failure to the benchmark that ended the process, and drops those
// after it. The testing package goes on for a moment after a panic, so that need
// not be the last one: the suspects run again, alone.
func (b binary) blame(ctx context.Context, suspects []*outcome, t *transcript, cause error) []*outcome {
	if !errors.Is(cause, child.ErrTimeout) {
		for i, o := range slices.Backward(suspects) {
			if o.failure != nil {
				continue
			}
			alone, err := b.run(ctx, exactly(o.name), 2)
			if err != nil && (!alone.finished || panicked(alone)) {
				o.failure = failure(alone, err)
				return suspects[:i+1]
			}
		}
	}
	suspects[len(suspects)-1].failure = failure(t, cause)
	return suspects
}
