package report

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
)

func (p *page) historyOpening(h *history.History) {
	p.add(block{Lead: h.Summary()}, block{Text: h.Scope() + ". " + h.Limit()})
}

func (p *page) history(h *history.History) {
	p.heading(2, "The history", true)
	p.text("Each line is a benchmark against its own first commit, with a band for its doubt. Small dots were measured, " +
		"large ones are steps, and at a dashed line the benchmark's own source changed.")
	// Those with news come first, and are what is kept of a large suite.
	var changed, quiet []figure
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
	p.add(block{Charts: changed})
	links := len(p.Blocks)
	p.add(block{})
	for _, s := range h.Sections() {
		p.section(s, h.Out)
	}
	if quiet != nil {
		p.heading(3, "Rows without a step", false)
		p.add(block{Charts: quiet})
	}
	for _, step := range h.Steps {
		p.Blocks[links].Links = append(p.Blocks[links].Links, p.heading(3, step.Title(), false))
		p.add(block{Code: "git show " + step.Hash})
		if len(step.Candidates) > 1 {
			p.text("Any of %s could be at fault, since some did not build or run.", human.Names(step.Candidates))
		}
		if e := step.Explanation(); e != nil {
			p.section(e.Section(""), h.Out)
		}
	}
}
