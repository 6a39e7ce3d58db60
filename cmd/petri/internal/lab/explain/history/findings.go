package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

func (s *search) addSeries(r *raced) {
	s.Series = []*Series{}
	var rows []*record.Row
	for _, series := range r.series {
		rows = append(rows, &record.Row{ID: series.ID})
		unit := s.method.Policy.For(series.ID).Units[0]
		s.Series = append(s.Series, &Series{Name: series.Name, ID: series.ID, Unit: unit, Points: []Point{}})
	}
	s.Warnings = human.Union(s.Warnings, s.method.Policy.Unmatched(rows)...)
	for _, f := range r.entry.Fields {
		s.Warnings = human.Union(s.Warnings, f.Warnings...)
	}
}

func (h *History) seriesOf(id record.ID) *Series {
	return h.Series[slices.IndexFunc(h.Series, func(s *Series) bool { return s.ID == id })]
}

// shown is the unit that speaks for a row.
func shown(row gate.Row) gate.Metric {
	if gated := row.Gated(); !row.Lead().Gated && len(gated) > 0 {
		return gated[0]
	}
	return row.Lead()
}

func changeOf(name string, row gate.Row) Change {
	m := shown(row)
	return Change{name, m.Unit, m.Verdict, m.Percents}
}

func (s *search) addTotal(r *raced, series record.Series) {
	old, new := series.Ends()
	if old == new || len(old.Samples) == 0 || len(new.Samples) == 0 {
		return
	}
	places := series.Working()
	first, last := r.commits[places[0]], r.commits[places[len(places)-1]]
	j := judge.New(r.entry.Newest().Setup.Gate.Tests, r.entry.Runs()...)
	row := gate.Judges{Gated: j, Others: j}.Row(series.Name, old, new, s.method.Policy.For(series.ID))
	own := s.seriesOf(series.ID)
	total := Total{Change: changeOf(own.Name, row), Cleared: row.Cleared, OwnSourceChanged: !s.timeline.SameTest(first, last, series.ID)}
	total.Range = Range{s.Commits[first].Hash, s.Commits[last].Hash}
	switch {
	case first > 0 || last < s.relevant[len(s.relevant)-1]:
		total.Shorter = "it does not run before or after these commits"
	case last < len(s.Commits)-1:
		total.Shorter = "no later commit changes what it uses"
	}
	if total.Verdict == judge.Unclear && total.Cleared {
		total.Bound = shown(row).Interval()
	}
	own.Unit = cmp.Or(total.Unit, own.Unit)
	own.HigherIsBetter = j.HigherIsBetter(own.Unit)
	s.Totals = append(s.Totals, total)
}

func (s *Series) at(commit int) (Point, bool) {
	i := slices.IndexFunc(s.Points, func(p Point) bool { return p.Index == commit })
	if i < 0 {
		return Point{commit, 1, 1, 1}, false
	}
	return s.Points[i], true
}

// addPoints relates the commits of a race to the first of them that the series has.
func (s *search) addPoints(r *raced, series record.Series) {
	own, places := s.seriesOf(series.ID), series.Working()
	anchor := places[max(0, slices.IndexFunc(places, func(place int) bool {
		_, known := own.at(r.commits[place])
		return known
	}))]
	base, _ := own.at(r.commits[anchor])
	for _, place := range places {
		if _, known := own.at(r.commits[place]); known {
			continue
		}
		var c stats.Change
		if old, new := series.Rows[anchor], series.Rows[place]; place != anchor {
			if !slices.Contains(gate.SharedUnits(old, new), own.Unit) {
				continue
			}
			c = r.lax.Contrast(old, new, own.Unit, s.method.Policy.For(series.ID).Threshold).Stats
		}
		ratio := base.Ratio * (1 + c.Estimate)
		// Independent errors add as squares.
		low := ratio / math.Exp(math.Hypot(math.Log(base.Ratio/base.Low), math.Log((1+c.Estimate)/(1+c.Low))))
		high := ratio * math.Exp(math.Hypot(math.Log(base.High/base.Ratio), math.Log((1+c.High)/(1+c.Estimate))))
		if !(low > 0 && high < math.Inf(1)) { // too few samples, or a count of 0
			low, high = ratio, ratio
		}
		if ratio >= 0 && ratio < math.Inf(1) {
			own.Points = append(own.Points, Point{r.commits[place], ratio, low, high})
		}
	}
	slices.SortFunc(own.Points, func(a, b Point) int { return a.Index - b.Index })
}

// changeBetween is in percent, or nil if either commit has no point.
func (s *Series) changeBetween(from, to int) *float64 {
	old, hasOld := s.at(from)
	new, hasNew := s.at(to)
	if !hasOld || !hasNew || old.Ratio == 0 {
		return nil
	}
	return stats.Finite(100 * (new.Ratio/old.Ratio - 1))
}

func (s *search) addStep(row gate.Row, commit int, candidates []string) {
	change := changeOf(s.seriesOf(row.ID).Name, row)
	if !change.Verdict.Changed() {
		if row.Open() {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s may have changed at %s (%s), but the race could not confirm it",
				change.Name, s.short(commit), change.Figures()))
		}
		return
	}
	step := Step{Change: change, Commit: s.Commits[commit], Candidates: candidates}
	if e := row.Samples[1].Why; e != nil {
		step.Why = e.Findings
		step.WhyFailure = e.Failure
		step.WhySearch = e.Search
		step.Profile = e.Command
		step.Graph = e.Graph
	}
	s.Steps = append(s.Steps, step)
}

