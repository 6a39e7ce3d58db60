package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/program"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// With Runs, the one package is a program, and each run of it is a row.

// A stage is where all the programs of one command run.
type stage struct {
	*program.Folder
	launcher *program.Launcher
	builds   map[*build.Program]*wholeBuild
}

// A wholeBuild is one side's program.
type wholeBuild struct {
	*build.Program
	*program.Player
	size int64
	rows []*wholeRun
}

// A wholeRun is one side's part in a row.
type wholeRun struct {
	program.Run
	build *wholeBuild
	// own knows what this side repeats. judge, if it is set, fails an outcome that is wrong.
	own   *program.Referee
	judge func(ctx context.Context, o program.Outcome) error
	// cold is set from a link until the next start, and sampled from a sample until the next link.
	cold, sampled bool
}

// RunName is that of a run's row, without the number of CPUs.
func RunName(r program.Run) string { return "Run/" + cmp.Or(record.NamePart(r.Text), "(no_arguments)") }

func (s *Suite) checkProgram() error {
	paths := slices.DeleteFunc(slices.Clone(s.Paths), func(path string) bool { return s.New.Package(path) == nil })
	switch patterns := strings.Join(s.Patterns, " "); {
	case len(paths) == 0:
		return fmt.Errorf("--run needs a main package, and %s is none", patterns)
	case len(paths) > 1:
		return fmt.Errorf("--run needs one main package, and %s has %d; name one, such as %s", patterns, len(paths), paths[0])
	}
	return nil
}

// openStage works in the background, beside the checkouts. The function that it returns waits for it.
func openStage(ctx context.Context, runs []program.Run, scratch *disk.Scratch, out string) (s *stage, wait func() error) {
	s = &stage{builds: map[*build.Program]*wholeBuild{}}
	var work errgroup.Group
	if runs == nil {
		return s, work.Wait
	}
	work.Go(func() (err error) {
		s.Folder, err = program.NewFolder(scratch, out, runs)
		if err != nil {
			return err
		}
		return s.Prepare(1)
	})
	work.Go(func() (err error) {
		s.launcher, err = program.NewLauncher(ctx, scratch.Dir)
		return err
	})
	return s, work.Wait
}

// wholeBenchmark is one side's part in a row, which has not run yet.
func (s *Suite) wholeBenchmark(b binary, run program.Run) (*Benchmark, error) {
	own := s.stage.builds[b.Program]
	if own == nil {
		env := slices.Concat(b.Pkg.Go.CacheSettings(), b.Side.Env)
		own = &wholeBuild{Program: b.Program, Player: &program.Player{Path: b.Path, Env: env, Limit: s.Limit, Source: b.Side.Mirror()}}
		err := s.stage.Enter(own.Player, s.stage.launcher)
		if err != nil {
			return nil, err
		}
		s.stage.builds[b.Program] = own
	}
	run.Env = []string{fmt.Sprint("GOMAXPROCS=", b.procs())}
	w := &wholeRun{Run: run, build: own}
	w.own = &program.Referee{Name: b.Side.Name, Again: func(ctx context.Context) (program.Result, error) {
		r, err := own.Player.Run(ctx, run)
		return r, blameProgram(err)
	}}
	own.rows = append(own.rows, w)
	return &Benchmark{binary: b, Name: RunName(run), touched: true, whole: w}, nil
}

func blameProgram(err error) error {
	if crash, ok := errors.AsType[*program.Crash](err); ok {
		return failure(crash.Cause, crash.Complaint)
	}
	return err
}

// start makes the first run, while nothing else runs. It is not timed.
func (w *wholeRun) start(ctx context.Context) (program.Outcome, error) {
	r, err := w.build.RunAlone(ctx, w.Run)
	return r.Outcome, blameProgram(err)
}

// warming keeps those starts apart, since a program need not be fit to run beside a copy of itself.
var warming sync.Mutex

// Shuffle links the program again, and starts it once for each row that is still racing. macOS scans
// a new binary at its first start, and some tools salt their cache with their own hash.
func (b *wholeBuild) Shuffle(ctx context.Context, seed uint32) error {
	err := b.Program.Shuffle(ctx, seed)
	warming.Lock()
	defer warming.Unlock()
	for _, w := range b.rows {
		w.cold = !w.sampled
		if w.sampled && err == nil {
			b.Player.Run(ctx, w.Run) // a sample will meet whatever goes wrong
		}
		w.sampled = false
	}
	return err
}

// takeWhole starts the program once for each run. The sample has their mean time, and their mean peak.
func (b *Benchmark) takeWhole(ctx context.Context, runs int) (taken race.Taken, err error) {
	w := b.whole
	if w.cold {
		w.own.Again(ctx)
	}
	w.cold, w.sampled = false, true
	var wall, cpu, peak float64
	for range runs {
		r, err := w.own.Again(ctx)
		if err == nil {
			err = w.hear(ctx, r.Outcome)
		}
		if err != nil {
			return taken, err
		}
		wall += float64(r.Wall) / float64(runs)
		cpu += r.CPU.Seconds() / float64(runs)
		peak += float64(r.Peak) / float64(runs)
		taken.Wall += r.Usage.Wall
		taken.CPU += r.Usage.CPU + r.Queued // what it wanted, and not only what it got
	}
	taken.Runs = runs
	taken.Values = []record.Value{{Amount: math.Round(wall), Unit: record.Time}, {Amount: math.Round(cpu*1e9) / 1e9, Unit: record.CPU}}
	if peak > 0 {
		taken.Values = append(taken.Values, record.Value{Amount: math.Round(peak), Unit: record.Peak})
	}
	taken.Values = append(taken.Values, record.Value{Amount: float64(w.build.size), Unit: record.Size})
	taken.Load.Peak = int64(peak)
	return taken, nil
}

