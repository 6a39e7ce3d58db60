package puzzles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/petri/bench"
	"example.com/petri/cmd/internal/input"
	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// A Notef tells the user something beside the result.
type Notef func(format string, args ...any)

// An Input is a file's bytes and what to call it.
type Input struct {
	Name string
	Data []byte
	// Notef, if set, hears of the text that a parser skips.
	Notef Notef
}

// Read reads a file, or standard input for "-".
func Read(path string, notef Notef) (Input, error) {
	name, data, err := input.Read(path)
	return Input{name, data, notef}, err
}

// ReadOrExample reads a command's one optional file.
func (p *Puzzle) ReadOrExample(args []string, notef Notef) (Input, error) {
	if len(args) > 0 {
		return Read(args[0], notef)
	}
	notef("no file given; using the %s example", p.Name)
	return Input{"example", p.Example(), notef}, nil
}

// Parse runs a parser and puts the file's name on what it says.
func Parse[T any](in Input, parser func([]byte) (T, []string, error)) (T, error) {
	value, notes, err := parser(in.Data)
	in.tell(notes)
	return value, in.Blame(err)
}

func (in Input) tell(notes []string) {
	for _, note := range notes {
		if in.Notef != nil {
			in.Notef("%s: %s", in.Name, note)
		}
	}
}

// Blame puts the file's name on an error.
func (in Input) Blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	return nil
}

// Stem is the file's name without its folder and extension.
func (in Input) Stem() string {
	name := human.Printable(filepath.Base(in.Name))
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}

// Workload checks that the input is sound, and names it after its file.
func (p *Puzzle) Workload(in Input) (bench.Workload, error) {
	notes, err := p.check(in.Data)
	in.tell(notes)
	return bench.Workload{Puzzle: p.Name, Name: in.Stem(), Input: in.Data}, in.Blame(err)
}
