package verify

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A hunt is the search of one package, which its searchers share.
type hunt struct {
	api       *api
	aim       *aim
	seeds     *seeds
	launchers [2]launcher
	// targets are the functions that programs are made around, and likely those whose code seems to lead to the change.
	targets, likely []*function
	isTarget        map[*function]bool
	// wanted says whether a function's differences are asked for, and accepted whether they are known.
	wanted, accepted func(name string) bool
	// mostPrograms, if it is set, ends each searcher in place of the clock.
	mostPrograms int64

	mu     sync.Mutex
	budget time.Duration
	start  time.Time
	// findings has one for each function at most. hearings counts the mismatches of each that were examined.
	findings map[*function]*finding
	hearings map[hearing]int
	inCourt  map[hearing]bool
}

type hearing struct {
	*function
	minor bool
}

// Each finding takes time to shrink and prove, and a reader mends the first few before looking again.
const mostFindings, mostMinorFindings = 12, 4

func (h *hunt) run(ctx context.Context, seed uint64, searchers int) (tally, error) {
	h.findings, h.hearings, h.inCourt = map[*function]*finding{}, map[hearing]int{}, map[hearing]bool{}
	h.start = time.Now()
	all := make([]*searcher, searchers)
	group, ctx := errgroup.WithContext(ctx)
	for i := range all {
		all[i] = h.newSearcher(seed, uint64(i))
		group.Go(func() error { return all[i].search(ctx) })
	}
	err := group.Wait()
	total := newTally()
	for _, s := range all {
		total.add(s.tally)
		for f := range s.distrusted {
			h.api.skipped[f.name] = "its values make the old side fault, so it seems to have preconditions"
		}
		s.forgetDistrusted()
	}
	return total, err
}

// isLate reports whether the time is up. Once the run has failed, only a little more is spent on other differences.
func (h *hunt) isLate() bool {
	for _, f := range h.findings {
		if !f.kind.isMinor() && !h.accepted(f.blamed.name) && time.Since(f.made) > h.budget/5 {
			return true
		}
	}
	return time.Since(h.start) > h.budget
}

func (h *hunt) isOver(programs int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mostPrograms > 0 {
		return programs >= h.mostPrograms
	}
	return h.isLate()
}

// isExplained reports whether a function is known to differ.
func (h *hunt) isExplained(f *function) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.findings[f] != nil && !h.findings[f].kind.isMinor()
}

// isNews reports whether a mismatch is worth examining.
func (h *hunt) isNews(m mismatch) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.hasRoomFor(m)
}

func (h *hunt) hasRoomFor(m mismatch) bool {
	key := hearing{m.blamed, m.kind.isMinor()}
	mostHearings, room := 6, mostFindings
	if key.minor {
		mostHearings, room = 2, mostMinorFindings
	}
	for f, known := range h.findings {
		if known.kind.isMinor() == key.minor && (key.minor || !h.accepted(f.name)) {
			room--
		}
	}
	known := h.findings[m.blamed]
	open := known == nil || known.kind.isMinor() && !key.minor
	late := h.mostPrograms == 0 && h.isLate()
	return open && room > 0 && !late && h.wanted(m.blamed.name) && !h.inCourt[key] && h.hearings[key] < mostHearings
}

// claim keeps other searchers from examining the same thing, until settle.
func (h *hunt) claim(m mismatch) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.hasRoomFor(m) {
		return false
	}
	key := hearing{m.blamed, m.kind.isMinor()}
	h.inCourt[key] = true
	h.hearings[key]++
	return true
}

// settle takes a finding, or nil.
func (h *hunt) settle(m mismatch, f *finding) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.inCourt, hearing{m.blamed, m.kind.isMinor()})
	if f == nil || !h.wanted(f.blamed.name) {
		return
	}
	if known := h.findings[f.blamed]; known == nil || known.kind.isMinor() {
		f.made = time.Now()
		h.findings[f.blamed] = f
	}
}

// likeliestFirst puts before the others a function that was itself changed, and then short programs.
func (h *hunt) likeliestFirst() []*finding {
	rank := func(f *finding) []int {
		r := []int{0, 1, len(f.program), len(worker.Request{Programs: []worker.Program{f.program}}.Append(nil))}
		if f.kind.isMinor() {
			r[0] = 1
		}
		if h.aim.changed[plainName(f.blamed.name)] {
			r[1] = 0
		}
		return r
	}
	return slices.SortedFunc(maps.Values(h.findings), func(a, b *finding) int {
		return cmp.Or(slices.Compare(rank(a), rank(b)), strings.Compare(a.blamed.name, b.blamed.name))
	})
}

var typeArguments = regexp.MustCompile(`\[.*\]`)

// plainName is a function's name as its declaration has it.
func plainName(name string) string { return typeArguments.ReplaceAllString(name, "") }
