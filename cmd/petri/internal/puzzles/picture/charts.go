package picture

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/engines/combat"
)

func countPlot(title, x, y string) *plot.Plot {
	p := chart.NewPlot(title, x, y)
	p.X.Tick.Marker, p.Y.Tick.Marker, p.Y.Min, p.Y.Max = chart.WholeTicks, chart.WholeTicks, 0, 1
	return p
}

// fightChart shows the units of each group at some moments of a fight, in order.
func fightChart(moments []combat.Outcome) chart.Chart {
	const mostInLegend = 14
	var plots []*plot.Plot
	for side, army := range []string{"Immune System", "Infection"} {
		var groups []plotter.XYs
		for _, moment := range moments {
			units := [][]int64{moment.Immune, moment.Infection}[side]
			if groups == nil {
				groups = make([]plotter.XYs, len(units))
			}
			for g, n := range units {
				groups[g] = append(groups[g], plotter.XY{X: float64(moment.Rounds), Y: float64(n)})
			}
		}
		p := countPlot(army, "round", "units")
		for g, points := range groups {
			path := chart.Line(points, chart.LineColors[g%len(chart.LineColors)])
			if g/len(chart.LineColors)%2 == 1 {
				path.Dashes = []vg.Length{5, 3}
			}
			if p.Add(path); len(groups) <= mostInLegend {
				p.Legend.Add(fmt.Sprint("group ", g+1), path)
			}
		}
		if len(moments) == 1 { // a line of one point is invisible
			for g, points := range groups {
				p.Add(chart.Dots(points, chart.LineColors[g%len(chart.LineColors)], draw.CircleGlyph{}, 3))
			}
		}
		p.X.Min, p.X.Max = 0, max(p.X.Max, 1)
		plots = append(plots, p)
	}
	return chart.New(600, 460, plots...)
}

// A boostTrial is the fight at one boost.
type boostTrial struct {
	Boost int64
	combat.Outcome
}

// searchChart shows the outcome and the survivors at each boost, in order.
func searchChart(trials []boostTrial, result combat.SearchResult) chart.Chart {
	title := "No boost wins"
	if result.Found {
		title = fmt.Sprint("The first win is at boost ", result.Boost)
	} else if !result.Proved {
		title = "No win found"
	}
	p := countPlot(title, "boost", "survivors: infection below 0, immune system above")
	points := map[combat.Winner]plotter.XYs{}
	for _, trial := range trials {
		immune, infection := trial.Survivors()
		for _, units := range []int64{immune, -infection} {
			if units != 0 {
				points[trial.Winner] = append(points[trial.Winner], plotter.XY{X: float64(trial.Boost), Y: float64(units)})
			}
		}
	}
	first, last := float64(trials[0].Boost), float64(trials[len(trials)-1].Boost)
	axis := chart.Line(plotter.XYs{{X: first}, {X: max(last, first+1)}}, chart.Black)
	axis.Width = 0.5
	p.Add(axis)
	for _, style := range []struct {
		winner combat.Winner
		marks  chart.Marks
	}{
		{combat.ImmuneWins, chart.Dots(points[combat.ImmuneWins], chart.Blue, draw.CircleGlyph{}, 2.5)},
		{combat.Stalemate, chart.Dots(points[combat.Stalemate], chart.Black, draw.CrossGlyph{}, 2.5)},
		{combat.InfectionWins, chart.Dots(points[combat.InfectionWins], chart.Vermilion, draw.PyramidGlyph{}, 2.5)},
	} {
		p.Legend.Add(string(style.winner), style.marks)
		if len(style.marks.XYs) > 0 {
			p.Add(style.marks)
		}
	}
	return chart.New(600, 360, p)
}
