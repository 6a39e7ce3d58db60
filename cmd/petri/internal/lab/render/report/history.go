package report

import (
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
)

func (p *page) history(h *history.History) {
	// Those with news come first, and are what is kept of a large suite.
	var changed, quiet []human.Figure
	for _, s := range h.Series {
		hasNews := slices.ContainsFunc(h.Steps, func(step history.Step) bool { return step.Name == s.Name }) ||
			slices.ContainsFunc(h.Drifts, func(d history.Drift) bool { return d.Name == s.Name })
		switch {
		case len(s.Points) == 0:
		case hasNews:
			changed = append(changed, p.figure("history-"+s.Name, "The history of "+s.Name, chart.History(h, s)))
		case len(quiet) < mostCharts:
			quiet = append(quiet, p.figure("history-"+s.Name, "The history of "+s.Name, chart.History(h, s)))
		}
	}
	p.chapter("The history", "Each line is a benchmark against its own first commit, with a band for its doubt. Small dots were measured, "+
		"large ones are steps, and at a dashed line the benchmark's own source changed.", changed...)
	p.parts(h.Document(), h.Out, "")
	var shown []string
	for _, step := range h.Steps {
		shown = human.Union(shown, step.Commit.Revision().Name)
	}
	if shown != nil {
		p.add(human.Section{More: "git show " + strings.Join(shown, " ")})
	}
	if quiet != nil {
		p.add(human.Section{Title: "Rows without a step", Level: human.Part, Figures: quiet})
	}
}
