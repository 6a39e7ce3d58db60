package search

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
)

// What the searchers share: the differences so far, who is looking into which, and when it is time to stop.

type findings struct {
	*Search
	start  time.Time
	before time.Duration
	corpus *corpus

	mu          sync.Mutex
	differences map[*prog.Function]*results.Difference
	// grave has the functions whose differences are.
	grave map[*prog.Function]bool
	// attempts counts the triages of each kind, and busy are those under way. failed is the time spent when the run first had a reason to fail.
	attempts map[attempt]int
	busy     []attempt
	failed   time.Duration
	capped   bool
	// advancedAt is the time spent when the corpus last advanced.
	advancedAt time.Duration
	// minorTriages counts those of minor mismatches. longShots is the time that has gone into all such.
	minorTriages int
	longShots    time.Duration
}

func newFindings(s *Search) *findings {
	return &findings{
		Search: s, start: time.Now(), before: s.Spent(), corpus: newCorpus(s.Heat),
		differences: map[*prog.Function]*results.Difference{}, grave: map[*prog.Function]bool{}, attempts: map[attempt]int{},
	}
}

type attempt struct {
	function *prog.Function
	minor    bool
}

// Each finding takes time to minimize and prove, and a reader mends the first few before looking again.
const mostFindings, mostAttempts, mostMinorFindings, mostMinorAttempts = 12, 6, 4, 2

// mostMinorTriages is for all functions together, since an API may have hundreds that differ in the same small way.
const mostMinorTriages = 24

// longShotsOneIn is their part of the search's time.
const longShotsOneIn = 10

func (f *findings) isOver(programs int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.corpus.hasAdvanced() {
		f.advancedAt = f.spent()
	}
	return f.MostPrograms > 0 && programs >= f.MostPrograms || f.isLate()
}

// isLate reports whether the time is up. Once the run has failed, only a little more is spent on other differences.
func (f *findings) isLate() bool {
	end := min(f.Budget, max(f.Least, 2*f.advancedAt))
	if f.failed > 0 {
		end = min(end, f.failed+f.Least/5)
	}
	return f.MostPrograms == 0 && f.spent() > end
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
	if m.Kind.IsLongShot() && f.MostPrograms == 0 && f.longShots > f.spent()*time.Duration(f.Searchers)/longShotsOneIn { // it will turn up again
		return false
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
func (f *findings) settle(claimed results.Mismatch, d *results.Difference, took time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if claimed.Kind.IsLongShot() {
		f.longShots += took
	}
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
