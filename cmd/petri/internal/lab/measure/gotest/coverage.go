package gotest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A row is evidence of speed for the statements that it runs while it is timed. To learn which those are, each
// row that may lead to the change is run once more, briefly, in a binary with counters.

// coverage is what one row has run.
type coverage struct {
	statements []change.Statement
	// of is the new side's benchmark.
	of *Benchmark
}

func (s *Subject) sideOf(side *project.Side) change.Side {
	if side == s.Old {
		return change.Old
	}
	return change.New
}

func (s *Subject) noteCoverage(b *Benchmark, c count.Count) {
	if s.account == nil {
		return
	}
	own := s.coverage[b.ID()]
	own.statements = human.Union(own.statements, b.Pkg.Statements(s.sideOf(b.Side), c)...)
	if b.Side == s.New {
		own.of = b
	}
	s.coverage[b.ID()] = own
}

// needsCounters reports whether a package's rows could check any part on its side.
func (s *Subject) needsCounters(pkg *project.Package, edit *change.Edit) bool {
	if s.account == nil || edit == nil || !s.Change.Needs(s.sideOf(pkg.Side)) {
		return false
	}
	return s.Runs != nil || slices.ContainsFunc(s.chosen(pkg), func(name string) bool { return edit.Touches(goName(name)) })
}

// buildCountersAhead uses the core that is idle while the benchmarks are being found. It returns the packages that get them.
func (s *Subject) buildCountersAhead(ctx context.Context, binaries []binary, edit *change.Edit) (wait func() []*project.Package) {
	var counted []*project.Package
	for _, b := range binaries {
		if s.needsCounters(b.Pkg, edit) {
			counted = append(counted, b.Pkg)
		}
	}
	errs := make([]error, len(counted))
	var builds sync.WaitGroup
	for i, pkg := range counted {
		builds.Go(func() { _, errs[i] = pkg.Counting(ctx, s.Counting) })
	}
	return sync.OnceValue(func() (built []*project.Package) {
		builds.Wait()
		for i, pkg := range counted {
			if errs[i] == nil {
				built = append(built, pkg)
			} else {
				s.excuse(pkg, "petri could not see what the benchmarks run: "+child.Quote("", "%s", errs[i].Error()))
			}
		}
		return built
	})
}

func (s *Subject) excuse(pkg *project.Package, reason string) {
	if new := s.New.Package(pkg.Twin); s.account != nil && new != nil {
		s.account.Excuse(new.Package, "", reason)
	}
}

// cover runs those of one binary's benchmarks that may lead to the change. The ones that do are urgent: their verdicts come first.
func (s *Subject) cover(ctx context.Context, found []*Benchmark) {
	const few = 10 // in a suite of so many, the order hardly matters
	var suspects []*Benchmark
	var skip []string
	for _, b := range found {
		if b.failure == nil && b.touched && s.inShard(b) {
			suspects = append(suspects, b)
		} else {
			skip = append(skip, b.Name)
		}
	}
	for _, b := range suspects {
		b.urgent = len(suspects) <= few
	}
	// A row whose work is counted has its coverage from that, and a slow one is too dear to run just for the order.
	suspects = slices.DeleteFunc(suspects, func(b *Benchmark) bool {
		ns, _ := b.InSuite.Value(record.Time)
		spared := s.countsWork(b) && (b.urgent || time.Duration(ns) > slowOperation)
		if spared {
			skip = append(skip, b.Name)
		}
		return spared
	})
	if len(suspects) == 0 {
		return
	}
	s.Progress(race.Progress{Phase: "finding the benchmarks that run changed code", Total: len(suspects)})
	counter, _ := suspects[0].Counting(ctx, false) // it has been built
	report, err := s.reportOn(ctx, counter.binary, skip, len(suspects))
	if err != nil {
		s.excuse(counter.Pkg, "petri could not see what the benchmarks run: with counters they end with "+err.Error())
	}
	for _, b := range suspects {
		if calls := report[goName(b.Name)]; calls != nil {
			s.noteCoverage(b, calls[len(calls)-1]) // the earlier ones are not timed
			b.urgent = b.urgent || s.Change.Meets(s.coverage[b.ID()].statements)
		}
	}
}

// reportOn runs a binary with counters briefly, unless that has been done. It has about so many benchmarks that are not to be skipped.
func (s *Subject) reportOn(ctx context.Context, counter binary, skip []string, benchmarks int) (map[string][]count.Count, error) {
	if known := s.reports[counter.key()]; known != nil {
		return known, nil
	}
	report, err := counter.reportOf(func(env []string) error {
		in := invocation{bench: s.pattern(counter.Pkg), skip: patterns(skip), time: briefly, env: env, limit: countersCost * benchmarks}
		_, _, err := counter.plainly(ctx, in)
		return err
	})
	if err == nil {
		s.reports[counter.key()] = report
	}
	return report, err
}

// countersCost is how many times as long a benchmark takes with them, at worst.
const countersCost = 10

// openAccount leaves all of the change unchecked, which is what a race that is stopped has to say.
func (s *Subject) openAccount() {
	s.account = s.Change.Account(record.Speed)
	s.coverage = map[record.ID]coverage{}
	s.entry.Newest().Unchecked = s.account.Unchecked()
	for i := range s.entry.Newest().Unchecked {
		s.entry.Newest().Unchecked[i].Reason = "the race was stopped before its end"
	}
}

// Settle closes the account, once a gate has its verdicts.
func (s *Subject) Settle(c gate.Comparison) {
	if s.account == nil {
		return
	}
	add := func(row coverage) {
		s.account.Ran(row.statements...)
		if row.of != nil && row.of.whole == nil {
			s.account.RanTest(row.of.Pkg.Package, goName(function(row.of.Name)))
		}
	}
	for _, row := range c.Rows {
		if row.Verdict != "" && !row.Open() {
			add(s.coverage[row.ID])
		}
	}
	left := s.account.Unchecked()
	for _, row := range s.coverage {
		add(row)
	}
	unrun := s.account.Unchecked()
	for i, u := range left {
		if !slices.ContainsFunc(unrun, u.IsAbout) {
			left[i].Reason = "no benchmark that runs it got a verdict"
		} else if rest, ok := strings.CutPrefix(u.Reason, record.NoBenchmark); ok && s.entry.Newest().Check != nil {
			left[i].Reason = "no row, test or call" + rest
		}
	}
	s.entry.Newest().Unchecked = left
	if s.Counting {
		s.entry.Newest().NotRun = s.account.NotRun()
	}
}
