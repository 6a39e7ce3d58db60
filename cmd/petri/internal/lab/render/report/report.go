// Package report turns a run's folder into an HTML page and a Markdown twin.
package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
)

// A block is one piece of a report; one of its fields is set. Both formats are
// rendered from the same blocks, so they cannot drift apart.
type block struct {
	Heading           *heading
	Contents, Links   []*heading
	Code              string
	Findings          []human.Finding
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
	// Tab is its short name among others in a browser.
	Title, Tab string
	Blocks     []block

	// dir is its folder, and prefix starts the names of its charts.
	dir, prefix string
	contents    []*heading
	// used counts the anchors and the chart names taken so far.
	used map[string]int
	// graphHeadings are by their files, so that a link can be made before its graph.
	graphHeadings map[string]*heading
}

// mostCharts of one kind are all that anyone looks at. The tables have the rest.
const mostCharts = 24

func (p *page) add(blocks ...block) { p.Blocks = append(p.Blocks, blocks...) }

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

// newHeading has the anchor that Markdown sites give it.
func (p *page) newHeading(level int, text string) *heading {
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(text), ""), " ", "-")
	return &heading{level, text, p.unique(anchor)}
}

func (p *page) heading(level int, text string, listed bool) *heading {
	h := p.newHeading(level, text)
	p.add(block{Heading: h})
	if listed {
		p.contents = append(p.contents, h)
	}
	return h
}

func (p *page) figure(name, title string, c chart.Chart) figure {
	return figure{Path: p.prefix + p.unique(disk.NamePart(name)) + ".svg", Title: title, SVG: c.SVG()}
}

// compose opens with the news, any errors and a line for the warnings, and then the contents.
func compose(c Contents, dir, prefix string) *page {
	p := &page{Title: c.title(), dir: dir, prefix: prefix, used: map[string]int{}, graphHeadings: map[string]*heading{}}
	for _, g := range c.graphs {
		if c.outdates(g) {
			g.Title += " (from before this run)"
		}
		p.graphHeadings[p.link(g.file)] = p.newHeading(3, g.Title)
	}
	for _, h := range c.histories {
		p.historyOpening(h)
	}
	for _, run := range c.Runs {
		p.opening(run)
	}
	p.Tab = human.Shorten(c.news(), 80) + " - " + p.Title
	p.doubts(c)
	contentsAt := len(p.Blocks)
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
	p.Blocks = slices.Insert(p.Blocks, contentsAt, block{Contents: p.contents})
	return p
}
