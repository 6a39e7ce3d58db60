package gotest

// With Options.Runs, the one package is a program, and each run of it is a row.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/measure/program"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A wholeRun is one side's part in a row.
type wholeRun struct {
	program.Run
	launcher *program.Launcher
	// judge, if it is set, hears of every outcome, and fails one that is wrong.
	judge func(ctx context.Context, o program.Outcome) error
}

// RunName is that of a run's row, without the number of CPUs.
func RunName(r program.Run) string { return "Run/" + cmp.Or(record.NamePart(r.Text), "(no_arguments)") }

// checkProgram is for the first side.
func (p *Project) checkProgram(listed []*build.Package) error {
	switch patterns := strings.Join(p.Patterns, " "); {
	case len(listed) == 0:
		return fmt.Errorf("--run needs a main package, and %s is none", patterns)
	case len(listed) > 1:
		return fmt.Errorf("--run needs one main package, and %s has %d; name one, such as %s", patterns, len(listed), listed[0].ImportPath)
	}
	return nil
}

func (b *Benchmark) launch(ctx context.Context) (program.Result, error) {
	r, err := b.whole.launcher.Launch(ctx, program.Call{
		Run: b.whole.Run, Path: b.Path, Name: path.Base(b.Pkg.Twin), Limit: b.project.Limit,
		Env: append([]string{fmt.Sprint("GOMAXPROCS=", b.procs())}, b.Side.Env...),
	})
	if err != nil && ctx.Err() == nil {
		return r, failure(err, r.Complaint)
	}
	return r, err
}

// takeWhole starts the program once for each run. The sample has their mean time, and their mean peak.
func (b *Benchmark) takeWhole(ctx context.Context, runs int) (taken race.Taken, err error) {
	var wall, cpu, peak float64
	for range runs {
		r, err := b.launch(ctx)
		if err == nil && b.whole.judge != nil {
			err = b.whole.judge(ctx, r.Outcome)
		}
		if err != nil {
			return taken, err
		}
		wall += float64(r.Wall) / float64(runs)
		cpu += r.CPU.Seconds() / float64(runs)
		peak += float64(r.Peak) / float64(runs)
		taken.Wall += r.Usage.Wall
		taken.CPU += r.Usage.CPU
	}
	taken.Runs = runs
	taken.Values = []record.Value{{Amount: math.Round(wall), Unit: record.Time}, {Amount: math.Round(cpu*1e9) / 1e9, Unit: record.CPU}}
	if peak > 0 {
		taken.Values = append(taken.Values, record.Value{Amount: math.Round(peak), Unit: record.Peak})
	}
	taken.Values = append(taken.Values, record.Value{Amount: float64(b.Pkg.size), Unit: record.Size})
	taken.Load.Peak = int64(peak)
	return taken, nil
}

// weigh finds the size of the binary that a user would get. Those that are timed lack the debugger's tables.
func (pkg *Package) weigh(ctx context.Context, side *Side) (err error) {
	if pkg.PlainBinary != "" {
		return nil
	}
	pkg.PlainBinary, err = side.Plainly(ctx, pkg.Package)
	if err != nil {
		return err
	}
	info, err := os.Stat(pkg.PlainBinary)
	if err == nil {
		pkg.size = info.Size()
	}
	return err
}

func (s *Subject) enterProgram(ctx context.Context, set *packageSet) error {
	launcher, err := program.NewLauncher(ctx, s.builder.Scratch.Dir)
	if err != nil {
		return err
	}
	for _, cores := range s.Options.Cores {
		for _, run := range s.Runs {
			var sides []*Benchmark
			for i, pkg := range set.bySide {
				if pkg != nil {
					b := &Benchmark{binary: binary{pkg.program, s.Sides[i], pkg, cores, s.Project}, Name: RunName(run), touched: true}
					b.whole = &wholeRun{Run: run, launcher: launcher}
					sides = append(sides, b)
				}
			}
			s.enterRun(sides)
		}
	}
	if s.Range != nil && !slices.Contains(set.bySide, nil) {
		s.compareToolchains(set)
	}
	return nil
}

func (s *Subject) enterRun(sides []*Benchmark) {
	terms := s.entry.Policy.For(sides[0].id())
	if !s.inShard(sides[0]) || s.wanted != nil && !s.wanted(sides[0].id()) {
		return
	}
	if s.wanted == nil { // over a history, a program's output is expected to change
		s.appointReferee(sides, terms.Accepted)
	}
	var rows []*record.Row
	for _, b := range sides {
		if terms.Skip {
			b.failure = terms.SkipFailure()
		}
		row, field := s.row(b, slices.Index(s.Sides, b.Side)), s.fields[b.Side]
		s.benchmarks[row] = b
		rows = append(rows, row)
		if terms.Skip {
			field.Add(row)
		} else {
			field.Enter(&race.Arm{Row: row, Take: b.Take, Kind: race.Steady, Program: b.Program})
		}
	}
	s.watchArguments(sides[0].whole.Run, rows)
}

// appointReferee holds every side to the old one, or to the base of some variants.
func (s *Subject) appointReferee(sides []*Benchmark, accepted bool) {
	old := sides[0]
	if s.Range != nil {
		old = sides[len(sides)-1]
	}
	referee := &program.Referee{OldName: old.Side.Name, RunOld: old.launch}
	var mu sync.Mutex
	known := ""
	for _, b := range sides {
		b.whole.judge = func(ctx context.Context, o program.Outcome) error {
			mu.Lock()
			defer mu.Unlock()
			if b == old {
				referee.NoteOld(o)
			}
			if b == old || known != "" {
				return nil
			}
			difference, err := referee.Difference(ctx, o)
			if _, oldFails := errors.AsType[*record.Failure](err); oldFails {
				return nil // its own row says so
			}
			switch {
			case err != nil || difference == "":
				return err
			case accepted:
				known = difference
				return nil
			}
			return &record.Failure{Status: record.Wrong, Detail: difference}
		}
	}
	s.afterwards = append(s.afterwards, func() {
		for _, doubt := range referee.Doubts() {
			s.entry.Newest().Warn("%s %s", old.id().Name, doubt)
		}
		if known != "" {
			s.entry.Newest().Warn("%s differs, which was accepted: %s", old.id().Name, known)
		}
	})
}

// watchArguments is for a program that rewrites its own input, as a formatter may. Its later runs then have other work.
func (s *Subject) watchArguments(run program.Run, rows []*record.Row) {
	for _, name := range append([]string{run.Input}, run.Args...) {
		before, err := os.Stat(name)
		if err != nil || !before.Mode().IsRegular() {
			continue
		}
		s.afterwards = append(s.afterwards, func() {
			after, err := os.Stat(name)
			if err == nil && after.Size() == before.Size() {
				return
			}
			s.entry.Newest().Warn("%s changed during the race, so the runs of %s may not have had the same input", name, rows[0].Name)
			for _, row := range rows {
				row.Doubt = "its input changed during the race"
			}
		})
	}
}
