// Package search looks for programs on which two sides differ.
//
// It is a fuzzer that is guided by coverage. Each searcher generates programs or mutates those of its corpus, runs them
// on both sides, and asks the oracle of results. Counters steer it toward the code that changed.
package search

import (
	"cmp"
	"context"
	"slices"
	"sync"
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
	// Budget is the CPU time of each searcher. Spent gives that of all, with their workers, since any moment.
	Budget time.Duration
	Spent  func() time.Duration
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
			found = &findings{Search: s, start: time.Now(), before: s.Spent(), differences: map[*prog.Function]*results.Difference{}, attempts: map[attempt]int{}}
			found.grave = map[*prog.Function]bool{}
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
		total.Corpus = append(total.Corpus, each.corpus.nearest()...)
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

// findings are all that searchers share.
type findings struct {
	*Search
	start  time.Time
	before time.Duration

	mu          sync.Mutex
	differences map[*prog.Function]*results.Difference
	// grave has the functions whose differences are.
	grave map[*prog.Function]bool
	// attempts counts the triages of each kind, and busy are those under way. failed is the time spent when the run first had a reason to fail.
	attempts map[attempt]int
	busy     []attempt
	failed   time.Duration
	capped   bool
	// minorTriages counts those of minor mismatches.
	minorTriages int
}

type attempt struct {
	function *prog.Function
	minor    bool
}

// Each finding takes time to minimize and prove, and a reader mends the first few before looking again.
const mostFindings, mostAttempts, mostMinorFindings, mostMinorAttempts = 12, 6, 4, 2

// mostMinorTriages is for all functions together, since an API may have hundreds that differ in the same small way.
const mostMinorTriages = 24

func (f *findings) isOver(programs int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.MostPrograms > 0 && programs >= f.MostPrograms || f.isLate()
}

// isLate reports whether the time is up. Once the run has failed, only a little more is spent on other differences.
func (f *findings) isLate() bool {
	spent := f.spent()
	return f.MostPrograms == 0 && (spent > f.Budget || f.failed > 0 && spent > f.failed+f.Budget/5)
}

// spent is CPU time, so that a busy machine searches as far, but for a limit on the clock.
func (f *findings) spent() time.Duration {
	const slowest = 4 // times as long as on a quiet machine
	return max((f.Spent()-f.before)/time.Duration(f.Searchers), time.Since(f.start)/slowest)
}

// differs reports whether a function is known to, in more than a minor way.
func (f *findings) differs(function *prog.Function) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.grave[function]
}

// isNews reports whether a mismatch is worth a triage. With claim, no other searcher takes up its like until it is settled.
func (f *findings) isNews(m results.Mismatch, claim bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	a := attempt{m.Blamed, m.Kind.IsMinor()}
	room, attempts := mostFindings, mostAttempts
	if a.minor {
		room, attempts = mostMinorFindings, min(mostMinorAttempts, mostMinorTriages-f.minorTriages)
	}
	for function, known := range f.differences {
		if known.Kind.IsMinor() == a.minor && (a.minor || !f.Accepted(function.Label)) {
			room--
		}
	}
	f.capped = f.capped || f.isOpen(m) && room <= 0 && !a.minor
	news := f.isOpen(m) && room > 0 && f.attempts[a] < attempts && !slices.Contains(f.busy, a) && !f.isLate()
	if news && claim {
		f.busy = append(f.busy, a)
		f.attempts[a]++
		if a.minor {
			f.minorTriages++
		}
	}
	return news
}

// passOver counts a minor mismatch that the old side does not repeat as an attempt, so that a few end the triage of its like.
func (f *findings) passOver(m results.Mismatch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.attempts[attempt{m.Blamed, true}]++
}

// isOpen reports whether a mismatch says more of its function than is known.
func (f *findings) isOpen(m results.Mismatch) bool {
	known := f.differences[m.Blamed]
	return (f.Wanted(m.Blamed.Label) || f.Wanted(m.Shown.Label)) && (known == nil || !f.grave[m.Blamed] && !m.Kind.IsMinor())
}

// settle takes what has become of a claim, which may be nil.
func (f *findings) settle(claimed results.Mismatch, d *results.Difference) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.busy = slices.DeleteFunc(f.busy, func(a attempt) bool { return a == attempt{claimed.Blamed, claimed.Kind.IsMinor()} })
	if d == nil || !f.isOpen(d.Mismatch) {
		return
	}
	f.differences[d.Blamed] = d
	f.grave[d.Blamed] = d.IsGrave()
	if f.grave[d.Blamed] && !f.Accepted(d.Blamed.Label) && !f.Accepted(d.Shown.Label) {
		f.failed = cmp.Or(f.failed, f.spent())
	}
}

// forget drops the differences that start from a value which may not be valid, and so gives their time back. It returns the others.
func (f *findings) forget(trust prog.Trust) (kept []*results.Difference) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, function := range f.API.Functions {
		if d := f.differences[function]; d != nil && trust.Doubts(d.Program) {
			delete(f.differences, function)
			delete(f.grave, function)
			delete(f.attempts, attempt{function, d.Kind.IsMinor()})
			f.failed = 0
		} else if d != nil {
			kept = append(kept, d)
		}
	}
	return kept
}
