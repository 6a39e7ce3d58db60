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

// Text is the document as a terminal shows it, less errors and warnings. The last line is its summary.
func (d Document) Text() string {
	var head strings.Builder
	for _, line := range append(slices.Clone(d.Conditions), d.Command) {
		writeLine(&head, "", line)
	}
	paragraphs := []string{head.String()}
	for _, s := range d.For(Terminal) {
		paragraphs = append(paragraphs, s.text())
	}
	if d.Summary != "" {
		paragraphs = append(paragraphs, Printable(d.Summary)+"\n")
	}
	return strings.TrimPrefix(strings.Join(paragraphs, "\n"), "\n")
}

func writeLine(w *strings.Builder, indent, line string) {
	if line != "" {
		w.WriteString(indent + Printable(line) + "\n")
	}
}

func (s Section) text() string {
	var text strings.Builder
	writeLine(&text, "", s.Title)
	if len(s.Table) > 1 {
		text.WriteString(s.Table.String())
	}
	for _, f := range s.Findings {
		writeLine(&text, "  ", f.lead(func(code string) string { return code })+f.Detail)
		for _, line := range f.Source {
			writeLine(&text, "      ", line)
		}
	}
	indent := "  "
	if s.Title == "" {
		indent = ""
	}
	writeLine(&text, indent, s.Text)
	if s.More != "" {
		writeLine(&text, "  more: ", s.More)
	}
	return text.String()
}

func (f Finding) lead(code func(string) string) string {
	if f.Function == "" {
		return code(f.Place) + ": "
	}
	return code(f.Place) + " in " + code(f.Function) + ": "
}
