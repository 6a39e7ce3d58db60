package puzzles

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
)

// A Contest is who takes part in a race or a verification.
type Contest struct {
	Puzzles List
	Engines []Engine
	Solvers []outside.Solver
	// Limit is the longest that a contestant may take on one input; 0 is no limit.
	Limit    time.Duration
	Notef    Notef
	Progress func(race.Progress)
}

// SolverHint explains the likeliest cause of a solver's failure on one of several puzzles.
const SolverHint = "if a solver is for one puzzle, say which with --puzzle or --exec PUZZLE:NAME=CMD"

// SolverMayBeForOnePuzzle reports whether SolverHint applies to a race.
func SolverMayBeForOnePuzzle(r rank.Ranking) bool {
	failed := func(row rank.Row) bool { return row.Role == record.Outside && row.Failure.Fatal() }
	return slices.ContainsFunc(r.Tables, func(t rank.Table) bool { return slices.ContainsFunc(t.Rows, failed) }) &&
		r.Tables[0].Suite != r.Tables[len(r.Tables)-1].Suite
}

// ErrNoInput reports files that are all for other puzzles.
var ErrNoInput = errors.New("none of the files is an input for the chosen puzzle and engines")

// ReadFiles returns the files of the contest's puzzles, with distinct names.
func (c Contest) ReadFiles(paths []string) (workloads []bench.Workload, err error) {
	taken := map[string]bool{}
	for _, path := range paths {
		in, err := Read(path, c.Notef)
		if err != nil {
			return nil, err
		}
		w, err := Recognize(in.Data).Workload(in)
		if err != nil {
			return nil, err
		}
		if c.Puzzles.Named(w.Puzzle) == nil {
			c.Notef("%s: left out, as no engine for %s is chosen", in.Name, w.Puzzle)
			continue
		}
		key := func() string { return string(w.Puzzle) + record.NamePart(w.Name) }
		for n, name := 2, w.Name; taken[key()]; n++ {
			w.Name = fmt.Sprint(name, "_", n)
		}
		taken[key()] = true
		workloads = append(workloads, w)
	}
	if len(paths) > 0 && len(workloads) == 0 {
		return nil, ErrNoInput
	}
	return workloads, nil
}

// Workloads returns the files or else the built-in inputs, and the large
// workloads too if all is set.
func (c Contest) Workloads(files []bench.Workload, all bool) (workloads []bench.Workload) {
	for _, p := range c.Puzzles {
		own := ofPuzzle(files, p)
		workloads = append(workloads, own...)
		for _, w := range ofPuzzle(bench.Workloads(), p) {
			named := slices.ContainsFunc(own, func(file bench.Workload) bool { return file.Name == w.Name })
			if !named && (w.BothParts() && files == nil || !w.BothParts() && all) {
				workloads = append(workloads, w)
			}
		}
	}
	return workloads
}

func ofPuzzle(workloads []bench.Workload, p *Puzzle) []bench.Workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w bench.Workload) bool { return w.Puzzle != p.Name })
}

// expect asks the reference, and says so if that takes a while. The limit names
// the context's deadline.
func expect(ctx context.Context, w bench.Workload, limit string, notef Notef) (bench.Answer, int64, error) {
	waiting := time.AfterFunc(2*time.Second, func() {
		notef("waiting for the reference to answer %s input %s; the limit is %s", w.Puzzle, w.Name, limit)
	})
	defer waiting.Stop()
	want, work, err := w.Expect(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it timed out at the limit of " + limit)
	}
	if err != nil {
		err = fmt.Errorf("the reference cannot answer %s input %s, so nothing can be checked: %w", w.Puzzle, w.Name, err)
	}
	return want, work, err
}
