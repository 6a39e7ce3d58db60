package results

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A false alarm costs more trust than a miss. Most raw mismatches are chance, time, the order
// of a map, or workers whose package variables have drifted apart. So a mismatch has to pass
// three tests of rising cost: the old side repeats itself in the running worker; both sides
// repeat themselves in fresh processes; and the old side repeats itself hundreds of times, before
// and after the program is made small.

// A Difference is a mismatch in a program, with the runs that show it.
type Difference struct {
	Mismatch
	Program worker.Program
	Runs    [2]host.Run
	// Hidden are the fields that were not looked at. Sometimes is set if the new side does not always differ.
	Hidden    []string
	Sometimes bool
}

// A Triage tells true differences from the rest.
type Triage struct {
	API *prog.API
	// Old is the worker that met the mismatch, and Fresh start others. Limit is the CPU time that the new side had.
	Old   host.Runner
	Fresh [2]func() host.Runner
	Limit time.Duration

	// workers have run nothing but the programs of one triage. Its first error ends all its work.
	workers [2]host.Runner
	// sometimes gives the new side many runs in which to differ.
	sometimes bool
	// varies is set once the old side has done otherwise in another process.
	varies bool
	err    error
}

// ErrUnsteady is for a mismatch in what the old side does not repeat itself.
var ErrUnsteady = errors.New("the old side does not always repeat itself")

// patientLimit is the CPU time after which a program that took a moment on the old side has hung.
const patientLimit = time.Second

// Screen is the first test, which is cheap.
func (t *Triage) Screen(ctx context.Context, d Difference) (passed bool, err error) {
	if d.Runs[prog.New].Death != host.Alive && d.Runs[prog.Old].Took() > t.Limit/16 {
		return false, nil // the old side was not far from the limit itself
	}
	old, err := host.Ask(ctx, t.Old, d.Program, t.Limit)
	steps := old.Steps[:min(d.step+1, len(old.Steps))]
	givenStale := slices.ContainsFunc(steps, func(o worker.Outcome) bool { return o.GivenStale })
	if err != nil || givenStale || d.Kind == changedLater && d.step < len(steps) && steps[d.step].GaveStale {
		return false, err
	}
	err = t.repeatOld(ctx, d, 12)
	return err == nil, err
}

// Confirm is the other two. It returns the difference in its smallest form, or nil. That may need what some recent programs left behind.
func (t *Triage) Confirm(ctx context.Context, raw Difference, recent []worker.Program) (*Difference, error) {
	for side := range t.workers {
		t.workers[side] = t.Fresh[side]()
		defer t.workers[side].Stop()
	}
	if raw.Runs[prog.New].Death == host.Alive && !raw.Kind.IsMinor() {
		again, _ := t.workers[prog.New].Run(ctx, worker.Request{Programs: slices.Repeat([]worker.Program{raw.Program}, manyRuns), Limit: t.Limit})
		t.sometimes = slices.ContainsFunc(again, func(r host.Run) bool { return r.Death == host.Alive && !raw.repeats(again[0], r) })
	}
	d := t.reproduce(ctx, raw.Program, raw.Mismatch)
	if d == nil && raw.Kind != newHang && !t.varies {
		d = t.reproduce(ctx, slices.Concat(recent...), raw.Mismatch)
	}
	if d == nil && t.varies {
		return nil, cmp.Or(t.err, ErrUnsteady)
	} else if d == nil {
		return nil, t.err
	}
	// Minimizing is dear, and would be lost on a program that depends on chance, or on what earlier ones have left in the package.
	if err := t.repeatOld(ctx, *d, d.repeatsNeeded()); err != nil {
		return nil, err
	}
	d = cmp.Or(t.minimize(ctx, d, false), d)
	if err := cmp.Or(t.err, t.repeatOld(ctx, *d, d.repeatsNeeded())); err != nil {
		return nil, err
	}
	return d, nil
}

// repeatsNeeded are many, since a map of two keys keeps its order seven times in eight, and the search tries thousands.
func (d *Difference) repeatsNeeded() int {
	return min(400, 40+int(200*time.Millisecond/(1+d.Runs[prog.Old].Took())))
}

func (t *Triage) repeatOld(ctx context.Context, d Difference, times int) error {
	again, err := t.Old.Run(ctx, worker.Request{Programs: slices.Repeat([]worker.Program{d.Program}, times), Limit: patientLimit + t.Limit})
	if slices.ContainsFunc(again, func(r host.Run) bool { return !d.repeats(d.Runs[prog.Old], r) }) {
		return ErrUnsteady
	}
	return err
}

