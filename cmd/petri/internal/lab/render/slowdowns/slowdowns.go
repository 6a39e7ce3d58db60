// Package slowdowns puts into words what the benchmarks that petri wrote have shown.
package slowdowns

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/causes"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

const seconds = "sec/op"

// News is a sentence on one.
func News(s record.Slowdown) string { return s.Function + " " + loss(s) }

func loss(s record.Slowdown) string {
	var text string
	switch {
	case s.Unit == seconds && s.Change != nil && *s.Change >= 99.5:
		text = fmt.Sprintf("is %sx slower", human.Number(1+*s.Change/100))
	case s.Unit == seconds && s.Change != nil:
		text = fmt.Sprintf("is %s slower", human.Percent(*s.Change/100))
	case s.Unit == record.Allocs:
		text = fmt.Sprintf("allocates %s times, was %s", record.Format(s.New, ""), record.Format(s.Old, ""))
	case s.Unit == record.Bytes:
		text = fmt.Sprintf("allocates %s, was %s", human.Bytes(s.New), human.Bytes(s.Old))
	default:
		text = fmt.Sprintf("keeps %s for each call, was %s", human.Bytes(s.New), human.Bytes(s.Old))
	}
	if s.Source == record.FromTest && s.Call != s.Function {
		text += " in " + human.Shorten(s.Call, 60)
	}
	return text
}

// Failing are the sections of those that fail the run. Most share a cause, so only the first and those with a cause of their own are told in full.
func Failing(all []record.Slowdown) (sections []human.Section) {
	others := human.Section{Title: "Also slower:"}
	for _, s := range all {
		switch hasOwnCause := s.Why.Proved() && s.Why.SameAs == ""; {
		case !s.Fails():
		case sections != nil && !hasOwnCause:
			others.Findings = append(others.Findings, brief(s))
		default:
			sections = append(sections, human.Section{Title: "Slower, in a benchmark that petri wrote:", Findings: []human.Finding{finding(s)}})
			if s.Why != nil && s.Why.SameAs == "" {
				sections = append(sections, causes.Section("Why:", s.Why))
			}
		}
	}
	return append(sections, others)
}

func finding(s record.Slowdown) human.Finding {
	f := human.Finding{Place: s.Function, Detail: "it " + loss(s)}
	if s.Growth != "" {
		f.Detail += ", and the loss grows with the input: " + s.Growth
	}
	const mostLines, longestLine = 12, 90
	for line := range strings.Lines(s.Call) {
		if s.Source == record.FromSearch && len(f.Source) < mostLines {
			f.Source = append(f.Source, human.Shorten(strings.TrimSpace(line), longestLine))
		}
	}
	if s.Unit == seconds {
		f.Source = append(f.Source, "// old: "+human.Time(s.Old), "// new: "+human.Time(s.New))
	}
	if s.Gain != nil {
		f.Source = append(f.Source, human.Shorten(fmt.Sprintf("// but %s less time for %s", human.Percent(-s.Gain.Change/100), lineOf(s.Function, s.Gain.Call)), longestLine))
	}
	if s.Benchmark != "" {
		f.Source = append(f.Source, "// benchmark: "+s.Benchmark)
	}
	return f
}

// lineOf is the last line of a program that calls a function, or else its very last.
func lineOf(function, program string) string {
	name, _, _ := strings.Cut(function, "[")
	lines := strings.Split(program, "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, "."+name[strings.LastIndex(name, ".")+1:]+"(") {
			return line
		}
	}
	return lines[len(lines)-1]
}

func brief(s record.Slowdown) human.Finding {
	detail := "it " + loss(s)
	if s.Source == record.FromSearch {
		detail += ", in " + human.Shorten(lineOf(s.Function, s.Call), max(20, 88-len(s.Function+detail)))
	}
	return human.Finding{Place: s.Function, Detail: detail}
}

// Listed has a line for each of those that fail nothing.
func Listed(all []record.Slowdown) human.Section {
	section := human.Section{Title: "Smaller or accepted losses, which fail nothing:"}
	for _, s := range all {
		if !s.Fails() {
			section.Findings = append(section.Findings, brief(s))
		}
	}
	return section
}

// Annotations put each cause on its line, as commands to a GitHub Actions runner.
func Annotations(all []record.Slowdown) (commands string) {
	for _, s := range all {
		if s.Why.Proved() {
			f := s.Why.Findings[0]
			commands += human.Annotation(s.Fails(), f.File, f.Line, News(s), causes.Sentence(f))
		}
	}
	return commands
}
