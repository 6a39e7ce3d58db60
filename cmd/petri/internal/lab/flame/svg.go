package flame

import (
	"bytes"
	_ "embed"
	"fmt"
	"hash/crc32"
	"html"
	"regexp"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/human"
)

//go:embed zoom.js
var script string

// A Graph is a flame graph to be drawn.
type Graph struct {
	Title, Subtitle string
	Unit            Unit
	Stacks          Stacks
	// Baseline makes the graph differential. A frame is then as wide as its two
	// costs together, so that code which only one side runs is still seen.
	Baseline           Stacks
	Name, BaselineName string
}

type frame struct {
	name           string
	cost, baseline float64
	children       []*frame
}

func (f *frame) width() float64 { return f.cost + f.baseline }

func (g Graph) tree() *frame {
	root := &frame{name: "all"}
	children := map[*frame]map[string]*frame{}
	for _, stack := range union(g.Stacks, g.Baseline) {
		path := []*frame{root}
		for name := range strings.SplitSeq(stack, ";") {
			parent := path[len(path)-1]
			if children[parent] == nil {
				children[parent] = map[string]*frame{}
			}
			if children[parent][name] == nil {
				children[parent][name] = &frame{name: name}
				parent.children = append(parent.children, children[parent][name])
			}
			path = append(path, children[parent][name])
		}
		for _, f := range path {
			f.cost, f.baseline = f.cost+g.Stacks[stack], f.baseline+g.Baseline[stack]
		}
	}
	return root
}

// A box is a frame's place, in fractions of the whole width.
type box struct {
	*frame
	x, width float64
	depth    int
}

func layOut(root *frame) (boxes []box, depth int) {
	const narrowest = 0.0002
	var place func(f *frame, x float64, level int)
	place = func(f *frame, x float64, level int) {
		if width := f.width() / root.width(); width >= narrowest {
			boxes, depth = append(boxes, box{f, x, width, level}), max(depth, level+1)
			for _, child := range f.children {
				place(child, x, level+1)
				x += child.width() / root.width()
			}
		}
	}
	place(root, 0, 0)
	return boxes, depth
}

const (
	rowHeight    = 20
	headerHeight = 102
	footerHeight = 28
)

// SVG draws the graph as one file that needs nothing else. Widths are in
// percent, so that it fills any window with text of the same size.
func (g Graph) SVG() []byte {
	root := g.tree()
	boxes, depth := layOut(root)
	height := headerHeight + depth*rowHeight + footerHeight
	legend := "Click to zoom. Grey-blue tips are source lines."
	if g.Baseline != nil {
		legend = fmt.Sprintf("Red: more in %s. Blue: more in %s.", g.Name, g.BaselineName)
	}
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" class="petri-flame" width="100%%" height="%d">
<title>%s</title>
<style>text{font:12px system-ui,sans-serif;fill:#111}.f{cursor:pointer}.f rect{stroke:#fff}.f:hover rect{stroke:#000}.found rect{fill:#e6a0ff}.above{opacity:.55}</style>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="8" y="20" style="font-size:14px;font-weight:600">%[2]s</text>
<text x="8" y="39">%s</text>
<text x="8" y="57">%s</text>
<foreignObject x="8" y="66" width="210" height="30"><input xmlns="http://www.w3.org/1999/xhtml" id="search" type="search" placeholder="Search frames" aria-label="Search frames" style="width:200px"/></foreignObject>
<text id="matched" x="222" y="82"></text>
<text id="detail" x="8" y="%d"></text>
`, height, escape(g.Title), escape(g.Subtitle), escape(legend), height-9)
	for _, b := range boxes {
		fmt.Fprintf(&svg, `<svg class="f" x="%.3f%%" y="%d" width="%.3f%%" height="%d" data-depth="%d"><title>%s</title><rect width="100%%" height="100%%" fill="%s"/><text x="4" y="14">%s</text></svg>`+"\n",
			100*b.x, height-footerHeight-(b.depth+1)*rowHeight, 100*b.width, rowHeight, b.depth, escape(g.describe(b)), g.colour(b.frame), escape(b.name))
	}
	fmt.Fprintf(&svg, "<script><![CDATA[\n%s]]></script>\n</svg>\n", script)
	return svg.Bytes()
}

func escape(text string) string { return html.EscapeString(human.Printable(text)) }

func (g Graph) describe(b box) string {
	if g.Baseline != nil {
		return fmt.Sprintf("%s: %s in %s, %s in %s, per solve", b.name, g.Unit.Format(b.cost), g.Name, g.Unit.Format(b.baseline), g.BaselineName)
	}
	return fmt.Sprintf("%s: %s per solve, %.1f%%", b.name, g.Unit.Format(b.cost), 100*b.width)
}

func (g Graph) colour(f *frame) string {
	shade := int(crc32.ChecksumIEEE([]byte(f.name)) % 30)
	switch lead := (f.cost - f.baseline) / f.width(); {
	case g.Baseline != nil && lead >= 0:
		return fmt.Sprintf("hsl(10,85%%,%.0f%%)", 94-26*lead)
	case g.Baseline != nil:
		return fmt.Sprintf("hsl(210,80%%,%.0f%%)", 94+24*lead)
	case len(f.children) == 0:
		return fmt.Sprintf("hsl(205,35%%,%d%%)", 72+shade/3)
	}
	return fmt.Sprintf("hsl(%d,90%%,68%%)", 16+shade)
}

var heading = regexp.MustCompile(`^<svg [^>]*class="petri-flame"[^>]* height="(\d+)">\s*<title>([^<]*)</title>`)

// Identify returns the title and the height of a graph that SVG drew.
func Identify(svg []byte) (title string, height int, ok bool) {
	match := heading.FindSubmatch(svg)
	if match == nil {
		return "", 0, false
	}
	height, _ = strconv.Atoi(string(match[1]))
	return html.UnescapeString(string(match[2])), height, true
}
