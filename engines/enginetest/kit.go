// Package enginetest checks engines, petri's and anyone's, against the
// reference engines.
//
// A check runs known answers, every tiny case, extreme ones and seeded random
// problems, and compares the whole final state. It shrinks a disagreement to a small input.
// The Check functions return errors; the Test functions wrap them for go test.
package enginetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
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

// A Tally counts the problems of a check. An engine may decline one with an
// error that matches [errors.ErrUnsupported], unless it is like a real input.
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
	return fmt.Sprintf("engine %s disagrees with the reference: %s\nreplay: %s, where FILE is\n%s", d.Engine, d.Detail,
		replay, d.Input)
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
	// edges are the tiny cases and the extreme ones.
	edges  iter.Seq[P]
	random func(*rand.Rand) P
	// puzzleLike are what no engine may decline.
	puzzleLike func(seed uint64) []P

	timeout time.Duration
}

type knownAnswer[P any] struct {
	problem P
	answer  int64
}

// check runs the problems in order of what an engine may decline.
func (k kind[P, R]) check(ctx context.Context, e engines.Engine[P, R], o Options, tally *Tally) error {
	k.timeout = o.Timeout
	err := k.checkKnown(ctx, e, tally)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	optional := slices.Collect(k.edges)
	for range cmp.Or(o.Cases, 150) {
		optional = append(optional, k.random(random))
	}
	for _, p := range optional {
		switch err := k.compare(ctx, e, p); {
		case errors.Is(err, errors.ErrUnsupported):
			tally.Declined++
		case err != nil:
			return err
		default:
			tally.Agreed++
		}
	}
	for _, p := range k.puzzleLike(o.Seed) {
		err := k.compare(ctx, e, p)
		if errors.Is(err, errors.ErrUnsupported) {
			return k.disagreement(e, p, fmt.Sprintf("it declines a problem like the puzzle's, which every engine must take (%v)", err))
		}
		if err != nil {
			return err
		}
		tally.Agreed++
	}
	return nil
}

// checkKnown also holds the reference to the puzzle's own figures.
func (k kind[P, R]) checkKnown(ctx context.Context, e engines.Engine[P, R], tally *Tally) error {
	known := k.known()
	for _, c := range known {
		err := k.compare(ctx, e, c.problem)
		if err != nil {
			return err
		}
		got, err := e.Run(ctx, c.problem)
		if err != nil {
			return err
		}
		if k.answer(got) != c.answer {
			return k.disagreement(e, c.problem, fmt.Sprintf("the answer is %d, the puzzle says %d", k.answer(got), c.answer))
		}
		tally.Agreed++
	}
	return k.checkManners(ctx, e, known[len(known)-1].problem)
}

// checkManners tests the promises of the Engine interface beyond the answer.
func (k kind[P, R]) checkManners(ctx context.Context, e engines.Engine[P, R], p P) error {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := e.Run(cancelled, p)
	if !errors.Is(err, context.Canceled) {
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
