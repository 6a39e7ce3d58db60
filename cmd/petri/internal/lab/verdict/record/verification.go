package record

import (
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
	// Functions counts those that were called, and ChangedCalled names the changed ones among them.
	Functions     int      `json:"functions,omitempty"`
	ChangedCalled []string `json:"changed_called,omitempty"`
	// RacePairs were run under the race detector, and Passed counts the packages' own tests that did.
	RacePairs int `json:"race_pairs,omitempty"`
	Passed    int `json:"passed_tests,omitempty"`
	// Capped is set if more functions seemed to differ than are reported.
	Capped bool `json:"capped,omitempty"`
	// Differences start with the likeliest causes.
	Differences []Difference `json:"differences"`
	// Unchecked are the parts of the change that have no evidence. Unreached are its lines that no call has run.
	Unchecked []Unchecked       `json:"unchecked"`
	Unreached []Line            `json:"unreached"`
	Skipped   []SkippedFunction `json:"skipped"`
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
	// Runs names the changed declarations that the call runs. Differences that run the same ones likely have one cause.
	Runs []string `json:"runs,omitempty"`
	// Race is set for a data race, whose test needs -race.
	Race bool `json:"race,omitempty"`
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
	RunsNothing TestOutcome = "runs no test"
	TooSlow     TestOutcome = "was not waited for"
)

// NewVerification has empty lists, which JSON does not make null.
func NewVerification(seed uint64) *Verification {
	return &Verification{
		Seed: seed, Differences: []Difference{}, Unreached: []Line{}, Skipped: []SkippedFunction{}, FailedTests: []string{},
		Tests: []TestResult{}, Packages: []string{}, Identical: []string{}, Unchecked: []Unchecked{},
	}
}

// NoteUnreached takes the changed lines that no call has run, and those of them that no test has either.
func (v *Verification) NoteUnreached(byCalls, byAny []Span) {
	for _, span := range byCalls {
		for line := span.First; line <= span.Last; line++ {
			has := func(s Span) bool { return s.File == span.File && s.First <= line && line <= s.Last }
			v.Unreached = append(v.Unreached, Line{span.File, line, !slices.ContainsFunc(byAny, has)})
		}
	}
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

// Accuses reports whether results differ, or a test newly fails.
func (v *Verification) Accuses() bool {
	return slices.ContainsFunc(v.Differences, Difference.Fails) || len(v.FailedTests) > 0
}

// Fails also holds if nothing of a change could be compared.
func (v *Verification) Fails() bool { return v.Accuses() || v.Changed && !v.Compared }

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
		short.Differences[i].Runs = d.Runs[:min(len(d.Runs), mostDifferences)]
	}
	short.Unchecked = []Unchecked{} // each has a line of its own
	short.Unreached = v.Unreached[:min(len(v.Unreached), 4*mostOthers)]
	short.ChangedCalled = v.ChangedCalled[:min(len(v.ChangedCalled), mostOthers)]
	short.Skipped = v.Skipped[:min(len(v.Skipped), mostOthers)]
	short.Tests = v.Tests[:min(len(v.Tests), mostDifferences)]
	short.Identical = v.Identical[:min(len(v.Identical), mostOthers)]
	return &short
}