func (s *search) mark(id record.ID, event Event, commit int, change *float64) {
	m := Mark{s.seriesOf(id).Name, event, s.Commits[commit], change}
	if !slices.ContainsFunc(s.Marks, func(known Mark) bool { return known.Name == m.Name && known.Hash == m.Hash }) {
		s.Marks = append(s.Marks, m)
	}
}

// Index is that of a commit among the Commits, or -1.
func (h *History) Index(hash string) int {
	return slices.IndexFunc(h.Commits, func(c revision.Commit) bool { return c.Hash == hash })
}

// conclude adds what needs the whole search.
func (s *search) conclude() {
	for _, series := range s.Series {
		s.markEdits(series)
		for i := 1; i < len(series.Points); i++ {
			from, _ := slices.BinarySearch(s.relevant, series.Points[i-1].Index)
			to, _ := slices.BinarySearch(s.relevant, series.Points[i].Index)
			s.WidestGap = max(s.WidestGap, to-from)
		}
		if i := slices.IndexFunc(s.Totals, func(t Total) bool { return t.Name == series.Name }); i >= 0 {
			s.addDrift(series, s.Totals[i])
		}
	}
	slices.SortStableFunc(s.Steps, func(a, b Step) int { return s.Index(a.Hash) - s.Index(b.Hash) })
	slices.SortStableFunc(s.Marks, func(a, b Mark) int { return s.Index(a.Hash) - s.Index(b.Hash) })
}

func (s *search) markEdits(series *Series) {
	for _, e := range s.edits {
		if !isAbout(e, series.ID) || len(series.Points) == 0 {
			continue
		}
		// A function's other rows may have come later, or gone sooner.
		_, there := series.at(e.Commit)
		_, before := series.at(s.standsFor(e.Commit - 1))
		switch {
		case !e.Before && there:
			s.mark(series.ID, Appears, e.Commit, nil)
		case !e.After && before:
			s.mark(series.ID, Vanishes, e.Commit, nil)
		case e.Before && e.After && e.Commit > series.Points[0].Index && e.Commit <= series.Points[len(series.Points)-1].Index:
			s.mark(series.ID, Edited, e.Commit, nil)
		}
	}
}

// addDrift takes the steps out of a row's total. What is left is drift, if it is sure and large.
func (s *search) addDrift(series *Series, total Total) {
	if total.Change.Change == nil || total.Low == nil || total.High == nil || total.OwnSourceChanged {
		return
	}
	log := func(percent *float64) float64 { return math.Log1p(*percent / 100) }
	left := log(total.Change.Change)
	below, above := left-log(total.Low), log(total.High)-left
	jumps := map[int]float64{}
	for _, step := range s.Steps {
		if step.Name != total.Name || step.Unit != total.Unit {
			continue
		}
		if step.Change.Change == nil || step.Low == nil || step.High == nil {
			return
		}
		size := log(step.Change.Change)
		jumps[s.Index(step.Hash)] = size
		left -= size
		below = math.Hypot(below, log(step.High)-size)
		above = math.Hypot(above, size-log(step.Low))
	}
	if !(left > below || -left > above) || 100*math.Abs(math.Expm1(left)) <= s.method.Policy.For(series.ID).Threshold {
		return
	}
	if series.creptBy(jumps)/left < 0.5 {
		s.Warnings = append(s.Warnings, total.Name+" has steps that do not add up to its total, and nothing between them makes up the rest; "+
			"its time depends on what runs beside it")
		return
	}
	percent := func(x float64) *float64 { return stats.Finite(100 * math.Expm1(x)) }
	drift := Drift{Change: Change{Name: total.Name, Unit: total.Unit, Verdict: judge.Improvement}}
	drift.Percents = judge.Percents{Change: percent(left), Low: percent(left - below), High: percent(left + above)}
	if rose := left > 0; rose != series.HigherIsBetter {
		drift.Verdict = judge.Regression
	}
	from, to := series.creep(left, jumps)
	drift.Range = Range{s.Commits[from].Hash, s.Commits[to].Hash}
	s.Drifts = append(s.Drifts, drift)
}

// creptBy is the logarithm of a series' change over all but the gaps that end in a jump.
// A step's size comes from another race than the total, so their difference alone is no proof.
func (s *Series) creptBy(jumps map[int]float64) (sum float64) {
	for i := 1; i < len(s.Points); i++ {
		if _, jumped := jumps[s.Points[i].Index]; !jumped {
			sum += math.Log(s.Points[i].Ratio / s.Points[i-1].Ratio)
		}
	}
	return sum
}

// creep is the commits between which a series gains most of a logarithm, apart from its jumps.
func (s *Series) creep(whole float64, jumps map[int]float64) (from, to int) {
	const little = 0.1
	from, to = s.Points[0].Index, s.Points[len(s.Points)-1].Index
	jumped := 0.0
	for _, p := range s.Points {
		jumped += jumps[p.Index]
		switch part := (math.Log(p.Ratio/s.Points[0].Ratio) - jumped) / whole; {
		case part < little && p.Index < to:
			from = p.Index
		case part > 1-little && p.Index > from:
			return from, p.Index
		}
	}
	return from, to
}
