package history

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// progress is what a search needs to go on from where it was.
type progress struct {
	// Question has to be the same for that.
	Question string `json:"question"`
	// Surveyed is set after the first race.
	Surveyed bool       `json:"surveyed"`
	Pending  []*stretch `json:"pending"`
}

// A stretch is two commits between which some rows may have changed.
type stretch struct {
	From int         `json:"from"`
	To   int         `json:"to"`
	Rows []record.ID `json:"rows"`
	// Skip are the commits between them at which these rows do not run.
	Skip []int `json:"skip,omitempty"`
	// SampleTime is what the first race found these rows to need, so no later one has to check again.
	SampleTime time.Duration `json:"sample_time_ns,omitempty"`
	// Event is set if the rows run at one end only.
	Event Event `json:"event,omitempty"`
}

func (s *stretch) has(id record.ID) bool { return slices.Contains(s.Rows, id) }

// A timeline is what a search needs of a line of commits.
type timeline interface {
	Relevant(ctx context.Context) []int
	Edits(ctx context.Context) []gotest.Edit
	Build(ctx context.Context, commit int) error
	Enter(ctx context.Context, commits []int, e race.Entry, wanted func(record.ID) bool) error
	Between(old, new int, wanted func(record.ID) bool) experiment.Subject
	Keep(commits []int)
	SameTest(old, new int, id record.ID) bool
	NoMatch() error
}

type search struct {
	*History
	method   experiment.Method
	timeline timeline
	scratch  *disk.Scratch
	// relevant are the commits that change anything, and the first.
	relevant []int
	edits    []gotest.Edit
}

func (s *search) run(ctx context.Context) (err error) {
	s.relevant = s.timeline.Relevant(ctx)
	s.edits = s.timeline.Edits(ctx)
	if !s.Progress.Surveyed {
		err = s.saveAnd(ctx, s.survey)
	}
	for err == nil && len(s.Progress.Pending) > 0 {
		var ends []int
		for _, st := range s.Progress.Pending {
			ends = append(ends, st.From, st.To)
		}
		s.timeline.Keep(ends)
		err = s.saveAnd(ctx, s.narrow)
	}
	if err != nil {
		return err
	}
	s.conclude()
	s.Progress = nil
	return s.save()
}

func (s *search) saveAnd(ctx context.Context, step func(context.Context) error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err := s.save()
	if err != nil {
		return err
	}
	return step(ctx)
}

// builds passes over a commit that does not.
func (s *search) builds(ctx context.Context, commit int) bool {
	if slices.ContainsFunc(s.PassedOver, func(f Failure) bool { return f.Name == "" && f.Hash == s.Commits[commit].Hash }) {
		return false
	}
	err := s.timeline.Build(ctx, commit)
	if err != nil && ctx.Err() == nil {
		s.passOver(commit, "", "it does not build: "+child.Quote("", "%s", err.Error()))
	}
	return err == nil
}

func (s *search) passOver(commit int, name, reason string) {
	f := Failure{s.Commits[commit], name, human.Shorten(human.FirstLine(reason), 200)}
	if !slices.ContainsFunc(s.PassedOver, func(known Failure) bool { return known.Hash == f.Hash && known.Name == name }) {
		s.PassedOver = append(s.PassedOver, f)
	}
}

// nearest returns the commit of a list that builds and is closest to one of its places, or -1.
func (s *search) nearest(ctx context.Context, commits []int, place int) int {
	for distance := 0; distance < len(commits) && ctx.Err() == nil; distance++ {
		for _, i := range []int{place + distance, place - distance} {
			if i >= 0 && i < len(commits) && s.builds(ctx, commits[i]) {
				return commits[i]
			}
		}
	}
	return -1
}

// standsFor is the last relevant commit up to one, which has the same code.
func (s *search) standsFor(commit int) int {
	i, found := slices.BinarySearch(s.relevant, commit)
	if !found {
		i--
	}
	return s.relevant[i]
}

// survey races commits from all over the range, and the first and last of each benchmark.
func (s *search) survey(ctx context.Context) error {
	last := len(s.relevant) - 1
	parts := min(last, max(4, bits.Len(uint(last))-3))
	var commits []int
	for part := 0; part <= parts; part++ {
		commits = append(commits, s.nearest(ctx, s.relevant, part*last/max(parts, 1)))
	}
	for _, e := range s.edits {
		end := e.Commit
		if !e.After {
			end = s.standsFor(e.Commit - 1)
		}
		if e.Before != e.After && s.builds(ctx, end) {
			commits = append(commits, end)
		}
	}
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if commits[0] < 0 {
		tried := s.PassedOver[len(s.PassedOver)-1]
		return fmt.Errorf("no commit of the range builds; at the last one tried, %s", tried.Reason)
	}
	r, err := s.race(ctx, commits, nil)
	if err != nil {
		return err
	}
	if len(r.series) == 0 {
		return s.timeline.NoMatch()
	}
	s.addSeries(r)
	for _, series := range r.series {
		s.addTotal(r, series)
		s.digest(r, series, &stretch{})
	}
	s.Progress.Surveyed = true
	return nil
}

