package flame

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"strconv"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

var (
	//go:embed graph.js
	script string
	//go:embed graph.css
	style string
)

// A Caption is what a report says beside a graph. It travels inside the SVG.
type Caption struct {
	Title    string    `json:"title"`
	Totals   string    `json:"totals"`
	Date     time.Time `json:"date,omitzero"`
	Commit   string    `json:"commit,omitempty"`
	Listings []Listing `json:"listings"`
	Warnings []string  `json:"warnings"`
	Height   int       `json:"-"`

	// The highlights are for someone who opens the graph alone.
	highlightsTitle string
	highlights      []string
}

// Summary has the totals, and says when the profile was taken and of what.
func (c Caption) Summary() string {
	origin := ""
	if !c.Date.IsZero() {
		origin = "Taken " + c.Date.UTC().Format("2006-01-02 15:04 UTC")
	}
	if c.Commit != "" {
		origin += ", at " + c.Commit
	}
	return strings.Trim(c.Totals+". "+strings.TrimPrefix(origin, ", "), ". ") + "."
}

// Sections are its listings.
func (c Caption) Sections() (sections []human.Section) {
	for _, l := range c.Listings {
		sections = append(sections, human.Section{Title: l.Title, Table: l.Cells, Text: l.Note})
	}
	return sections
}

// The header and the footer have room to wrap on a phone.
const (
	rowHeight    = 20
	headerHeight = 210
	footerHeight = 68
	// Each highlight adds a line to the header.
	lineHeight     = 16
	mostHighlights = 5
)

func highlight(amount, place, source string) string {
	return strings.TrimSuffix(amount+" in "+place+": "+clip(source), ": ")
}

var kinds = [...]struct {
	name, colour, lineColour string
}{
	Own:     {"your code", "#f5a742", "#fbd7a3"},
	Library: {"libraries", "#7cc4ea", "#c5e5f7"},
	Runtime: {"runtime", "#b9bec6", "#dfe2e6"},
}

