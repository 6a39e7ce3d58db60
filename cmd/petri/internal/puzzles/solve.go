package puzzles

import (
	"context"
	"fmt"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// SolveOptions limit the answering of both parts.
type SolveOptions struct {
	// Engine is one of the puzzle's, or "" for the default.
	Engine              string
	MaxMemory, MaxBoost int64
}

// A Solution is the answers of both parts. A part without one is nil.
type Solution struct {
	Puzzle bench.Puzzle `json:"puzzle"`
	Part1  *int64       `json:"part1"`
	Part2  *int64       `json:"part2"`
	*BoostFinding
	Engine  string        `json:"engine"`
	Elapsed time.Duration `json:"elapsed_ns"`

	// lines put the two parts into words.
	lines [2]string
}

// Solve answers both parts.
func (p *Puzzle) Solve(ctx context.Context, in Input, o SolveOptions) (Solution, error) {
	start := child.StartStopwatch()
	s, err := p.solve(ctx, in, o)
	s.Puzzle, s.Elapsed = p.Name, start.Elapsed()
	return s, err
}

// String ends with the two answers, as --exec expects of any solver.
func (s Solution) String() string {
	return fmt.Sprintf("%s, solved by %s in %s\n%s\n%s\n", s.Puzzle, s.Engine, human.Time(float64(s.Elapsed)),
		s.lines[0], s.lines[1])
}

func (s Solution) answer() bench.Answer {
	decimal := func(part *int64) string {
		if part == nil {
			return ""
		}
		return fmt.Sprint(*part)
	}
	return bench.Answer{Part1: decimal(s.Part1), Part2: decimal(s.Part2)}
}

// Optional is null in JSON unless ok.
func Optional[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}
