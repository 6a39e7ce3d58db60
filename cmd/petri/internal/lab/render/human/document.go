package human

import (
	"slices"
	"strings"
)

// A Document is a result as people read it. Gates, ladders, histories and differential
// tests each make one, and it is written as text or as a comment. A report is one too, made of their sections.
type Document struct {
	// Headline is the news, for someone who will read no more. Summary is the whole finding in one line.
	Headline, Summary string
	// Conditions say what was compared and where, and Command is how.
	Conditions       []string
	Command          string
	Errors, Warnings []string
	Sections         []Section
	// Fitted has a terminal show it under its headline, and within the Width. Commands and code stay whole.
	Fitted bool
}

// A Section has any of its parts, which are shown in this order.
type Section struct {
	Title string
	Level Level
	// Errors and Warnings are a report's, whose results each have their own.
	Errors, Warnings []string
	Table            Table
	Findings         []Finding
	Text             string
	// More is a command that shows more, and Graph a flame graph in the run's folder.
	More, Graph string
	Links       []Link
	Figures     []Figure

	// Anchor is what a Link to the section has.
	Anchor string
	// Fold, if it is set, is the line under which a page hides the section.
	Fold string
	// Only is set for a section that one medium has in place of another.
	Only Medium
}

// A Level is how a page sets a title. Those of headings are their depth.
type Level uint8

// The levels.
const (
	Label Level = iota
	Lead
	Chapter
	Part
)

// A Link leads to a section of the same page.
type Link struct {
	Text, Anchor string
	// Nested is set for one that belongs under the last that is not.
	Nested bool
}

// A Figure is a picture, with its file's path from the page.
type Figure struct {
	Path, Title string
	SVG         []byte
	// Height is set, in pixels, for a flame graph. That has a script, so it cannot be shown as an image.
	Height int
}

// A Medium is where a document is read.
type Medium uint8

// The media.
const (
	Terminal Medium = iota + 1
	Page
)

// A Finding is a remark on a place in the code.
type Finding struct {
	Place, Function, Detail string
	// Source has the lines to quote.
	Source []string
}

// For returns the sections that a medium shows.
func (d Document) For(m Medium) []Section {
	return slices.DeleteFunc(slices.Clone(d.Sections), func(s Section) bool {
		empty := len(s.Table) < 2 && len(s.Findings) == 0 && s.Text == "" && s.More == ""
		return empty || s.Only != 0 && s.Only != m
	})
}

// Folds parts the sections into runs of neighbours that have the same Fold.
func (d Document) Folds() (runs [][]Section) {
	for i, s := range d.Sections {
		if i == 0 || s.Fold != d.Sections[i-1].Fold {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], s)
	}
	return runs
}

// Text is the document as a terminal shows it, less errors and warnings. It ends with its summary.
func (d Document) Text() string {
	var paragraphs []string
	if d.Fitted {
		paragraphs = append(paragraphs, d.prose("", "", d.Headline))
	}
	conditions := ""
	for _, line := range d.Conditions {
		conditions += d.prose("", "  ", line)
	}
	paragraphs = append(paragraphs, conditions+verbatim("", d.Command))
	for _, s := range d.For(Terminal) {
		paragraphs = append(paragraphs, d.sectionText(s))
	}
	if !d.Fitted || d.Summary != d.Headline {
		paragraphs = append(paragraphs, d.prose("", "", d.Summary))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n")
}

func verbatim(lead, line string) string {
	if line == "" {
		return ""
	}
	return lead + Printable(line) + "\n"
}

func (d Document) prose(lead, indent, line string) string {
	if !d.Fitted || line == "" {
		return verbatim(lead, line)
	}
	return Wrap(lead, indent, Printable(line))
}

func (d Document) sectionText(s Section) string {
	text := d.prose("", "", s.Title)
	if len(s.Table) > 1 && d.Fitted {
		text += s.Table.fitted()
	} else if len(s.Table) > 1 {
		text += s.Table.String()
	}
	for _, f := range s.Findings {
		text += d.prose("  ", "    ", f.lead(func(code string) string { return code })+f.Detail)
		for _, line := range f.Source {
			text += verbatim("      ", line)
		}
	}
	indent := "  "
	if s.Title == "" {
		indent = ""
	}
	return text + d.prose(indent, indent, s.Text) + verbatim("  more: ", s.More)
}

func (f Finding) lead(code func(string) string) string {
	if f.Function == "" {
		return code(f.Place) + ": "
	}
	return code(f.Place) + " in " + code(f.Function) + ": "
}