func (t *Triage) try(ctx context.Context, p worker.Program, limit time.Duration, fresh bool) Difference {
	d := Difference{Program: p, Sometimes: t.sometimes}
	for side, w := range t.workers {
		if fresh {
			w.Stop()
		}
		if t.err == nil {
			d.Runs[side], t.err = host.Ask(ctx, w, p, limit)
		}
		if t.err != nil || d.Runs[prog.Old].Death != host.Alive {
			return d
		}
	}
	d.Mismatch, _ = Compare(t.API, p, d.Runs[prog.Old], d.Runs[prog.New])
	if t.sometimes && d.Kind == "" {
		var again []host.Run
		again, t.err = t.workers[prog.New].Run(ctx, worker.Request{Programs: slices.Repeat([]worker.Program{p}, manyRuns), Limit: limit, Verbose: true})
		for i := 0; i < len(again) && d.Kind == ""; i++ {
			d.Runs[prog.New] = again[i]
			d.Mismatch, _ = Compare(t.API, p, d.Runs[prog.Old], again[i])
		}
	}
	return d
}

// manyRuns all but surely show a map of two keys in its rarer order.
const manyRuns = 64

// UnsteadyFields are the few that differ between two runs of a program on the old side. If they are many, it is not for their own sake.
func (t *Triage) UnsteadyFields(ctx context.Context, p worker.Program) (fields []string) {
	const few = 2
	runs, _ := t.Old.Run(ctx, worker.Request{Programs: []worker.Program{p, p}, Limit: t.Limit, Verbose: true})
	for i := 0; len(runs) == 2 && i < len(runs[0].Fields) && len(runs[0].Fields) == len(runs[1].Fields); i++ {
		if shown := runs[0].Fields[i]; !slices.Contains(runs[1].Fields, shown) {
			fields = append(fields, shown[:strings.LastIndex(shown, " ")])
		}
	}
	if len(fields) > few {
		return nil
	}
	slices.Sort(fields)
	return fields
}

// reproduce is nil unless fresh processes always differ in the same way. Of a coin, six turns would let one toss in 2,000 through.
func (t *Triage) reproduce(ctx context.Context, p worker.Program, like Mismatch) *Difference {
	turns := 6
	if like.Kind == newHang {
		turns = 1 // it is dear, and its test waits longer still
	} else if like.Kind.IsMinor() {
		turns = 3
	}
	first := t.try(ctx, p, patientLimit+t.Limit, true)
	if first.Kind == "" || first.Kind.IsMinor() != like.Kind.IsMinor() {
		return nil
	}
	for range turns - 1 {
		again := t.try(ctx, p, patientLimit+t.Limit, true)
		varies := !first.repeats(first.Runs[prog.Old], again.Runs[prog.Old])
		if t.varies = t.varies || varies; varies || !again.isLike(first.Mismatch) {
			return nil
		}
	}
	return &first
}

// Minimizing ends after so much effort. A try is charged what it takes on a quiet machine, so that a busy one comes as far.
const mostEffort, tryEffort, startEffort = 1500 * time.Millisecond, 100 * time.Microsecond, 6 * time.Millisecond

// minimize tries workers that keep running first. They are far quicker, but may remember what the program no longer does.
func (t *Triage) minimize(ctx context.Context, d *Difference, fresh bool) (small *Difference) {
	var effort time.Duration
	isGrave := d.IsGrave()
	holds := func(p worker.Program) bool {
		if effort > mostEffort {
			return false
		}
		tried := t.try(ctx, p, t.Limit, fresh)
		if t.sometimes {
			effort += manyRuns * tryEffort / 8
		}
		effort += tryEffort + 2*tried.Runs[prog.Old].Took().Truncate(tryEffort)
		if slices.ContainsFunc(tried.Runs[:], func(r host.Run) bool { return r.Death == host.Hung || r.Death == host.Starved }) {
			effort += t.Limit
		} else if fresh || tried.Runs[prog.New].Death != host.Alive {
			effort += startEffort
		}
		return tried.isLike(d.Mismatch) && (!isGrave || tried.IsGrave())
	}
	if holds(d.Program) {
		small = t.reproduce(ctx, t.API.Minimize(d.Program, holds), d.Mismatch)
	}
	if small == nil && !fresh && !d.Kind.IsMinor() {
		return t.minimize(ctx, d, true)
	}
	return small
}
