package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/why"
	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/slowdowns"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// The tests and the search only nominate workloads. Each has been written as an ordinary benchmark, and from
// here on it is treated as one:
//
//	screen   a moment's run on each side drops those that show no loss
//	race     the worst few go through the gate, in fresh processes
//	grade    a sure loss is a regression from twice the time and 1 µs a call; from a quarter more it is listed

const (
	listedPercent, gatedPercent = 25, 100
	leastLoss                   = float64(time.Microsecond)
	// A screening is rough, so a ratio counts from this share of a threshold.
	leeway = 0.7
	// leastSuspicion is the ratio from which a loss that can only be listed is raced.
	leastSuspicion = 1.3
	// writtenRounds are enough to be sure of each of a dozen rows, even if a round or two go wrong.
	writtenRounds = 12
	// keptUnit is that of the memory which stays alive.
	keptUnit = "kept-B/op"
)

var gradedUnits = []string{record.Time, record.Allocs, record.Bytes}

// A nominee is a workload that runs on both sides.
type nominee struct {
	gotest.Workload
	// losses has a pair for each size, or else the only one. gain is nil if it has none.
	losses []gotest.Pair
	gain   *gotest.Pair
	// suspicion is the largest ratio of its screening. mayFail is set if one was enough for a regression.
	suspicion float64
	mayFail   bool
}

func (n nominee) largest() gotest.Pair { return n.losses[len(n.losses)-1] }

