package history

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/experiment"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// raced is one race of some commits, with a field for each.
type raced struct {
	commits []int
	fields  []*race.Field
	series  []experiment.Series
}

func ran(row *record.Row) bool { return row != nil && row.Failure == nil }

// working lists the places in a series at which its row runs.
func working(s experiment.Series) (places []int) {
	for i, row := range s.Rows {
		if ran(row) {
			places = append(places, i)
		}
	}
	return places
}

// race screens each commit against the next. The first race is of no stretch: it has
// every row, and also gates each one's ends.
func (s *search) race(ctx context.Context, commits []int, st *stretch) (*raced, error) {
	method := s.during(fmt.Sprintf("racing %d commits from %s to %s", len(commits), s.short(commits[0]), s.short(commits[len(commits)-1])))
	wanted := func(record.ID) bool { return true }
	mostScreened := 18 // blocks
	if st != nil {
		wanted = st.has
		mostScreened = 12
	}
	if st != nil && method.Fitted && st.SampleTime > 0 {
		method.Fitted = false
		method.SampleTime = max(method.SampleTime, st.SampleTime)
	}
	r := &raced{commits: commits}
	shared := method.NewEntry("the first commit", s.scratch, "").Tree.Setup.Gate
	var entries []experiment.Entry
	for range commits {
		e := method.NewEntry("", s.scratch, "")
		e.Tree.Setup.Gate = shared
		entries = append(entries, e)
		r.fields = append(r.fields, e.Tree)
	}
	err := s.timeline.Enter(ctx, commits, entries, wanted)
	if err != nil {
		return nil, err
	}
	r.series = experiment.SeriesOf(r.fields)
	for _, series := range r.series {
		shared.Tests += len(s.method.Policy.For(series.ID).Units)
	}
	err = method.RaceSeries(ctx, r.fields, func(series experiment.Series, blocks int, measures func(string) bool) (open []*record.Row) {
		places := working(series)
		for i := 1; i < len(places) && blocks < mostScreened; i++ {
			old, new := series.Rows[places[i-1]], series.Rows[places[i]]
			if !s.screen(old, new, measures).sure {
				open = append(open, old, new)
			}
		}
		if judge, ends, ok := s.ends(r, series); ok && st == nil && !judge.Enough(ends, blocks, measures) {
			open = append(open, ends.Old, ends.New)
		}
		return open
	})
	return r, err
}

// ends are the first and the last commit at which a row runs, if those are two.
func (s *search) ends(r *raced, series experiment.Series) (gate.Judge, gate.Pair, bool) {
	places := working(series)
	if len(places) < 2 {
		return gate.Judge{}, gate.Pair{}, false
	}
	first, last := places[0], places[len(places)-1]
	judge := gate.NewJudge(&r.fields[first].Run, &r.fields[last].Run, s.method.Policy)
	return judge, gate.Pair{Old: series.Rows[first], New: series.Rows[last]}, true
}

// A screening says whether to look for a step between two commits.
type screening struct {
	// sure is set if more samples are unlikely to change that.
	suspect, sure bool
}

func everyUnit(string) bool { return true }

// contrast is a lax test. Counts that do not vary need none.
func contrast(old, new *record.Row, unit string) stats.Change {
	const lax = 0.1
	if isCount(unit) && constant(old, unit) && constant(new, unit) {
		return stats.Exact(old.Values(unit), new.Values(unit))
	}
	return stats.Paired(old.ByBlock(unit), new.ByBlock(unit), lax)
}

func constant(row *record.Row, unit string) bool {
	const negligible = 1e-4
	values := row.Values(unit)
	return len(values) > 1 && slices.Max(values) <= slices.Min(values)*(1+negligible)
}

// screen errs toward suspicion, which only costs time: a step that it passes is lost.
func (s *search) screen(old, new *record.Row, measures func(string) bool) screening {
	terms := s.method.Policy.For(new.ID)
	result := screening{sure: true}
	for _, unit := range new.Units() {
		if !terms.Gates(unit) || !measures(unit) || old.Values(unit) == nil {
			continue
		}
		c := contrast(old, new, unit)
		threshold := terms.Threshold / 100
		switch size := math.Abs(c.Estimate); {
		case c.Sure && (c.Low > threshold || c.High < -threshold):
			return screening{suspect: true, sure: true}
		case !c.Within(threshold) && (c.Sure || size > threshold/3 || !c.Within(2*threshold)):
			result.sure = false
			result.suspect = result.suspect || c.Sure && size > 0.75*threshold
		}
	}
	return result
}
