// Package outside enters a solver in any language as a contestant.
package outside

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Solver is a program that prints the answers of a puzzle.
type Solver struct {
	Name string
	// Puzzle is the only one that it solves, or "" for whichever is asked.
	Puzzle bench.Puzzle
	Habits
	argv  []string
	stage *stage
}

// Habits are where a solver departs from the usual.
type Habits struct {
	// Answers, if set, finds the answers as its first group.
	Answers *regexp.Regexp
	// InputName is the fixed file that it opens, if any.
	InputName string
	// Part is the only one that it has, or 0.
	Part int
	// WholeProcess has it timed from start to exit, whatever time it prints.
	WholeProcess bool
}

// Parse reads [PUZZLE:]NAME=CMD.
func Parse(flag string, puzzles []string) (Solver, error) {
	name, command, _ := strings.Cut(flag, "=")
	s := Solver{Name: human.Printable(name)}
	if puzzle, rest, ok := strings.Cut(s.Name, ":"); ok && slices.Contains(puzzles, puzzle) {
		s.Puzzle, s.Name = bench.Puzzle(puzzle), rest
	}
	var err error
	s.argv, err = child.Split(command, runtime.GOOS)
	if err != nil {
		return Solver{}, fmt.Errorf("--exec %q: %w", flag, err)
	}
	if s.Name == "" || len(s.argv) == 0 {
		return Solver{}, fmt.Errorf("--exec %q: expected NAME=CMD, such as mine='python3 day22.py {}'", flag)
	}
	return s, nil
}

// Find reports whether the solver's program exists.
func (s Solver) Find() error {
	_, err := exec.LookPath(s.argv[0])
	if err != nil {
		return fmt.Errorf("solver %s: %w", s.Name, err)
	}
	return nil
}

// Solves reports whether the solver is entered for a puzzle.
func (s Solver) Solves(p bench.Puzzle) bool { return s.Puzzle == "" || s.Puzzle == p }

// Clashes reports whether two solvers would share a benchmark's name.
func (s Solver) Clashes(other Solver) bool {
	return record.NamePart(s.Name) == record.NamePart(other.Name) && (s.Puzzle == "" || other.Solves(s.Puzzle))
}

// An Attempt is one run of a solver.
type Attempt struct {
	// Elapsed is by its own account, unless WholeProcess is set.
	Elapsed      time.Duration
	WholeProcess bool
	// Got is the reading of its output that is closest to right. Said is the
	// first reading, so it can be compared between inputs.
	Got, Said bench.Answer
	// Failure is nil if the answers are right.
	Failure *record.Failure
	// Misread is set if they are wrong, but the right numbers stand elsewhere.
	Misread bool
}

// FixedFileHint is for a solver that does not seem to read its input.
const FixedFileHint = "if it opens a fixed file, name that with --input-name PATH"

// Try runs the solver on an input and checks its answers. It has to have been staged.
func (s Solver) Try(ctx context.Context, input []byte, want bench.Answer, limit time.Duration) (Attempt, error) {
	wanted := s.parts(want)
	if slices.Contains(wanted, "") {
		return Attempt{Failure: &record.Failure{Status: record.Refused,
			Detail: "a part of this input has no number for an answer"}}, nil
	}
	s.stage.Lock()
	defer s.stage.Unlock()
	scratch, err := os.MkdirTemp("", "petri-")
	if err != nil {
		return Attempt{}, err
	}
	defer os.RemoveAll(scratch)
	command, err := s.command(scratch, input)
	if err != nil {
		return Attempt{}, err
	}
	var out child.Tail
	command.Stdout, command.Limit = &out, limit
	usage, err := command.Run(ctx)
	elapsed := usage.Wall
	if err == nil {
		return s.judge(out.String(), elapsed, wanted), nil
	}
	failure, _ := record.Blame(ctx, err).(*record.Failure)
	if failure != nil && s.InputName == "" && missingFile.MatchString(failure.Detail) {
		failure.Detail += "\n  " + FixedFileHint
	}
	return Attempt{Failure: failure}, ctx.Err()
}

var missingFile = lazy.Compile(`(?i)no such file|FileNotFound|cannot find the (file|path)`)
