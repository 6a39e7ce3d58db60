package record

import (
	"fmt"

	"example.com/petri/cmd/petri/internal/lab/human"
)

// A Cause is the kind of a finding.
type Cause string

// The causes.
const (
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
	// Old and New are for one operation, in the Unit. For a decision of the
	// compiler's they count what came of it: calls, allocations or checks.
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	Unit string  `json:"unit"`
	// Detail says all that in words.
	Detail string `json:"detail"`
}

// Place is the file and the line.
func (f Finding) Place() string {
	if f.Removed {
		return fmt.Sprintf("old %s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// An Explanation says why a row regressed.
type Explanation struct {
	// Findings start with the likeliest. There are none if nothing stands out, or after a Failure.
	Findings []Finding `json:"findings"`
	Failure  string    `json:"failure,omitempty"`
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

// Section shows the explanation under a title.
func (e *Explanation) Section(title string) human.Section {
	s := human.Section{Title: title, More: e.Command, Graph: e.Graph}
	for _, f := range e.Findings {
		shown := human.Finding{Place: f.Place(), Function: f.Function, Detail: f.Detail}
		if f.Source != "" {
			shown.Source = []string{f.Source}
		}
		s.Findings = append(s.Findings, shown)
	}
	switch {
	case e.Failure != "" && len(e.Findings) == 0:
		s.Text = "No cause was found, since the search failed: " + e.Failure
	case e.Failure != "":
		s.Text = "A part of the search failed: " + e.Failure
	case len(e.Findings) == 0:
		s.Text = "No line stands out."
	}
	return s
}

// SpanNames lists a few of some spans, and counts the rest.
func SpanNames(spans []Span) string {
	var names []string
	for _, span := range spans {
		names = append(names, span.String())
	}
	return human.Names(names)
}
