package record

import "fmt"

// A Cause is the kind of a finding.
type Cause string

// The causes.
const (
	// Edit is shown by experiment. Changed is a part of the diff of which nothing is proved.
	Edit    Cause = "edit"
	Changed Cause = "changed"
	// Larger is a package that has grown in a binary.
	Larger Cause = "size"

	MoreWork   Cause = "work"
	MoreTime   Cause = "time"
	MoreAllocs Cause = "allocs"
	Inline     Cause = "inline"
	Escape     Cause = "escape"
	Bounds     Cause = "bounds"
)

// A Finding is a line that helps to explain a regression.
type Finding struct {
	Kind Cause `json:"kind"`
	// File is from the repository's root, and Line is the new side's.
	File string `json:"file"`
	Line int    `json:"line"`
	// Removed is set for a line whose going explains a gain. It has the old side's number.
	Removed  bool   `json:"removed,omitempty"`
	Function string `json:"function"`
	Source   string `json:"source"`
	// OldSource is what an edit has replaced. Either source may have several lines.
	OldSource string `json:"old_source,omitempty"`
	// Recovered is how much of the change goes when the edit is undone, in percent.
	Recovered *float64 `json:"recovered_percent,omitempty"`
	Unproved  bool     `json:"unproved,omitempty"`
	// Package stands in place of a line.
	Package string `json:"package,omitempty"`
	// Old and New are for one operation, in the Unit. For a decision of the
	// compiler's they count what came of it: calls, allocations or checks.
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	Unit string  `json:"unit"`
	// Detail says all that in words.
	Detail string `json:"detail"`
}

// An Explanation says why a row regressed.
type Explanation struct {
	// Findings start with the likeliest. A Failure is that of a profile or a count.
	Findings []Finding `json:"findings"`
	Failure  string    `json:"failure,omitempty"`
	// Search says how far the experiments got. SameAs names a worse row that has the same cause.
	Search string `json:"search,omitempty"`
	SameAs string `json:"same_as,omitempty"`
	// Command shows more. Graph is a differential flame graph, in the run's folder.
	Command string `json:"command,omitempty"`
	Graph   string `json:"graph,omitempty"`
}

// A Span is some lines of a file, which is given from the repository's root.
type Span struct {
	File  string `json:"file"`
	First int    `json:"first_line"`
	Last  int    `json:"last_line"`
}

func (s Span) String() string {
	if s.First == s.Last {
		return fmt.Sprintf("%s:%d", s.File, s.First)
	}
	return fmt.Sprintf("%s:%d-%d", s.File, s.First, s.Last)
}

// Proved reports whether there is an explanation, and it has a cause.
func (e *Explanation) Proved() bool {
	return e != nil && len(e.Findings) > 0 && e.Findings[0].Kind == Edit
}