// svg draws the graph as one file that needs nothing else. Widths are in
// percent, so that it fills any window with text of the same size.
func (s Study) svg(d drawing, caption Caption) []byte {
	boxes, rows := d.layOut()
	header := headerHeight + lineHeight*(1+len(caption.highlights))
	height := header + rows*rowHeight + footerHeight
	metadata, _ := json.Marshal(caption) // it is only text, and comes out without < or &
	warnings := ""
	for _, warning := range caption.Warnings {
		warnings += `<p class="warning">Warning: ` + escape(warning) + "</p>\n"
	}
	highlights := ""
	for _, line := range caption.highlights {
		highlights += fmt.Sprintf(`<li title="%s">%[1]s</li>`, escape(line))
	}
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" class="petri-flame" width="100%%" height="%d">
<title>%s</title>
<metadata>%s</metadata>
<meta xmlns="http://www.w3.org/1999/xhtml" name="viewport" content="width=device-width, initial-scale=1"/>
<style>%s</style>
<rect class="page" width="100%%" height="100%%"/>
<foreignObject width="100%%" height="%d"><header xmlns="http://www.w3.org/1999/xhtml">
<h1>%[2]s</h1>
<p class="controls"><input id="search" type="search" placeholder="Search frames and source" aria-label="Search frames and source"/>
<button id="reset" disabled="">Zoom back</button> <span id="matched"></span></p>
%[6]s<p>%s</p>
<p class="news">%s</p><ul>%s</ul>
<p>%s</p>
</header></foreignObject>
<foreignObject y="%d" width="100%%" height="%d"><footer xmlns="http://www.w3.org/1999/xhtml" >Point at a frame for its figures, and click it to zoom in. Or Tab to the graph, and use the arrow keys and Enter. Zoom back or Escape undoes one step.</footer></foreignObject>
`, height, escape(caption.Title), strings.ReplaceAll(string(metadata), "\uffff", "?"), style, header,
		warnings, escape(caption.Summary()), escape(caption.highlightsTitle), highlights, s.legend(), height-footerHeight, footerHeight)
	for _, b := range boxes {
		label := fmt.Sprintf(`<text x="4" y="14">%s</text>`, escape(b.name))
		source := ""
		if b.line != nil { // set from the right, so that a narrow one keeps its number
			source = fmt.Sprintf(` data-source="%s"`, escape(b.line.long()+": "+human.Shorten(b.line.Text, 200)+" "+human.Shorten(b.line.was, 200)))
			label = fmt.Sprintf(`<text x="100%%" dx="-3" y="14" text-anchor="end">%s</text>`, escape(b.name))
		}
		fmt.Fprintf(&svg, `<svg class="f" x="%.3f%%" y="%d" width="%.3f%%" height="%d" data-depth="%d"%s>`,
			100*b.x, height-footerHeight-(b.depth+1)*rowHeight, 100*b.share, rowHeight, b.depth, source)
		fmt.Fprintf(&svg, `<title>%s</title><rect width="100%%" height="100%%" fill="%s"/>%s</svg>`+"\n",
			escape(s.describe(b)), s.colour(b), label)
	}
	// The figures come last, to lie over the frames. They follow the one that is pointed at, since the graph may be taller than the screen.
	fmt.Fprintf(&svg, `<foreignObject id="tip" width="100%%" height="100%%" visibility="hidden">`+
		`<p xmlns="http://www.w3.org/1999/xhtml" id="detail" role="status"></p></foreignObject>`+"\n")
	fmt.Fprintf(&svg, "<script><![CDATA[\n%s]]></script>\n</svg>\n", script)
	return svg.Bytes()
}

func escape(text string) string { return html.EscapeString(human.Printable(text)) }

func (s Study) legend() string {
	swatch := func(colour, meaning string) string {
		return fmt.Sprintf(`<span class="key"><i style="background:%s"></i>%s</span> `, colour, escape(meaning))
	}
	_, what, _ := s.New.Unit.words()
	if s.Old != nil {
		return fmt.Sprintf("Width is the %s of both sides together. Callers are below; tips are source lines. ",
			escape(what)) +
			swatch(changeColour(1), "more in "+s.New.Name) + swatch(changeColour(-1), "more in "+s.Old.Name) +
			swatch(unsureColour, "no sure change")
	}
	legend := fmt.Sprintf("Width is %s. Callers are below; pale tips are source lines. ", escape(what))
	for _, kind := range kinds {
		legend += swatch(kind.colour, kind.name)
	}
	return legend
}

// describe puts the figures first, where a narrow window keeps them.
func (s Study) describe(b box) string {
	name := b.name
	if b.line != nil {
		name = strings.TrimSuffix(b.line.long()+": "+clip(b.line.Text), ": ")
	}
	if b.line != nil && b.line.was != "" {
		name += "; in " + s.Old.Name + " it read: " + clip(b.line.was)
	}
	unit := s.New.Unit
	if s.Old != nil {
		doubt := ""
		if !s.carries(b.sides) {
			doubt = ", which is no sure change"
		}
		return fmt.Sprintf("%s in %s, %s in %s,%s%s: %s", unit.Format(b.new), s.New.Name, unit.Format(b.old), s.Old.Name, s.per(), doubt, name)
	}
	return fmt.Sprintf("%s%s, %.1f%%: %s", unit.Format(b.new), s.per(), 100*b.share, name)
}

func (s Study) colour(b box) string {
	switch {
	case s.Old != nil && s.carries(b.sides):
		return changeColour((b.new - b.old) / (b.new + b.old))
	case s.Old != nil:
		return unsureColour
	case b.line != nil:
		return kinds[b.kind].lineColour
	}
	return kinds[b.kind].colour
}

const unsureColour = "#dfe2e6"

// changeColour is for the new side's lead, from -1 to 1. Even the smallest can be told from grey.
func changeColour(lead float64) string {
	if lead > 0 {
		return fmt.Sprintf("hsl(10,85%%,%.0f%%)", 84-16*lead)
	}
	return fmt.Sprintf("hsl(210,85%%,%.0f%%)", 84+16*lead)
}

var heading = lazy.Compile(`^<svg [^>]*class="petri-flame"[^>]* height="(\d+)">\s*<title>([^<]*)</title>(?:\s*<metadata>([^<]*)<)?`)

// Identify returns the caption of a graph that petri drew. The graphs of the
// first release have only a title.
func Identify(svg []byte) (c Caption, ok bool) {
	match := heading.FindSubmatch(svg)
	if match == nil {
		return c, false
	}
	if json.Unmarshal(match[3], &c) != nil {
		c = Caption{Title: html.UnescapeString(string(match[2]))}
	}
	c.Height, _ = strconv.Atoi(string(match[1]))
	return c, true
}
