package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func (p *page) gate(r Run) {
	if r.Comparison == nil {
		return
	}
	c := r.Comparison.ChangedFirst()
	title, text := "The gate", c.Sides()+"."
	if c.Check != nil {
		title = "The check"
	}
	if len(c.Rows) > 0 {
		text += " A change is sure only if its interval leaves out 0, and a row is within the threshold only if its " +
			"whole interval is. One that is not slower surely stays under the threshold, and may be faster."
	}
	p.chapter(r.named(title), text)
	p.parts(c.Document(), r.Out, "")
	var charts []human.Figure
	for _, changes := range chart.Changes(c) {
		charts = append(charts, p.figure("changes", "The change of each benchmark, with its interval", changes))
	}
	p.add(human.Section{Figures: charts})
}

func (p *page) ladders(r Run) {
	var charts []human.Figure
	for _, tables := range r.Showcases() {
		for _, t := range tables {
			name := cmp.Or(t.Suite, t.Name)
			if len(tables) > 1 {
				name += "-" + t.Name
			}
			if len(charts) < mostCharts && len(t.Rows) <= 4*mostCharts {
				charts = append(charts, p.figure("ladder-"+name, "The ladder of "+t.Title(), chart.Ladder(t)))
			}
		}
	}
	if charts != nil {
		p.chapter(r.named("The ladders"), "Each ratio is against the first row.", charts...)
	}
}

func (p *page) peers(runs []Run) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return len(r.Peers) == 0 })
	if len(runs) > 0 {
		p.chapter("Peers", "")
	}
	for _, r := range runs {
		title := "On " + human.Count(r.Setup.Cores, "core")
		if r.Setup.Portable {
			title += ", with no assembly in petri,"
		}
		p.add(human.Section{
			Title: strings.TrimSuffix(r.named(title), ","), Level: human.Part, Table: rank.PeerCells(r.Peers),
			Text: "Geometric means of the median per input; the range is over the inputs. " + r.noise(),
		})
	}
}

func (p *page) scaling(r Run) {
	var suites []string
	series := map[string][]rank.Table{}
	for _, t := range r.Tables {
		if t.Size > 0 && t.Baseline != "" {
			series[t.Suite] = append(series[t.Suite], t)
		}
		if t.Size > 0 && len(series[t.Suite]) == 2 && !slices.Contains(suites, t.Suite) {
			suites = append(suites, t.Suite)
		}
	}
	var charts []human.Figure
	for _, suite := range suites {
		charts = append(charts, p.figure("scaling-"+suite, "Time and memory against size, "+suite,
			chart.Scaling(series[suite])))
	}
	if charts != nil {
		p.chapter(r.named("Time and memory against size"), "Lines that coincide show through each other's gaps.", charts...)
	}
}

func (p *page) ideas(runs []Run) {
	cells := human.Table{{"engine", "puzzle", "idea"}}
	for _, r := range runs {
		for _, t := range r.Tables {
			if t.Suite == "" {
				continue
			}
			for _, row := range t.ByRung() {
				line := []string{row.Engine, t.Suite, row.Idea}
				if row.Idea != "" && !slices.ContainsFunc(cells, func(other []string) bool { return slices.Equal(other, line) }) {
					cells = append(cells, line)
				}
			}
		}
	}
	if len(cells) > 1 {
		p.add(human.Section{Title: "The engines", Level: human.Chapter, Table: cells})
	}
}

func (p *page) tables(r Run) {
	if r.Comparison != nil { // its table has every other row
		r.Ranking = r.Ladders()
	}
	sections := r.Sections(rank.Table.Rungs)
	if sections == nil {
		return
	}
	p.chapter(r.named("Tables"), "Times are medians, with the wider arm of their 95% interval. Memory is what one run allocates in all. "+
		"Those of a duet are scaled to its runs alone. A cold time comes from samples too short to match a long run.")
	fold := ""
	if r.Folder != "." && len(sections) > 4 {
		fold = human.Count(len(sections), "table")
	}
	p.parts(human.Document{Sections: sections}, r.Out, fold)
}

func (p *page) graphs(c Contents) {
	if c.graphs != nil {
		p.chapter("Flame graphs", "")
	}
	for _, g := range c.graphs {
		path, title := relative(p.dir, g.file), c.titleOf(g)
		p.contents = append(p.contents, human.Link{Text: title, Anchor: p.graphAnchors[path], Nested: true})
		p.add(human.Section{
			Title: title, Level: human.Part, Anchor: p.graphAnchors[path], Warnings: g.Warnings, Text: g.Summary(),
			Figures: []human.Figure{{Path: path, Title: g.Title, SVG: g.svg, Height: g.Height}},
		})
		p.add(g.Sections()...)
	}
}

func (p *page) machine(r Run) {
	s := r.Setup
	cells := human.Table{{"item", "value"}}
	add := func(item, value string) {
		if value != "" && value != "/" {
			cells = append(cells, []string{item, value})
		}
	}
	add("CPU", s.Processor())
	add("system", s.OS+"/"+s.Arch)
	if !s.Date.IsZero() { // go test records no more
		add("cores", fmt.Sprint(s.Cores))
		add("Go", s.GoVersion)
		add("commit", s.Commit)
		if c := r.Comparison; c != nil {
			add("old Go", c.Old.Setup.GoVersion)
			add("old commit", c.Old.Setup.Commit)
		}
		if s.Portable {
			add("build", "portable: petri's engines have no assembly, as on arm64")
		}
		add("settings", s.DescribeSettings(""))
		add("command", s.Command)
		add("date", s.Date.Format("2006-01-02"))
		if s.Rounds > 0 {
			add("method", method(s))
		}
	}
	if len(cells) > 1 {
		p.add(human.Section{Title: r.named("The machine"), Level: human.Chapter, Table: cells})
	}
}

func method(s record.Setup) string {
	rounds, sample := human.Count(s.Rounds, "round"), "one cold run"
	if s.Budget > 0 {
		rounds = fmt.Sprintf("up to %s, until settled or for %s", rounds, s.Budget)
	}
	if s.Precision > 0 {
		rounds += fmt.Sprintf(", to within %g points", s.Precision)
	}
	if s.Layouts {
		rounds += ", on many layouts of the code"
	}
	if s.Fitted {
		sample = fmt.Sprintf("the mean of some %s of runs, or as many as its row needs", s.SampleTime)
	} else if s.SampleTime > 0 {
		sample = fmt.Sprintf("the mean of the runs that fill %s", s.SampleTime)
	}
	return fmt.Sprintf("%s, shuffled with seed %d; each sample is %s in a fresh process.", rounds, s.Seed, sample)
}
