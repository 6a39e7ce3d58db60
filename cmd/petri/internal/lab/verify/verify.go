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
//	search   which programs are worth trying
//	oracle   what counts as a finding, with a package for each question
//
// This package leads them: it runs the package's own tests, puts in the counters, and proves each finding.
package verify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Request says how to look for differences.
type Request struct {
	// Budget is the search's time in each package, on so many Cores.
	Budget time.Duration
	Cores  int
	Seed   uint64
	// MostPrograms, if it is set, ends each core's search in place of the Budget.
	MostPrograms int64
	// Func, unless it is nil, chooses the functions. Pairs are of an old and a new one.
	Func  *regexp.Regexp
	Pairs [][]string
	// Tests runs the packages' own. Strict also finds out which changed lines those run.
	Tests, Strict bool
	// Unconfined makes calls where there can be no wall.
	Unconfined bool
	Policy     policy.Policy
	// Out is the folder for written tests, or "" for a new one.
	Out      string
	Scratch  *disk.Scratch
	Progress func(race.Progress)
}

// Run compares the two sides of each package. There is a result after an error too.
func (r *Request) Run(ctx context.Context, twins []gotest.Twin) (*record.Verification, error) {
	v := record.NewVerification(r.Seed)
	walls, err := r.walls()
	for i := 0; i < len(twins) && err == nil; i++ {
		err = r.verify(ctx, twins[i], walls, v)
	}
	v.Conclude()
	return v, err
}

// walls are the settings under which workers and written tests confine themselves.
type walls struct{ worker, test []string }

// The memory that a worker may take, and that of a written test, which is meant to be run by hand too.
const workerMemory, testMemory = 1 << 30, 8 << 30

func (r *Request) walls() (walls, error) {
	if runtime.GOOS == "windows" {
		return walls{}, errors.New("a search needs Linux or macOS")
	}
	forWorkers, err := host.Wall(workerMemory)
	forTests, _ := host.Wall(testMemory)
	switch {
	case r.Unconfined:
		return walls{}, nil
	case err != nil:
		return walls{}, fmt.Errorf("%w, so made-up arguments could reach your files or the network; "+
			"--unconfined makes the calls anyway", err)
	}
	return walls{[]string{forWorkers}, []string{forTests}}, nil
}

func (r *Request) verify(ctx context.Context, t gotest.Twin, walls walls, v *record.Verification) error {
	if r.Tests && t.Packages[prog.New] != nil && t.TestsReached {
		r.Progress(race.Progress{Phase: "running the package's tests", Detail: t.Path})
		v.Tests = append(v.Tests, ownTests(ctx, t)...)
	}
	if !t.Reached || ctx.Err() != nil {
		v.Identical = human.Union(v.Identical, t.Path)
		return ctx.Err()
	}
	if reason := whyNoAPI(t); reason != "" {
		isNew := t.Packages[prog.Old] == nil
		v.Skipped = append(v.Skipped, record.SkippedFunction{Package: t.Path, Function: wholePackage, Reason: reason, LeadsToChange: true})
		v.Changed = v.Changed || !isNew
		return nil
	}
	v.Changed = true
	v.Packages = human.Union(v.Packages, t.Path)
	pairs := r.Pairs
	if pairs == nil {
		pairs = [][]string{nil}
	}
	for _, named := range pairs {
		c := &comparison{Request: r, Twin: t, named: named, walls: walls}
		r.Progress(race.Progress{Phase: "building the workers", Detail: t.Path})
		err := c.prepare(ctx)
		if err != nil {
			return err
		}
		r.Progress(race.Progress{Phase: "searching for differences", Detail: t.Path})
		err = c.search(ctx, v)
		if err != nil {
			return err
		}
	}
	if r.Strict && r.Tests && len(v.Unreached) > 0 {
		markTested(ctx, t, v.Unreached, r.Scratch.Dir)
	}
	return ctx.Err()
}

// gateBudget is the time of the search by which a gate checks a gain, in all its packages together.
const gateBudget = 4 * time.Second

// CheckGains is a gate's sequel. It makes a short search in the packages in which a row has improved.
func CheckGains(s *gotest.Subject, cores int) experiment.Sequel {
	return func(ctx context.Context, e race.Entry, c gate.Comparison) {
		improved := c.ImprovedPackages()
		twins := slices.DeleteFunc(gotest.Twins(s.Project), func(t gotest.Twin) bool { return !improved[t.Path] })
		if len(twins) == 0 {
			return
		}
		r := &Request{
			Budget: max(gateBudget/time.Duration(len(twins)), time.Second), Cores: cores, Seed: e.Newest().Setup.Seed, Policy: *e.Policy,
			Out: e.Out, Scratch: e.Scratch, Progress: s.Progress,
		}
		v, err := r.Run(ctx, twins)
		if err != nil {
			v.Failure = human.Shorten(human.FirstLine(err.Error()), 300)
		}
		e.Newest().Verification = v
	}
}
