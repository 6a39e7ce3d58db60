// Package chart draws petri's charts with gonum/plot.
package chart

import (
	"bytes"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart.
var (
	Blue       = color.RGBA{0, 114, 178, 255}
	Vermilion  = color.RGBA{213, 94, 0, 255}
	Green      = color.RGBA{0, 158, 115, 255}
	Purple     = color.RGBA{204, 121, 167, 255}
	Orange     = color.RGBA{230, 159, 0, 255}
	SkyBlue    = color.RGBA{86, 180, 233, 255}
	Yellow     = color.RGBA{240, 228, 66, 255}
	Black      = color.RGBA{0, 0, 0, 255}
	LineColors = []color.RGBA{Blue, Vermilion, Green, Purple, Orange, SkyBlue, Black}
)

// A Chart is one or more plots, stacked, and their size together.
type Chart struct {
	plots         []*plot.Plot
	width, height vg.Length
}

// legendWidth is the room beside a plot for a legend, which never covers data.
const legendWidth = 100

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// New stacks plots into a chart of a size in points.
func New(width, height vg.Length, plots ...*plot.Plot) Chart { return Chart{plots, width, height} }

// NewPlot returns an empty plot with a grid, and room for a legend.
func NewPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.TextStyle.Font, p.Title.Padding = sans(13), 8
	p.Legend.TextStyle.Font, p.Legend.Top, p.Legend.XOffs = sans(10), true, legendWidth
	p.Legend.YOffs, p.Legend.Padding = -2, 2
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(11), sans(10)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{228}, color.Gray{228}
	p.Add(grid)
	return p
}

func (c Chart) draw(canvas vg.CanvasSizer) {
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Rectangle.Path())
	tiles := draw.Tiles{Rows: len(c.plots), Cols: 1, PadY: 14, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 12}
	if c.plots[0].Legend.XOffs > 0 {
		tiles.PadRight += legendWidth
	}
	for row, p := range c.plots {
		p.Draw(tiles.At(whole, 0, row))
	}
}

// SVG renders the chart.
func (c Chart) SVG() []byte {
	canvas := vgsvg.New(c.width, c.height)
	c.draw(canvas)
	var svg strings.Builder
	canvas.WriteTo(&svg) // a Builder cannot fail
	// Arial has the same widths, for readers without the font.
	return []byte(strings.ReplaceAll(svg.String(), "Liberation Sans", "Liberation Sans,Arial,sans-serif"))
}

// PNG renders the chart.
func (c Chart) PNG() []byte {
	canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(c.width, c.height), vgimg.UseDPI(144))}
	c.draw(canvas)
	var png bytes.Buffer
	canvas.WriteTo(&png) // a Buffer cannot fail
	return png.Bytes()
}

// logAxis spans whole powers of base around the data, and labels those.
func logAxis(axis *plot.Axis, base float64, label func(float64) string) {
	const rounding = 1e-9
	first := math.Floor(math.Log(axis.Min)/math.Log(base) + rounding)
	last := max(first+1, math.Ceil(math.Log(axis.Max)/math.Log(base)-rounding))
	var ticks plot.ConstantTicks
	for power := first; power <= last; power++ {
		value := math.Pow(base, power)
		ticks = append(ticks, plot.Tick{Value: value,
			Label: strings.NewReplacer(".00 ", " ", ".0 ", " ").Replace(label(value))})
	}
	axis.Scale, axis.Tick.Marker, axis.Min, axis.Max = plot.LogScale{}, ticks, ticks[0].Value, ticks[len(ticks)-1].Value
}

// Marks are points that are drawn even on the plot's very edge, where a chart's only point is.
type Marks struct{ *plotter.Scatter }

// Plot does not clip.
func (m Marks) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for _, point := range m.XYs {
		c.DrawGlyphNoClip(m.GlyphStyle, vg.Point{X: x(point.X), Y: y(point.Y)})
	}
}

// Dots marks points.
func Dots(points plotter.XYs, colour color.Color, shape draw.GlyphDrawer, radius vg.Length) Marks {
	return Marks{&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Shape: shape, Radius: radius}}}
}

// Line joins points.
func Line(points plotter.XYs, colour color.Color) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.5}}
}

// WholeTicks labels an axis of counts at round numbers, without exponents.
var WholeTicks = plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10(max((high-low)/6, 1))))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	for value := math.Ceil(low/step) * step; value <= high; value += step {
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', 0, 64)})
	}
	return ticks
})
