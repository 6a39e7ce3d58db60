package outside

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

// A Finding is an input on which a solver fails.
type Finding struct {
	Input   []byte
	Failure *record.Failure
}

// Generate returns the nth puzzle-like input for a seed.
func Generate(puzzle bench.Puzzle, seed uint64, n int) []byte {
	seed = seed<<20 + uint64(n)
	if puzzle == bench.Virus {
		return []byte(virus.Generate(25, seed).String())
	}
	return []byte(combat.Generate(10, seed).String())
}

// shrinkTime bounds shrinking, since every try costs a run of the solver.
const shrinkTime = time.Minute

// Verify runs the solver on an input. It returns nil if the answers are right,
// a refusal if the input has none, and otherwise a finding, which for a wrong
// answer is shrunk.
func (s Solver) Verify(ctx context.Context, puzzle bench.Puzzle, input []byte, limit time.Duration) (*Finding, error) {
	failure, err := s.try(ctx, puzzle, input, limit)
	if failure == nil || err != nil {
		return nil, err
	}
	found := &Finding{input, failure}
	if failure.Status != record.Wrong {
		return found, nil
	}

	// A solver may assume the puzzle's shape, and be wrong on a smaller input for
	// that reason alone. So at least the kind of failure has to stay the same.
	shrinking, cancel := context.WithTimeout(ctx, shrinkTime)
	defer cancel()
	stillWrong := func(smaller fmt.Stringer) bool {
		if shrinking.Err() != nil {
			return false
		}
		candidate := []byte(smaller.String())
		failure, _ := s.try(shrinking, puzzle, candidate, limit)
		if failure == nil || failure.Status != record.Wrong {
			return false
		}
		found = &Finding{candidate, failure}
		return true
	}
	if puzzle == bench.Virus {
		m, _, _ := virus.Parse(input) // try has parsed it
		enginetest.ShrinkMap(m, func(smaller virus.Map) bool {
			square := len(smaller.Rows) == len(smaller.Rows[0]) || len(m.Rows) != len(m.Rows[0])
			return square && stillWrong(smaller)
		})
	} else {
		armies, _, _ := combat.Parse(input)
		enginetest.ShrinkArmies(armies, func(smaller combat.Armies) bool { return puzzleLike(shrinking, smaller) && stillWrong(smaller) })
	}
	return found, ctx.Err()
}

// puzzleLike keeps shrinking among armies that need a boost, and a small one.
func puzzleLike(ctx context.Context, a combat.Armies) bool {
	r, _, err := combat.MinBoost(ctx, combat.Search{Armies: a, MaxBoost: 2000})
	return err == nil && r.Found && r.Boost > 0
}

func (s Solver) try(ctx context.Context, puzzle bench.Puzzle, input []byte, limit time.Duration) (*record.Failure, error) {
	want, err := solve(ctx, puzzle, input)
	if err != nil {
		return nil, err
	}
	_, err = s.Check(ctx, input, want, limit)
	if failure, ok := errors.AsType[*record.Failure](err); ok {
		return failure, nil
	}
	return nil, err
}

// solve uses a fast engine that takes the input. The reference, which checks
// those engines, would make each try some fifty times slower.
func solve(ctx context.Context, puzzle bench.Puzzle, input []byte) (want bench.Answer, err error) {
	for _, engine := range map[bench.Puzzle][]string{bench.Virus: {"tiled", "highway"}, bench.Combat: {"bitset", "heap"}}[puzzle] {
		var job bench.Job
		var answer func() bench.Answer
		if job, err = (bench.Workload{Puzzle: puzzle, Input: input}).Job(engine); err != nil {
			break
		}
		if answer, err = job(ctx); err == nil {
			return answer(), nil
		}
	}
	return want, err
}
