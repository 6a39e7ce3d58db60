package puzzles

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/engines/enginetest"
)

// A Verification checks a contest's engines and solvers.
type Verification struct {
	Contest
	// Files are the user's inputs. If there are any, only their puzzles are checked.
	Files []bench.Workload
	Seed  uint64
	// Cases counts an engine's random problems of each kind, and Inputs a
	// solver's generated inputs.
	Cases, Inputs int
}

// A Check is the result of verifying one contestant.
type Check struct {
	Puzzle   bench.Puzzle `json:"puzzle"`
	Name     string       `json:"name"`
	Agreed   int          `json:"agreed"`
	Declined int          `json:"declined"`
	Failure  string       `json:"failure,omitempty"`
	// Input is one that it fails on, and File is where that was written.
	Input string `json:"input,omitempty"`
	File  string `json:"file,omitempty"`
	// Trace has the flags with which the puzzle's command shows that input step by step.
	Trace string `json:"trace_flags,omitempty"`
}

// Run checks them all.
func (v Verification) Run(ctx context.Context) (checks []Check, err error) {
	total := len(v.Engines) + len(v.Solvers)*len(v.Puzzles)
	for _, p := range v.Puzzles {
		files := ofPuzzle(v.Files, p)
		if v.Files != nil && len(files) == 0 {
			continue
		}
		step := func(name string, check func() Check) {
			if ctx.Err() == nil {
				v.Progress(race.Progress{Phase: "verifying " + string(p.Name), Done: len(checks), Total: total, Detail: name})
				checks = append(checks, check())
			}
		}
		for _, e := range v.Engines {
			if e.Puzzle == p.Name {
				step(e.Name, func() Check { return v.checkEngine(ctx, p, e.Name, files) })
			}
		}
		for _, s := range v.Solvers {
			if s.Solves(p.Name) {
				step(s.Name, func() Check { return trial{v, p, s}.check(ctx, files) })
			}
		}
	}
	return checks, ctx.Err()
}

func (v Verification) checkEngine(ctx context.Context, p *Puzzle, engine string, files []bench.Workload) Check {
	tally, err := p.kit(ctx, engine, enginetest.Options{Seed: v.Seed, Cases: v.Cases, Timeout: v.Limit})
	for i := 0; i < len(files) && err == nil; i++ {
		limited, cancel := v.limit(ctx)
		err = p.compare(limited, engine, files[i].Input)
		cancel()
		if err == nil {
			tally.Agreed++
		} else if errors.Is(err, errors.ErrUnsupported) {
			tally.Declined, err = tally.Declined+1, nil
		} else {
			err = fmt.Errorf("input %s: %w", files[i].Name, err)
		}
	}
	result := Check{Puzzle: p.Name, Name: engine, Agreed: tally.Agreed, Declined: tally.Declined}
	if d, ok := errors.AsType[*enginetest.Disagreement](err); ok {
		result.Input = d.Input
		result.Failure = fmt.Sprintf("%s; replay with petri %s --engine %s FILE", d.Detail,
			strings.Join(d.Command, " "), d.Engine)
	} else if err != nil {
		result.Failure = err.Error()
	}
	return result
}

func (c Contest) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("timed out after %s (--timeout)", c.Limit))
}
