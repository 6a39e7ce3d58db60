package record

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// Headline is the finding in a sentence.
func (v *Verification) Headline() string {
	var news []string
	if failing := v.failing(); failing != nil {
		news = append(news, "Results differ in "+human.Names(failing))
	}
	if len(v.FailedTests) > 0 {
		news = append(news, "Tests newly fail: "+human.Names(v.FailedTests))
	}
	accepted := slices.ContainsFunc(v.Differences, func(d Difference) bool { return d.Accepted && !d.Minor })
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
func (v *Verification) Summary() string {
	parts := []string{strings.ToLower(v.Headline()[:1]) + v.Headline()[1:]}
	count := func(n int, noun, after string) {
		if n > 0 {
			parts = append(parts, human.Count(n, noun)+after)
		}
	}
	count(len(slices.DeleteFunc(slices.Clone(v.Differences), func(d Difference) bool { return !d.Minor })), "minor difference", "")
	count(len(v.Unreached), "changed line", " not reached")
	count(len(v.Skipped), "function", " skipped")
	count(len(v.Identical), "identical package", "")
	return strings.Join(parts, "; ")
}

// Sections have the differences first, and then the limits of the search.
func (v *Verification) Sections() []human.Section {
	major := human.Section{Title: "Results that differ:"}
	minor := human.Section{Title: "Minor differences, which fail nothing:", Fold: "What else the search for differences found"}
	for _, d := range v.Differences {
		if d.Minor {
			minor.Findings = append(minor.Findings, d.finding())
		} else {
			major.Findings = append(major.Findings, d.finding())
		}
	}
	tests := human.Section{Title: "The package's own tests:", Table: human.Table{{"test", "outcome", "it says"}}}
	for _, t := range v.Tests {
		tests.Table = append(tests.Table, []string{v.qualified(t.Package, t.Name), string(t.Outcome), t.Output})
	}
	return []human.Section{
		major, tests, minor,
		{Text: v.unreachedText(), Fold: minor.Fold}, {Title: "Functions that were skipped, in whole or in part:", Table: v.skippedTable(), Fold: minor.Fold},
	}
}

func (v *Verification) qualified(pkg, name string) string {
	if len(v.Packages)+len(v.Identical) == 1 && !strings.HasPrefix(name, "(") {
		return name
	}
	return path.Base(pkg) + "." + name
}

func (d Difference) finding() human.Finding {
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
	}
	return f
}

func (v *Verification) unreachedText() string {
	var spans []Span
	for _, l := range v.Unreached {
		if last := len(spans) - 1; last >= 0 && spans[last].File == l.File && spans[last].Last == l.Line-1 {
			spans[last].Last++
		} else {
			spans = append(spans, Span{l.File, l.Line, l.Line})
		}
	}
	if spans == nil {
		return ""
	}
	return "Changed, but reached by no call: " + SpanNames(spans) + "."
}

// skippedTable has a row for each reason. Functions that may lead to the change come first in it.
func (v *Verification) skippedTable() human.Table {
	var reasons []string
	names := map[string][]string{}
	for _, leads := range []bool{true, false} {
		for _, s := range v.Skipped {
			if s.LeadsToChange == leads {
				reasons = human.Union(reasons, s.Reason)
				names[s.Reason] = append(names[s.Reason], v.qualified(s.Package, s.Function))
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
func (v *Verification) Annotations() (commands string) {
	for _, d := range v.Differences {
		if !d.Minor && d.File != "" {
			message := fmt.Sprintf("%s was %s, and is now %s", human.Shorten(strings.ReplaceAll(d.Call, "\n", "; "), 600), d.Old, d.New)
			commands += human.Annotation(d.Fails(), d.File, d.Line, d.Function+" "+d.Kind, message)
		}
	}
	return commands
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
