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
	if failing := failing(v, false); failing != nil {
		news = append(news, "Results differ in "+human.Names(failing))
	}
	if racing := failing(v, true); racing != nil {
		news = append(news, "New data race in "+human.Names(racing))
	}
	var broken []string
	for _, test := range v.Tests {
		if test.Outcome == record.NewlyFails && test.Name == record.WholePackage {
			broken = append(broken, path.Base(test.Package))
		}
	}
	failing := slices.DeleteFunc(slices.Clone(v.FailedTests), func(name string) bool { return name == record.WholePackage })
	if len(failing) > 0 {
		news = append(news, "Tests newly fail: "+human.Names(failing))
	}
	if broken != nil {
		news = append(news, "The tests of "+human.Names(broken)+" no longer build or start")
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
	case v.Calls == 0:
		return "No call was compared"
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
func Sections(v *record.Verification) []human.Section { return sections(v, 0) }

func sections(v *record.Verification, medium human.Medium) []human.Section {
	major := human.Section{Title: "Results that differ:"}
	minor := human.Section{Title: "Minor differences, which fail nothing:", Fold: "What else the search for differences found"}
	for i, d := range v.Differences {
		f := finding(d)
		if slices.ContainsFunc(v.Differences[:i], func(first record.Difference) bool { return haveOneCause(first, d) }) {
			continue
		}
		var others []string
		for _, later := range v.Differences[i+1:] {
			if haveOneCause(d, later) {
				others = human.Union(others, later.Function)
			}
		}
		if others != nil {
			f.Source = append(f.Source, "// the same change shows in "+human.Names(others))
		}
		if d.Minor {
			minor.Findings = append(minor.Findings, f)
		} else {
			major.Findings = append(major.Findings, f)
		}
	}
	tests := human.Section{Title: "The package's own tests:", Table: human.Table{{"test", "outcome", "it says"}}}
	for _, t := range v.Tests {
		tests.Table = append(tests.Table, []string{qualified(v, t.Package, t.Name), string(t.Outcome), t.Output})
	}
	if v.Capped {
		major.Text = "More functions seem to differ than are reported. Mend these, and search again."
	}
	limits := skipped(v)
	limits.Fold = minor.Fold
	return []human.Section{major, tests, minor, {Text: unreachedText(v), Fold: minor.Fold}, limits, {Text: effort(v), Only: medium}}
}

func haveOneCause(a, b record.Difference) bool {
	return a.Runs != nil && slices.Equal(a.Runs, b.Runs) && a.Minor == b.Minor && a.Accepted == b.Accepted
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

// skipped has a line for each of the first few reasons, with the functions that may lead to the change. The others are counted.
func skipped(v *record.Verification) (s human.Section) {
	const mostReasons, mostNames, longestName = 6, 4, 40
	var reasons []string
	names := map[string][]string{}
	others := 0
	for _, f := range v.Skipped {
		if f.LeadsToChange && (names[f.Reason] != nil || len(reasons) < mostReasons) {
			reasons = human.Union(reasons, f.Reason)
			names[f.Reason] = append(names[f.Reason], human.Shorten(qualified(v, f.Package, f.Function), longestName))
		} else {
			others++
		}
	}
	for _, reason := range reasons {
		place := strings.Join(names[reason][:min(len(names[reason]), mostNames)], ", ")
		if more := len(names[reason]) - mostNames; more > 0 {
			place += fmt.Sprintf(" and %d more", more)
		}
		s.Findings = append(s.Findings, human.Finding{Place: place, Detail: reason})
	}
	if reasons != nil {
		s.Title = "Skipped in whole or in part, though they may lead to the change:"
	}
	if reasons != nil && others > 0 {
		s.Text = fmt.Sprintf("--json has %d more. ", others)
	}
	if slices.ContainsFunc(reasons, func(reason string) bool { return strings.HasPrefix(reason, "no way is known") }) {
		s.Text += "An exported function of a _test.go file that returns a named type is a way to make it."
	}
	s.Text = strings.TrimSpace(s.Text)
	return s
}

// effort says what was done.
func effort(v *record.Verification) string {
	var sentences []string
	if v.Passed > 0 {
		sentences = append(sentences, human.Count(v.Passed, "test")+" passed.")
	}
	if called := "The search called " + human.Count(v.Functions, "function"); v.ChangedCalled != nil {
		sentences = append(sentences, called+", and of the changed ones "+human.Names(v.ChangedCalled)+".")
	} else if v.Functions > 0 {
		sentences = append(sentences, called+", of which none has itself changed.")
	}
	if v.RacePairs > 0 {
		sentences = append(sentences, human.Count(v.RacePairs, "pair")+" of programs ran under the race detector.")
	}
	return strings.Join(sentences, " ")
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

func failing(v *record.Verification, races bool) (functions []string) {
	for _, d := range v.Differences {
		if d.Fails() && d.Race == races {
			functions = append(functions, d.Function)
		}
	}
	return functions
}
