package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/human"
)

//go:embed page.html
var pageSource string

func renderHTML(blocks []block) ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"dataURL": func(svg []byte) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
		},
		// span stretches the last cell of a short row over the missing columns.
		"span": func(header, row []string, column int) int {
			if column == len(row)-1 {
				return len(header) - column
			}
			return 1
		},
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = page.Execute(&html, blocks)
	return html.Bytes(), err
}

func renderMarkdown(blocks []block) []byte {
	text := []byte("# petri report\n")
	link := func(f figure) string {
		return fmt.Sprintf("[%s](<%s>)", escapeMarkdown(f.Title), (&url.URL{Path: f.Path}).String())
	}
	for _, b := range blocks {
		switch {
		case b.Heading != "":
			text = fmt.Appendf(text, "\n## %s\n", escapeMarkdown(b.Heading))
		case b.Subheading != "":
			text = fmt.Appendf(text, "\n### %s\n", escapeMarkdown(b.Subheading))
		case b.Text != "":
			text = fmt.Appendf(text, "\n%s\n", escapeMarkdown(b.Text))
		case b.Warning != "":
			text = fmt.Appendf(text, "\n> Warning: %s\n", escapeMarkdown(b.Warning))
		case b.Table != nil:
			text = fmt.Appendf(text, "\n%s", MarkdownTable(b.Table))
		case b.Flame != nil:
			text = fmt.Appendf(text, "\n- %s\n", link(*b.Flame))
		}
		for _, c := range b.Charts {
			text = fmt.Appendf(text, "\n!%s\n", link(c))
		}
	}
	return text
}

// MarkdownTable renders a table whose cells stay text.
func MarkdownTable(t human.Table) string {
	var text strings.Builder
	for i, row := range t {
		cells := make([]string, len(t[0]))
		for column, cell := range row {
			cells[column] = escapeMarkdown(cell)
		}
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|%s\n", strings.Repeat("---|", len(cells)))
		}
	}
	return text.String()
}

var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]|#~$]")
	htmlSyntax     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ")
)

func escapeMarkdown(text string) string {
	return htmlSyntax.Replace(markdownSyntax.ReplaceAllString(text, `\$0`))
}
