package experiment

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Result is one race.
type Result struct {
	rank.Ranking
	// Out is its folder.
	Out string `json:"out"`
	// Comparison is nil unless the race was against a revision.
	Comparison *gate.Comparison `json:"comparison,omitempty"`
	// Unchecked is the Comparison's.
	Unchecked []record.Unchecked `json:"unchecked,omitzero"`
	// Faults fail the run.
	Faults []string `json:"-"`
}

// Judge takes one run, or the old and the new side of a gate.
func Judge(runs ...*record.Run) (Result, error) {
	tree := runs[len(runs)-1]
	r := Result{Ranking: rank.New(tree), Faults: tree.Faults()}
	if tree.Setup.Unfinished {
		r.Warnings = append(r.Warnings, "the race was stopped before its end, so some rows lack samples")
	}
	if len(runs) == 1 {
		r.Warnings = append(r.Warnings, r.Noise().Warning()...)
		return r, nil
	}
	c, err := gate.CompareFolder(runs[0], tree)
	if err != nil {
		return r, err
	}
	c.Warn(r.Warnings...)
	r.Comparison = &c
	r.Unchecked = c.Unchecked
	c.Warn(r.Noise().Warning()...)
	r.Warnings = c.Warnings
	r.Faults = c.Problems()
	return r, nil
}

// Noise looks at every time that is quoted, on both sides.
func (r Result) Noise() rank.Noise {
	if r.Comparison == nil {
		return r.Ranking.Noise()
	}
	var n rank.Noise
	for _, row := range r.Comparison.Rows {
		n.Add(row.Name+" in "+r.Comparison.Old.Name, row.Old)
		n.Add(row.Name+" in "+r.Comparison.New.Name, row.New)
	}
	return n
}

// Document is the gate's, with any ladders among its rows, or else the ranking's.
func (r Result) Document() human.Document {
	if r.Comparison == nil {
		d := r.Ranking.Document()
		d.Errors = r.Faults
		return d
	}
	ladders := slices.DeleteFunc(r.Ladders().Document().Sections, func(s human.Section) bool { return s.Text == record.ColdNote })
	for i := range ladders {
		ladders[i].Fold = "Ladders"
	}
	d := r.Comparison.Document()
	d.Sections = append(ladders, d.Sections...)
	return d
}

// Load reads one file of results, or standard input for "-". A base file beside
// it makes it a gated run.
func Load(file string) (Result, error) {
	tree, err := record.Read(file)
	if err != nil {
		return Result{}, err
	}
	if len(tree.Rows) == 0 && tree.Identical == nil && tree.Check == nil && tree.Unchecked == nil && tree.Faults() == nil && tree.Setup.Shard == nil {
		return Result{}, tree.Empty(file)
	}
	runs := []*record.Run{tree}
	if filepath.Base(file) == record.FileName {
		base, err := record.Read(filepath.Join(filepath.Dir(file), record.BaseFileName))
		if err == nil {
			runs = []*record.Run{base, tree}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Result{}, err
		}
	}
	r, err := Judge(runs...)
	if len(runs) == 1 && tree.Setup.Gate != nil {
		r.Warnings = append(r.Warnings, "this run was a gate, but its verdict needs its "+record.BaseFileName)
	}
	r.Out = filepath.Dir(file)
	return r, err
}

// Status is nil if the run passes. Under strict, all of it has to be decided.
func (r Result) Status(strict bool) error {
	switch {
	case r.Comparison != nil:
		return r.Comparison.Status(strict)
	case r.Faults != nil:
		return errors.New(strings.Join(r.Faults, "\n"))
	case r.Setup.Gate != nil:
		return errors.New("the gate's verdict needs its " + record.BaseFileName)
	}
	return nil
}
