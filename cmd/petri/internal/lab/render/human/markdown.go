package human

import (
	"fmt"
	"net/url"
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
	text += clip(remarks("Error", d.Errors), remarksRoom)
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
	warnings := clip(remarks("Warning", d.Warnings), remarksRoom)
	if len(d.Warnings) > 2 {
		warnings = fold(Count(len(d.Warnings), "warning"), warnings)
	}
	return strings.TrimPrefix(text+warnings+d.footer(), "\n")
}

// Page is the document as the Markdown of a report, under its headline. Nothing is moved or cut.
func (d Document) Page() []byte {
	page := []byte("# " + Markdown(d.Headline) + "\n")
	for _, sections := range d.Folds() {
		var body strings.Builder
		for _, s := range sections {
			body.WriteString(s.markdown())
		}
		page = append(page, fold(sections[0].Fold, body.String())...)
	}
	return page
}

func (s Section) markdown() (text string) {
	if s.Level >= Chapter {
		text = "\n" + strings.Repeat("#", int(s.Level)) + " " + Markdown(s.Title) + "\n"
	} else if s.Title != "" {
		text = "\n**" + Markdown(s.Title) + "**\n"
	}
	text += remarks("Error", s.Errors) + remarks("Warning", s.Warnings)
	if len(s.Table) > 1 {
		text += "\n" + s.Table.Markdown()
	}
	var findings, links string
	for i, f := range s.Findings {
		findings += fmt.Sprintf("%d. %s%s", i+1, f.lead(Code), Markdown(f.Detail))
		for _, line := range f.Source {
			findings += "<br>" + Code(line)
		}
		findings += "\n"
	}
	end := Markdown(s.Text)
	if s.More != "" {
		end += " More: " + Code(s.More)
	}
	for _, l := range s.Links {
		if l.Nested {
			links += "  "
		}
		links += fmt.Sprintf("- [%s](#%s)\n", Markdown(l.Text), l.Anchor)
	}
	text += paragraph(findings) + paragraph(end) + paragraph(links)
	for _, f := range s.Figures {
		link := fmt.Sprintf("[%s](<%s>)", Markdown(f.Title), &url.URL{Path: f.Path})
		if f.Height > 0 {
			text += paragraph("Open the graph: " + link)
		} else {
			text += paragraph("!" + link)
		}
	}
	return text
}

func paragraph(text string) string {
	if text == "" {
		return ""
	}
	return "\n" + strings.TrimSpace(text) + "\n"
}

func remarks(label string, texts []string) string {
	var quoted strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&quoted, "\n> %s: %s\n", label, Markdown(text))
	}
	return quoted.String()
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

// fold hides a body under a summary, if there is one.
func fold(summary, body string) string {
	if summary == "" {
		return body
	}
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
