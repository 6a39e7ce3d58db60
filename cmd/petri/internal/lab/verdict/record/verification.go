package record

import (
	"cmp"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// A Verification is what a differential test of some packages has found. It never says that two
// sides are the same, only how far it has looked.
type Verification struct {
	// Calls are those that were compared, in so many Programs.
	Calls    int64  `json:"calls"`
	Programs int64  `json:"programs"`
	Seed     uint64 `json:"seed"`
	// Differences start with the likeliest causes.
	Differences []Difference      `json:"differences"`
	Unreached   []Line            `json:"unreached"`
	Skipped     []SkippedFunction `json:"skipped"`
	// FailedTests names those of the Tests that fail the run.
	FailedTests []string     `json:"failed_tests"`
	Tests       []TestResult `json:"tests"`
	// Packages were searched. No change reaches the Identical ones.
	Packages  []string `json:"packages"`
	Identical []string `json:"identical"`
	// Changed is set if a change reaches a package that both sides have, and Compared if any of it was.
	Changed  bool `json:"changed"`
	Compared bool `json:"compared"`
	// Failure says why a gate's search could not be made.
	Failure string `json:"failure,omitempty"`

	// reached are changed lines that the search of some package has run.
	reached map[Line]bool
}

// A Difference is one call whose outcome is not the same on two sides.
type Difference struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	// Kind says how, in words that follow the function's name.
	Kind string `json:"kind"`
	// Call is Go code, whose last line has the Old and the New value.
	Call     string `json:"call"`
	Old      string `json:"old"`
	New      string `json:"new"`
	Minor    bool   `json:"minor"`
	Accepted bool   `json:"accepted"`
	// Test is the path of the file that proves it. A minor one has none, and Unproved says why another has none.
	Test     string `json:"test"`
	Unproved string `json:"unproved,omitempty"`
	// File, from the repository's root, and Line are where the function is declared.
	File string `json:"file"`
	Line int    `json:"line"`
}

// Fails reports whether the difference fails a run.
func (d Difference) Fails() bool { return !d.Minor && !d.Accepted }

// A Line is one of a file, which is given from the repository's root.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Tested is set if one of the package's own tests is known to run it.
	Tested bool `json:"tested,omitempty"`
}

// A SkippedFunction could not be called, or not always be compared.
type SkippedFunction struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	Reason   string `json:"reason"`
	// LeadsToChange is set unless its code cannot.
	LeadsToChange bool `json:"leads_to_change"`
}

// A TestResult is one of a package's own tests that has failed on the new side.
type TestResult struct {
	Package string      `json:"package"`
	Name    string      `json:"name"`
	Outcome TestOutcome `json:"outcome"`
	Output  string      `json:"output"`
}

// A TestOutcome says whose fault that is.
type TestOutcome string

// The outcomes. Only the first fails a run.
const (
	NewlyFails  TestOutcome = "fails on the new side only"
	AlwaysFails TestOutcome = "fails on both sides"
	Flaky       TestOutcome = "fails now and then"
)

// NewVerification has empty lists, which JSON does not make null.
func NewVerification(seed uint64) *Verification {
	return &Verification{
		Seed: seed, Differences: []Difference{}, Unreached: []Line{}, Skipped: []SkippedFunction{}, FailedTests: []string{},
		Tests: []TestResult{}, Packages: []string{}, Identical: []string{}, reached: map[Line]bool{},
	}
}

// NoteReach takes the changed lines of one search, and those of them that it missed. Another may have run those.
func (v *Verification) NoteReach(missed, changed []Line) {
	isMissed := map[Line]bool{}
	for _, l := range missed {
		isMissed[l] = true
	}
	for _, l := range changed {
		v.reached[l] = v.reached[l] || !isMissed[l]
	}
	place := func(l Line) Line { return Line{File: l.File, Line: l.Line} }
	v.Unreached = slices.DeleteFunc(append(v.Unreached, missed...), func(l Line) bool { return v.reached[place(l)] })
	slices.SortStableFunc(v.Unreached, func(a, b Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	v.Unreached = slices.CompactFunc(v.Unreached, func(a, b Line) bool { return place(a) == place(b) })
}

// Conclude puts what fails the run first.
func (v *Verification) Conclude() {
	rank := func(d Difference) int {
		switch {
		case d.Minor:
			return 2
		case d.Accepted:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(v.Differences, func(a, b Difference) int { return rank(a) - rank(b) })
	for _, t := range v.Tests {
		if t.Outcome == NewlyFails {
			v.FailedTests = append(v.FailedTests, t.Name)
		}
	}
}

// Fails reports whether results differ, a test newly fails, or nothing of a change could be compared.
func (v *Verification) Fails() bool {
	return slices.ContainsFunc(v.Differences, Difference.Fails) || len(v.FailedTests) > 0 || v.Changed && !v.Compared
}

// Incomplete reports whether a changed line was run by neither the search nor a test.
func (v *Verification) Incomplete() bool {
	return slices.ContainsFunc(v.Unreached, func(l Line) bool { return !l.Tested })
}

// Graver is the one of two shards' that has more to say. Either may be nil.
func (v *Verification) Graver(other *Verification) *Verification {
	if v == nil || other != nil && !v.Fails() && other.Fails() {
		return other
	}
	return v
}

// abridged fits on one line of a result file. A written test has the whole of its call.
func (v *Verification) abridged() *Verification {
	const mostDifferences, mostOthers = 10, 40
	short := *v
	short.Differences = slices.Clone(v.Differences[:min(len(v.Differences), mostDifferences)])
	for i, d := range short.Differences {
		short.Differences[i].Call = human.Shorten(d.Call, 500)
	}
	short.Unreached = v.Unreached[:min(len(v.Unreached), 4*mostOthers)]
	short.Skipped = v.Skipped[:min(len(v.Skipped), mostOthers)]
	short.Tests = v.Tests[:min(len(v.Tests), mostDifferences)]
	short.Identical = v.Identical[:min(len(v.Identical), mostOthers)]
	return &short
}
