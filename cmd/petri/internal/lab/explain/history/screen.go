package history

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// raced is one race of some commits, with a field for each.
type raced struct {
	commits []int
	entry   race.Entry
	series  []record.Series
	// lax screens.
	lax judge.Judge
}

// race screens each commit against the next. The first race is of no stretch: it has
// every row, and also gates each one's ends.
func (s *search) race(ctx context.Context, commits []int, st *stretch) (*raced, error) {
	method := s.during(fmt.Sprintf("racing %d commits from %s to %s", len(commits), s.short(commits[0]), s.short(commits[len(commits)-1])))
	wanted := func(record.ID) bool { return true }
	if st != nil {
		wanted = st.has
	}
	if st != nil && method.Fitted && st.SampleTime > 0 {
		method.Fitted = false
		method.SampleTime = max(method.SampleTime, st.SampleTime)
	}
	r := &raced{commits: commits, entry: method.NewEntry(len(commits), "the first commit", s.scratch, "")}
	err := s.timeline.Enter(ctx, commits, r.entry, wanted)
	if err != nil {
		return nil, err
	}
	r.series = record.Match(r.entry.Runs()...)
	r.lax = judge.New(1, r.entry.Runs()...)
	r.lax.Plan = stats.Plan{Lax: true}
	r.lax.Paired = true
	design := func(e race.Entry, way record.Sampling) []*race.Group {
		groups := experiment.Gates(e, way)
		for i, g := range groups {
			g.Rule = screener{Gate: g.Rule.(race.Gate), search: s, raced: r, series: r.series[i], way: way, gatesEnds: st == nil}
		}
		return slices.DeleteFunc(groups, func(g *race.Group) bool { return len(e.Arms(way, g.Rows...)) < 2 })
	}
	return r, experiment.Sample(ctx, r.entry, design, func() error { return nil })
}

// A screener is the rule of one series. Unless it gates the ends too, it gives no verdict, and so has nothing to prove.
type screener struct {
	race.Gate
	search    *search
	raced     *raced
	series    record.Series
	way       record.Sampling
	gatesEnds bool
}

func (s screener) Proof(old, new *record.Row) stats.Finding {
	if !s.gatesEnds {
		return stats.Agrees
	}
	return s.Gate.Proof(old, new)
}

// Open has the neighbours whose screening needs more samples.
func (s screener) Open(blocks int) (open []*record.Row) {
	mostBlocks := 12
	if s.gatesEnds {
		open = s.Gate.Open(blocks)
		mostBlocks = 18
	}
	places := s.series.Working()
	for i := 1; i < len(places) && blocks < mostBlocks; i++ {
		old, new := s.series.Rows[places[i-1]], s.series.Rows[places[i]]
		if !s.search.screen(s.raced, old, new, s.way).sure {
			open = append(open, old, new)
		}
	}
	return open
}

// A screening says whether to look for a step between two commits.
type screening struct {
	// sure is set if more samples are unlikely to change that.
	suspect, sure bool
}

// screen errs toward suspicion, which only costs time: a step that it passes is lost.
func (s *search) screen(r *raced, old, new *record.Row, ways ...record.Sampling) screening {
	terms := s.method.Policy.For(new.ID)
	result := screening{sure: true}
	for _, unit := range gate.SharedUnits(old, new) {
		if !terms.Gates(unit) || !slices.ContainsFunc(ways, func(way record.Sampling) bool { return race.Measures(way, unit) }) {
			continue
		}
		c := r.lax.Contrast(old, new, unit, terms.Threshold).Stats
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
