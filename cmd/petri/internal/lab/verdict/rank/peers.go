package rank

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Peer is an outside solver against the best engine, over all the inputs of a
// suite on which both have times.
type Peer struct {
	Suite        string `json:"puzzle"`
	Solver       string `json:"solver"`
	WholeProcess bool   `json:"whole_process"`
	Engine       string `json:"engine"`
	Inputs       int    `json:"inputs"`
	// SolverNs, EngineNs and their Ratio are geometric means over the medians.
	SolverNs float64 `json:"solver_ns"`
	EngineNs float64 `json:"engine_ns"`
	Ratio    float64 `json:"ratio"`
	// Least and Most are the extremes of the ratio on one input.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
	// Verdict is on the engine, from the geometric means of each block.
	Verdict judge.Verdict `json:"verdict"`
	// Level is as in a Speedup.
	Level bool `json:"level,omitempty"`
}

// A duel is a solver's and an engine's rows, input by input.
type duel struct{ solver, engine []*record.Row }

// peers picks one engine per solver, not the best on each input, which would
// flatter the engines with the luck of the draw.
func (j Ladder) peers() []Peer {
	best := []Peer{}
	for _, d := range j.duels() {
		p := j.peer(d)
		i := slices.IndexFunc(best, func(b Peer) bool { return b.Suite == p.Suite && b.Solver == p.Solver })
		if i < 0 {
			best = append(best, p)
		} else if cmp.Or(cmp.Compare(p.Inputs, best[i].Inputs), cmp.Compare(p.Ratio, best[i].Ratio)) > 0 {
			best[i] = p
		}
	}
	return best
}

func (j Ladder) duels() (duels []*duel) {
	byNames := map[[3]string]*duel{}
	for _, rows := range j.run.Tables() {
		for _, solver := range rows {
			for _, engine := range rows {
				if solver.Role != record.Outside || engine.Role == record.Outside || !timed(solver) || !timed(engine) {
					continue
				}
				key := [3]string{solver.Suite, solver.Engine, engine.Engine}
				if byNames[key] == nil {
					byNames[key] = &duel{}
					duels = append(duels, byNames[key])
				}
				d := byNames[key]
				d.solver, d.engine = append(d.solver, solver), append(d.engine, engine)
			}
		}
	}
	return duels
}

func (j Ladder) peer(d *duel) Peer {
	p := Peer{Suite: d.solver[0].Suite, Solver: d.solver[0].Engine, Engine: d.engine[0].Engine, Inputs: len(d.solver)}
	var theirs, ours, ratios []float64
	for i, solver := range d.solver {
		p.WholeProcess = p.WholeProcess || solver.WholeProcess
		theirs = append(theirs, stats.Median(solver.Values(record.Time)))
		ours = append(ours, stats.Median(d.engine[i].Values(record.Time)))
		ratios = append(ratios, theirs[i]/ours[i])
	}
	p.SolverNs, p.EngineNs = stat.GeometricMean(theirs, nil), stat.GeometricMean(ours, nil)
	p.Ratio, p.Least, p.Most = p.SolverNs/p.EngineNs, slices.Min(ratios), slices.Max(ratios)
	j.Plan.Tests = max(1, j.Plan.Tests/p.Inputs) // one test stands for one on each input
	p.Verdict = j.speedup(overInputs(d.engine), overInputs(d.solver)).Verdict
	p.Level = j.isLevel(p.Ratio, p.Verdict)
	return p
}

// overInputs is a row with the geometric mean of each block that all of some have.
func overInputs(rows []*record.Row) *record.Row {
	means := &record.Row{}
	var byRow [][][]float64
	blocks := math.MaxInt
	for i, row := range rows {
		byRow = append(byRow, row.ByBlock(record.Time))
		blocks = min(blocks, len(byRow[i]))
	}
	for block := range blocks {
		var times []float64
		for _, row := range byRow {
			times = append(times, row[block]...)
		}
		mean := record.Value{Amount: stat.GeometricMean(times, nil), Unit: record.Time}
		means.Samples = append(means.Samples, record.Sample{Values: []record.Value{mean}})
	}
	return means
}
