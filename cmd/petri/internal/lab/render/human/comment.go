package human

import (
	"fmt"
	"strings"
)

// GitHub refuses a comment of over 65,536 characters. These parts leave room for the rest.
const (
	sectionRoom = 22_000
	newsRoom    = 30_000
	foldsRoom   = 22_000
	remarksRoom = 4_000
)

// Markdown is the document as a comment on a pull request: the news first, and the rest folded away.
func (d Document) Markdown() string {
	text := ""
	if d.Headline != "" {
		text = fmt.Sprintf("### %s\n\n%s.\n", Markdown(d.Headline), Markdown(d.Summary))
	} else if d.Summary != "" {
		text = fmt.Sprintf("### %s\n", Markdown(d.Summary))
	}
	text += clip(Remarks("Error", d.Errors), remarksRoom)
	var folds []string
	bodies := map[string]string{}
	for _, s := range d.For(Page) {
		bodies[s.Fold] += clip(s.markdown(), sectionRoom)
		if s.Fold != "" {
			folds = Union(folds, s.Fold)
		}
	}
	text += clip(bodies[""], newsRoom)
	for _, summary := range folds {
		text += fold(summary, clip(bodies[summary], foldsRoom/len(folds)))
	}
	warnings := clip(Remarks("Warning", d.Warnings), remarksRoom)
	if len(d.Warnings) > 2 {
		warnings = fold(Count(len(d.Warnings), "warning"), warnings)
	}
	return strings.TrimPrefix(text+warnings+d.footer(), "\n")
}

func (s Section) markdown() (text string) {
	if s.Title != "" {
		text += "\n**" + Markdown(s.Title) + "**\n"
	}
	if len(s.Table) > 1 {
		text += "\n" + s.Table.Markdown()
	}
	if len(s.Findings) > 0 {
		text += "\n" + FindingsMarkdown(s.Findings)
	}
	end := Markdown(s.Text)
	if s.More != "" {
		end = strings.TrimSpace(end + " More: " + Code(s.More))
	}
	if end != "" {
		text += "\n" + end + "\n"
	}
	return text
}

// FindingsMarkdown is a numbered list.
func FindingsMarkdown(findings []Finding) (text string) {
	for i, f := range findings {
		text += fmt.Sprintf("%d. %s%s", i+1, f.lead(Code), Markdown(f.Detail))
		for _, line := range f.Source {
			text += "<br>" + Code(line)
		}
		text += "\n"
	}
	return text
}

func (d Document) footer() string {
	var parts []string
	for _, line := range d.Conditions {
		if line != "" {
			parts = append(parts, Markdown(Shorten(line, 400)))
		}
	}
	if d.Command != "" {
		parts = append(parts, Code(Shorten(d.Command, 600)))
	}
	if parts == nil {
		return ""
	}
	return "\n<sub>" + strings.Join(parts, "<br>") + "</sub>\n"
}

func fold(summary, body string) string {
	return fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n\n</details>\n", summary, strings.TrimSpace(body))
}

// clip keeps the whole lines that fit in so many bytes, and says what it left out.
func clip(text string, room int) string {
	if len(text) <= room {
		return text
	}
	end := strings.LastIndex(text[:room], "\n") + 1
	left := strings.Count(strings.ReplaceAll(text[end:], "\n\n", "\n"), "\n")
	return fmt.Sprintf("%s\n%s would not fit in a comment; the report has all.\n", text[:end], Count(left, "more line"))
}
