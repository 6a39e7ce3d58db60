// Package report turns a run's folder into an HTML page and a Markdown twin.
package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/chart"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// A block is one piece of a report; one of its fields is set. Both formats are
// rendered from the same blocks, so they cannot drift apart.
type block struct {
	Heading           *heading
	Contents          []*heading
	Lead, Text, Label string
	Warning, Error    string
	Table             human.Table
	Charts            []figure
	Flame             *figure
	FoldStart         string
	FoldEnd           bool
}

type heading struct {
	Level  int
	Text   string
	Anchor string
}

type figure struct {
	Path, Title string // the path is relative to the report
	SVG         []byte
	Height      int
}

// A page collects blocks.
type page struct {
	// dir is its folder.
	dir      string
	blocks   []block
	contents []*heading
	// used counts the anchors and the chart names taken so far.
	used map[string]int
}

func (p *page) add(blocks ...block) { p.blocks = append(p.blocks, blocks...) }

func (p *page) text(format string, args ...any) { p.add(block{Text: fmt.Sprintf(format, args...)}) }

// link is the way from the page to a file.
func (p *page) link(file string) string {
	dir, _ := filepath.Abs(p.dir)
	file, _ = filepath.Abs(file)
	relative, err := filepath.Rel(dir, file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(relative)
}

func (p *page) unique(name string) string {
	p.used[name]++
	if p.used[name] > 1 {
		return fmt.Sprint(name, "-", p.used[name]-1)
	}
	return name
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// heading adds one with the anchor that Markdown sites give it.
func (p *page) heading(level int, text string, listed bool) {
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(text), ""), " ", "-")
	h := &heading{level, text, p.unique(anchor)}
	p.add(block{Heading: h})
	if listed {
		p.contents = append(p.contents, h)
	}
}

func (p *page) figure(name, title string, c chart.Chart) figure {
	return figure{Path: p.unique(safefile.NamePart(name)) + ".svg", Title: title, SVG: c.SVG()}
}

// compose opens with the verdicts and all doubts, and then the contents.
func compose(c Contents, dir string) []block {
	p := &page{dir: dir, used: map[string]int{}}
	for _, run := range c.Runs {
		p.opening(run)
	}
	for _, run := range c.Runs {
		p.doubts(run)
	}
	contentsAt := len(p.blocks)
	for _, run := range c.Runs {
		p.gate(run)
	}
	for i, run := range c.Runs {
		if i == 0 || len(run.Peers) == 0 {
			p.ladders(run)
		}
	}
	p.peers(c.Runs)
	for _, run := range c.Runs {
		p.scaling(run)
	}
	p.ideas(c.Runs)
	for _, run := range c.Runs {
		p.tables(run)
	}
	p.graphs(c.graphs)
	for _, run := range c.Runs {
		p.machine(run)
	}
	return slices.Insert(p.blocks, contentsAt, block{Contents: p.contents})
}

// Write puts the report and its charts into a folder, and returns the paths of
// the two pages.
func Write(c Contents, dir string) ([]string, error) {
	blocks := compose(c, dir)
	html, err := renderHTML(blocks)
	if err != nil {
		return nil, err
	}
	paths := []string{filepath.Join(dir, "report.html"), filepath.Join(dir, "report.md")}
	files := map[string][]byte{paths[0]: html, paths[1]: renderMarkdown(blocks)}
	for _, b := range blocks {
		for _, chart := range b.Charts {
			files[filepath.Join(dir, chart.Path)] = chart.SVG
		}
	}
	return paths, safefile.WriteAll(files)
}
