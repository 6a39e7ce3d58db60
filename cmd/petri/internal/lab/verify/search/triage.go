package search

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// What a searcher does with a mismatch. The tests that it has to pass are the oracle's.

func (s *searcher) triage(ctx context.Context, raw results.Difference) error {
	if !s.isNews(raw.Mismatch, false) || s.Doubts(raw.Program) || s.showsAddress[raw.Blamed] && !s.isGrave(ctx, raw.Program) {
		return nil
	}
	t := results.Triage{API: s.API, Old: s.old, Fresh: s.starts, Limit: newSideGets * s.limitOf(raw.Program)}
	passed, err := t.Screen(ctx, raw)
	if passed && s.isNews(raw.Mismatch, true) {
		var confirmed *results.Difference
		start := time.Now()
		confirmed, err = t.Confirm(ctx, raw, s.recent)
		if confirmed != nil {
			confirmed.Hidden = slices.Clone(s.Hidden)
		}
		s.settle(raw.Mismatch, confirmed, time.Since(start))
		if confirmed != nil && !confirmed.Kind.IsMinor() && !confirmed.IsGrave() {
			s.showsAddress[confirmed.Blamed] = true
		}
		if confirmed == nil { // they may have drifted apart
			s.old.Stop()
			s.new.Stop()
		}
	}
	if !errors.Is(err, results.ErrUnsteady) {
		return err
	}
	// One field, such as a time, is to hide only itself.
	if fields := t.UnsteadyFields(ctx, raw.Program); fields != nil {
		s.Hidden = append(s.Hidden, fields...)
		s.outdated = true
		return nil
	}
	if raw.Kind.IsMinor() { // an error that quotes an address or a stack leaves all else to compare
		s.passOver(raw.Mismatch)
		return nil
	}
	s.costs.noteTrouble(raw.Program)
	if tally := &s.Tallies[raw.Blamed.Index]; tally.Unsteady > 0 || !s.agreeAfresh(ctx, raw.Program) {
		tally.Unsteady++
	}
	return nil
}

// agreeAfresh starts both workers again, and reports whether a program then does the same in each. If so, their package
// variables had drifted apart: the old one runs more programs, and dies of more. All would seem to differ from then on.
func (s *searcher) agreeAfresh(ctx context.Context, p worker.Program) bool {
	s.old.Stop()
	s.new.Stop()
	s.outdated = true
	d, whole := s.again(ctx, p)
	return whole && d.Kind == ""
}

func (s *searcher) isGrave(ctx context.Context, p worker.Program) bool {
	d, _ := s.again(ctx, p)
	return d.Kind != "" && d.IsGrave()
}

// again runs one program on both sides, which then say what they saw.
func (s *searcher) again(ctx context.Context, p worker.Program) (d results.Difference, whole bool) {
	d.Program = p
	d.Runs[prog.Old], _ = host.Ask(ctx, s.old, p, s.limitOf(p))
	d.Runs[prog.New], _ = host.Ask(ctx, s.new, p, newSideGets*s.limitOf(p))
	d.Mismatch, whole = results.Compare(s.API, p, d.Runs[prog.Old], d.Runs[prog.New])
	return d, whole
}

// probeFindings tries the very values that they start from, since a precondition may be broken only rarely.
func (s *searcher) probeFindings(ctx context.Context) error {
	var probes []worker.Program
	for _, d := range s.forget(s.Trust) {
		probes = append(probes, s.Probes(d.Program)...)
	}
	runs, err := s.old.Run(ctx, worker.Request{Programs: probes, Limit: s.limit})
	for i, r := range runs {
		if p := probes[i]; len(r.Steps) == len(p) && r.Steps[len(p)-1].Status == worker.Faulted {
			s.Distrusted[s.API.Functions[p[len(p)-2].Func]] = true
		}
	}
	s.forget(s.Trust)
	return err
}
