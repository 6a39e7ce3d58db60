package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// The package's own tests are run with counters, each of which prints a mark when it is first reached. Only
// a run in which no test fails is evidence, since tests in parallel print into each other's output.
// The counters could make a test fail, so the runs that blame the new side have none.

// wholePackage stands for a failure that belongs to no test, as of a build or of TestMain.
const wholePackage = "(package)"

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

// A suite is what became of a package's tests on one side.
type suite struct {
	// passed has each test that began and was not skipped, by its full name. said is what each printed, and ran its marks.
	passed map[string]bool
	said   map[string]*child.Tail
	ran    map[string][]hit
	// finished is set if the testing package has had the last word.
	finished bool
	// took is the time of the last that passed.
	took time.Duration
	// events counts the start of the process, and the beginnings and the ends of tests. open has that count for each test that is running.
	events int
	open   map[string]int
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

func newSuite() *suite {
	return &suite{passed: map[string]bool{}, said: map[string]*child.Tail{}, ran: map[string][]hit{}, open: map[string]int{}}
}

// run returns the top-level test that ended the process, if one did. The process is stopped once no test has begun or ended for some time.
func (s *suite) run(ctx context.Context, pkg *project.Package, extra build.Extra, patience time.Duration) (fatal string, hung bool) {
	limited, stop := context.WithCancel(ctx)
	defer stop()
	watchdog := time.AfterFunc(24*time.Hour, stop) // a build may take as long as it needs
	defer watchdog.Stop()
	last := ""
	clear(s.open)
	extra.Flags = append(extra.Flags, "-json", "-vet=off", "-count=1", host.NoCover)
	err := pkg.Side.RunTests(limited, pkg.Package, extra, &child.Lines{Read: func(line string) {
		events := s.events
		if last = cmp.Or(s.read(line), last); s.events > events && patience > 0 {
			watchdog.Reset(patience)
		}
	}})
	if hung = limited.Err() != nil && ctx.Err() == nil; hung && len(s.open) > 0 { // the latest may have ended
		last = slices.MaxFunc(slices.Collect(maps.Keys(s.open)), func(a, b string) int { return s.open[a] - s.open[b] })
	}
	if err == nil || s.finished || last == "" || hung && len(s.open) == 0 {
		s.passed[wholePackage] = err == nil || s.failing() != nil
		return "", false
	}
	return topLevel(last), hung
}

func topLevel(test string) string { return strings.Split(test, "/")[0] }

// read takes an event of go test, and returns the test that has begun or failed with it.
func (s *suite) read(line string) (test string) {
	var e struct {
		Action, Test, Output string
		Elapsed              float64
	}
	if json.Unmarshal([]byte(line), &e) != nil {
		e.Output = line + "\n"
	}
	name := cmp.Or(e.Test, wholePackage)
	s.finished = s.finished || e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n")
	if found := mark.FindStringSubmatch(e.Output); found != nil {
		counter, _ := strconv.Atoi(found[2])
		s.ran[name] = append(s.ran[name], hit{found[1], counter})
		e.Output = strings.TrimSuffix(e.Output, found[0])
	}
	if e.Test != "" && e.Action != "output" || e.Action == "start" {
		s.events++
		delete(s.open, name)
	}
	if e.Action == "run" || e.Action == "cont" {
		s.open[name] = s.events
	}
	switch {
	case e.Test == "" || e.Action == "output":
		if s.said[name] = cmp.Or(s.said[name], &child.Tail{}); !routineOutput.MatchString(e.Output) {
			s.said[name].Write([]byte(e.Output))
		}
	case e.Action == "run" || e.Action == "cont" || e.Action == "fail":
		s.passed[name] = false // unless it ends otherwise
		return name
	case e.Action == "pass":
		s.passed[name] = true
		s.took = time.Duration(e.Elapsed * float64(time.Second))
		delete(s.said, name)
	case e.Action == "skip":
		delete(s.passed, name)
	}
	return ""
}

// failing leaves out a test that fails only because one below it does.
func (s *suite) failing() (names []string) {
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(s.passed)), func(name string) bool { return s.passed[name] })
	for _, name := range all {
		if !slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			names = append(names, name)
		}
	}
	return names
}

