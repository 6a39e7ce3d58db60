package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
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
		"href": href,
		// long cells wrap, so that none hides the rest of its table. A path stays whole if it can.
		"long": func(cell string) bool { return len(cell) > 48 || len(cell) > 28 && strings.Contains(cell, " ") },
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
	text := "# petri report\n"
	for _, b := range blocks {
		if part := b.markdown(); part != "" {
			text += "\n" + strings.TrimSpace(part) + "\n"
		}
	}
	return []byte(text)
}

func (b block) markdown() (text string) {
	link := func(f figure) string { return fmt.Sprintf("[%s](<%s>)", human.Markdown(f.Title), href(f.Path)) }
	switch {
	case b.Heading != nil:
		return strings.Repeat("#", b.Heading.Level) + " " + human.Markdown(b.Heading.Text)
	case b.Lead != "" || b.Label != "":
		return "**" + human.Markdown(b.Lead+b.Label) + "**"
	case b.Warning != "":
		return human.Remarks("Warning", []string{b.Warning})
	case b.Error != "":
		return human.Remarks("Error", []string{b.Error})
	case len(b.Table) > 1:
		return b.Table.Markdown()
	case b.Flame != nil:
		return "Open the graph: " + link(*b.Flame)
	case b.FoldStart != "":
		return "<details><summary>" + b.FoldStart + "</summary>"
	case b.FoldEnd:
		return "</details>"
	}
	for _, h := range b.Contents {
		text += fmt.Sprintf("%s- [%s](#%s)\n", strings.Repeat("  ", h.Level-2), human.Markdown(h.Text), h.Anchor)
	}
	for _, c := range b.Charts {
		text += "!" + link(c) + "\n\n"
	}
	return text + human.Markdown(b.Text)
}

func href(path string) string { return (&url.URL{Path: path}).String() }
