package verify

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// The package's own tests are run with counters, each of which prints a mark when it is first reached. Only
// a run in which no test fails is evidence, since tests in parallel print into each other's output.
// The counters could make a test fail, so the runs that blame the new side have none.

const testCounters = `

var petriHits [%d]bool

//go:norace
func petriHit(i int) {
	if !petriHits[i] {
		petriHits[i] = true
		println("\x01petri ran %x", i)
	}
}
`

var (
	mark          = lazy.Compile("\x01petri ran (\\w+) (\\d+)\n")
	routineOutput = lazy.Compile(`^\s*(=== |--- |FAIL\b|PASS\b|ok\s|exit status)`)
)

// A hit is a counter of the package that has some file, whose name is in hex. So the counted form of a package
// is the same whichever tests import it, and go compiles it once.
type hit struct {
	file    string
	counter int
}

// A tester runs those of one package. failed has the top-level ones that have failed on either side.
type tester struct {
	*session
	project.Twin
	failed []string
	// weight is that of its share of the budget.
	weight int
	// hung are those that were silent for too long. They are run only alone.
	hung []string
	// first is the run with which it begins.
	first countedRun
}

// testAll begins the tests of as many packages at once as go test would.
func (s *session) testAll(ctx context.Context, twins []project.Twin) (testers []*tester) {
	var runs errgroup.Group
	runs.SetLimit(s.Cores)
	for i, twin := range twins {
		t := &tester{session: s, Twin: twin, weight: s.weightOf(twin)}
		testers = append(testers, t)
		runs.Go(func() error {
			s.Progress(race.Progress{Phase: "running the tests", Done: i, Total: len(twins), Detail: t.Path})
			t.first = t.runCounted(ctx, t.New, change.New)
			return nil
		})
	}
	runs.Wait()
	for _, t := range testers {
		t.judge(ctx)
	}
	return testers
}

// judge takes the first run. Tests that failed in it are run on the old side, and again on the new, with nothing beside them.
func (t *tester) judge(ctx context.Context) {
	t.creditRun(t.first)
	first, old := t.first.suite, &suite{}
	if first.fails(record.WholePackage) {
		first = t.runSuite(ctx, t.New, nil)
	}
	if !first.finished && first.failing() == nil && len(t.New.TestGoFiles)+len(t.New.XTestGoFiles) > 0 {
		t.Verification.Tests = append(t.Verification.Tests, record.TestResult{Package: t.Path, Name: "TestMain", Outcome: record.RunsNothing})
	}
	if first.failing() != nil && t.Old != nil {
		old = t.runSuite(ctx, t.Old, nil)
	}
	// A test may fail only after others, so all run again. It has to fail every time.
	steady := slices.DeleteFunc(first.failing(), func(name string) bool { return old.fails(name) || old.fails(record.WholePackage) })
	for again := 0; again < 2 && len(steady) > 0; again++ {
		rerun := t.runSuite(ctx, t.New, nil)
		steady = slices.DeleteFunc(steady, func(name string) bool { return !rerun.fails(name) })
	}
	for _, name := range first.failing() {
		r := record.TestResult{Package: t.Path, Name: name, Outcome: record.Flaky}
		r.Output, _ = child.Excerpt(cmp.Or(first.said[name], &child.Tail{}).String())
		if slices.Contains(steady, name) {
			r.Outcome = record.NewlyFails
		} else if old.fails(name) || old.fails(record.WholePackage) {
			r.Outcome = record.AlwaysFails
		}
		t.Verification.Tests = append(t.Verification.Tests, r)
	}
	for _, name := range slices.Concat(first.failing(), old.failing()) {
		t.failed = append(t.failed, topLevel(name))
	}
	for name, passed := range first.passed {
		if passed && name != record.WholePackage && name == topLevel(name) {
			t.Passed++
		}
	}
	for _, name := range t.hung {
		t.judgeHang(ctx, name)
	}
}

