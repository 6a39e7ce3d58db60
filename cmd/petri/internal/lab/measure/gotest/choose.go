package gotest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// choose leaves out the rows that run none of the change. If too many do, it takes those that look
// worst so far, and any other that runs a changed statement which those do not. A row for which there is no time left gives way to quicker ones.
func (s *Subject) choose(candidates []Pair) (chosen []Pair) {
	suspicion := func(p Pair) float64 {
		old, _ := p.Old.InSuite.Value(record.Time)
		new, _ := p.New.InSuite.Value(record.Time)
		if p.New.failure.Fatal() {
			return math.Inf(1)
		}
		return new / max(old, 1e-3)
	}
	slices.SortStableFunc(candidates, func(a, b Pair) int { return cmp.Compare(suspicion(b), suspicion(a)) })
	var covered []change.Statement
	left := s.RowsLimit
	for _, p := range candidates {
		row, isKnown := s.coverage[p.New.ID()]
		if !p.New.touched || isKnown && s.Change.FirstRunBy(row.statements, p.New.Pkg.Package, goName(function(p.New.Name))) == nil {
			continue
		}
		wider := human.Union(slices.Clone(covered), s.Change.Among(row.statements)...)
		isWanted := len(chosen) < s.MostRows || len(wider) > len(covered)
		// The first is raced whatever it costs, if it looks much slower.
		const alarming = 1.5
		if isWanted && (p.raceTime() <= left || chosen == nil && suspicion(p) >= alarming) {
			chosen, covered = append(chosen, p), wider
			left -= p.raceTime()
		}
	}
	return chosen
}

// quickRow is about the least time that a row needs, which is mostly links and checks.
const quickRow = 1500 * time.Millisecond

// raceTime is about what a row needs for its verdict.
func (p Pair) raceTime() time.Duration {
	const rounds = 16
	old, _ := p.Old.InSuite.Value(record.Time)
	new, _ := p.New.InSuite.Value(record.Time)
	return max(quickRow, rounds*time.Duration(old+new))
}

// enterInTime gives up on a suite that would take the whole budget just to be run once.
func (s *Subject) enterInTime(ctx context.Context, path string, edit *change.Edit) error {
	counted := s.buildCountersAhead(ctx, s.binaries(path, s.Cores[0]), edit)()
	start, waiting := time.Now(), len(s.waiting)
	limited, cancel := context.WithTimeout(ctx, s.FindLimit)
	defer cancel()
	err := s.passOverIdle(limited, path, edit, counted)
	if err == nil {
		err = s.enterPackage(limited, path, edit)
	}
	s.FindLimit -= time.Since(start)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		s.waiting = s.waiting[:waiting]
		return errors.New("it takes too long to run each of them once; raise --budget, or choose some with petri bench --bench")
	}
	return err
}

// passOverIdle spares the benchmark functions that run none of the change from being tried on each side. One brief run with counters finds them.
func (s *Subject) passOverIdle(ctx context.Context, path string, edit *change.Edit, counted []*project.Package) error {
	new := s.New.Package(path)
	binaries := s.binaries(path, s.Cores[0])
	idle := slices.DeleteFunc(s.chosen(new), func(name string) bool { return edit.Touches(goName(name)) })
	// Each function has its rows, and the number of sides on which it has run none of the change.
	rows, sides := map[string][]string{}, map[string]int{}
	for _, b := range slices.Backward(binaries) {
		if !slices.Contains(counted, b.Pkg) {
			continue
		}
		b.Program, _ = b.Pkg.Counting(ctx, s.Counting) // it has been built
		checkSharedFiles := s.guardFiles(b.Side)
		report, failure := s.reportOn(ctx, b, idle, 1)
		if err := checkSharedFiles(); err != nil {
			return err
		}
		if failure != nil { // the row that ended it has not reported, and its function would seem idle by its other rows
			continue
		}
		busy := map[string]bool{}
		for name, calls := range report {
			top := function(ownName(name))
			statements := b.Pkg.Statements(s.sideOf(b.Side), calls[len(calls)-1])
			busy[top] = busy[top] || s.Change.FirstRunBy(statements, new.Package, goName(top)) != nil
			rows[top] = human.Union(rows[top], name)
		}
		for top, isBusy := range busy {
			if !isBusy {
				sides[top]++
			}
		}
	}
	for top, idleOn := range sides {
		if idleOn == len(counted) {
			idle = append(idle, top)
		}
	}
	for _, top := range idle {
		s.Untimed += max(1, len(rows[top]))
	}
	s.idle[path] = idle
	return ctx.Err()
}

// enterChosen enters the rows of all packages together, so that they share the budget.
func (s *Subject) enterChosen() {
	olds := map[record.ID]*Benchmark{}
	var candidates []Pair
	for _, b := range s.waiting {
		switch old := olds[b.ID()]; {
		case b.Side == s.Old && b.failure == nil:
			olds[b.ID()] = b
		case b.Side == s.New && old != nil && (b.failure == nil || b.failure.Fatal()):
			candidates = append(candidates, Pair{old, b})
		}
	}
	chosen := s.choose(slices.Clone(candidates))
	for _, p := range candidates {
		if slices.Contains(chosen, p) {
			s.enterRow(p.Old)
			s.enterRow(p.New)
		}
	}
	s.Untimed += len(candidates) - len(chosen)
}

// Credit takes statements that were run by a call whose cost was weighed.
func (s *Subject) Credit(statements []change.Statement) { s.account.Ran(statements...) }