func (w *wholeRun) hear(ctx context.Context, o program.Outcome) error {
	w.own.Note(o)
	if w.judge == nil {
		return nil
	}
	return w.judge(ctx, o)
}

func (s *Subject) enterProgram(ctx context.Context, path string, edit *change.Edit) error {
	var work errgroup.Group
	sizes := make([]int64, len(s.Sides))
	binaries := s.binaries(path, s.Cores[0])
	for i, b := range binaries {
		work.Go(func() (err error) {
			_, sizes[i], err = b.Pkg.Plain(ctx)
			return err
		})
	}
	counted := s.buildCountersAhead(ctx, binaries, edit)()
	err := work.Wait()
	for _, cores := range s.Cores {
		for _, run := range s.Runs {
			var sides []*Benchmark
			for i, b := range s.binaries(path, cores) {
				var side *Benchmark
				if err == nil {
					side, err = s.wholeBenchmark(b, run)
				}
				if err != nil {
					return err
				}
				side.whole.build.size = sizes[i]
				sides = append(sides, side)
			}
			err = s.enterRun(ctx, sides, counted)
		}
	}
	if err != nil {
		return err
	}
	s.afterwards = append(s.afterwards, s.doubtStrays)
	return s.stage.Prepare(len(binaries) * min(len(s.Cores)*len(s.Runs), runtime.NumCPU()))
}

// enterRun holds every side to the first: the old one, or the base of some variants.
func (s *Subject) enterRun(ctx context.Context, sides []*Benchmark, counted []*project.Package) error {
	if len(sides) == 0 || !s.takes(sides[0]) {
		return nil
	}
	terms := s.entry.Policy.For(sides[0].ID())
	for _, b := range sides {
		row := s.row(b)
		s.benchmarks[row] = b
		if b != sides[0] && s.wanted == nil { // over a history, a program's output is expected to change
			b.whole.judge = s.holdTo(sides[0], row, terms.Accepted)
		}
		var err error = terms.SkipFailure()
		if !terms.Skip {
			err = s.startRun(ctx, b, slices.Contains(counted, b.Pkg))
		}
		failure, failed := errors.AsType[*record.Failure](err)
		switch {
		case failed:
			row.Failure = failure
			s.fields[b.Side].Add(row)
		case err != nil:
			return err
		default:
			s.fields[b.Side].Enter(&race.Arm{Row: row, Take: b.Take, Kind: race.Steady, Program: b.whole.build})
		}
	}
	return nil
}

func (s *Subject) startRun(ctx context.Context, b *Benchmark, counted bool) error {
	s.Progress(race.Progress{Phase: "trying the program of " + b.Side.Name, Detail: b.Name})
	outcome, err := b.whole.start(ctx)
	if err == nil {
		err = b.whole.hear(ctx, outcome)
	}
	b.whole.sampled = true
	if err != nil || !counted {
		return err
	}
	counter, _ := b.Counting(ctx, false) // it has been built
	counter, err = s.wholeBenchmark(counter.binary, b.whole.Run)
	if err != nil {
		return err
	}
	var trace count.Trace
	player := counter.whole.build.Player
	player.Limit, player.Stderr = countersCost*s.Limit, &child.Lines{Read: trace.Read}
	r, err := player.Run(ctx, counter.whole.Run)
	if err != nil || r.Status != program.Success {
		s.excuse(b.Pkg, "the program does not end well, so it may not do the work that you mean to time")
		return ctx.Err()
	}
	s.noteCoverage(b, trace.Count())
	return nil
}

// holdTo returns the judge of a row, which is held to another side's outcomes.
func (s *Subject) holdTo(old *Benchmark, row *record.Row, accepted bool) func(context.Context, program.Outcome) error {
	known := ""
	s.afterwards = append(s.afterwards, func() {
		for _, reason := range old.whole.own.Unchecked() {
			s.entry.Newest().Uncompared = append(s.entry.Newest().Uncompared, record.Unchecked{Name: row.Name, Question: record.Results, Reason: reason})
			if s.Range == nil { // there is no account to say it
				s.entry.Newest().Warn("%s was not wholly compared: %s", row.Name, reason)
			}
		}
		if known != "" {
			s.entry.Newest().Warn("%s differs, which was accepted: %s", row.Name, known)
		}
	})
	return func(ctx context.Context, o program.Outcome) error {
		if known != "" {
			return nil
		}
		difference, err := old.whole.own.Difference(ctx, o)
		_, oldFails := errors.AsType[*record.Failure](err)
		switch {
		case oldFails: // its own row says so
			return nil
		case err != nil || difference == "":
			return err
		case accepted:
			known = difference
			return nil
		}
		return &record.Failure{Status: record.Wrong, Detail: difference}
	}
}

// doubtStrays is for a program that only now and then writes to a large folder's files.
func (s *Subject) doubtStrays() {
	strays := s.stage.Strays()
	if strays == nil {
		return
	}
	s.entry.Newest().Warn("some runs changed %s where the first did not, so they may not all have had the same input", human.Names(strays))
	for row := range s.benchmarks {
		row.Doubt = "its input changed during the race"
	}
}
