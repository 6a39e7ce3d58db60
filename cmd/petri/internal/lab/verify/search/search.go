// Package search looks for programs on which two sides differ.
//
// It is a fuzzer that is guided by coverage. Each searcher generates programs or mutates those of its corpus, runs them
// on both sides, and asks the oracle of results. Counters steer it toward the code that changed.
package search

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Search is that of one package.
type Search struct {
	API   *prog.API
	Seeds *prog.Seeds
	// Workers start one of each side, and Heat is that of its blocks.
	Workers [2]func() host.Runner
	Heat    [2][]Heat
	// Targets are the functions that programs are made around, and Likely those whose code seems to lead to the change. Nearest are the fewest calls from it.
	Targets, Likely, Nearest []*prog.Function
	// Data are constants and variables, each of which is looked at once.
	Data []*prog.Function
	// Wanted says by its label whether a function's differences are asked for, and Accepted whether they are known.
	Wanted, Accepted func(label string) bool

	Seed      uint64
	Searchers int
	// Budget is the CPU time of each searcher. After Least of it they stop, if the last half of their time has brought no advance.
	Budget, Least time.Duration
	// Spent gives the CPU time of all, with their workers, since any moment.
	Spent func() time.Duration
	// MostPrograms, if it is set, ends each searcher in place of the Budget. No clock decides anything then, and searchers share nothing.
	MostPrograms int64
}

// Heat says how near a block of statements is to the change.
type Heat uint8

// A Near block is in a changed file, a Warm one in a changed function, and a Hot one has a changed statement.
const (
	Cold Heat = iota
	Near
	Warm
	Hot
)

// A Result is what a search has found and covered.
type Result struct {
	Programs, Calls int64
	// Differences has one for each function at most.
	Differences map[*prog.Function]*results.Difference
	// Checked has each side's blocks that were run by a program whose outcome was compared.
	// One is false if all those programs have panicked, which may have cut it short.
	Checked [2]map[uint32]bool
	// Hidden are the fields that the old side does not repeat, and that were not compared from then on.
	Hidden []string
	// Corpus has small programs that run the change, the nearest first.
	Corpus []worker.Program
	// Capped is set if more functions seemed to differ than are reported.
	Capped bool
	// Tallies are by the functions' places in the API.
	Tallies []Tally
}

// A Tally counts the calls of a function that were compared, and those that were not.
type Tally struct {
	// Warm calls were compared, and ran changed code.
	Compared, Warm, Unsteady int
	// These are by the side that met the wall, or died. The new side is given only what the old one has survived.
	Walled, Died [2]int
	Distrusted   bool
}

func (s *Search) newResult() Result {
	return Result{Checked: [2]map[uint32]bool{{}, {}}, Tallies: make([]Tally, len(s.API.Functions))}
}

// Run has all the searchers search.
func (s *Search) Run(ctx context.Context) (Result, error) {
	var found *findings
	searchers := make([]*searcher, s.Searchers)
	group, ctx := errgroup.WithContext(ctx)
	for i := range searchers {
		if i == 0 || s.MostPrograms > 0 {
			found = newFindings(s)
		}
		searchers[i] = newSearcher(found, uint64(i))
		group.Go(func() error { return searchers[i].search(ctx) })
	}
	err := group.Wait()
	total := s.newResult()
	total.Differences = map[*prog.Function]*results.Difference{}
	for _, each := range searchers {
		for _, other := range searchers {
			each.forget(other.Trust)
		}
		for f, d := range each.differences {
			if known := total.Differences[f]; known == nil || known.Kind.IsMinor() && !d.Kind.IsMinor() || !known.IsGrave() && d.IsGrave() {
				total.Differences[f] = d
			}
		}
		if each == searchers[0] || each.corpus != searchers[0].corpus {
			total.Corpus = append(total.Corpus, each.corpus.nearest()...)
		}
		total.Capped = total.Capped || each.capped
		total.Programs += each.Programs
		total.Calls += each.Calls
		total.Hidden = human.Union(total.Hidden, each.Hidden...)
		for side, checked := range each.Checked {
			for block, whole := range checked {
				total.Checked[side][block] = total.Checked[side][block] || whole
			}
		}
		for i, t := range each.Tallies {
			sum := &total.Tallies[i]
			sum.Compared += t.Compared
			sum.Warm += t.Warm
			for side := range t.Died {
				sum.Walled[side] += t.Walled[side]
				sum.Died[side] += t.Died[side]
			}
			sum.Unsteady += t.Unsteady
			sum.Distrusted = sum.Distrusted || each.Distrusted[s.API.Functions[i]]
		}
	}
	return total, err
}
