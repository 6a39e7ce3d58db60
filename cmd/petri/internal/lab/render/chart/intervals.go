package chart

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// An interval is one row of a chart: an estimate, its bounds and its words.
type interval struct {
	name, caption string
	at, low, high float64
	colour        color.Color
}

// intervals draw each name above its row, so that a long one takes no width.
type intervals []interval

const intervalHeight = 30

func (rows intervals) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	clamp := func(value float64) vg.Length { return x(max(p.X.Min, min(value, p.X.Max))) }
	left := p.X.Tick.Label
	left.XAlign, left.YAlign = draw.XLeft, draw.YBottom
	right := left
	right.XAlign = draw.XRight
	for i, row := range rows {
		level := y(float64(len(rows) - 1 - i))
		room := c.Size().X - right.Width(row.caption) - 8
		name := human.Printable(row.name)
		for most := len([]rune(name)); left.Width(name) > room && most > 4; most-- {
			name = shorten(row.name, min(most, 80))
		}
		c.FillText(left, vg.Point{X: c.Min.X, Y: level + 6}, name)
		c.FillText(right, vg.Point{X: c.Max.X, Y: level + 6}, row.caption)
		c.StrokeLine2(draw.LineStyle{Color: row.colour, Width: 2}, clamp(row.low), level, clamp(row.high), level)
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: row.colour, Shape: draw.CircleGlyph{}, Radius: 3.5},
			vg.Point{X: clamp(row.at), Y: level})
	}
}

// GlyphBoxes keeps room for the labels at the ends of the axis.
func (rows intervals) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	room := vg.Rectangle{Min: vg.Point{X: -16}, Max: vg.Point{X: 16}}
	return []plot.GlyphBox{{X: 0, Rectangle: room}, {X: 1, Rectangle: room}}
}

func (rows intervals) chart(p *plot.Plot) Chart {
	p.Add(rows)
	p.Y.Tick.Marker, p.Y.Width, p.Y.Padding = plot.ConstantTicks{}, 0, 0
	p.X.Padding = 0
	p.Legend.XOffs, p.Y.Min, p.Y.Max = 0, -0.3, float64(len(rows))-0.3
	return New(380, 76+intervalHeight*vg.Length(len(rows)), p)
}

func shorten(name string, most int) string { return human.Shorten(human.Printable(name), most) }

// Ladder shows each contestant's median and interval on one input. The table
// must have a baseline. It uses dots because a log scale has no zero for bars.
func Ladder(t rank.Table) Chart {
	p := NewPlot(shorten(t.Title(), 50), "median time and 95% interval, log scale", "")
	var rows intervals
	for _, row := range timed(t) {
		at := max(row.Median, 0.01)
		r := interval{row.Label(), human.Time(row.Median), at, at, at, Blue}
		if row.Role == record.Outside {
			r.colour = Vermilion
		}
		if row.Engine == t.Winner() {
			r.name += " (fastest)"
			r.colour = Green
		}
		if row.Low != nil && row.High != nil {
			r.low, r.high = max(*row.Low, 0.01), max(*row.High, 0.01)
		}
		if s := row.VsBaseline; s != nil {
			r.caption += ", " + s.Brief()
		}
		rows = append(rows, r)
		p.X.Min, p.X.Max = min(p.X.Min, r.low), max(p.X.Max, r.high)
	}
	logAxis(&p.X, 10, human.Time)
	return rows.chart(p)
}

// Changes shows each gated change with its interval, beside the threshold. It
// returns one chart for every so many rows, all on one scale, for the first few.
func Changes(c gate.Comparison) (charts []Chart) {
	const rowsPerChart, mostRows = 25, 100
	colours := map[judge.Verdict]color.Color{judge.Regression: Vermilion, judge.Improvement: Green,
		judge.WithinThreshold: Blue, judge.Unclear: color.Gray{130}}
	// On a log scale, halving and doubling look alike.
	place := func(percent *float64, otherwise float64) float64 {
		if percent == nil {
			return otherwise
		}
		return math.Log1p(max(*percent/100, -1))
	}
	var rows intervals
	reach := 2 * math.Log1p(max(c.Threshold, 1)/100)
	for _, row := range c.Rows {
		for _, m := range row.Shown() {
			if !m.Gated || len(rows) == mostRows {
				continue
			}
			r := interval{name: record.Label(row.Name, m.Unit), caption: m.Size() + ", " + row.Words(m), colour: colours[m.Verdict]}
			if m.OnlyCleared() {
				r.colour = Blue
			}
			r.at = place(m.Change, math.Inf(1))
			low, high := m.Reach()
			r.low, r.high = place(low, math.Inf(-1)), place(high, math.Inf(1))
			for _, x := range []float64{r.at, r.low, r.high} {
				if !math.IsInf(x, 0) {
					reach = max(reach, 1.1*math.Abs(x))
				}
			}
			rows = append(rows, r)
		}
	}
	for chunk := range slices.Chunk(rows, rowsPerChart) {
		p := NewPlot("Change of each benchmark", "change and its interval; the band is the threshold", "")
		p.X.Min, p.X.Max, p.X.Tick.Marker = -reach, reach, changeTicks(reach)
		low, high, top := math.Log1p(max(-c.Threshold/100, -0.99)), math.Log1p(c.Threshold/100), float64(len(chunk))-0.3
		band := plotter.XYs{{X: max(low, -reach), Y: -0.3}, {X: high, Y: -0.3}, {X: high, Y: top},
			{X: max(low, -reach), Y: top}}
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{band}, Color: color.NRGBA{128, 128, 128, 40}})
		charts = append(charts, chunk.chart(p))
	}
	return charts
}

// changeTicks marks round percentages, as far apart as their labels need.
func changeTicks(reach float64) (ticks plot.ConstantTicks) {
	ticks = append(ticks, plot.Tick{Label: "0"})
	for _, percents := range [][]float64{{1, 2, 5, 10, 20, 50, 100, 200, 400, 900, 9900},
		{-1, -2, -5, -10, -20, -50, -80, -90, -99}} {
		last := math.Inf(1)
		for _, percent := range slices.Backward(percents) { // the farthest says most
			x := math.Log1p(percent / 100)
			if math.Abs(x) <= reach && min(math.Abs(x), math.Abs(x-last)) > reach/4 {
				ticks, last = append(ticks, plot.Tick{Value: x, Label: strings.Replace(human.Change(percent), ".0", "", 1)}), x
			}
		}
	}
	return ticks
}
