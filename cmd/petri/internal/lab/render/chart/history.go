package chart

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
)

// History shows one row along the commits: a line with its band, and its steps.
// The series must have a point.
func History(h *history.History, s *history.Series) Chart {
	name := history.Change{Name: s.Name, Unit: s.Unit}.Label()
	p := NewPlot(shorten(name, 50), "commits after "+h.Commits[0].Revision().Name, "")
	p.Legend.XOffs = 0
	// On a log scale, halving and doubling look alike.
	level := func(ratio float64) float64 { return math.Log(max(ratio, 0.001)) }
	var line, upper, lower plotter.XYs
	reach := 2 * math.Log1p(max(h.Policy.Threshold, 1)/100)
	bottom, top := -reach, reach
	for _, point := range s.Points {
		x := float64(point.Index)
		// The commits before a step have the code of the one before them.
		if last := len(line) - 1; last >= 0 && stepAt(h, s, point.Index) != nil {
			line = append(line, plotter.XY{X: x - 1, Y: line[last].Y})
			upper = append(upper, plotter.XY{X: x - 1, Y: upper[last].Y})
			lower = append(lower, plotter.XY{X: x - 1, Y: lower[last].Y})
		}
		line = append(line, plotter.XY{X: x, Y: level(point.Ratio)})
		upper = append(upper, plotter.XY{X: x, Y: level(point.High)})
		lower = append(lower, plotter.XY{X: x, Y: level(point.Low)})
		bottom = min(bottom, level(point.Low))
		top = max(top, level(point.High))
	}
	slices.Reverse(lower)
	p.Add(&plotter.Polygon{XYs: []plotter.XYs{append(upper, lower...)}, Color: color.NRGBA{0, 114, 178, 50}}, Line(line, Blue))
	commits := float64(len(h.Commits) - 1)
	for _, point := range s.Points {
		at := plotter.XYs{{X: float64(point.Index), Y: level(point.Ratio)}}
		step := stepAt(h, s, point.Index)
		if step == nil {
			p.Add(Dots(at, Blue, draw.CircleGlyph{}, 2))
			continue
		}
		colour := Green
		if step.Verdict == judge.Regression {
			colour = Vermilion
		}
		p.Add(Dots(at, colour, draw.CircleGlyph{}, 4), label(p, at, fmt.Sprintf("%.7s %s", step.Hash, step.Size()), commits))
	}
	for _, m := range h.Marks {
		if m.Name == s.Name && m.Event == history.Edited {
			x := float64(h.Index(m.Hash))
			mark := Line(plotter.XYs{{X: x, Y: bottom}, {X: x, Y: top}}, color.Gray{130})
			mark.Dashes = []vg.Length{2, 3}
			p.Add(mark)
		}
	}
	margin := (top - bottom) / 5 // for the labels
	p.X.Min, p.X.Max = 0, commits
	p.Y.Min, p.Y.Max = bottom-margin/4, top+margin
	p.X.Tick.Marker = WholeTicks
	p.Y.Tick.Marker = changeTicks(max(-bottom, top))
	return New(380, 210, p)
}

func stepAt(h *history.History, s *history.Series, commit int) *history.Step {
	i := slices.IndexFunc(h.Steps, func(step history.Step) bool { return step.Name == s.Name && h.Index(step.Hash) == commit })
	if i < 0 {
		return nil
	}
	return &h.Steps[i]
}

// label goes above a point, on the side that has more room.
func label(p *plot.Plot, at plotter.XYs, words string, width float64) *plotter.Labels {
	style := p.X.Tick.Label
	style.XAlign, style.YAlign = draw.XLeft, draw.YBottom
	if at[0].X > width/2 {
		style.XAlign = draw.XRight
	}
	return &plotter.Labels{XYs: at, Labels: []string{words}, TextStyle: []draw.TextStyle{style}, Offset: vg.Point{Y: 6}}
}
