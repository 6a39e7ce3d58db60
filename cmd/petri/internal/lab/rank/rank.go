// Package rank turns a run's samples into a ranking.
package rank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Ranking is all that a run shows.
type Ranking struct {
	Setup    record.Setup `json:"setup"`
	Tables   []Table      `json:"tables"`
	Peers    []Peer       `json:"peers"`
	Controls []Control    `json:"controls"`
	Warnings []string     `json:"warnings"`
}

// A Table ranks the contestants on one input: fastest first, failures last.
type Table struct {
	record.Input
	// Baseline is the first contestant with times: the reference, if it raced.
	Baseline string `json:"baseline"`
	Rows     []Row  `json:"rows"`
}

// A Row is one contestant. It has either a failure or times.
type Row struct {
	Engine       string          `json:"engine"`
	Role         record.Role     `json:"role"`
	Failure      *record.Failure `json:"failure,omitempty"`
	WholeProcess bool            `json:"whole_process,omitempty"`
	*stats.Summary
	// Bytes and Allocs are per run, and unknown for an outside solver.
	Bytes      *float64 `json:"bytes,omitempty"`
	Allocs     *float64 `json:"allocs,omitempty"`
	VsBaseline *Speedup `json:"vs_baseline,omitempty"`
	VsPrevious *Speedup `json:"vs_previous,omitempty"`
	// Rung is the contestant's place in the order of entry.
	Rung int `json:"-"`
}

// A Verdict says what a test made of a difference.
type Verdict string

// The verdicts.
const (
	Faster   Verdict = "faster"
	Slower   Verdict = "slower"
	Unclear  Verdict = "no clear difference"
	Untested Verdict = "too few rounds"
)

// A Speedup compares a contestant with another.
type Speedup struct {
	Over string `json:"over"`
	// Ratio is the other's median time over this one's.
	Ratio   float64 `json:"ratio"`
	P       float64 `json:"p"`
	Verdict Verdict `json:"verdict"`
}

func speedup(row, over *record.Row) *Speedup {
	times, others := record.Times(row.Samples), record.Times(over.Samples)
	s := &Speedup{Over: over.Engine, Ratio: stats.Summarize(others).Median / max(stats.Summarize(times).Median, 1e-3), P: stats.P(times, others)}
	switch {
	case stats.LeastP(len(times), len(others)) > stats.Alpha:
		s.Verdict = Untested
	case s.P > stats.Alpha:
		s.Verdict = Unclear
	case s.Ratio > 1:
		s.Verdict = Faster
	default:
		s.Verdict = Slower
	}
	return s
}

