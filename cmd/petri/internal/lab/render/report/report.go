// Package report turns a run's folder into an HTML page and a Markdown twin.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
)

// A page is a report in the making.
type page struct {
	human.Document
	// dir is its folder, and prefix starts the names of its charts.
	dir, prefix string
	contents    []human.Link
	// used counts the anchors and the chart names taken so far.
	used map[string]int
	// graphAnchors are by their files, so that a link can be made before its graph.
	graphAnchors map[string]string
}

// mostCharts of one kind are all that anyone looks at. The tables have the rest.
const mostCharts = 24

// add gives each heading its anchor, and lists the chapters in the contents.
func (p *page) add(sections ...human.Section) {
	for _, s := range sections {
		if s.Level >= human.Chapter && s.Anchor == "" {
			s.Anchor = p.anchor(s.Title)
		}
		if s.Level == human.Chapter {
			p.contents = append(p.contents, human.Link{Text: s.Title, Anchor: s.Anchor})
		}
		p.Sections = append(p.Sections, s)
	}
}

func (p *page) chapter(title, text string, figures ...human.Figure) {
	p.add(human.Section{Title: title, Level: human.Chapter, Text: text, Figures: figures})
}

// parts are the sections of a result's document, under headings. Each leads to its graph, if that is still in the result's folder.
func (p *page) parts(d human.Document, dir, fold string) {
	for _, s := range d.For(human.Page) {
		s.Title = strings.TrimSuffix(cmp.Or(s.Title, s.Fold), ":")
		s.Fold = fold
		if s.Title != "" {
			s.Level = human.Part
		}
		if anchor := p.graphAnchors[relative(p.dir, filepath.Join(dir, s.Graph))]; anchor != "" {
			s.Links = []human.Link{{Text: "The differential flame graph", Anchor: anchor}}
		}
		p.add(s)
	}
}

// relative is the way from a folder to a file.
func relative(dir, file string) string {
	dir, _ = filepath.Abs(dir)
	file, _ = filepath.Abs(file)
	way, err := filepath.Rel(dir, file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(way)
}

func (p *page) unique(name string) string {
	p.used[name]++
	if p.used[name] > 1 {
		return fmt.Sprint(name, "-", p.used[name]-1)
	}
	return name
}

var notInAnchor = lazy.Compile(`[^\pL\pN_ -]`)

// anchor is the one that Markdown sites give a heading.
func (p *page) anchor(title string) string {
	return p.unique(strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
}

func (p *page) figure(name, title string, c chart.Chart) human.Figure {
	return human.Figure{Path: p.prefix + p.unique(disk.NamePart(name)) + ".svg", Title: title, SVG: c.SVG()}
}

// compose opens with the news, any errors and a line for the warnings, and then the contents.
func compose(c Contents, dir, prefix string) human.Document {
	p := &page{dir: dir, prefix: prefix, used: map[string]int{}, graphAnchors: map[string]string{}}
	p.Headline = c.title()
	for _, g := range c.graphs {
		p.graphAnchors[relative(dir, g.file)] = p.anchor(c.titleOf(g))
	}
	p.opening(c)
	contentsAt := len(p.Sections)
	for _, v := range c.verifications {
		p.verification(v)
	}
	for _, h := range c.histories {
		p.history(h)
	}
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
	p.graphs(c)
	for _, run := range c.Runs {
		p.machine(run)
	}
	for _, h := range c.histories {
		p.machine(Run{Folder: ".", Result: experiment.Result{Ranking: rank.Ranking{Setup: h.Setup}}})
	}
	if len(p.contents) > 1 {
		p.Sections = slices.Insert(p.Sections, contentsAt, human.Section{Links: p.contents})
	}
	return p.Document
}
