// Package outside enters a solver in any language as a contestant.
package outside

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

// A Solver is a program that prints both answers of a puzzle.
type Solver struct {
	Name string
	// Puzzle is the only one that it solves, or "" for whichever is asked.
	Puzzle bench.Puzzle
	argv   []string
}

// Parse reads [PUZZLE:]NAME=CMD.
func Parse(flag string) (Solver, error) {
	name, command, _ := strings.Cut(flag, "=")
	s := Solver{Name: human.Printable(name)}
	if puzzle, rest, ok := strings.Cut(s.Name, ":"); ok && (puzzle == string(bench.Virus) || puzzle == string(bench.Combat)) {
		s.Puzzle, s.Name = bench.Puzzle(puzzle), rest
	}
	var err error
	if s.argv, err = shellquote.Split(command); err != nil {
		return Solver{}, fmt.Errorf("--exec %q: %w", flag, err)
	}
	if s.Name == "" || len(s.argv) == 0 {
		return Solver{}, fmt.Errorf("--exec %q: expected NAME=CMD, such as mine='python3 day22.py {}'", flag)
	}
	return s, nil
}

// Find reports whether the solver's program exists.
func (s Solver) Find() error {
	if _, err := exec.LookPath(s.argv[0]); err != nil {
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

// A Timing is how long a solver took, by its own account or as a whole process.
type Timing struct {
	Elapsed      time.Duration
	WholeProcess bool
}

// Check runs the solver on an input and checks its answers. Whatever is the
// solver's fault is a *record.Failure.
func (s Solver) Check(ctx context.Context, input []byte, want bench.Answer, limit time.Duration) (Timing, error) {
	if want.Part1 == "" || want.Part2 == "" {
		return Timing{}, &record.Failure{Status: record.Refused, Detail: "a part of this input has no number for an answer"}
	}
	argv, stdin := slices.Clone(s.argv), input
	if slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, "{}") }) {
		dir, err := os.MkdirTemp("", "petri-")
		if err != nil {
			return Timing{}, err
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "input.txt")
		if err := os.WriteFile(path, input, 0o644); err != nil {
			return Timing{}, err
		}
		for i, word := range argv {
			argv[i] = strings.ReplaceAll(word, "{}", path)
		}
		stdin = nil
	}
	out, elapsed, err := child.Run(ctx, argv, stdin, limit)
	if err != nil {
		return Timing{}, sample.Blame(ctx, err)
	}
	got, timing, err := readOutput(out, elapsed)
	if err != nil {
		return Timing{}, &record.Failure{Status: record.Crashed, Detail: err.Error()}
	}
	if got.Part1 != want.Part1 || got.Part2 != want.Part2 {
		return Timing{}, sample.WrongAnswer(got, want)
	}
	return timing, nil
}

var (
	elapsedLine = regexp.MustCompile(`^elapsed_ns=(\d{1,18})$`)
	colourCode  = regexp.MustCompile("\x1b\\[[0-9;]*m")
	integer     = regexp.MustCompile(`-?\d+`)
)

func readOutput(out []byte, elapsed time.Duration) (bench.Answer, Timing, error) {
	timing := Timing{Elapsed: elapsed, WholeProcess: true}
	var last [2][]byte
	for line := range bytes.Lines(colourCode.ReplaceAll(out, nil)) {
		line = bytes.TrimSpace(line)
		if match := elapsedLine.FindSubmatch(line); match != nil {
			ns, _ := strconv.ParseInt(string(match[1]), 10, 64)
			timing = Timing{Elapsed: time.Duration(max(ns, 1))}
		} else if len(line) > 0 {
			last = [2][]byte{last[1], line}
		}
	}
	var parts [2]string
	for i, line := range last {
		numbers := integer.FindAll(line, -1)
		if len(numbers) == 0 {
			return bench.Answer{}, timing, fmt.Errorf("its last two output lines should each hold an answer, but are %.60q and %.60q", last[0], last[1])
		}
		parts[i] = string(numbers[len(numbers)-1])
	}
	return bench.Answer{Part1: parts[0], Part2: parts[1]}, timing, nil
}
