package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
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
			if times[row.Engine] == nil {
				engines = append(engines, row.Engine)
			}
			times[row.Engine] = append(times[row.Engine], plotter.XY{X: float64(t.Size), Y: max(row.Median, 1)})
			sizes[row.Engine] = append(sizes[row.Engine], plotter.XY{X: float64(t.Size), Y: max(*row.Bytes, 1)})
		}
	}
	// There is one more shape than there are colours, so that no two of many engines have both alike.
	shapes := []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.SquareGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}, draw.BoxGlyph{},
		draw.TriangleGlyph{}, draw.PlusGlyph{},
	}
	for p, points := range map[*plot.Plot]map[string]plotter.XYs{time: times, memory: sizes} {
		for i, engine := range engines {
			colour := LineColors[i%len(LineColors)]
			path, marks := Line(points[engine], colour), Dots(points[engine], colour, shapes[i%len(shapes)], 3)
			// Engines may take the same time or memory, so each is drawn a little further up and to the right.
			p.Add(shifted{vg.Length(3*i - 3*len(engines)/2), []plot.Plotter{path, marks}, path})
			p.Legend.Add(shorten(engine, 12), path, marks)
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

// shifted draws some plotters a few points to one side.
type shifted struct {
	by       vg.Length
	plotters []plot.Plotter
	plot.DataRanger
}

func (s shifted) Plot(c draw.Canvas, p *plot.Plot) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{X: s.by, Y: s.by / 3})
	for _, plotter := range s.plotters {
		plotter.Plot(c, p)
	}
}
