// Package verify asks whether two sides of any Go package give the same results, with no
// harness from the user.
//
// A test is data: a short program of calls to the exported API. Each side is linked with one
// interpreter, the worker, which runs programs by reflection behind a wall and says what a
// caller could see. A search sends both workers the same programs, and is steered by counters
// toward the lines that changed. What differs is confirmed, minimized, and written down as a
// plain Go test.
//
//	prog     the API that both sides have; making, mutating, minimizing and printing programs
//	worker   the interpreter; worker/host builds, confines and drives it
//	extras   what a worker needs from other packages
//	search   which programs are worth trying
//	oracle   what counts as a finding, with a package for each question
//
// This package leads them: it runs the package's own tests, puts in the counters, and proves each finding.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Request says how to look for differences.
type Request struct {
	// Budget is the search's CPU time on each of so many Cores, in all packages together. 0 is the usual one.
	// A search that has stopped advancing ends after its share of Least, if that is set.
	Budget, Least time.Duration
	Cores         int
	Seed          uint64
	// MostPrograms, if it is set, ends each core's search in place of the Budget.
	MostPrograms int64
	// Func, unless it is nil, chooses the functions. Pairs are of an old and a new one.
	Func  *regexp.Regexp
	Pairs [][]string
	// Tests runs the packages' own, each of which may be silent for Timeout. Races looks for new data races.
	Tests, Races bool
	Timeout      time.Duration
	// Climb, unless it is 0, is the time in which to look for dear programs too. Costs then has what was found.
	Climb time.Duration
	Costs Costs
	// Unconfined makes calls where there can be no wall.
	Unconfined bool
	Policy     policy.Policy
	// Out is the folder for written tests, or "" for a new one.
	Out      string
	Scratch  *disk.Scratch
	Progress func(race.Progress)

	// only, unless it is nil, has the packages to look at.
	only map[string]bool
}

// A session is the work on one change. Whatever fails in it gives the account its reason, and the rest goes on.
type session struct {
	*Request
	*record.Verification
	change *change.Change
	// account has all the evidence, and calls only that of the search.
	account, calls *change.Account
	// met is set once a changed function has any evidence, and blocked if something that may lead to one could not be compared.
	met, blocked bool
	walls        walls
	// searched is the CPU time that each core has spent on that.
	searched time.Duration
	// proved is set once the wall has been. unraced are the packages in which races could not be looked for.
	proved  bool
	unraced []record.Unchecked
}

// Run sets the new side against the old, each variant against the base, or else the Pairs against each other.
// There is a result after an error too.
func (r *Request) Run(ctx context.Context, p *project.Project) (v *record.Verification, err error) {
	if r.Budget == 0 {
		r.Budget, r.Least = usualBudget, usualLeast
	}
	r.Least = cmp.Or(r.Least, r.Budget)
	v = record.NewVerification(r.Seed)
	tree := func(s *project.Side) change.Tree {
		t := change.Tree{Source: s.Source}
		for _, twin := range p.Twins(s, s) {
			t.Listed = append(t.Listed, twin.New.Package)
		}
		return t
	}
	switch {
	case p.Change != nil:
		err = r.compare(ctx, v, p.Change, p.Twins(p.Old, p.New), true)
	case r.Pairs != nil:
		err = r.compare(ctx, v, change.Whole(tree(p.New), slices.Concat(r.Pairs...)), p.Twins(p.New, p.New), false)
	}
	for i := 0; i < len(p.With) && err == nil; i++ {
		err = r.compare(ctx, v, change.Across(tree(p.New), tree(p.Sides[i+1])), p.Twins(p.New, p.Sides[i+1]), false)
	}
	v.Conclude()
	return v, err
}

