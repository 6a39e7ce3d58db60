package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// An input is a file's bytes and what to call it.
type input struct {
	name string
	data []byte
}

func example(puzzle bench.Puzzle) input {
	notef("no file given; using the %s example", puzzle)
	if puzzle == bench.Virus {
		return input{"example", []byte(virus.Example().String())}
	}
	return input{"example", []byte(combat.Example().String())}
}

// readOrExample reads a command's one optional file.
func readOrExample(ctx context.Context, args []string, puzzle bench.Puzzle) (input, error) {
	if len(args) == 0 {
		return example(puzzle), nil
	}
	return readInput(ctx, args[0])
}

// readInput reads a file, or standard input for "-". It reads one byte past the
// size limit, which is enough for a parser to refuse it.
func readInput(ctx context.Context, path string) (input, error) {
	in, done := input{name: path}, make(chan error, 1)
	if path == "-" {
		in.name = "stdin"
	}
	var data []byte
	go func() { // a pipe or a terminal can block for ever, and Ctrl-C must still work
		var err error
		file := os.Stdin
		if path != "-" {
			if file, err = os.Open(path); err != nil {
				done <- err
				return
			}
			defer file.Close()
		}
		data, err = io.ReadAll(io.LimitReader(file, engines.MaxInputBytes+1))
		done <- err
	}()
	select {
	case err := <-done:
		in.data = data
		return in, err
	case <-ctx.Done():
		return in, ctx.Err()
	}
}

func (in input) puzzle() bench.Puzzle {
	if combat.Recognize(in.data) {
		return bench.Combat
	}
	return bench.Virus
}

// parse runs a parser and puts the file's name on what it says.
func parse[T any](in input, parser func([]byte) (T, []string, error)) (T, error) {
	value, notes, err := parser(in.data)
	for _, note := range notes {
		notef("%s: %s", in.name, note)
	}
	return value, in.blame(err)
}

func (in input) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", in.name, err)
	}
	return nil
}

// puzzleMap parses a map that both parts of the puzzle can run on.
func (in input) puzzleMap() (virus.Map, error) {
	m, err := parse(in, virus.Parse)
	if err == nil {
		err = in.blame(virus.Part1(m).Validate())
	}
	return m, err
}

// workload checks that the input is sound, and names it after its file.
func (in input) workload(puzzle bench.Puzzle) (w bench.Workload, err error) {
	if puzzle == bench.Virus {
		_, err = in.puzzleMap()
	} else {
		_, err = parse(in, combat.Parse)
	}
	return bench.Workload{Puzzle: puzzle, Name: in.stem(), Input: in.data}, err
}

// stem is the file's name without its folder and extension.
func (in input) stem() string {
	name := human.Printable(filepath.Base(in.name))
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}

// fileWorkloads reads files, and returns those of the contest's puzzles, with
// distinct names.
func (c contest) fileWorkloads(ctx context.Context, paths []string) ([]bench.Workload, error) {
	var workloads []bench.Workload
	taken := map[string]bool{}
	for _, path := range paths {
		in, err := readInput(ctx, path)
		if err != nil {
			return nil, err
		}
		w, err := in.workload(in.puzzle())
		if err != nil {
			return nil, err
		}
		if !slices.Contains(c.puzzles, w.Puzzle) {
			notef("%s: left out, as no engine for %s is chosen", in.name, w.Puzzle)
			continue
		}
		key := func() string { return string(w.Puzzle) + record.NamePart(w.Name) }
		for n, name := 2, w.Name; taken[key()]; n++ {
			w.Name = fmt.Sprint(name, "_", n)
		}
		taken[key()], workloads = true, append(workloads, w)
	}
	if len(workloads) == 0 {
		return nil, usagef("none of the files is an input for the chosen puzzle and engines")
	}
	return workloads, nil
}
