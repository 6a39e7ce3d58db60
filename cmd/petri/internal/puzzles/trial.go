package puzzles

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
	"example.com/petri/engines/combat"
)

// A trial verifies one outside solver on one puzzle.
type trial struct {
	Verification
	puzzle *Puzzle
	solver outside.Solver
}

// A finding is a solver's attempt at an input.
type finding struct {
	outside.Attempt
	input []byte
	want  bench.Answer
}

func (f finding) wrong() bool { return f.Failure != nil && f.Failure.Status == record.Wrong }

// shrinkTime bounds shrinking, since every try costs a run of the solver.
const shrinkTime = time.Minute

func (t trial) generate(size, n int) []byte {
	return t.puzzle.Generator.Generate(size, t.Seed<<20+uint64(n))
}

func (t trial) check(ctx context.Context, files []bench.Workload) Check {
	result := Check{Puzzle: t.puzzle.Name, Name: t.solver.Name}
	for n := 0; n-len(files) < t.Inputs && result.Failure == ""; n++ {
		input := t.generate(t.puzzle.Generator.Usual, n)
		if n < len(files) {
			input = files[n].Input
		}
		f, err := t.try(ctx, input)
		switch {
		case err != nil:
			result.Failure = err.Error()
		case f.Failure == nil:
			result.Agreed++
		case f.Failure.Status == record.Refused:
			result.Declined++
		default:
			t.explain(ctx, f, &result)
		}
	}
	return result
}

// try takes the answers from the default engines. The reference, which checks
// those, would make each try some fifty times slower.
func (t trial) try(ctx context.Context, input []byte) (finding, error) {
	limited, cancel := t.limit(ctx)
	defer cancel()
	s, err := t.puzzle.solve(limited, Input{Name: "input", Data: input}, SolveOptions{MaxBoost: combat.MaxValue})
	if err != nil {
		return finding{}, fmt.Errorf("petri cannot answer an input, so it is not checked: %w",
			cmp.Or(context.Cause(limited), err))
	}
	attempt, err := t.solver.Try(ctx, input, s.answer(), t.Limit)
	return finding{attempt, input, s.answer()}, err
}

// explain shrinks a failure, unless its cause is plainly not the solver's logic.
func (t trial) explain(ctx context.Context, f finding, result *Check) {
	remark := ""
	switch {
	case !f.wrong():
	case t.ignoresInput(ctx, f):
		remark = sameAnswers
	case !f.Misread:
		t.Progress(race.Progress{Phase: "looking for a small input that " + t.solver.Name + " gets wrong"})
		shrinking, cancel := context.WithTimeout(ctx, shrinkTime)
		defer cancel()
		f = t.shrink(shrinking, f)
		if shrinking.Err() != nil {
			remark = fmt.Sprintf("\n  time ran out after %s of shrinking; verify this input to go on", shrinkTime)
		}
		result.Trace = t.puzzle.trace[1]
		if t.solver.Part != 2 && f.Got.Part1 != f.want.Part1 {
			result.Trace = t.puzzle.trace[0]
		}
	}
	result.Failure, result.Input = f.Failure.Error()+remark, string(f.input)
}

// ignoresInput reports whether another input, with other answers, gets the same reply.
func (t trial) ignoresInput(ctx context.Context, f finding) bool {
	const tries = 10 // some inputs have no answer
	for n := range tries {
		other, err := t.try(ctx, t.generate(t.puzzle.Generator.Usual, n))
		if err != nil {
			return false
		}
		if other.want != f.want && other.Said != (bench.Answer{}) {
			return other.Said == f.Said
		}
	}
	return false
}

// shrink tries small generated inputs first, since a slow solver is quick on
// those, and then cuts down the smallest that fails. A solver may assume the
// puzzle's shape, so the input has to stay fair and the failure a wrong answer.
func (t trial) shrink(ctx context.Context, f finding) finding {
	fails := func(input []byte) bool {
		if ctx.Err() != nil || !t.puzzle.fair(ctx, input) {
			return false
		}
		attempt, err := t.try(ctx, input)
		if err != nil || !attempt.wrong() {
			return false
		}
		f = attempt
		return true
	}
	t.trySmall(len(f.input), fails)
	t.puzzle.shrink(f.input, fails)
	return f
}

// trySmall stops at the first generated input that fails, and shares half of
// the time among the sizes.
func (t trial) trySmall(longest int, fails func([]byte) bool) {
	const mostTries = 150
	sizes := t.puzzle.Generator.small
	for _, size := range sizes {
		end := time.Now().Add(shrinkTime / 2 / time.Duration(len(sizes)))
		for n := 0; n < mostTries && time.Now().Before(end); n++ {
			input := t.generate(size, n)
			if len(input) >= longest || fails(input) {
				return
			}
		}
	}
}
