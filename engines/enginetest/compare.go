package enginetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"time"

	"example.com/petri/engines"
)

// compare returns a shrunk *Disagreement, a refusal, or nil.
func (k kind[P, R]) compare(ctx context.Context, e engines.Engine[P, R], p P) error {
	detail, err := k.difference(ctx, e, p)
	if detail == "" {
		return err
	}
	if !strings.HasPrefix(detail, endless) { // every try would wait as long again
		p = shrink(p, k.smaller, func(candidate P) bool {
			found, _ := k.difference(ctx, e, candidate)
			detail = cmp.Or(found, detail)
			return found != ""
		})
	}
	return k.disagreement(e, p, detail)
}

const endless = "it does not finish, and the reference does"

func (k kind[P, R]) difference(ctx context.Context, e engines.Engine[P, R], p P) (detail string, err error) {
	start := time.Now()
	want, err := k.ask(ctx, p)
	if err != nil {
		return "", err
	}
	// Generous enough for any correct engine: this only turns a hang into a report.
	limit := cmp.Or(k.timeout, 30*time.Second+100*time.Since(start))
	patient, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer func() {
		cause := recover()
		if cause != nil {
			detail, err = fmt.Sprintf("it panics at %s: %v", panicSite(), cause), nil
		}
	}()
	given := k.clone(p)
	got, err := e.Run(patient, given)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, errors.ErrUnsupported):
		return "", err
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("%s: timed out after %s", endless, limit.Round(time.Millisecond)), nil
	case err != nil:
		return "it fails: " + err.Error(), nil
	case !reflect.DeepEqual(given, p):
		return "it changes the problem that it is given", nil
	}
	return k.differ(want, got), nil
}

// ask runs the reference. Its error is never a refusal, which would count as the engine's.
func (k kind[P, R]) ask(ctx context.Context, p P) (R, error) {
	if k.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, k.timeout, fmt.Errorf("timed out after %s", k.timeout))
		defer cancel()
	}
	want, err := k.oracle(ctx, p)
	if err != nil {
		err = fmt.Errorf("the reference cannot check this problem: %v", cmp.Or(context.Cause(ctx), err))
	}
	return want, err
}

// panicSite is the file and line of a panic in progress, outside the runtime.
func panicSite() string {
	const callersSiteAndDeferred = 3
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(callersSiteAndDeferred, stack[:])])
	for {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/")
		if !inRuntime || !more {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

func (k kind[P, R]) disagreement(e engines.Engine[P, R], p P, detail string) error {
	input, command := k.replay(p)
	return &Disagreement{Engine: e.Name(), Detail: detail, Input: input, Command: command}
}

// A field is one comparable part of two results.
type field struct {
	name      string
	want, got any
}

func firstDifference(fields ...field) string {
	for _, f := range fields {
		if f.want != f.got {
			return fmt.Sprintf("%s is %v, want %v", f.name, f.got, f.want)
		}
	}
	return ""
}