// findSlowdowns returns the function that looks for their causes.
func (s *checker) findSlowdowns(ctx context.Context, e race.Entry) (explain func(budget time.Duration)) {
	nominees := s.screen(ctx, e)
	var pairs []gotest.Pair
	rules := record.Policy{Threshold: listedPercent, Units: []string{record.Time}}
	for _, n := range nominees {
		if !n.mayFail { // it gets one line, with no growth and no gain
			pairs = append(pairs, n.largest())
			continue
		}
		for _, smaller := range n.losses[:len(n.losses)-1] { // it needs a time, and no verdict
			rules.Rules = append(rules.Rules, record.Rule{Bench: regexp.QuoteMeta(smaller.New.ID().Name), Threshold: new(1e9)})
		}
		pairs = append(pairs, n.losses...)
		if n.gain != nil {
			pairs = append(pairs, *n.gain)
		}
	}
	if pairs == nil {
		return func(time.Duration) {}
	}
	method := s.Method
	method.Options = e.Options
	method.Announce = nil
	// Any loss that counts here is far larger than the luck of a layout, or the noise of a pair. So the plain way is also the quickest.
	method.OneLayout = true
	method.Duets = nil
	method.Fitted = false
	method.Total = 0
	method.Rounds = writtenRounds
	method.Policy, _ = policy.New(rules) // its patterns are quoted
	own := method.NewEntry(2, s.Against, e.Scratch, "")
	subject := s.rows.Gate(pairs, own)
	// Losses that can only be listed get their share of the budget. One that may fail the check gets more.
	limit := s.share(raceShare)
	if nominees[0].mayFail {
		limit = max(s.Whole/2, 30*time.Second)
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := experiment.Race(limited, subject, own, func() error { return nil })
	if err != nil && limited.Err() == nil || result.Comparison == nil {
		e.Newest().Warn("%s could not be raced: %v", human.Count(len(nominees), "suspected slowdown"), err)
		return func(time.Duration) {}
	}
	rows := map[record.ID]gate.Row{}
	for _, row := range result.Comparison.Rows {
		rows[row.ID] = row
	}
	causes := map[int]gate.Row{}
	var undecided []string
	for _, n := range nominees {
		row := rows[n.largest().New.ID()]
		slowdown, isOne := n.judged(rows, *e.Policy)
		switch {
		case isOne && slowdown.Fails():
			causes[len(s.found.Slowdowns)] = row
			fallthrough
		case isOne:
			s.add(e, n, slowdown)
		case n.mayFail && n.mayStillFail(row, *e.Policy):
			undecided = human.Union(undecided, n.Function)
		}
	}
	if undecided != nil {
		e.Newest().Warn("%s may be much slower: a short run of the benchmark that petri wrote says so, but its race was undecided", human.Names(undecided))
		s.found.Undecided = len(undecided)
	}
	return func(budget time.Duration) {
		c := *result.Comparison
		c.Rows = slices.DeleteFunc(slices.Collect(maps.Values(causes)), func(row gate.Row) bool { return !row.Fails() })
		why.Search{Subject: subject, Budget: budget, MostRows: 1, Written: true}.Explain(ctx, own, c)
		for i, row := range causes {
			s.found.Slowdowns[i].Why = row.Samples[1].Why
		}
	}
}

// add also keeps the benchmark, for the user.
func (s *checker) add(e race.Entry, n nominee, slowdown record.Slowdown) {
	path := filepath.Join(e.Out, record.FoundFolder, gotest.FileOf(n.Name))
	if err := disk.Write(path, n.File); err != nil {
		e.Newest().Warn("%v", err)
	} else {
		slowdown.Benchmark = path
	}
	s.found.Slowdowns = append(s.found.Slowdowns, slowdown)
	if slowdown.Fails() && s.Announce != nil {
		s.Announce(slowdowns.News(slowdown))
	}
}

// screen returns the worst nominees, with one for each function and source.
func (s *checker) screen(ctx context.Context, e race.Entry) (worst []nominee) {
	const mostRaced = 4
	var all []nominee
	var broken []string
	for _, written := range s.nominees {
		s.Packages.Progress(race.Progress{Phase: "trying the benchmarks that were written", Detail: written.New.Twin})
		pairs, err := s.rows.Try(ctx, written)
		if err != nil {
			e.Newest().Warn("the benchmarks that were written for %s could not be run: %s", written.New.Twin, child.Quote("", "%s", err.Error()))
		}
		for _, w := range written.Workloads {
			if n, works := nomineeOf(w, pairs); works {
				n.try(ctx, *e.Policy)
				all = append(all, n)
			} else if err == nil {
				broken = human.Union(broken, w.Function)
			}
		}
	}
	if broken != nil {
		e.Newest().Warn("a slowdown could hide in %s: the benchmark that petri wrote does not run on both sides", human.Names(broken))
	}
	slices.SortStableFunc(all, byUrgency)
	for i, n := range all {
		isLike := func(other nominee) bool { return other.Function == n.Function && other.Source == n.Source }
		if n.suspicion >= leastSuspicion && len(worst) < mostRaced && !slices.ContainsFunc(worst, isLike) {
			worst = append(worst, n)
		}
		if i < 2*mostRaced && !slices.ContainsFunc(all[:i], isLike) {
			s.weighKeptMemory(ctx, e, n)
		}
	}
	return worst
}

func nomineeOf(w gotest.Workload, pairs map[string]gotest.Pair) (n nominee, works bool) {
	n.Workload = w
	names := []string{w.Name, w.Name + "/" + gotest.Loss}
	for _, size := range w.Sizes {
		names = append(names, fmt.Sprint(w.Name, "/n=", size))
	}
	for _, name := range names {
		if pair, ok := pairs[name]; ok {
			n.losses = append(n.losses, pair)
		}
	}
	if pair, ok := pairs[w.Name+"/"+gotest.Gain]; ok {
		n.gain = &pair
	}
	return n, len(n.losses) == max(1, len(w.Sizes))
}

// try runs the nominee for a moment.
func (n *nominee) try(ctx context.Context, rules policy.Policy) {
	terms := n.terms(rules)
	for _, unit := range gradedUnits {
		ratio, loss := n.largest().Screen(ctx, unit, leastSuspicion)
		threshold := float64(listedPercent)
		if unit == record.Time {
			threshold = max(threshold, terms.Threshold)
		}
		isLarge := unit != record.Time || loss/float64(n.Calls) >= leeway*leastLoss
		n.suspicion = max(n.suspicion, ratio)
		n.mayFail = n.mayFail || terms.Gates(unit) && isLarge && ratio >= max(leastSuspicion, 1+leeway*threshold/100)
	}
}

// mayStillFail reports whether its race has left room for a regression.
func (n nominee) mayStillFail(row gate.Row, rules policy.Policy) bool {
	isOpen := func(m gate.Metric) bool { return 100*m.Worst >= max(listedPercent, n.terms(rules).Threshold) }
	return row.Verdict == "" || slices.ContainsFunc(row.Gated(), isOpen)
}

// byUrgency puts a likely regression before any loss that can only be listed, and a changed function before its callers.
func byUrgency(a, b nominee) int {
	class := func(n nominee) int {
		switch {
		case n.mayFail && n.Changed:
			return 0
		case n.mayFail:
			return 1
		}
		return 2
	}
	return cmp.Or(class(a)-class(b), cmp.Compare(b.suspicion, a.suspicion))
}

func (n nominee) terms(rules policy.Policy) policy.Terms {
	return rules.ForFunction(n.largest().New.Pkg.Twin, n.Function, gatedPercent)
}

func (s *checker) weighKeptMemory(ctx context.Context, e race.Entry, n nominee) {
	pair := n.losses[0]
	new := pair.New.Kept(ctx)
	if new == 0 {
		return
	}
	if old := pair.Old.Kept(ctx); new > 2*old {
		slowdown := n.slowdown()
		slowdown.Unit, slowdown.Old, slowdown.New = keptUnit, math.Round(old/float64(n.Calls)), math.Round(new/float64(n.Calls))
		s.add(e, n, slowdown)
	}
}

func (n nominee) slowdown() record.Slowdown {
	return record.Slowdown{Package: n.largest().New.Pkg.Twin, Function: n.Function, Source: n.Source, Call: n.Call}
}

func (n nominee) judged(rows map[record.ID]gate.Row, rules policy.Policy) (s record.Slowdown, isOne bool) {
	var losses []gate.Row
	for _, pair := range n.losses {
		losses = append(losses, rows[pair.New.ID()])
	}
	s = n.slowdown()
	s.Growth = growthOf(n.Sizes, losses)
	if n.gain != nil {
		if gain := rows[n.gain.New.ID()]; gain.TimeVerdict == judge.Improvement {
			s.Gain = &record.Gain{Call: n.Gain, Change: *gain.Change}
		}
	}
	return grade(s, losses[len(losses)-1].Shown(), n.Calls, n.terms(rules))
}
