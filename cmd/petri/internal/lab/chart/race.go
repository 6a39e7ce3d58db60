package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// timed returns the rows that have times, in ladder order.
func timed(t rank.Table) []rank.Row {
	rows := slices.DeleteFunc(slices.Clone(t.Rows), func(row rank.Row) bool { return row.Summary == nil })
	slices.SortFunc(rows, func(a, b rank.Row) int { return cmp.Compare(a.Rung, b.Rung) })
	return rows
}

// label keeps a user's name short and printable.
func label(name string) string {
	const most = 26
	runes := []rune(human.Printable(name))
	if len(runes) > most {
		runes = append(runes[:most-1], '…')
	}
	return string(runes)
}

// Ladder shows each contestant's median and interval on one input. The table
// must have a baseline. It uses dots because a log scale has no zero for bars.
func Ladder(t rank.Table) Chart {
	p := newPlot(fmt.Sprintf("%s, input %s", t.Puzzle, label(t.Name)), "median time and 95% interval, log scale", "")
	p.Legend.XOffs = 0
	rows := timed(t)
	var names []string
	var captions plotter.XYLabels
	for y, row := range slices.Backward(rows) {
		y = len(rows) - 1 - y
		at := plotter.XY{X: max(row.Median, 1), Y: float64(y)}
		colour, end := Blue, at
		if row.Role == record.Outside {
			colour = Vermilion
		}
		p.Add(dots(plotter.XYs{at}, colour, draw.CircleGlyph{}, 3.5))
		if row.Low != nil {
			low := max(*row.Low, 1)
			end.X = max(*row.High, 1)
			p.Add(line(plotter.XYs{{X: low, Y: at.Y}, end}, color.Black))
			for _, x := range []float64{low, end.X} {
				p.Add(&plotter.Line{XYs: plotter.XYs{{X: x, Y: at.Y - 0.2}, {X: x, Y: at.Y + 0.2}}, LineStyle: draw.LineStyle{Color: color.Black, Width: 0.6}})
			}
		}
		caption := human.Time(row.Median)
		if row.VsBaseline != nil {
			caption += ", " + human.Number(row.VsBaseline.Ratio) + "x"
		}
		names, captions.XYs, captions.Labels = append(names, label(row.Engine)), append(captions.XYs, end), append(captions.Labels, caption)
	}
	labels := &plotter.Labels{XYs: captions.XYs, Labels: captions.Labels, Offset: vg.Point{X: 8}}
	for range captions.Labels {
		style := p.X.Tick.Label
		style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
		labels.TextStyle = append(labels.TextStyle, style)
	}
	p.Add(labels)
	p.NominalY(names...)
	p.Y.Tick.Label.Font = sans(12)
	p.Y.Min, p.Y.Max = -0.6, float64(len(rows))-0.4
	p.X.Max *= 2 // room for the slowest one's caption
	logAxis(&p.X, 10, human.Time)
	return Chart{[]*plot.Plot{p}, 380, 80 + 24*vg.Length(len(rows))}
}

// Scaling shows time and memory over a series of tables, each with a size and
// a baseline. The unit is what the sizes count.
func Scaling(series []rank.Table, unit string) Chart {
	puzzle := string(series[0].Puzzle)
	time, memory := newPlot(puzzle+": time", unit, ""), newPlot(puzzle+": memory allocated", unit, "")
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
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}}
	for p, points := range map[*plot.Plot]map[string]plotter.XYs{time: times, memory: sizes} {
		for i, engine := range engines {
			colour := lineColors[i%len(lineColors)]
			path, marks := line(points[engine], colour), dots(points[engine], colour, shapes[i%len(shapes)], 3)
			p.Add(path, marks)
			p.Legend.Add(label(engine), path, marks)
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
