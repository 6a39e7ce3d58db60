// Package history finds the commits that made benchmarks slower or faster.
//
// It races commits against each other, so every figure is a ratio from one run and
// no time is kept from another day. A first race has a few commits, evenly spread.
// Wherever two neighbours seem to differ, the commit halfway joins them in another
// race, until the two are a commit and its parent:
//
//	o-------o-------o-------o-------o      the first race
//	        o---o---o                      these two differed
//	            o-o-o
//	              oo                       a gate of its own confirms the step
//
// The search makes many comparisons by a lax test, and so proves nothing. Only the
// gate at its end, with samples of its own, can report a step.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// FileName is where a run's folder keeps a history.
const FileName = "history.json"

// formatVersion changes only when an older petri would misread the file.
const formatVersion = 1

// A History is all that a search has found.
type History struct {
	Format int          `json:"format"`
	Setup  record.Setup `json:"setup"`
	// Since is the range as the user wrote it.
	Since  string        `json:"since"`
	Policy record.Policy `json:"policy"`
	// Commits start with the one before the range.
	Commits []revision.Commit `json:"commits"`
	Steps   []Step            `json:"steps"`
	Totals  []Total           `json:"totals"`
	Drifts  []Drift           `json:"drift"`
	Marks   []Mark            `json:"marks"`
	Series  []*Series         `json:"series"`
	// PassedOver are the commits that did not build or run.
	PassedOver []Failure `json:"passed_over"`
	// WidestGap is the most commits that matter between two that were measured for one row.
	WidestGap int      `json:"widest_gap"`
	Warnings  []string `json:"warnings"`
	Out       string   `json:"out"`
	// Progress is nil once the search has ended.
	Progress *progress `json:"unfinished,omitempty"`
}

// A Change is that of one row, in the unit that says most.
type Change struct {
	Name    string        `json:"name"`
	Unit    string        `json:"unit"`
	Verdict judge.Verdict `json:"verdict"`
	judge.Percents
}

// A Step is a commit that changed a row by more than its threshold.
type Step struct {
	Change
	revision.Commit
	// Candidates are all that could be at fault, if some could not be measured. The Commit is the last.
	Candidates []string `json:"candidates"`
	// Why is empty if nothing stands out. Profile is the command that shows more.
	Why        []record.Finding `json:"why,omitzero"`
	WhyFailure string           `json:"why_failure,omitempty"`
	WhySearch  string           `json:"why_search,omitempty"`
	Profile    string           `json:"profile,omitempty"`
	Graph      string           `json:"graph,omitempty"`
}

// A Range is two commits.
type Range struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A Total is a row's change from the first commit at which it ran to the last.
type Total struct {
	Change
	Range
	Cleared bool `json:"cleared"`
	// Bound is what cleared a row that has no other verdict, such as "at most +2.1%".
	Bound string `json:"bound,omitempty"`
	// OwnSourceChanged is set if the two ends are not the same benchmark.
	OwnSourceChanged bool `json:"own_source_changed"`
	// Shorter says why its Range is not the whole history's.
	Shorter string `json:"shorter_range,omitempty"`
}

// A Drift is a change that no step accounts for.
type Drift struct {
	Change
	Range
}

// An Event is something that happened to a benchmark itself.
type Event string

// The events.
const (
	Appears  Event = "appears"
	Vanishes Event = "vanishes"
	Edited   Event = "changes its own source"
)

// A Mark is an event at a commit. It has a change if the search found one there.
type Mark struct {
	Name  string `json:"name"`
	Event Event  `json:"event"`
	revision.Commit
	Change *float64 `json:"change_percent,omitempty"`
}

// A Series is one row at the commits that were measured.
type Series struct {
	Name string    `json:"name"`
	ID   record.ID `json:"id"`
	Unit string    `json:"unit"`
	// HigherIsBetter is of the Unit.
	HigherIsBetter bool    `json:"higher_is_better,omitempty"`
	Points         []Point `json:"points"`
}

// A Point is a commit against a series' first, as a ratio with its band.
type Point struct {
	// Index is that of one of the history's Commits.
	Index int     `json:"index"`
	Ratio float64 `json:"ratio"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Failure is why a commit was passed over: for one row, or without a Name for all.
type Failure struct {
	revision.Commit
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

// Load returns nil if a folder has no history.
func Load(dir string) (*History, error) {
	path := filepath.Join(dir, FileName)
	data, err := disk.Read(path, record.MostBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var h History
	if json.Unmarshal(data, &h) != nil || h.Format == 0 || len(h.Commits) < 2 || !h.isWhole() {
		return nil, fmt.Errorf("%s is no history that petri wrote", path)
	}
	if h.Format > formatVersion {
		return nil, fmt.Errorf("%s has format %d and this petri reads up to %d; use a newer petri", path, h.Format, formatVersion)
	}
	return &h, nil
}

// isWhole reports whether all that points into the history finds something there.
func (h *History) isWhole() bool {
	outside := func(commit int) bool { return commit < 0 || commit >= len(h.Commits) }
	for _, s := range h.Series {
		if s == nil || slices.ContainsFunc(s.Points, func(p Point) bool { return outside(p.Index) }) {
			return false
		}
	}
	return h.Progress == nil || !slices.ContainsFunc(h.Progress.Pending, func(s *stretch) bool {
		return s == nil || outside(s.From) || outside(s.To)
	})
}

func (h *History) save() error {
	data, err := json.MarshalIndent(h, "", " ")
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(h.Out, FileName), append(data, '\n'))
}
