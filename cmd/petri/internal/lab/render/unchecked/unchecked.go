// Package unchecked puts into words what a run has left of a change.
package unchecked

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Ending follows a headline, as in "; 2 changed functions are run by no benchmark". It is "" if nothing is left.
func Ending(left []record.Unchecked) (ending string) {
	var untimed, uncompared, outputs []record.Unchecked
	for _, u := range left {
		switch {
		case u.Question == record.Speed:
			untimed = append(untimed, u)
		case u.IsOutput():
			outputs = append(outputs, u)
		default:
			uncompared = append(uncompared, u)
		}
	}
	wasRun := func(u record.Unchecked) bool { return u.Reason != record.NoBenchmark+" runs it" }
	switch {
	case slices.ContainsFunc(untimed, wasRun):
		ending = fmt.Sprintf("; %s %s unchecked for speed", parts(untimed), verb(untimed))
	case untimed != nil:
		ending = fmt.Sprintf("; %s %s run by no benchmark", parts(untimed), verb(untimed))
	}
	if uncompared != nil {
		ending += fmt.Sprintf("; %s %s unchecked for results", parts(uncompared), verb(uncompared))
	}
	if outputs != nil {
		ending += "; some of the output is unchecked"
	}
	return ending
}

func parts(left []record.Unchecked) string {
	if slices.ContainsFunc(left, func(u record.Unchecked) bool { return !u.Function }) {
		return human.Count(len(left), "changed part")
	}
	return human.Count(len(left), "changed function")
}

func verb(left []record.Unchecked) string {
	if len(left) == 1 {
		return "is"
	}
	return "are"
}

// Sections list them by name. Past the first few, those of one reason share a line.
func Sections(left []record.Unchecked) (sections []human.Section) {
	const mostListed = 10
	for _, question := range []record.Question{record.Speed, record.Results} {
		s := human.Section{Title: fmt.Sprintf("Unchecked for %s:", question)}
		var reasons []string
		rest := map[string][]string{}
		for _, u := range left {
			switch {
			case u.Question != question:
			case len(s.Findings) < mostListed:
				s.Findings = append(s.Findings, finding(u))
			default:
				reason := lineNumbers.ReplaceAllString(u.Reason, "lines")
				reasons = human.Union(reasons, reason)
				rest[reason] = append(rest[reason], u.Name)
			}
		}
		for _, reason := range reasons {
			s.Findings = append(s.Findings, human.Finding{Place: human.Names(rest[reason]), Detail: reason})
		}
		sections = append(sections, s)
	}
	return sections
}

var lineNumbers = lazy.Compile(`lines? \d.*$`)

func finding(u record.Unchecked) human.Finding {
	switch {
	case u.IsOutput():
		return human.Finding{Place: u.Name, Detail: u.Reason}
	case u.Name == path.Base(u.File):
		return human.Finding{Place: u.File, Detail: u.Reason}
	}
	return human.Finding{Place: fmt.Sprint(u.File, ":", u.Line), Function: u.Name, Detail: u.Reason}
}

// Annotations put each on its line, as commands to a GitHub Actions runner.
func Annotations(left []record.Unchecked) (commands string) {
	const mostShown = 10 // by GitHub, for one step
	for _, u := range left[:min(len(left), mostShown)] {
		if !u.IsOutput() {
			commands += human.Annotation(false, u.File, u.Line, fmt.Sprintf("%s is unchecked for %s", u.Name, u.Question), u.Reason)
		}
	}
	return commands
}

// Names are those of the parts that are left, in a few words.
func Names(left []record.Unchecked) string {
	var names []string
	for _, u := range left {
		names = human.Union(names, u.Name)
	}
	return cmp.Or(human.Names(names), "nothing")
}

// Brief is Sections for a terminal with little room. It has the first few, and a part that is left for both questions only once.
func Brief(left []record.Unchecked) human.Section {
	const mostListed = 5
	s := human.Section{Only: human.Terminal}
	for i, u := range left {
		isSame := func(other record.Unchecked) bool { return other.File == u.File && other.Name == u.Name }
		if f := finding(u); len(s.Findings) < mostListed && !slices.ContainsFunc(left[i+1:], isSame) {
			f.Detail = human.Shorten(f.Detail, max(30, 92-len(f.Place)-len(f.Function)))
			s.Findings = append(s.Findings, f)
		}
	}
	return s
}
