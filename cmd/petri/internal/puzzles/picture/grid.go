// Package picture shows the simulations: as images, and a walk also as text.
package picture

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/engines/virus"
)

// GridPNG draws the grid at the end of a walk of so many bursts.
func GridPNG(p virus.Problem, end virus.Result) ([]byte, error) {
	const side = 900
	var file bytes.Buffer
	err := png.Encode(&file, newView(p, end, side).draw(end, p.Bursts))
	return file.Bytes(), err
}

// GrowthGIF replays a walk whose end is known, and draws its growth.
func GrowthGIF(ctx context.Context, p virus.Problem, end virus.Result) ([]byte, error) {
	const side, frames, hundredthsPerFrame, hundredthsAtEnd = 560, 50, 10, 250
	v := newView(p, end, side)
	var film gif.GIF
	err := virus.Watch(ctx, p, max(1, (p.Bursts+frames-1)/frames), func(bursts int64, r virus.Result) error {
		film.Image, film.Delay = append(film.Image, v.draw(r, bursts)), append(film.Delay, hundredthsPerFrame)
		return nil
	})
	if err != nil {
		return nil, err
	}
	film.Delay[len(film.Delay)-1] = hundredthsAtEnd
	var file bytes.Buffer
	err = gif.EncodeAll(&file, &film)
	return file.Bytes(), err
}

// A view maps nodes to pixels: zoom pixels for every step nodes.
type view struct {
	rule       virus.Rule
	corner     virus.Point
	zoom, step int64
	grid       image.Rectangle
	canvas     image.Rectangle
	palette    color.Palette // the states, then black
}

const (
	border       = 24
	legendHeight = 44
	leastWidth   = 420
)

func newView(p virus.Problem, end virus.Result, side int64) view {
	m := p.Map
	low := virus.Point{X: -int64(m.StartColumn), Y: -int64(m.StartRow)}
	high := virus.Point{X: low.X + int64(len(m.Rows[0])) - 1, Y: low.Y + int64(len(m.Rows)) - 1}
	include := func(at virus.Point) {
		low = virus.Point{X: min(low.X, at.X-1), Y: min(low.Y, at.Y-1)}
		high = virus.Point{X: max(high.X, at.X+1), Y: max(high.Y, at.Y+1)}
	}
	include(end.Position)
	for at := range end.Nodes {
		include(at)
	}
	width, height := high.X-low.X+1, high.Y-low.Y+1
	longer := max(width, height)
	v := view{rule: p.Rule, corner: low, zoom: min(max(side/longer, 1), 40), step: (longer + side - 1) / side,
		palette: palette(p.Rule)}
	size := image.Pt(int((width+v.step-1)/v.step*v.zoom), int((height+v.step-1)/v.step*v.zoom))
	v.canvas = image.Rect(0, 0, max(size.X+2*border, leastWidth), size.Y+2*border+legendHeight)
	v.grid = image.Rectangle{Max: size}.Add(image.Pt((v.canvas.Dx()-size.X)/2, border))
	return v
}

// palette has clean nodes white and infected ones vermilion. Beyond eight
// states no set of hues stays distinct, so it runs from yellow to dark blue.
func palette(rule virus.Rule) color.Palette {
	colours := color.Palette{color.White}
	others := []color.Color{chart.SkyBlue, color.RGBA{0, 50, 100, 255}, chart.Yellow, chart.Green, chart.Purple,
		color.Gray{150}}
	for state := 1; state < len(rule); state++ {
		switch {
		case virus.State(state) == rule.Infected():
			colours = append(colours, chart.Vermilion)
		case len(rule) <= 8:
			colours, others = append(colours, others[0]), others[1:]
		default:
			blend := func(from, to int) uint8 { return uint8(from + (to-from)*(state-1)/(len(rule)-2)) }
			colours = append(colours, color.RGBA{blend(253, 0), blend(231, 34), blend(55, 110), 255})
		}
	}
	return append(colours, color.Black)
}

func (v view) cell(at virus.Point) image.Rectangle {
	corner := image.Pt(int((at.X-v.corner.X)/v.step*v.zoom), int((at.Y-v.corner.Y)/v.step*v.zoom)).Add(v.grid.Min)
	return image.Rectangle{corner, corner.Add(image.Pt(int(v.zoom), int(v.zoom)))}
}

func fill(img *image.Paletted, r image.Rectangle, index uint8) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			img.SetColorIndex(x, y, index)
		}
	}
}

func (v view) draw(r virus.Result, bursts int64) *image.Paletted {
	img := image.NewPaletted(v.canvas, v.palette)
	for at, state := range r.Nodes {
		fill(img, v.cell(at).Intersect(v.grid), uint8(state))
	}
	cell := v.cell(r.Position)
	v.drawCarrier(img, cell.Min.Add(cell.Max).Div(2), max(15, int(v.zoom)*2/3), r.Heading)
	v.drawLegend(img, bursts)
	return img
}

// drawCarrier draws a black ring, edged in white, with a spoke for the heading.
func (v view) drawCarrier(img *image.Paletted, centre image.Point, radius int, heading virus.Heading) {
	black := uint8(len(v.rule))
	for y := -radius - 4; y <= radius+4; y++ {
		for x := -radius - 4; x <= radius+4; x++ {
			within := func(r int) bool { return x*x+y*y <= r*r+r }
			if within(radius) && !within(radius-4) {
				img.SetColorIndex(centre.X+x, centre.Y+y, black)
			} else if within(radius+4) && !within(radius-6) {
				img.SetColorIndex(centre.X+x, centre.Y+y, 0)
			}
		}
	}
	ahead := [...]image.Point{virus.Up: {0, -1}, virus.Right: {1, 0}, virus.Down: {0, 1}, virus.Left: {-1, 0}}[heading]
	fill(img, image.Rectangle{centre.Add(ahead.Mul(radius)), centre.Add(ahead.Mul(radius + 6))}.Canon().Inset(-2), black)
}

func (v view) drawLegend(img *image.Paletted, bursts int64) {
	top := v.canvas.Max.Y - legendHeight
	pen := font.Drawer{Dst: img, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(border, top+12)}
	pen.DrawString(fmt.Sprintf("%.24s after %d bursts; the ring is the carrier", v.rule, bursts))
	names := map[int][]string{2: {"clean", "infected"}, 4: {"clean", "weakened", "infected", "flagged"}}[len(v.rule)]
	pen.Dot = fixed.P(border, top+32)
	if names == nil {
		pen.DrawString("states from 0: ")
	}
	for state := range len(v.rule) {
		swatch := image.Rect(0, 0, min(13, 280/len(v.rule)), 13).Add(image.Pt(pen.Dot.X.Round(), top+21))
		draw.Draw(img, swatch.Inset(-1), image.Black, image.Point{}, draw.Src)
		fill(img, swatch, uint8(state))
		pen.Dot.X += fixed.I(swatch.Dx())
		if names != nil {
			pen.DrawString(" " + names[state] + "  ")
		}
	}
}
