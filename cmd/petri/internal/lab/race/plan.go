package race

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/puzzles/outside"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

// A Contestant is one of petri's engines.
type Contestant struct {
	Puzzle bench.Puzzle
	Name   string
	Role   record.Role
}

// A Plan is a whole race.
type Plan struct {
	Workloads []bench.Workload
	Engines   []Contestant
	Solvers   []outside.Solver
	// Binary is the petri that takes the samples. If BaseBinary is set, it takes
	// the same samples for the base run.
	Binary, BaseBinary string
	Rounds             int
	Setup              record.Setup
	// Limit is the longest that one run of a job may take.
	Limit time.Duration
}

// A Race is a plan under way.
type Race struct {
	Run, Base record.Run
	plan      Plan
	heats     []Heat
}

// An Observer hears of progress.
type Observer interface {
	// Step announces one of a race's Plan.Steps.
	Step(phase, detail string)
	// RoundDone can save the race as it stands.
	RoundDone(*Race) error
}

// Steps is about how many times an Observer's Step is called.
func (p Plan) Steps() (steps int) {
	for _, w := range p.Workloads {
		entries := len(p.engines(w)) + len(p.solvers(w))
		if p.BaseBinary != "" {
			entries += len(p.engines(w))
		}
		steps += 1 + entries*(1+p.Rounds)
	}
	return steps
}

// Cells counts the pairs of a workload and one of petri's engines.
func (p Plan) Cells() (cells int) {
	for _, w := range p.Workloads {
		cells += len(p.engines(w))
	}
	return cells
}

func (p Plan) engines(w bench.Workload) []Contestant {
	return slices.DeleteFunc(slices.Clone(p.Engines), func(c Contestant) bool { return c.Puzzle != w.Puzzle })
}

func (p Plan) solvers(w bench.Workload) []outside.Solver {
	return slices.DeleteFunc(slices.Clone(p.Solvers), func(s outside.Solver) bool { return !w.BothParts() || !s.Solves(w.Puzzle) })
}

// Start checks every contestant and races those that pass. Even after an error
// the race holds its finished rounds.
func (p Plan) Start(ctx context.Context, observer Observer) (*Race, error) {
	r := &Race{plan: p, Run: record.Run{Setup: p.Setup}, Base: record.Run{Setup: p.Setup}}
	for _, w := range p.Workloads {
		observer.Step("running the references", fmt.Sprint(w.Puzzle, " ", w.Name))
		if err := r.enter(ctx, w); err != nil {
			return r, err
		}
	}
	random := rand.New(rand.NewPCG(p.Setup.Seed, 0))
	round := func(phase string) error {
		return Round(ctx, r.heats, random, func(row *record.Row) {
			observer.Step(phase, fmt.Sprint(row.Puzzle, " ", row.Input, " ", row.Engine))
		})
	}
	// A first round, not kept, finds the failures and warms the file cache.
	if err := round("checking answers"); err != nil {
		return r, err
	}
	r.addControls()
	for _, row := range slices.Concat(r.Run.Rows, r.Base.Rows) {
		row.Samples = nil
	}
	for n := 1; n <= p.Rounds; n++ {
		if err := round(fmt.Sprintf("round %d of %d", n, p.Rounds)); err != nil {
			return r, err
		}
		r.Run.Setup.Rounds, r.Base.Setup.Rounds = n, n
		if err := observer.RoundDone(r); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *Race) enter(ctx context.Context, w bench.Workload) error {
	p := r.plan
	// A short limit is meant for contestants; without the reference there is no race.
	patient, cancel := context.WithTimeout(ctx, max(p.Limit, 2*time.Minute))
	defer cancel()
	want, work, err := w.Expect(patient)
	if err != nil {
		return fmt.Errorf("the reference cannot answer %s input %s, so nothing can be checked: %w", w.Puzzle, w.Name, err)
	}
	input := record.Input{Puzzle: w.Puzzle, Name: w.Name, SHA256: fmt.Sprintf("%x", sha256.Sum256(w.Input)), Work: work, Size: w.Size}
	r.Run.Inputs, r.Base.Inputs = append(r.Run.Inputs, input), append(r.Base.Inputs, input)

	addRow := func(run *record.Run, name string, role record.Role) *record.Row {
		run.Rows = append(run.Rows, &record.Row{Puzzle: w.Puzzle, Input: w.Name, Engine: name, Role: role})
		return run.Rows[len(run.Rows)-1]
	}
	var heat Heat
	for _, c := range p.engines(w) {
		on := func(run *record.Run, binary string) Entry {
			return Entry{addRow(run, c.Name, c.Role), func(ctx context.Context) (record.Sample, error) {
				return sample.Take(ctx, binary, sample.Request{Workload: w, Engine: c.Name, AtLeast: p.Setup.SampleTime}, want, p.Limit)
			}}
		}
		if entry := on(&r.Run, p.Binary); p.BaseBinary != "" {
			r.heats = append(r.heats, Heat{entry, on(&r.Base, p.BaseBinary)})
		} else {
			heat = append(heat, entry)
		}
	}
	for _, s := range p.solvers(w) {
		row := addRow(&r.Run, s.Name, record.Outside)
		heat = append(heat, Entry{row, func(ctx context.Context) (record.Sample, error) {
			timing, err := s.Check(ctx, w.Input, want, p.Limit)
			row.WholeProcess = row.WholeProcess || timing.WholeProcess
			return record.Sample{Runs: 1, Ns: float64(timing.Elapsed)}, err
		}})
	}
	r.heats = append(r.heats, heat)
	return nil
}

// addControls enters, for each puzzle, the engine that was fastest on its last
// input for both parts a second time.
func (r *Race) addControls() {
	type place struct {
		heat  int
		entry Entry
	}
	fastest := map[bench.Puzzle]place{}
	for h, heat := range r.heats {
		for _, entry := range heat {
			row := entry.Row
			bothParts := slices.ContainsFunc(r.plan.Workloads, func(w bench.Workload) bool { return w.Puzzle == row.Puzzle && w.Name == row.Input && w.BothParts() })
			if row.Failure != nil || row.Role == record.Outside || !bothParts || !slices.Contains(r.Run.Rows, row) {
				continue
			}
			if best, ok := fastest[row.Puzzle]; !ok || best.entry.Row.Input != row.Input || row.Samples[0].Ns < best.entry.Row.Samples[0].Ns {
				fastest[row.Puzzle] = place{h, entry}
			}
		}
	}
	for _, puzzle := range []bench.Puzzle{bench.Virus, bench.Combat} {
		if best, ok := fastest[puzzle]; ok {
			control := &record.Row{Puzzle: puzzle, Input: best.entry.Row.Input, Engine: best.entry.Row.Engine, Role: record.Control}
			r.Run.Rows = append(r.Run.Rows, control)
			r.heats[best.heat] = append(r.heats[best.heat], Entry{control, best.entry.Take})
		}
	}
}
