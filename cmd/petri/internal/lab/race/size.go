package race

import (
	"cmp"
	"context"
	"slices"
)

// size decides the runs in a sample. The two sides of a pair get the same.
func (r *Race) size(ctx context.Context, h *heat) error {
	groups := [][]*Contestant{slices.Clone(h.running)}
	if !h.pair {
		groups = slices.Collect(slices.Chunk(groups[0], 1))
	}
	for _, group := range groups {
		if !group[0].Counted {
			continue
		}
		err := sizer{r, h, group}.size(ctx)
		failed := slices.ContainsFunc(group, func(c *Contestant) bool { return c.Row.Failure != nil })
		if err != nil && !failed {
			return err
		}
		if failed && h.pair {
			h.dropFailed()
			return r.size(ctx, h)
		}
	}
	h.dropFailed()
	return nil
}

type sizer struct {
	race  *Race
	heat  *heat
	group []*Contestant
}

func (s sizer) set(runs int, cold bool) {
	for _, c := range s.group {
		c.runs, c.Row.Cold = runs, cold
	}
}

func (s sizer) size(ctx context.Context) error {
	setup := s.race.Tree.Setup
	if !setup.Fitted && setup.SampleTime == 0 {
		s.set(1, true)
		return nil
	}
	var fits []fit
	for _, c := range s.group {
		p, err := s.measurePace(ctx, c)
		if err != nil {
			return err
		}
		f := fit{pace: p}
		if setup.Fitted {
			f, err = s.fit(ctx, c, p)
		}
		if err != nil {
			return err
		}
		fits = append(fits, f)
	}
	slowest := slices.MaxFunc(fits, func(a, b fit) int { return cmp.Compare(a.perRun, b.perRun) })
	if !setup.Fitted {
		runs := slowest.runsFor(setup.SampleTime)
		s.set(runs, setup.SampleTime < WarmSample && slowest.timeOf(runs) < WarmSample)
		return nil
	}
	neediest := slices.MaxFunc(fits, func(a, b fit) int { return cmp.Compare(a.needs, b.needs) })
	// What suits a fast side must not keep a much slower one running for ever.
	runs := min(neediest.needs, max(slowest.needs, slowest.runsFor(slowest.longRun())))
	s.set(runs, slices.ContainsFunc(fits, func(f fit) bool { return f.coldAt(runs) }))
	return nil
}
