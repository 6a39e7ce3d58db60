package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A false alarm costs more trust than a miss. Most raw mismatches are chance, time, the order
// of a map, or workers whose package variables have drifted apart. So a mismatch has to pass
// three tests of rising cost: the old side repeats itself in the running worker; both sides
// repeat themselves in fresh processes, and the old one hundreds of times once the program is
// small; and its test passes on one side and fails on the other.

// A finding is a mismatch that fresh processes repeat, in a program that has been shrunk.
type finding struct {
	mismatch
	program worker.Program
	// runs are verbose.
	runs [2]run
	made time.Time
}

// patientLimit is the CPU time after which a program that took a moment on the old side has hung.
const patientLimit = time.Second

// examine takes a raw mismatch through the first two tests.
func (s *searcher) examine(ctx context.Context, p worker.Program, m mismatch, old run) error {
	if !s.isNews(m) || s.restsOnDistrust(p) || (m.kind == newHang || m.kind == newCrash) && old.took() > s.limit/4 {
		return nil
	}
	watched, err := s.workers[oldSide].ask(ctx, p, newSideGets*s.limit, true)
	if err != nil || restsOnStaleView(watched, m) {
		return err
	}
	steady, err := s.isSteady(ctx, p, m, old, 12)
	if !steady || !s.claim(m) {
		return err
	}
	c := s.newCourt(ctx)
	defer c.close()
	found := c.confirm(p, m)
	if found == nil && m.kind != newHang { // it may need what earlier programs left behind
		found = c.confirm(slices.Concat(s.recent...), m)
	}
	if found != nil {
		found = cmp.Or(c.shrink(found), found)
		// A map of two keys keeps its order seven times in eight, and the search tries thousands.
		times := min(400, 40+int(200*time.Millisecond/(1+found.runs[oldSide].took())))
		steady, err = s.isSteady(ctx, found.program, found.mismatch, found.runs[oldSide], times)
	}
	if found == nil || !steady {
		found = nil
		s.workers[oldSide].stop()
		s.workers[newSide].stop()
	}
	s.settle(m, found)
	return cmp.Or(c.err, err)
}

func restsOnStaleView(old run, m mismatch) bool {
	steps := old.Steps[:min(m.step+1, len(old.Steps))]
	given := slices.ContainsFunc(steps, func(o worker.Outcome) bool { return o.GivenStale })
	return given || m.kind == changedLater && m.step < len(steps) && steps[m.step].GaveStale
}

// isSteady reports whether the old side's running worker does the same so many times more.
func (s *searcher) isSteady(ctx context.Context, p worker.Program, m mismatch, old run, times int) (bool, error) {
	again, err := s.workers[oldSide].runAll(ctx, worker.Request{Programs: slices.Repeat([]worker.Program{p}, times), Limit: newSideGets * s.limit})
	if slices.ContainsFunc(again, func(r run) bool { return !m.repeats(old, r) }) {
		s.unstable[m.blamed]++
		return false, err
	}
	return err == nil, err
}

// A court has workers of its own, which have run nothing else. Its first error ends all its work.
type court struct {
	ctx     context.Context
	api     *api
	workers [2]*process
	// quick is the limit under which the search met the mismatch.
	quick time.Duration
	err   error
}

func (s *searcher) newCourt(ctx context.Context) *court {
	workers := [2]*process{{launcher: s.launchers[oldSide]}, {launcher: s.launchers[newSide]}}
	return &court{ctx: ctx, api: s.hunt.api, workers: workers, quick: newSideGets * s.limit}
}

func (c *court) close() {
	c.workers[oldSide].close()
	c.workers[newSide].close()
}

func (c *court) try(p worker.Program, limit time.Duration, fresh bool) (runs [2]run, m mismatch) {
	for side, w := range c.workers {
		if fresh {
			w.stop()
		}
		if c.err == nil {
			runs[side], c.err = w.ask(c.ctx, p, limit, true)
		}
		if c.err != nil || runs[oldSide].death != alive {
			return runs, mismatch{}
		}
	}
	return runs, c.api.compare(p, runs[oldSide], runs[newSide])
}

// confirm is nil unless the sides, in turn, always differ in the same way. Of a coin, six
// turns would let one toss in 2,000 through, and its test one in four of those.
func (c *court) confirm(p worker.Program, like mismatch) *finding {
	turns := 6
	switch {
	case like.kind == newHang:
		turns = 1 // it is dear, and its test waits longer still
	case like.kind.isMinor():
		turns = 3
	}
	f := &finding{program: p}
	for turn := range turns {
		runs, m := c.try(p, patientLimit, true)
		if turn == 0 {
			f.runs, f.mismatch = runs, m
		}
		if m.kind == "" || m.kind.isMinor() != like.kind.isMinor() || !m.isLike(f.mismatch) || !f.repeats(f.runs[oldSide], runs[oldSide]) {
			return nil
		}
	}
	return f
}
