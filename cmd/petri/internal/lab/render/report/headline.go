package report

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
)

// named adds a subfolder's name to a heading.
func (r Run) named(heading string) string {
	if r.Folder == "." {
		return heading
	}
	return heading + " in " + r.Folder
}

func (r Run) prefix() string {
	if r.Folder == "." {
		return ""
	}
	return r.Folder + ": "
}

// news tells one report from another, in a few words.
func (c Contents) news() string {
	switch {
	case c.verifications != nil:
		return c.verifications[0].document().Headline
	case c.histories != nil:
		return c.histories[0].Summary()
	case c.Runs == nil:
		return c.graphs[0].Title
	case c.Runs[0].Comparison != nil:
		return c.Runs[0].Comparison.Document().Headline
	}
	var subjects []string
	for _, t := range c.Runs[0].Tables {
		subjects = human.Union(subjects, cmp.Or(t.Suite, t.Package, t.Name))
	}
	return cmp.Or(human.Names(subjects), "No results")
}

// opening has the findings, then every error, and the warnings folded into one line.
func (p *page) opening(c Contents) {
	var errors, warnings []string
	for _, h := range c.histories {
		p.add(human.Section{Title: h.Summary(), Level: human.Lead, Text: h.Scope() + "."})
		warnings = append(warnings, h.Warnings...)
	}
	for _, r := range c.Runs {
		p.leads(r)
		for _, fault := range r.Faults {
			errors = append(errors, r.prefix()+fault)
		}
		for _, warning := range r.Warnings {
			warnings = append(warnings, r.prefix()+warning)
		}
	}
	p.add(human.Section{Errors: errors})
	if warnings != nil {
		p.add(human.Section{Warnings: warnings, Fold: human.Count(len(warnings), "warning")})
	}
}

func (p *page) leads(r Run) {
	if r.Comparison != nil {
		d := r.Comparison.Document()
		lead := human.Section{Title: fmt.Sprintf("%s%s: %s.", r.prefix(), verdictOf(r), d.Headline), Level: human.Lead}
		if d.Summary != d.Headline {
			lead.Text = d.Summary + "."
		}
		p.add(lead)
		return
	}
	var leads []string
	if r.Folder == "." || len(r.Peers) == 0 {
		for _, tables := range r.Showcases() {
			leads = append(leads, finding(tables))
		}
	}
	leads = slices.DeleteFunc(leads, func(lead string) bool { return lead == "" })
	const mostLeads = 4
	if len(leads) > mostLeads {
		leads = []string{fmt.Sprintf("%d ladders were ranked; each has its finding under its table.", len(leads))}
	}
	for _, lead := range leads {
		p.add(human.Section{Title: r.prefix() + lead, Level: human.Lead})
	}
	if len(leads) > 0 || r.Folder == "." {
		p.add(human.Section{Text: r.noise()})
	}
}

func verdictOf(r Run) string {
	switch c := r.Comparison; {
	case c.Check != nil && c.Status(false) != nil:
		return "The check failed"
	case c.Check != nil && c.Status(true) != nil:
		return "The check passed, with gaps"
	case c.Check != nil:
		return "The check passed"
	case len(c.Faults) > 0:
		return "The gate failed with errors"
	case c.Regressions > 0:
		return "The gate failed"
	case c.Incomplete():
		return "The gate is undecided"
	}
	return "The gate passed"
}

func (r Run) noise() string {
	n := r.Noise()
	if n.Times == 0 {
		return ""
	}
	text := fmt.Sprintf("Noise: the least steady time is %s, at ±%s.", n.Where, human.Percent(n.Widest))
	for _, c := range r.Controls {
		text += fmt.Sprintf(" The %s.", c)
	}
	return text
}

// Showcases returns the tables that stand for each suite: the typical input's,
// or else all outside its series of sizes. A package's ladder stands for itself.
func (r Run) Showcases() (groups [][]rank.Table) {
	bySuite := map[string]int{}
	for _, t := range r.Ladders().Tables {
		if t.Baseline == "" || t.Size > 0 {
			continue
		}
		i, known := bySuite[t.Suite]
		switch {
		case !known || t.Suite == "":
			bySuite[t.Suite] = len(groups)
			groups = append(groups, []rank.Table{t})
		case t.Typical:
			groups[i] = []rank.Table{t}
		case !groups[i][0].Typical:
			groups[i] = append(groups[i], t)
		}
	}
	return groups
}

// finding is one sentence that holds for all the tables.
func finding(tables []rank.Table) string {
	first := tables[0]
	if first.Summary() == "" {
		return ""
	}
	if len(tables) == 1 {
		return first.Title() + ": " + first.Summary()
	}
	var ratios []float64
	for _, t := range tables {
		best := t.Rows[0]
		if best.Engine != first.Rows[0].Engine || t.Baseline != first.Baseline || best.VsBaseline == nil ||
			!best.VsBaseline.Clear() || best.VsBaseline.Level {
			return fmt.Sprintf("%s: no engine is clearly the fastest on all %d inputs; see the tables.", first.Suite,
				len(tables))
		}
		ratios = append(ratios, best.VsBaseline.Ratio)
	}
	return fmt.Sprintf("%s, over %d inputs: %s is %s to %s times faster than %s.", first.Suite, len(tables),
		first.Rows[0].Engine, human.Number(slices.Min(ratios)), human.Number(slices.Max(ratios)), first.Baseline)
}
