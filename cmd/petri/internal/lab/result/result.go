// Package result is all that a race found, whether it has just ended or was saved long ago.
package result

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A Result is one race.
type Result struct {
	rank.Ranking
	// Out is its folder.
	Out string `json:"out"`
	// Comparison is nil unless the race was against a revision.
	Comparison *gate.Comparison `json:"comparison,omitempty"`
	// Faults fail the run.
	Faults []string `json:"-"`
}

// Of judges a run, against its base unless that is nil.
func Of(tree, base *record.Run) (Result, error) {
	r := Result{Ranking: rank.New(tree), Faults: tree.Faults()}
	if tree.Setup.Unfinished {
		r.Warnings = append(r.Warnings, "the race was stopped before its end, so some rows lack samples")
	}
	if base == nil {
		r.Warnings = append(r.Warnings, r.Noise().Warning()...)
		return r, nil
	}
	c, err := gate.CompareFolder(base, tree)
	if err != nil {
		return r, err
	}
	c.Warn(r.Warnings...)
	r.Comparison = &c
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

// Load reads one file of results, or standard input for "-". A base file beside
// it makes it a gated run.
func Load(file string) (Result, error) {
	tree, err := record.Read(file)
	if err != nil {
		return Result{}, err
	}
	if len(tree.Rows) == 0 && tree.Identical == nil && tree.Faults() == nil && tree.Setup.Shard == nil {
		return Result{}, tree.Empty(file)
	}
	var base *record.Run
	if filepath.Base(file) == record.FileName {
		base, err = record.Read(filepath.Join(filepath.Dir(file), record.BaseFileName))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Result{}, err
		}
	}
	r, err := Of(tree, base)
	if base == nil && tree.Setup.Gate != nil {
		r.Warnings = append(r.Warnings, "this run was a gate, but its verdict needs its "+record.BaseFileName)
	}
	r.Out = filepath.Dir(file)
	return r, err
}

// The errors of a gate that has worked.
var (
	ErrRegression = errors.New("regression found")
	ErrUndecided  = errors.New("--strict: nothing regressed, but not everything was decided")
)

// Status is nil if the run passes. Under strict, all of it has to be decided.
func (r Result) Status(strict bool) error {
	switch {
	case r.Comparison != nil:
		return Status(*r.Comparison, strict)
	case r.Faults != nil:
		return errors.New(strings.Join(r.Faults, "\n"))
	case r.Setup.Gate != nil:
		return errors.New("the gate's verdict needs its " + record.BaseFileName)
	}
	return nil
}

// Status is nil if a comparison passes.
func Status(c gate.Comparison, strict bool) error {
	regression := fmt.Errorf("%w: %s", ErrRegression, human.Names(c.Failing()))
	switch {
	case len(c.Faults) > 0:
		return errors.New(strings.Join(c.Faults, "\n"))
	case c.Regressions > 0 && c.TooFew != "":
		return errors.Join(errors.New(c.TooFew), regression)
	case c.Regressions > 0:
		return regression
	case c.TooFew != "":
		return errors.New(c.TooFew)
	case strict && c.Incomplete():
		return ErrUndecided
	}
	return nil
}

// Join makes one result of the shards of a race. Any that are missing are a gap, and a fault in it.
func Join(shards []Result) (whole Result, gaps []string, err error) {
	shards = slices.SortedFunc(slices.Values(shards), func(a, b Result) int { return a.Setup.Shard.Index - b.Setup.Shard.Index })
	whole = shards[0]
	count := whole.Setup.Shard.Count
	present := map[int]bool{whole.Setup.Shard.Index: true}
	for _, s := range shards[1:] {
		if present[s.Setup.Shard.Index] {
			return whole, nil, fmt.Errorf("%s holds shard %s again", s.Out, s.Setup.Shard)
		}
		if s.identity() != whole.identity() {
			return whole, nil, fmt.Errorf("%s and %s are not shards of one race: one is of %s, the other of %s",
				whole.Out, s.Out, whole.identity(), s.identity())
		}
		present[s.Setup.Shard.Index] = true
		whole.add(s)
	}
	var missing []string
	for index := 1; index <= count; index++ {
		if !present[index] {
			missing = append(missing, record.Shard{Index: index, Count: count}.String())
		}
	}
	whole.Setup.Shard = nil
	if missing != nil {
		gaps = []string{"the rows of shard " + human.Names(missing) + " are missing"}
		whole.fault(gaps[0])
	}
	if c := whole.Comparison; c != nil {
		c.New.Setup.Shard = nil
		c.CheckUnits()
		whole.Faults = c.Problems()
	}
	return whole, gaps, nil
}

func (r *Result) add(shard Result) {
	r.Tables = append(r.Tables, shard.Tables...)
	r.Faults = append(r.Faults, shard.Faults...)
	for _, warning := range shard.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	if r.Comparison != nil {
		r.Comparison.Join(*shard.Comparison)
	}
}

func (r *Result) fault(text string) {
	r.Faults = append(r.Faults, text)
	if r.Comparison != nil {
		r.Comparison.Faults = append(r.Comparison.Faults, text)
	}
}

// identity is what the shards of one race have in common.
func (r Result) identity() string {
	text := fmt.Sprintf("%s in %d shards", record.ShortCommit(r.Setup.Commit), r.Setup.Shard.Count)
	if r.Comparison != nil {
		text += ", against " + record.ShortCommit(r.Comparison.Old.Setup.Commit)
	}
	return strings.TrimSpace(text)
}
