package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
)

// timed returns the rows that have times, in ladder order.
func timed(t rank.Table) []rank.Row {
	return slices.DeleteFunc(t.ByRung(), func(row rank.Row) bool { return row.Summary == nil })
}

// Scaling shows time and memory over a series of tables, each with a size and
// a baseline.
func Scaling(series []rank.Table) Chart {
	suite, unit := series[0].Suite, cmp.Or(series[0].SizeUnit, "size")
	time, memory := NewPlot(suite+": time", unit, ""), NewPlot(suite+": memory allocated", unit, "")
	var engines []string
	times, sizes := map[string]plotter.XYs{}, map[string]plotter.XYs{}
	for _, t := range series {
		for _, row := range timed(t) {
			if row.Bytes == nil {
				continue
			}
			engine := row.Label()
			engines = human.Union(engines, engine)
			times[engine] = append(times[engine], plotter.XY{X: float64(t.Size), Y: max(row.Median, 1)})
			sizes[engine] = append(sizes[engine], plotter.XY{X: float64(t.Size), Y: max(*row.Bytes, 1)})
		}
	}
	for p, points := range map[*plot.Plot]map[string]plotter.XYs{time: times, memory: sizes} {
		for i, engine := range engines {
			colour := LineColors[i%len(LineColors)]
			path, marks := Line(points[engine], colour), Dots(points[engine], colour, outlines[i%len(outlines)], 4)
			// Engines may take the same time or memory, so the later lines have gaps for the earlier to show through.
			if i >= len(engines)/2 {
				path.Dashes = []vg.Length{vg.Length(2 + 2*(len(engines)-i)), 4}
			}
			p.Add(path, marks)
			p.Legend.Add(shorten(engine, 16), path, marks)
		}
		logAxis(&p.X, 10, func(size float64) string {
			if size > 1000 {
				return fmt.Sprintf("1e%.0f", math.Log10(size))
			}
			return fmt.Sprintf("%.0f", size)
		})
	}
	logAxis(&time.Y, 10, human.Time)
	logAxis(&memory.Y, 4, human.Bytes)
	return Chart{[]*plot.Plot{time, memory}, 380, 440}
}

// An outline is a hollow mark, which hides no other. Those of gonum/plot are too thin to be seen on a dark page.
type outline struct {
	corners int
	// turn is the angle of the first corner, in whole turns.
	turn float64
}

// There is one fewer of these than of colours, so that no two of many engines have both alike.
var outlines = []outline{{24, 0}, {4, 0.125}, {3, 0.25}, {4, 0}, {3, 0.75}, {3, 0}}

func (o outline) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	var path vg.Path
	for i := range o.corners {
		y, x := math.Sincos(2 * math.Pi * (o.turn + float64(i)/float64(o.corners)))
		corner := centre.Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(style.Radius))
		if i == 0 {
			path.Move(corner)
		}
		path.Line(corner)
	}
	path.Close()
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.3})
	c.Stroke(path)
}
