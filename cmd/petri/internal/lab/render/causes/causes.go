// Package causes puts into words why a row has changed.
package causes

import (
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Section shows an explanation under a title.
func Section(title string, e *record.Explanation) human.Section {
	s := human.Section{Title: title, Text: e.Search, More: e.Command, Graph: e.Graph}
	for _, f := range e.Findings {
		s.Findings = append(s.Findings, human.Finding{Place: place(f), Function: f.Function, Detail: f.Detail, Source: quoted(f)})
	}
	switch {
	case e.Failure != "":
		s.Text = strings.TrimSpace(s.Text + " Some evidence is missing: " + e.Failure)
	case len(e.Findings) == 0 && s.Text == "": // as in a file of format 3
		s.Text = "No cause was found."
	}
	return s
}

// Sentence is a finding's Detail for someone who is looking at the line.
func Sentence(f record.Finding) string {
	if isEdit(f) {
		return "This edit " + f.Detail
	}
	return "Per operation, this line " + f.Detail
}

func isEdit(f record.Finding) bool { return f.Kind == record.Edit || f.Kind == record.Changed }

func place(f record.Finding) string {
	switch {
	case f.Package != "":
		return "package " + f.Package
	case f.Removed:
		return fmt.Sprintf("old %s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// quoted shows an edit as a diff does.
func quoted(f record.Finding) (lines []string) {
	added := ""
	if isEdit(f) {
		added = "+ "
	}
	for line := range strings.Lines(f.OldSource) {
		lines = append(lines, "- "+strings.TrimSuffix(line, "\n"))
	}
	for line := range strings.Lines(f.Source) {
		lines = append(lines, added+strings.TrimSuffix(line, "\n"))
	}
	return lines
}
