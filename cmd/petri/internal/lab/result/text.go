package result

import (
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// String is the result as a terminal shows it, less warnings and faults.
func (r Result) String() string {
	if r.Comparison != nil {
		return r.Ladders().String() + Text(*r.Comparison)
	}
	return r.Ranking.String() + conditions(r.Setup, true)
}

// Text is a comparison as a terminal shows it. The last line is its summary.
func Text(c gate.Comparison) string {
	parts := []string{human.Printable(c.Sides()) + "\n" + conditions(c.New.Setup, false)}
	if cells := c.Cells(); len(cells) > 1 {
		parts = append(parts, cells.String())
	}
	for _, row := range Explained(c) {
		parts = append(parts, WhyText(WhyTitle(row.Name), row.Explanation))
	}
	if notRun := NotRun(c); notRun != "" {
		parts = append(parts, human.Printable(notRun)+"\n")
	}
	return strings.Join(append(parts, human.Printable(c.Summary())+"\n"), "\n")
}

// conditions are a line on the machine, and one with the command.
func conditions(s record.Setup, withCommit bool) (text string) {
	for _, line := range []string{s.Describe(withCommit), s.Command} {
		if line != "" {
			text += human.Printable(line) + "\n"
		}
	}
	return text
}

// GitHub refuses a comment of over 65,536 characters. These parts leave room for the rest.
const (
	newsRoom    = 22_000
	restRoom    = 14_000
	whyRoom     = 8_000
	laddersRoom = 8_000
	remarksRoom = 4_000
)

// Markdown is the result as a comment on a pull request.
func (r Result) Markdown() string {
	if r.Comparison != nil {
		return comment(*r.Comparison, r.Ladders().Markdown())
	}
	body := clip(r.Ranking.Markdown(), newsRoom+restRoom) + clip(human.Remarks("Error", r.Faults), remarksRoom)
	return strings.TrimPrefix(Comment(body, r.Warnings, r.Setup), "\n")
}

// Comment ends some Markdown with its warnings and conditions, within GitHub's limit.
func Comment(body string, warned []string, s record.Setup) string {
	return clip(body, newsRoom+restRoom+whyRoom+remarksRoom) + warnings(warned) + footer("", s)
}

// Markdown is a comparison as a comment on a pull request.
func Markdown(c gate.Comparison) string { return comment(c, "") }

// comment gives the news, the rows that changed, and the rest folded away.
func comment(c gate.Comparison, ladders string) string {
	text := fmt.Sprintf("### %s\n\n%s.\n", human.Markdown(c.Headline()), human.Markdown(c.Summary()))
	text += clip(human.Remarks("Error", c.Problems()), remarksRoom)
	news, rest := c.Split()
	if cells := news.Cells(); len(cells) > 1 {
		text += "\n" + clip(cells.Markdown(), newsRoom)
	}
	why := ""
	for _, row := range Explained(c) {
		why += WhyMarkdown(WhyTitle(row.Name), row.Explanation)
	}
	if notRun := NotRun(c); notRun != "" {
		why += "\n" + human.Markdown(notRun) + "\n"
	}
	text += clip(why, whyRoom)
	if cells := rest.Cells(); len(cells) > 1 {
		others := len(rest.Rows) + len(rest.Skipped) + len(rest.Identical)
		text += fold(human.Count(others, "row")+" without a clear change", clip(cells.Markdown(), restRoom))
	}
	if ladders != "" {
		text += fold("Ladders", clip(ladders, laddersRoom))
	}
	return text + warnings(c.Warnings) + footer(c.Sides(), c.New.Setup)
}

func warnings(all []string) string {
	text := clip(human.Remarks("Warning", all), remarksRoom)
	if len(all) > 2 {
		return fold(human.Count(len(all), "warning"), text)
	}
	return text
}

func footer(sides string, s record.Setup) string {
	var parts []string
	for _, part := range []string{sides, s.Describe(sides == "")} {
		if part != "" {
			parts = append(parts, human.Markdown(human.Shorten(part, 400)))
		}
	}
	if s.Command != "" {
		parts = append(parts, human.Code(human.Shorten(s.Command, 600)))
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
	return fmt.Sprintf("%s\n%s would not fit in a comment; the report has all.\n", text[:end], human.Count(left, "more line"))
}