// narrow halves the first pending stretch, or ends it.
func (s *search) narrow(ctx context.Context) error {
	st := s.Progress.Pending[0]
	inside := slices.DeleteFunc(slices.Clone(s.relevant), func(commit int) bool {
		return commit <= st.From || commit >= st.To || slices.Contains(st.Skip, commit)
	})
	middle := s.nearest(ctx, inside, len(inside)/2)
	if !s.builds(ctx, st.From) || !s.builds(ctx, st.To) { // they are not built yet after an interruption
		return cmp.Or(ctx.Err(), fmt.Errorf("%s or %s no longer builds", s.short(st.From), s.short(st.To)))
	}
	var r *raced
	var err error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case middle >= 0:
		r, err = s.race(ctx, []int{st.From, middle, st.To}, st)
	case st.Event != "":
		for _, id := range st.Rows {
			s.mark(id, st.Event, st.To, nil)
		}
	default:
		err = s.confirm(ctx, st)
	}
	if err != nil {
		return err
	}
	s.Progress.Pending = s.Progress.Pending[1:]
	for i := 0; r != nil && i < len(r.series); i++ {
		s.digest(r, r.series[i], st)
	}
	return nil
}

func (s *search) short(commit int) string { return s.Commits[commit].Revision().Name }

// digest adds a race's points to a row's series, and its doubtful stretches to those that are pending.
func (s *search) digest(r *raced, series record.Series, within *stretch) {
	id := series.ID
	skip := slices.Clone(within.Skip)
	for i, row := range series.Rows {
		if row != nil && row.Failure.Fatal() {
			s.passOver(r.commits[i], s.seriesOf(id).Name, row.Failure.Error())
		}
		if !row.Ran() {
			skip = append(skip, r.commits[i])
		}
	}
	places := series.Working()
	if places == nil {
		return
	}
	first, last := places[0], places[len(places)-1]
	if first > 0 && !s.explains(id, r.commits[first-1], r.commits[first]) {
		s.queue(id, stretch{From: r.commits[first-1], To: r.commits[first], Event: Appears})
	}
	if last+1 < len(r.commits) && !s.explains(id, r.commits[last], r.commits[last+1]) {
		s.queue(id, stretch{From: r.commits[last], To: r.commits[last+1], Event: Vanishes})
	}
	s.addPoints(r, series)
	for i := 1; i < len(places); i++ {
		from, to := r.commits[places[i-1]], r.commits[places[i]]
		if s.screen(r, series.Rows[places[i-1]], series.Rows[places[i]], record.Counts, record.Pairs).suspect {
			inside := slices.DeleteFunc(slices.Clone(skip), func(commit int) bool { return commit <= from || commit >= to })
			needed := cmp.Or(within.SampleTime, sampleTime(series.Rows[places[i-1]], series.Rows[places[i]]))
			s.queue(id, stretch{From: from, To: to, Skip: inside, SampleTime: needed})
		}
	}
}

// sampleTime is that of the longest of some rows' last samples.
func sampleTime(rows ...*record.Row) (longest time.Duration) {
	for _, row := range rows {
		last := row.Samples[len(row.Samples)-1]
		ns, _ := last.Value(record.Time)
		longest = max(longest, time.Duration(ns*float64(last.Runs)))
	}
	return longest
}

// explains reports whether git has shown that a row's function comes or goes in a stretch.
func (s *search) explains(id record.ID, from, to int) bool {
	return slices.ContainsFunc(s.edits, func(e gotest.Edit) bool {
		return e.Before != e.After && e.Commit > from && e.Commit <= to && isAbout(e, id)
	})
}

func isAbout(e gotest.Edit, id record.ID) bool {
	return e.Package == id.Package && e.Function == gotest.FunctionOf(id)
}

// queue lets rows that have the same stretch share its builds and its layouts, unless only
// some of them need long samples.
func (s *search) queue(id record.ID, st stretch) {
	i := slices.IndexFunc(s.Progress.Pending, func(other *stretch) bool {
		return other.From == st.From && other.To == st.To && other.Event == st.Event && slices.Equal(other.Skip, st.Skip) &&
			(other.SampleTime >= race.WarmSample) == (st.SampleTime >= race.WarmSample)
	})
	if i < 0 {
		i = len(s.Progress.Pending)
		s.Progress.Pending = append(s.Progress.Pending, &st)
	}
	shared := s.Progress.Pending[i]
	shared.Rows = append(shared.Rows, id)
	shared.SampleTime = max(shared.SampleTime, st.SampleTime)
}

// confirm gates the commit at the end of a stretch against its parent, or against
// the last commit before it that runs.
func (s *search) confirm(ctx context.Context, st *stretch) error {
	var candidates []string
	for _, commit := range s.relevant {
		if commit > st.From && commit <= st.To {
			candidates = append(candidates, s.Commits[commit].Hash)
		}
	}
	old := st.From
	if len(candidates) == 1 && s.builds(ctx, st.To-1) {
		old = st.To - 1
	}
	sameTest := map[record.ID]bool{}
	for _, id := range st.Rows {
		sameTest[id] = s.timeline.SameTest(old, st.To, id)
	}
	subject := s.timeline.Between(old, st.To, func(id record.ID) bool { return sameTest[id] })
	e := s.during("confirming "+s.short(st.To)).NewEntry(2, s.short(old), s.scratch, s.Out)
	err := subject.Enter(ctx, e)
	if err != nil {
		return err
	}
	r, err := experiment.Race(ctx, subject, e, func() error { return nil })
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	s.Warnings = human.Union(s.Warnings, r.Faults...)
	for _, row := range r.Comparison.Rows {
		s.addStep(row, st.To, candidates)
	}
	for _, id := range st.Rows {
		if !sameTest[id] {
			s.mark(id, Edited, st.To, s.seriesOf(id).changeBetween(st.From, st.To))
		}
	}
	return nil
}

// during has the progress line say what a race is for.
func (s *search) during(task string) experiment.Method {
	m := s.method
	s.method.Seed++ // no two races share their layouts
	m.Progress = func(p race.Progress) {
		p.Detail = strings.TrimSuffix(p.Phase+": "+p.Detail, ": ")
		p.Phase = task
		p.Total = 0
		s.method.Progress(p)
	}
	return m
}
