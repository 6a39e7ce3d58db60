package puzzles

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

// benchPackage is where go test has the same benchmarks.
const benchPackage = "example.com/petri/bench"

// typicalInput is the built-in workload that is most like a real one.
const typicalInput = "puzzle"

// A side is a petri binary and the field that its engines enter.
type side struct {
	*race.Field
	Binary string
	// Program is nil if the binary cannot be linked again.
	Program race.Program
	// Kind is that of its engines' runs, which WarmUp precedes.
	Kind   race.Kind
	WarmUp time.Duration
}

// enter has the reference answer each workload, and enters the engines on every
// side and the solvers on the first.
func (c Contest) enter(ctx context.Context, workloads []bench.Workload, rules *policy.Policy, sides ...side) error {
	// A short limit is meant for contestants; without the reference there is no race.
	patience := max(c.Limit, 2*time.Minute)
	fixed := fixedAnswers{}
	for i, w := range workloads {
		c.Progress(race.Progress{Phase: "asking the references", Done: i, Total: len(workloads), Detail: w.Name})
		patient, cancel := context.WithTimeout(ctx, patience)
		want, work, err := expect(patient, w, fmt.Sprint(patience, ", or --timeout if that is longer"), c.Notef)
		cancel()
		if err != nil {
			return err
		}
		p := All.Named(w.Puzzle)
		job := job{w, want, record.Input{
			Package: benchPackage, Suite: string(w.Puzzle), Name: w.Name, SHA256: fmt.Sprintf("%x", sha256.Sum256(w.Input)),
			Work: work, WorkUnit: p.WorkUnit, Size: w.Size, Typical: w.Name == typicalInput,
		}}
		if w.Size > 0 {
			job.input.SizeUnit = p.SizeUnit
		}
		typical := job.input.Typical || !slices.ContainsFunc(workloads[i+1:], func(later bench.Workload) bool {
			return later.Puzzle == w.Puzzle && later.BothParts()
		})
		for _, side := range sides {
			side.Inputs = append(side.Inputs, job.input)
			for _, e := range c.Engines {
				if e.Puzzle == w.Puzzle {
					arm := c.engine(job, e, side)
					arm.Controlled = typical && w.BothParts()
					side.enter(arm, rules)
				}
			}
		}
		for _, s := range c.Solvers {
			if w.BothParts() && s.Solves(w.Puzzle) {
				sides[0].enter(c.solver(job, s, sides[0], fixed), rules)
			}
		}
	}
	return nil
}

func (s side) enter(arm *race.Arm, rules *policy.Policy) {
	if terms := rules.For(arm.Row.ID); terms.Skip {
		arm.Row.Failure = terms.SkipFailure()
		s.Add(arm.Row)
		return
	}
	s.Enter(arm)
}

// A job is a workload and what the reference made of it.
type job struct {
	workload bench.Workload
	want     bench.Answer
	input    record.Input
}

func (j job) row(name string, role record.Role, cores int) *record.Row {
	in := j.input
	return &record.Row{
		ID:    record.ID{Package: in.Package, Name: record.CellName(in.Suite, in.Name, name, cores)},
		Suite: in.Suite, Input: in.Name, Engine: name, Role: role,
	}
}

// withWork adds the time per unit of work, as the Go benchmarks report it.
func (j job) withWork(s record.Sample) record.Sample {
	if ns, ok := s.Value(record.Time); ok && j.input.Work > 0 {
		perUnit := math.Round(1e4*ns/float64(j.input.Work)) / 1e4
		s.Values = slices.Insert(s.Values, 1, record.Value{Amount: perUnit, Unit: "ns/" + j.input.WorkUnit})
	}
	return s
}

func (c Contest) engine(j job, e Engine, side side) *race.Arm {
	row := j.row(e.Name, record.Engine, side.Setup.Cores)
	row.Idea, row.BuildsOn = e.Idea, e.BuildsOn
	row.Portable = e.Portable && side.Program == nil // of another build, nothing is known
	if e.Reference {
		row.Role = record.Reference
	}
	server := sample.Server{Binary: side.Binary, Cores: side.Setup.Cores, Limit: c.Limit}
	return &race.Arm{Row: row, Program: side.Program, Kind: side.Kind,
		Take: func(ctx context.Context, runs int) (race.Taken, error) {
			request := sample.Request{Workload: j.workload, Engine: e.Name, Runs: runs, WarmUp: side.WarmUp}
			taken, err := server.Take(ctx, request, j.want)
			if ns, _ := taken.Value(record.Time); side.WarmUp == 0 && !side.Setup.Fitted {
				row.Cold = ns*float64(taken.Runs) < float64(race.WarmSample)
			}
			taken.Sample = j.withWork(taken.Sample)
			return taken, err
		}}
}

func (c Contest) solver(j job, s outside.Solver, side side, fixed fixedAnswers) *race.Arm {
	row := j.row(s.Name, record.Outside, side.Setup.Cores)
	return &race.Arm{Row: row, Kind: race.Uncounted, Take: func(ctx context.Context, _ int) (race.Taken, error) {
		start := child.StartStopwatch()
		attempt, err := s.Try(ctx, j.workload.Input, j.want, c.Limit)
		if err != nil {
			return race.Taken{}, err
		}
		fixed.note(s, j, attempt)
		if attempt.Failure != nil {
			return race.Taken{}, attempt.Failure
		}
		row.WholeProcess = row.WholeProcess || attempt.WholeProcess
		row.Cold = attempt.Elapsed < race.WarmSample
		sample := record.Sample{Runs: 1, Values: []record.Value{{Amount: float64(attempt.Elapsed), Unit: record.Time}}}
		return race.Taken{Sample: j.withWork(sample), Usage: child.Usage{Wall: start.Elapsed()}}, nil
	}}
}

// fixedAnswers spots a solver that answers different inputs alike.
type fixedAnswers map[[3]string]firstAnswer

type firstAnswer struct {
	input   string
	failure *record.Failure
}

const sameAnswers = "\n  it gives the same answers to different inputs; " + outside.FixedFileHint

func (f fixedAnswers) note(s outside.Solver, j job, a outside.Attempt) {
	key := [3]string{s.Name, a.Said.Part1, a.Said.Part2}
	first, seen := f[key]
	switch {
	case a.Said == bench.Answer{}:
	case !seen:
		f[key] = firstAnswer{j.input.SHA256, a.Failure}
	case first.input == j.input.SHA256:
	case a.Failure != nil:
		a.Failure.Detail += sameAnswers
	case first.failure != nil:
		first.failure.Detail += sameAnswers
		f[key] = firstAnswer{input: first.input}
	}
}
