package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

//go:embed page.html
var pageSource string

// renderHTML takes a short name for the page among others in a browser.
func renderHTML(d human.Document, tab string) ([]byte, error) {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"dataURL": func(svg []byte) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
		},
		"text":  human.Lines,
		"table": tableHTML,
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = layout.Execute(&html, map[string]any{"Tab": tab, "Title": d.Headline, "Folds": d.Folds()})
	return html.Bytes(), err
}

// tableHTML gives each cell its column's name, for a narrow screen. A template
// would take ten times as long over a large suite.
func tableHTML(t human.Table) template.HTML {
	escape := func(text string) string { return template.HTMLEscapeString(human.Printable(text)) }
	var html strings.Builder
	html.WriteString(`<table><tr class="header">`)
	for _, name := range t[0] {
		fmt.Fprintf(&html, "<th>%s</th>", escape(name))
	}
	for _, row := range t[1:] {
		html.WriteString("</tr>\n<tr>")
		for column, cell := range row {
			name := t[0][min(column, len(t[0])-1)]
			html.WriteString("<td")
			if span := len(t[0]) - column; column == len(row)-1 && span > 1 {
				name = ""
				fmt.Fprintf(&html, ` colspan="%d"`, span)
			}
			if column > 0 && !slices.Contains([]string{"", "verdict", "value"}, name) {
				fmt.Fprintf(&html, ` data-label="%s"`, escape(name))
			}
			fmt.Fprintf(&html, ` class="%s">%s</td>`, classes(name, cell), escape(cell))
		}
	}
	html.WriteString("</tr></table>\n")
	return template.HTML(html.String())
}

func classes(column, cell string) string {
	var names []string
	if len(cell) <= 20 { // longer ones wrap, so that none pushes its table off the page
		names = append(names, "short")
	}
	if column == "verdict" || column == "change" {
		names = append(names, "news")
	}
	switch {
	case column == "verdict" && strings.HasPrefix(strings.ToLower(cell), "regression"):
		names = append(names, "bad")
	case column == "verdict" && strings.HasPrefix(cell, "improvement"), column == "engine" && strings.HasSuffix(cell, " (fastest)"):
		names = append(names, "good")
	}
	return strings.Join(names, " ")
}