// compare passes over what the change cannot reach, if that is one of the source.
func (r *Request) compare(ctx context.Context, v *record.Verification, c *change.Change, twins []project.Twin, ofSource bool) (err error) {
	s := &session{Request: r, Verification: v, change: c, account: c.Account(record.Results), calls: c.Account(record.Results), walls: r.walls()}
	parts := c.Parts() // before a test can write to any file
	var tested, searched []project.Twin
	for _, t := range twins {
		both := ofSource && t.Old != nil && t.New != nil
		reached := !both || c.Reaches(t.Old.Package, t.New.Package)
		if reached && r.Tests && t.New != nil {
			tested = append(tested, t)
		}
		switch {
		case r.only != nil && !r.only[t.Path]:
			s.account.ExcuseAll("results are compared only where a row has improved; --verify compares them all")
		case !reached || both && c.EditOf(t.Old.WithoutTests(), t.New.WithoutTests()).Identical:
			v.Identical = human.Union(v.Identical, t.Path)
		default:
			searched = append(searched, t)
		}
	}
	testers := s.testAll(ctx, tested)
	err = s.searchAll(ctx, searched)
	s.coverTheRest(ctx, testers)
	left := s.account.Unchecked()
	v.Unchecked = append(append(v.Unchecked, left...), s.unraced...)
	v.NoteUnreached(s.calls.NotRun(), s.account.NotRun())
	// A change that no call ran has been compared if none could: it may be dead code, or a constant.
	hasNoParts := len(parts) == 0 && (ofSource || v.Calls > 0)
	v.Compared = v.Compared || s.met || len(left) < len(parts) || hasNoParts || !s.blocked
	return err
}

// credit takes the statements that a passing test or a compared call has run.
func (s *session) credit(statements []change.Statement) {
	s.account.Ran(statements...)
	s.met = s.met || s.change.Meets(statements)
}

// searchPackage returns only an error in what was asked for.
func (s *session) searchPackage(ctx context.Context, t project.Twin, budget time.Duration) error {
	pairs := s.Pairs
	if pairs == nil {
		pairs = [][]string{nil}
	}
	for _, named := range pairs {
		c := &comparison{session: s, Twin: t, named: named, budget: budget / time.Duration(len(pairs))}
		err := c.run(ctx)
		if err == nil {
			continue
		}
		if errors.Is(err, errPair) {
			return err
		}
		reason := gist(err)
		s.Skipped = append(s.Skipped, record.SkippedFunction{Package: t.Path, Function: record.WholePackage, Reason: reason, LeadsToChange: true})
		s.blocked = s.blocked || t.Old != nil
		if t.New != nil {
			s.account.Excuse(t.New.Package, "", "no test runs all of it, and no call was made: "+reason)
		}
	}
	return nil
}

// gist is an error in one line. go starts its complaints with the names of packages.
func gist(err error) string {
	return human.Shorten(human.FirstLine(packageLine.ReplaceAllString(err.Error(), "")), 300)
}

var packageLine = lazy.Compile(`# \S+( \[\S+\])?\n`)

// walls are the settings under which workers and written tests confine themselves, or else why there are none.
type walls struct {
	worker, test []string
	err          error
}

// The memory that a worker may take, and that of a written test, which is meant to be run by hand too, or of the race detector.
const workerMemory, testMemory = 1 << 30, 8 << 30

// wall is a variable so that a test can take it away.
var wall = host.Wall

func (r *Request) walls() walls {
	forWorkers, err := wall(workerMemory)
	forTests, _ := wall(testMemory)
	switch {
	case runtime.GOOS == "windows":
		return walls{err: errors.New("a search needs Linux or macOS")}
	case r.Unconfined:
		return walls{}
	case err != nil:
		return walls{err: refusal(err)}
	}
	return walls{worker: []string{forWorkers}, test: []string{forTests}}
}

func refusal(noWall error) error {
	return fmt.Errorf("%w, so made-up arguments could reach your files or the network; --unconfined makes the calls anyway", noWall)
}

// gateBudget is the time of the search by which a gate checks a gain, in all its packages together.
const gateBudget = 4 * time.Second

// CheckGains makes a short search in the packages in which a gate's row has improved. It is nil if none has.
func CheckGains(ctx context.Context, p *project.Project, e race.Entry, c gate.Comparison, cores int) *record.Verification {
	r := &Request{Budget: gateBudget, Cores: cores, Seed: e.Seed, Policy: *e.Policy, Out: e.Out, Scratch: e.Scratch, Progress: e.Progress}
	if r.only = c.ImprovedPackages(); len(r.only) == 0 {
		return nil
	}
	v, err := r.Run(ctx, p)
	if err != nil {
		v.Failure = gist(err)
	}
	return v
}