// A Peer is an outside solver against petri's best engine, over all the inputs
// of a puzzle on which both have times.
type Peer struct {
	Puzzle       bench.Puzzle `json:"puzzle"`
	Solver       string       `json:"solver"`
	WholeProcess bool         `json:"whole_process"`
	Engine       string       `json:"engine"`
	Inputs       int          `json:"inputs"`
	// SolverNs, EngineNs and their Ratio are geometric means over the medians.
	SolverNs float64 `json:"solver_ns"`
	EngineNs float64 `json:"engine_ns"`
	Ratio    float64 `json:"ratio"`
	// Least and Most are the extremes of the ratio on one input.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

// A Control is an engine against itself. Any difference is noise.
type Control struct {
	Puzzle bench.Puzzle `json:"puzzle"`
	Input  string       `json:"input"`
	Speedup
}

// A control beyond these marks the machine as too noisy.
const (
	noisyDifference = 0.05
	noisySpread     = 0.15
)

// New ranks a run.
func New(run *record.Run) Ranking {
	r := Ranking{Setup: run.Setup, Tables: []Table{}, Peers: peers(run), Controls: []Control{}, Warnings: []string{}}
	for _, input := range run.Inputs {
		r.Tables = append(r.Tables, newTable(run, input))
	}
	for _, row := range run.Rows {
		twin := run.Find(row.Puzzle, row.Input, row.Engine)
		if row.Role != record.Control || len(row.Samples) == 0 || twin == nil || len(twin.Samples) == 0 {
			continue
		}
		control := Control{row.Puzzle, row.Input, *speedup(row, twin)}
		r.Controls = append(r.Controls, control)
		spread, _ := stats.Summarize(record.Times(row.Samples)).Spread()
		if difference := math.Abs(control.Ratio - 1); difference > noisyDifference || spread > noisySpread {
			r.Warnings = append(r.Warnings, fmt.Sprintf(
				"the machine is too noisy for small differences: %s differs from itself by %s, within ±%s; stop other work or raise --rounds",
				row.Engine, human.Percent(difference), human.Percent(max(spread, difference))))
		}
	}
	if rounds := run.Setup.Rounds; rounds > 0 && rounds < 6 {
		r.Warnings = append(r.Warnings, "an interval needs 6 rounds and a test of significance 4; this run has "+fmt.Sprint(rounds))
	}
	return r
}

func newTable(run *record.Run, input record.Input) Table {
	t := Table{Input: input}
	var baseline, previous *record.Row
	for _, row := range run.Rows {
		if row.Puzzle != input.Puzzle || row.Input != input.Name || row.Role == record.Control || row.Failure == nil && len(row.Samples) == 0 {
			continue
		}
		ranked := Row{Engine: row.Engine, Role: row.Role, Failure: row.Failure, WholeProcess: row.WholeProcess, Rung: len(t.Rows)}
		if row.Failure == nil {
			ranked.Summary = new(stats.Summarize(record.Times(row.Samples)))
			if baseline == nil {
				baseline, t.Baseline = row, row.Engine
			} else {
				ranked.VsBaseline = speedup(row, baseline)
			}
			if row.Role != record.Outside {
				ranked.Bytes = median(row, func(s record.Sample) float64 { return s.Bytes })
				ranked.Allocs = median(row, func(s record.Sample) float64 { return s.Allocs })
				if previous != nil {
					ranked.VsPrevious = speedup(row, previous)
				}
				previous = row
			}
		}
		t.Rows = append(t.Rows, ranked)
	}
	time := func(r Row) float64 {
		if r.Summary == nil {
			return math.Inf(1)
		}
		return r.Median
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(time(a), time(b)) })
	return t
}

func median(row *record.Row, of func(record.Sample) float64) *float64 {
	var values []float64
	for _, s := range row.Samples {
		values = append(values, of(s))
	}
	return new(stats.Summarize(values).Median)
}

// peers picks one engine per solver, not the best on each input, which would
// flatter petri with the luck of the draw.
func peers(run *record.Run) []Peer {
	type match struct {
		puzzle         bench.Puzzle
		solver, engine string
	}
	sums := map[match]*Peer{} // of logarithms, until the end
	var matches []*Peer
	for _, solver := range run.Rows {
		for _, engine := range run.Rows {
			if solver.Role != record.Outside || engine.Role == record.Outside || engine.Role == record.Control ||
				engine.Puzzle != solver.Puzzle || engine.Input != solver.Input || len(solver.Samples) == 0 || len(engine.Samples) == 0 {
				continue
			}
			key := match{solver.Puzzle, solver.Engine, engine.Engine}
			if sums[key] == nil {
				sums[key] = &Peer{Puzzle: key.puzzle, Solver: key.solver, Engine: key.engine, Least: math.Inf(1)}
				matches = append(matches, sums[key])
			}
			p, theirs, ours := sums[key], stats.Summarize(record.Times(solver.Samples)).Median, stats.Summarize(record.Times(engine.Samples)).Median
			p.Inputs++
			p.WholeProcess = p.WholeProcess || solver.WholeProcess
			p.SolverNs, p.EngineNs = p.SolverNs+math.Log(theirs), p.EngineNs+math.Log(ours)
			p.Least, p.Most = min(p.Least, theirs/ours), max(p.Most, theirs/ours)
		}
	}
	best := []Peer{}
	for _, p := range matches {
		p.SolverNs, p.EngineNs = math.Exp(p.SolverNs/float64(p.Inputs)), math.Exp(p.EngineNs/float64(p.Inputs))
		p.Ratio = p.SolverNs / p.EngineNs
		if i := slices.IndexFunc(best, func(b Peer) bool { return b.Puzzle == p.Puzzle && b.Solver == p.Solver }); i < 0 {
			best = append(best, *p)
		} else if cmp.Or(cmp.Compare(p.Inputs, best[i].Inputs), cmp.Compare(p.Ratio, best[i].Ratio)) > 0 {
			best[i] = *p
		}
	}
	return best
}
