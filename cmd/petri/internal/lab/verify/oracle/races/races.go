// Package races is the oracle that asks whether the new side has a data race that the old one has not.
//
// It takes programs that the search has found to run the change, and runs them in two goroutines, in workers that are built
// with the race detector and without counters. The detector needs no lucky timing, only two accesses that nothing orders.
// So one call in each goroutine is enough, and more would hide a race of sync.Pool. A race is a finding only
// if the old side has none under the same calls. Most changes have no race, so the old side is not built until one has.
package races

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Detector looks at one package.
type Detector struct {
	API *prog.API
	// Start builds one side's worker, and Printers write its tests.
	Start    func(ctx context.Context, side int) (host.Runner, error)
	Printers [2]prog.Printer
	// IsOver is asked before each pair, with the number that have been tried.
	IsOver func(pairs int) bool

	// Its first error ends all its work.
	workers [2]host.Runner
	err     error
}

const (
	// A trial runs a program so many times, since the detector makes a pool drop what it is given now and then.
	quickTrial, fullTrial = 3, 20
	// So many pairs are the first calls of a process, in which something may be set up without a lock.
	freshPairs = 40
	// The old side has to come through so many full trials. Minimizing ends after mostTries.
	oldTrials, mostTries = 4, 60
	mostFindings         = 4
)

// Run returns the new races, and how many pairs it has tried.
func (d *Detector) Run(ctx context.Context, corpus []worker.Program) (found []oracle.Finding, tried int, err error) {
	defer func() {
		for _, w := range d.workers {
			if w != nil {
				w.Stop()
			}
		}
	}()
	settled, places := map[key]bool{}, map[string]bool{}
	for _, p := range pairsOf(d.API, corpus) {
		if d.err != nil || d.IsOver(tried) || len(found) == mostFindings {
			break
		}
		if settled[p.key] {
			continue
		}
		tried++
		raced := d.trial(ctx, prog.New, p.program, quickTrial, tried <= freshPairs)
		if raced.Death != host.Raced || places[d.accesses(raced.Report)] {
			continue
		}
		settled[p.key] = true
		// A method that races with itself was never meant for several goroutines, whatever the other has happened to touch.
		if slices.ContainsFunc(p.selves, func(self worker.Program) bool {
			return d.trial(ctx, prog.Old, self, fullTrial, true).Death == host.Raced
		}) {
			continue
		}
		if f, ok := d.triage(ctx, p.program); ok && !slices.ContainsFunc(found, func(known oracle.Finding) bool { return known.Function == f.Function }) {
			places[d.accesses(raced.Report)] = true
			found = append(found, f)
		}
	}
	return found, tried, d.err
}

// trial returns the run in which the worker died, or else the first.
func (d *Detector) trial(ctx context.Context, side int, p worker.Program, times int, fresh bool) host.Run {
	if d.workers[side] == nil && d.err == nil {
		d.workers[side], d.err = d.Start(ctx, side)
	}
	var first host.Run
	for i := 0; i < times && d.err == nil; i++ {
		if fresh && i == 0 {
			d.workers[side].Stop()
		}
		var r host.Run
		if r, d.err = host.Ask(ctx, d.workers[side], p, time.Second); r.Death != host.Alive {
			return r
		}
		if i == 0 {
			first = r
		}
	}
	return first
}

// isSafe reports whether the old side comes through a program with no race and no panic, and gives one of its runs.
func (d *Detector) isSafe(ctx context.Context, p worker.Program) (old host.Run, safe bool) {
	for range oldTrials {
		old = d.trial(ctx, prog.Old, p, fullTrial, true)
		panics := slices.ContainsFunc(old.Steps, func(o worker.Outcome) bool { return o.Status >= worker.Panicked })
		if d.err != nil || old.Death != host.Alive || panics {
			return old, false
		}
	}
	return old, true
}

func (d *Detector) triage(ctx context.Context, p worker.Program) (oracle.Finding, bool) {
	if _, safe := d.isSafe(ctx, p); !safe {
		return oracle.Finding{}, false
	}
	tries := 0
	small := d.API.Minimize(p, func(p worker.Program) bool {
		tries++
		return tries <= mostTries && d.trial(ctx, prog.New, p, fullTrial, true).Death == host.Raced
	})
	for _, p := range []worker.Program{small, p} {
		raced := d.trial(ctx, prog.New, p, fullTrial, true)
		if old, safe := d.isSafe(ctx, p); safe && raced.Death == host.Raced && lastCall(d.API, p) != nil {
			return d.finding(p, old, raced.Report), true
		}
	}
	return oracle.Finding{}, false
}

var (
	access = lazy.Compile(`(?im)^(?:previous )?((?:atomic )?(?:read|write)) at .*\n((?:  .*\n)*)`)
	frame  = lazy.Compile(`(?m)^  (\S+)\(\)\n +(.*:\d+)`)
)

// accesses tells of the two in a report, each by its innermost line outside the standard library.
func (d *Detector) accesses(report string) string {
	var told []string
	ownRoot, _, _ := strings.Cut(d.Printers[prog.New].Path, "/")
	for _, a := range access.FindAllStringSubmatch(report, 2) {
		place := ""
		for _, f := range frame.FindAllStringSubmatch(a[2], -1) {
			root, _, hasSlash := strings.Cut(f[1], "/")
			if place == "" && (hasSlash && strings.Contains(root, ".") || strings.HasPrefix(f[1], ownRoot)) {
				place = path.Base(f[2])
			}
		}
		told = append(told, "a "+strings.ToLower(a[1])+" at "+cmp.Or(place, "an unknown line"))
	}
	return strings.Join(told, " races with ")
}

const testBody = `// It needs go test -race. With one processor, a pool gives one goroutine what the other has put.
defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
for n := 0; n < %d; n++ {
%s
var both sync.WaitGroup
both.Add(2)
go func() {
defer both.Done()
%s
}()
go func() {
defer both.Done()
%s
}()
both.Wait()
}`

func (d *Detector) finding(p worker.Program, old host.Run, report string) oracle.Finding {
	// Of the calls, the one that the report names first has made the access that was caught.
	blamed, at := lastCall(d.API, p), len(report)
	for _, s := range p {
		f := d.API.Functions[s.Func]
		if i := strings.Index(report, "."+prog.PlainName(f.Name)+"()"); f.IsOwn() && i >= 0 && i < at {
			blamed, at = f, i
		}
	}
	f := oracle.Finding{Function: blamed.Label, Shown: blamed.Label, Kind: "has a new data race", Old: "no race", New: d.accesses(report), Race: true}
	for side, printer := range d.Printers {
		script := printer.Script(p, old.Steps, prog.Focus{})
		var lanes [3][]string
		for i, line := range script.Lines {
			lanes[script.Lanes[i]] = append(lanes[script.Lanes[i]], line)
		}
		printer.Use("runtime")
		printer.Use("sync")
		join := func(lane int, by string) string { return strings.Join(lanes[lane], by) }
		f.Tests[side] = oracle.Test{Printer: &printer, Body: fmt.Sprintf(testBody, 2*fullTrial, join(0, "\n"), join(1, "\n"), join(2, "\n"))}
		f.Call = prog.ForReading(strings.TrimSpace(fmt.Sprintf("%s\ngo func() { %s }()\ngo func() { %s }()", join(0, "\n"), join(1, "; "), join(2, "; "))))
	}
	return f
}