// judgeHang gives a test that was silent for too long the more time, the more it takes on the old side.
func (t *tester) judgeHang(ctx context.Context, name string) {
	alone := func(pkg *project.Package, patience time.Duration) (s *suite, hung bool) {
		s = newSuite()
		_, hung = s.run(ctx, pkg, build.Extra{Flags: []string{"-run=^" + name + "$"}}, patience)
		return s, hung
	}
	const slowestOld, slowestNew = 4, 5 // times the timeout, and times the old side's time
	r := record.TestResult{Package: t.Path, Name: name, Outcome: record.TooSlow, Output: fmt.Sprintf("it is silent for over %s; --timeout gives it more", t.Timeout)}
	if t.Old != nil {
		if old, _ := alone(t.Old, slowestOld*t.Timeout); old.passed[name] {
			new, hung := alone(t.New, max(t.Timeout/2, slowestNew*old.took))
			if new.passed[name] {
				t.Passed++
				return
			}
			if r.Outcome = record.NewlyFails; hung {
				r.Output = "it does not end"
			}
		}
	}
	t.Verification.Tests = append(t.Verification.Tests, r)
}

// A countedRun is one of a package's tests on a side that has counters. firsts has the place among its blocks of each package's first.
type countedRun struct {
	*suite
	side   *side
	firsts map[string]int
}

func (t *tester) runCounted(ctx context.Context, pkg *project.Package, which change.Side) countedRun {
	r := countedRun{side: readSide(pkg, which, true), firsts: map[string]int{}}
	counter := func(i int, _ sourceFile, _ ast.Decl, _ []ast.Stmt) string { return fmt.Sprintf("petriHit(%d);", i) }
	declare := func(first, size int) string {
		file := r.side.blocks[first].statements[0].File
		r.firsts[fmt.Sprintf("%x", file)] = first
		return fmt.Sprintf(testCounters, size, file)
	}
	r.suite = t.runSuite(ctx, pkg, r.side.addCounters(counter, declare), t.failed...)
	r.side.packages = nil // hundreds of packages may each have parsed the whole module
	return r
}

// creditRun gives the account what the tests ran, if none of them failed.
func (t *tester) creditRun(r countedRun) {
	if r.failing() != nil || len(r.passed) < 2 { // one is the whole package
		return
	}
	for name := range r.passed {
		for _, h := range r.ran[name] {
			if first, known := r.firsts[h.file]; known && first+h.counter < len(r.side.blocks) {
				t.credit(r.side.blocks[first+h.counter].statements)
			}
		}
		if r.side.which == change.New && name == topLevel(name) {
			t.account.RanTest(r.side.Package, name)
		}
	}
}

// coverTheRest runs tests again if that could check more: without those that fail, and on the old side for what was deleted.
// The second is only for the packages that are nearest the change.
func (s *session) coverTheRest(ctx context.Context, testers []*tester) {
	const mostOnOldSide = 8
	slices.SortStableFunc(testers, func(a, b *tester) int { return b.weight - a.weight })
	for i, t := range testers {
		if t.failed != nil && s.account.Awaits(change.New) {
			t.creditRun(t.runCounted(ctx, t.New, change.New))
		}
		isNear := i < mostOnOldSide || t.weight == holdsWeight
		if t.Old != nil && isNear && s.account.Awaits(change.Old) {
			t.creditRun(t.runCounted(ctx, t.Old, change.Old))
		}
	}
}

// runSuite leaves out some top-level tests. One that ends the process, or that hangs,
// hides those after it, so they are run again without it.
func (t *tester) runSuite(ctx context.Context, pkg *project.Package, counted map[string][]byte, skip ...string) *suite {
	s := newSuite()
	skip = slices.Concat(skip, t.hung)
	for range 4 {
		extra := build.Extra{Files: counted}
		if skip != nil {
			extra.Flags = []string{"-skip=^(" + strings.Join(skip, "|") + ")$"}
		}
		fatal, hung := s.run(ctx, pkg, extra, t.Timeout)
		if fatal == "" {
			break
		}
		skip = append(skip, fatal)
		if hung {
			t.hung = append(t.hung, fatal)
			maps.DeleteFunc(s.passed, func(name string, _ bool) bool { return topLevel(name) == fatal })
		}
	}
	return s
}