func (s *suite) fails(name string) bool {
	passed, began := s.passed[name]
	return began && !passed
}

// A tester runs those of one package. failed has the top-level ones that have failed on either side.
type tester struct {
	*session
	project.Twin
	failed []string
	// hung are those that were silent for too long. They are run only alone.
	hung []string
}

// test runs them on the new side. Those that fail are run on the old side, and again on the new.
func (s *session) test(ctx context.Context, twin project.Twin) *tester {
	t := &tester{session: s, Twin: twin}
	first, old := t.cover(ctx, t.New, change.New), &suite{}
	if first.fails(wholePackage) {
		first = t.runSuite(ctx, t.New, nil)
	}
	if !first.finished && first.failing() == nil && len(t.New.TestGoFiles)+len(t.New.XTestGoFiles) > 0 {
		s.Verification.Tests = append(s.Verification.Tests, record.TestResult{Package: t.Path, Name: "TestMain", Outcome: record.RunsNothing})
	}
	if first.failing() != nil && t.Old != nil {
		old = t.runSuite(ctx, t.Old, nil)
	}
	// A test may fail only after others, so all run again. It has to fail every time.
	steady := slices.DeleteFunc(first.failing(), func(name string) bool { return old.fails(name) || old.fails(wholePackage) })
	for again := 0; again < 2 && len(steady) > 0; again++ {
		rerun := t.runSuite(ctx, t.New, nil)
		steady = slices.DeleteFunc(steady, func(name string) bool { return !rerun.fails(name) })
	}
	for _, name := range first.failing() {
		r := record.TestResult{Package: t.Path, Name: name, Outcome: record.Flaky}
		r.Output, _ = child.Excerpt(cmp.Or(first.said[name], &child.Tail{}).String())
		if slices.Contains(steady, name) {
			r.Outcome = record.NewlyFails
		} else if old.fails(name) || old.fails(wholePackage) {
			r.Outcome = record.AlwaysFails
		}
		s.Verification.Tests = append(s.Verification.Tests, r)
	}
	for _, name := range slices.Concat(first.failing(), old.failing()) {
		t.failed = append(t.failed, topLevel(name))
	}
	for name, passed := range first.passed {
		if passed && name != wholePackage && name == topLevel(name) {
			s.Passed++
		}
	}
	for _, name := range t.hung {
		t.judgeHang(ctx, name)
	}
	return t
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

// cover gives the account what the tests run, if none of them fails.
func (t *tester) cover(ctx context.Context, pkg *project.Package, which change.Side) *suite {
	side := readSide(pkg, which, true)
	firsts := map[string]int{}
	counter := func(i int, _ ast.Decl, _ []ast.Stmt) string { return fmt.Sprintf("petriHit(%d);", i) }
	declare := func(first, size int) string {
		file := side.blocks[first].statements[0].File
		firsts[fmt.Sprintf("%x", file)] = first
		return fmt.Sprintf(testCounters, size, file)
	}
	s := t.runSuite(ctx, pkg, side.addCounters(counter, declare), t.failed...)
	if s.failing() != nil || len(s.passed) < 2 { // one is the whole package
		return s
	}
	for name := range s.passed {
		for _, h := range s.ran[name] {
			if first, known := firsts[h.file]; known && first+h.counter < len(side.blocks) {
				t.credit(side.blocks[first+h.counter].statements)
			}
		}
		if which == change.New && name == topLevel(name) {
			t.account.RanTest(pkg.Package, name)
		}
	}
	return s
}

// coverTheRest runs the tests again if that could check more: without those that fail, and on the old side for what was deleted.
func (t *tester) coverTheRest(ctx context.Context) {
	if t.failed != nil && len(t.account.Unchecked()) > 0 {
		t.cover(ctx, t.New, change.New)
	}
	if t.Old != nil && t.change.Needs(change.Old) && len(t.account.Unchecked()) > 0 {
		t.cover(ctx, t.Old, change.Old)
	}
}
