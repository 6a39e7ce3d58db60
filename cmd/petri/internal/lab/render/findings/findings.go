// Package findings puts what petri verify has found into words.
package findings

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/unchecked"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Document is that of petri verify. A gate's has the same pieces, and lists what is unchecked with its own.
func Document(v *record.Verification) human.Document {
	ending := unchecked.Ending(v.Unchecked)
	sections := slices.Insert(Sections(v), 2, unchecked.Sections(v.Unchecked)...)
	return human.Document{Headline: Headline(v) + ending, Summary: Summary(v) + ending, Sections: sections}
}

// Headline is the finding in a sentence.
func Headline(v *record.Verification) string {
	var news []string
	if failing := failing(v); failing != nil {
		news = append(news, "Results differ in "+human.Names(failing))
	}
	if len(v.FailedTests) > 0 {
		news = append(news, "Tests newly fail: "+human.Names(v.FailedTests))
	}
	accepted := slices.ContainsFunc(v.Differences, func(d record.Difference) bool { return d.Accepted && !d.Minor })
	switch {
	case news != nil:
		return strings.Join(news, ". ")
	case v.Failure != "":
		return "Results were not compared: " + v.Failure
	case !v.Changed:
		return "No change reaches code that both sides have, so there were no results to compare"
	case !v.Compared:
		return "Results were not compared, since no call could be made that runs the change"
	case accepted:
		return "No difference found in " + human.Count(v.Calls, "call") + " but those that were accepted"
	}
	return "No difference found in " + human.Count(v.Calls, "call")
}

// Summary adds what was not looked at.
func Summary(v *record.Verification) string {
	parts := []string{strings.ToLower(Headline(v)[:1]) + Headline(v)[1:]}
	count := func(n int, noun, after string) {
		if n > 0 {
			parts = append(parts, human.Count(n, noun)+after)
		}
	}
	count(len(slices.DeleteFunc(slices.Clone(v.Differences), func(d record.Difference) bool { return !d.Minor })), "minor difference", "")
	count(len(v.Unreached), "changed line", " not reached")
	count(len(v.Skipped), "function", " skipped")
	count(len(v.Identical), "identical package", "")
	return strings.Join(parts, "; ")
}

// Sections have the differences first, and then the limits of the search.
func Sections(v *record.Verification) []human.Section {
	major := human.Section{Title: "Results that differ:"}
	minor := human.Section{Title: "Minor differences, which fail nothing:", Fold: "What else the search for differences found"}
	for _, d := range v.Differences {
		if d.Minor {
			minor.Findings = append(minor.Findings, finding(d))
		} else {
			major.Findings = append(major.Findings, finding(d))
		}
	}
	tests := human.Section{Title: "The package's own tests:", Table: human.Table{{"test", "outcome", "it says"}}}
	for _, t := range v.Tests {
		tests.Table = append(tests.Table, []string{qualified(v, t.Package, t.Name), string(t.Outcome), t.Output})
	}
	return []human.Section{
		major, tests, minor,
		{Text: unreachedText(v), Fold: minor.Fold}, {Title: "Functions that were skipped, in whole or in part:", Table: skippedTable(v), Fold: minor.Fold},
	}
}

func qualified(v *record.Verification, pkg, name string) string {
	if len(v.Packages)+len(v.Identical) == 1 && !strings.HasPrefix(name, "(") {
		return name
	}
	return path.Base(pkg) + "." + name
}

func finding(d record.Difference) human.Finding {
	const mostLines, longestLine = 24, 400
	f := human.Finding{Place: d.Function, Detail: "it " + d.Kind}
	if d.Accepted && !d.Minor {
		f.Detail += ", which was accepted"
	}
	lines := strings.Split(d.Call, "\n")
	for _, line := range lines[max(0, len(lines)-mostLines):] {
		f.Source = append(f.Source, human.Shorten(line, longestLine))
	}
	f.Source = append(f.Source, "// old: "+d.Old, "// new: "+d.New)
	if d.Test != "" {
		f.Source = append(f.Source, "// test: "+d.Test)
	} else if d.Unproved != "" {
		f.Source = append(f.Source, "// no test: "+human.Shorten(d.Unproved, longestLine))
	}
	return f
}

func unreachedText(v *record.Verification) string {
	var spans []record.Span
	for _, l := range v.Unreached {
		if last := len(spans) - 1; last >= 0 && spans[last].File == l.File && spans[last].Last == l.Line-1 {
			spans[last].Last++
		} else {
			spans = append(spans, record.Span{File: l.File, First: l.Line, Last: l.Line})
		}
	}
	if spans == nil {
		return ""
	}
	var names []string
	for _, span := range spans {
		names = append(names, span.String())
	}
	return "Changed, but reached by no call: " + human.Names(names) + "."
}

// skippedTable has a row for each reason. Functions that may lead to the change come first in it.
func skippedTable(v *record.Verification) human.Table {
	var reasons []string
	names := map[string][]string{}
	for _, leads := range []bool{true, false} {
		for _, s := range v.Skipped {
			if s.LeadsToChange == leads {
				reasons = human.Union(reasons, s.Reason)
				names[s.Reason] = append(names[s.Reason], qualified(v, s.Package, s.Function))
			}
		}
	}
	table := human.Table{{"why", "functions"}}
	for _, reason := range reasons {
		table = append(table, []string{reason, human.Names(names[reason])})
	}
	return table
}

// Annotations put each difference on its function, as commands to a GitHub Actions runner.
func Annotations(v *record.Verification) (commands string) {
	for _, d := range v.Differences {
		if !d.Minor && d.File != "" {
			message := fmt.Sprintf("%s was %s, and is now %s", human.Shorten(strings.ReplaceAll(d.Call, "\n", "; "), 600), d.Old, d.New)
			commands += human.Annotation(d.Fails(), d.File, d.Line, d.Function+" "+d.Kind, message)
		}
	}
	return commands
}

func failing(v *record.Verification) (functions []string) {
	for _, d := range v.Differences {
		if d.Fails() {
			functions = append(functions, d.Function)
		}
	}
	return functions
}
