// Package enginetest checks engines, petri's and anyone's, against the
// reference engines.
//
// A check runs known answers, every tiny case and seeded random problems, and
// compares the whole final state. It shrinks a disagreement to a small input.
// The Check functions return errors; the Test functions wrap them for go test.
package enginetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"
	"time"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// TestVirus fails t unless e agrees with the reference.
func TestVirus(t testing.TB, e virus.Engine) {
	t.Helper()
	tally, err := CheckVirus(t.Context(), e, Options{})
	conclude(t, tally, err)
}

// TestCombat fails t unless e agrees with the reference, in fights and in
// boost searches.
func TestCombat(t testing.TB, e combat.Engine) {
	t.Helper()
	tally, err := CheckCombat(t.Context(), e, Options{})
	conclude(t, tally, err)
}

func conclude(t testing.TB, tally Tally, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d problems agreed, %d declined", tally.Agreed, tally.Declined)
}

// Options choose the random problems of a check.
type Options struct {
	Seed uint64
	// Cases is how many of each kind; 0 means 150.
	Cases int
	// Timeout limits each run of the engine and of the reference; 0 allows any
	// correct engine its time.
	Timeout time.Duration
}

// A Tally counts the problems of a check. An engine may decline one, other than
// the puzzles' examples, with an error that matches [errors.ErrUnsupported].
type Tally struct{ Agreed, Declined int }

// A Disagreement is a problem on which an engine differs from the reference.
type Disagreement struct {
	Engine string
	// Detail is the first difference, with both values.
	Detail string
	// Input is the problem's input file. Command is the petri command, less the
	// file and the engine, that runs the problem on it.
	Input   string
	Command []string
}

func (d *Disagreement) Error() string {
	replay := "petri " + d.Command[0] + " FILE"
	for _, word := range d.Command[1:] {
		replay += " " + word
	}
	return fmt.Sprintf("engine %s disagrees with the reference: %s\nreplay: %s, where FILE is\n%s", d.Engine, d.Detail, replay, d.Input)
}

// A kind is all that the kit knows about one type of problem.
type kind[P, R any] struct {
	oracle func(context.Context, P) (R, error)
	// differ describes the first difference, or returns "".
	differ  func(want, got R) string
	smaller func(P) iter.Seq[P]
	// clone protects the kit from an engine that changes its problem.
	clone  func(P) P
	replay func(P) (input string, command []string)

	known  func() []knownAnswer[P]
	answer func(R) int64
	tiny   iter.Seq[P]
	random func(*rand.Rand) P
}

type knownAnswer[P any] struct {
	problem P
	answer  int64
}

func (k kind[P, R]) check(ctx context.Context, e engines.Engine[P, R], o Options, tally *Tally) error {
	known := k.known()
	for _, c := range known {
		if err := k.compare(ctx, e, c.problem); err != nil {
			return err
		}
		// This also holds the reference to the puzzle's own figures.
		if got, err := e.Run(ctx, c.problem); err != nil {
			return err
		} else if k.answer(got) != c.answer {
			return k.disagreement(e, c.problem, fmt.Sprintf("the answer is %d, the puzzle says %d", k.answer(got), c.answer))
		}
		tally.Agreed++
	}
	if err := k.checkManners(ctx, e, known[len(known)-1].problem); err != nil {
		return err
	}

	try := func(p P) error {
		switch err := k.compare(ctx, e, p); {
		case errors.Is(err, errors.ErrUnsupported):
			tally.Declined++
		case err != nil:
			return err
		default:
			tally.Agreed++
		}
		return nil
	}
	for p := range k.tiny {
		if err := try(p); err != nil {
			return err
		}
	}
	if o.Cases == 0 {
		o.Cases = 150
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	for range o.Cases {
		if err := try(k.random(random)); err != nil {
			return err
		}
	}
	return nil
}

// checkManners tests the promises of the Engine interface beyond the answer.
func (k kind[P, R]) checkManners(ctx context.Context, e engines.Engine[P, R], p P) error {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := e.Run(cancelled, p); !errors.Is(err, context.Canceled) {
		return fmt.Errorf("engine %s does not stop when its context is cancelled: call engines.Checkpoint between chunks of work", e.Name())
	}
	var calls sync.WaitGroup
	var details [2]string
	for i := range details {
		calls.Go(func() { details[i], _ = k.difference(ctx, e, p) })
	}
	calls.Wait()
	if detail := max(details[0], details[1]); detail != "" {
		return k.disagreement(e, p, "in concurrent calls, "+detail)
	}
	return ctx.Err()
}

// compare returns a shrunk *Disagreement, a refusal, or nil.
func (k kind[P, R]) compare(ctx context.Context, e engines.Engine[P, R], p P) error {
	detail, err := k.difference(ctx, e, p)
	if detail == "" {
		return err
	}
	if detail != endless { // every try would wait as long again
		p = shrink(p, k.smaller, func(candidate P) bool {
			found, _ := k.difference(ctx, e, candidate)
			if found != "" {
				detail = found
			}
			return found != ""
		})
	}
	return k.disagreement(e, p, detail)
}

const endless = "it does not finish, and the reference does"

func (k kind[P, R]) difference(ctx context.Context, e engines.Engine[P, R], p P) (detail string, err error) {
	start := time.Now()
	want, err := k.oracle(ctx, p)
	if err != nil {
		return "", fmt.Errorf("the reference cannot check this problem: %v", cmp.Or(context.Cause(ctx), err))
	}
	// Generous enough for any correct engine: this only turns a hang into a report.
	patient, cancel := context.WithTimeout(ctx, 30*time.Second+100*time.Since(start))
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			detail, err = fmt.Sprint("it panics: ", cause), nil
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
		return endless, nil
	case err != nil:
		return "it fails: " + err.Error(), nil
	case !reflect.DeepEqual(given, p):
		return "it changes the problem that it is given", nil
	}
	return k.differ(want, got), nil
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
