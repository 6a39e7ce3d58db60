package result

import (
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Explained returns the rows that say why they regressed, the worst first.
func Explained(c gate.Comparison) (rows []gate.Row) {
	for _, row := range c.ChangedFirst().Rows {
		if row.Explanation != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Caveat is what an explanation has to say for itself, or "".
func Caveat(e *record.Explanation) string {
	switch {
	case e.Failure != "" && len(e.Findings) == 0:
		return "No cause was found, since the search failed: " + e.Failure
	case e.Failure != "":
		return "A part of the search failed: " + e.Failure
	case len(e.Findings) == 0:
		return "No line stands out."
	}
	return ""
}

// WhyText is an explanation as a terminal shows it.
func WhyText(title string, e *record.Explanation) string {
	text := human.Printable(title) + "\n"
	for _, f := range e.Findings {
		text += human.Printable(fmt.Sprintf("  %s in %s: %s", f.Place(), f.Function, f.Detail)) + "\n"
		if f.Source != "" {
			text += "      " + human.Printable(f.Source) + "\n"
		}
	}
	if caveat := Caveat(e); caveat != "" {
		text += "  " + human.Printable(caveat) + "\n"
	}
	return text + "  more: " + human.Printable(e.Command) + "\n"
}

// WhyMarkdown is WhyText for a pull request.
func WhyMarkdown(title string, e *record.Explanation) string {
	end := strings.TrimSpace(human.Markdown(Caveat(e)) + " More: " + human.Code(e.Command))
	return fmt.Sprintf("\n**%s**\n\n%s\n%s\n", human.Markdown(title), FindingsMarkdown(e.Findings), end)
}

// FindingsMarkdown is a numbered list.
func FindingsMarkdown(findings []record.Finding) (text string) {
	for i, f := range findings {
		text += fmt.Sprintf("%d. %s in %s: %s", i+1, human.Code(f.Place()), human.Code(f.Function), human.Markdown(f.Detail))
		if f.Source != "" {
			text += "<br>" + human.Code(f.Source)
		}
		text += "\n"
	}
	return text
}

// WhyTitle heads a row's explanation.
func WhyTitle(name string) string {
	return "Why " + human.Shorten(name, 200) + " got worse, per operation:"
}

// NotRun is a sentence on the changed lines that no benchmark ran, or "".
func NotRun(c gate.Comparison) string {
	var spans []string
	for _, span := range c.NotRun {
		spans = append(spans, span.String())
	}
	if spans == nil {
		return ""
	}
	return "Changed, but run by no benchmark that was counted: " + human.Names(spans) + "."
}

// Annotations put each finding on its line, as commands to a GitHub Actions runner.
func (r Result) Annotations() (commands string) {
	if r.Comparison == nil {
		return ""
	}
	for _, row := range Explained(*r.Comparison) {
		for i, f := range row.Why {
			level := "warning"
			if i == 0 {
				level = "error"
			}
			commands += fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s\n", level, human.AnnotationProperty(f.File), f.Line,
				human.AnnotationProperty(row.Label(row.Lead())+" "+row.Lead().ChangeText()),
				human.Annotation("Per operation, this line "+f.Detail))
		}
	}
	return commands
}
