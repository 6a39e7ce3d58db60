// Package gate decides whether one benchmark file is slower than another.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Verdict is the gate's finding on one benchmark.
type Verdict string

// The verdicts.
const (
	Regression      Verdict = "regression"
	Improvement     Verdict = "improvement"
	WithinThreshold Verdict = "within threshold"
	Unclear         Verdict = "no clear difference"
)

// A Row is a benchmark that both files have.
type Row struct {
	Name string        `json:"name"`
	Old  stats.Summary `json:"old"`
	New  stats.Summary `json:"new"`
	// Change is that of the median time, in percent.
	Change  float64 `json:"change_percent"`
	P       float64 `json:"p"`
	Verdict Verdict `json:"verdict"`
}

// A Comparison is the gate's whole finding.
type Comparison struct {
	Threshold   float64  `json:"threshold_percent"`
	Rows        []Row    `json:"rows"`
	Vanished    []string `json:"vanished"`
	Added       []string `json:"added"`
	Regressions int      `json:"regressions"`
}

// A Side is a file and what to call it.
type Side struct {
	Name string
	*record.File
}

// Compare tests the time of every benchmark in both files. Whatever would let a
// regression pass unseen is an error.
func Compare(older, newer Side, threshold float64) (Comparison, error) {
	for _, side := range []Side{older, newer} {
		if len(side.Failures) > 0 {
			return Comparison{}, fmt.Errorf("%s holds a failed benchmark: %s", side.Name, side.Failures[0])
		}
		if len(side.Benchmarks) == 0 {
			return Comparison{}, fmt.Errorf("%s holds no benchmark results", side.Name)
		}
	}
	for _, row := range newer.Run.Rows {
		before := older.Run.Find(row.Puzzle, row.Input, row.Engine)
		if row.Failure != nil && row.Failure.Status == record.TimedOut && before != nil && len(before.Samples) > 0 {
			// It would otherwise count as vanished, and the worst slowdown of all would pass.
			return Comparison{}, fmt.Errorf("%s holds a failed benchmark: %s on %s input %s: %w", newer.Name, row.Engine, row.Puzzle, row.Input, row.Failure)
		}
	}
	qualify := severalPackages(older) || severalPackages(newer)
	oldNames, oldTimes := timesByName(older, qualify)
	newNames, newTimes := timesByName(newer, qualify)
	only := func(names []string, other map[string][]float64) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return other[name] != nil })
	}
	c := Comparison{Threshold: threshold, Vanished: only(oldNames, newTimes), Added: only(newNames, oldTimes)}
	common := slices.DeleteFunc(oldNames, func(name string) bool { return newTimes[name] == nil })
	if len(common) == 0 {
		return Comparison{}, fmt.Errorf("%s and %s have no benchmarks in common: one has %s, the other %s", older.Name, newer.Name, c.Vanished[0], c.Added[0])
	}

	var ps []float64
	for _, name := range common {
		before, after := oldTimes[name], newTimes[name]
		if min(len(before), len(after)) < 4 || stats.LeastP(len(before), len(after)) > stats.Alpha/float64(len(common)) {
			return Comparison{}, fmt.Errorf("too few samples: %s has %d in %s and %d in %s, and a test of %s needs %d in each",
				name, len(before), older.Name, len(after), newer.Name, human.Count(len(common), "row"), SamplesNeeded(len(common)))
		}
		row := Row{Name: name, Old: stats.Summarize(before), New: stats.Summarize(after), P: stats.P(before, after)}
		row.Change = 100 * (row.New.Median - row.Old.Median) / max(row.Old.Median, 1e-3)
		c.Rows, ps = append(c.Rows, row), append(ps, row.P)
	}
	for i, significant := range stats.Holm(ps) {
		switch row := &c.Rows[i]; {
		case !significant:
			row.Verdict = Unclear
		case row.Change > threshold:
			row.Verdict = Regression
			c.Regressions++
		case row.Change < -threshold:
			row.Verdict = Improvement
		default:
			row.Verdict = WithinThreshold
		}
	}
	return c, nil
}

// SamplesNeeded is the fewest samples a side with which one of so many rows can
// be found significant.
func SamplesNeeded(rows int) int {
	n := 4
	for stats.LeastP(n, n) > stats.Alpha/float64(rows) {
		n++
	}
	return n
}

func severalPackages(side Side) bool {
	return slices.ContainsFunc(side.Benchmarks, func(b *record.Benchmark) bool { return b.Package != side.Benchmarks[0].Package })
}

func timesByName(side Side, qualify bool) (names []string, times map[string][]float64) {
	times = map[string][]float64{}
	for _, b := range side.Benchmarks {
		name := b.Name
		if qualify {
			name = b.Package + "." + name
		}
		names, times[name] = append(names, name), record.Times(b.Samples)
	}
	return names, times
}

func (c Comparison) String() string {
	cells := human.Table{{"benchmark", "old", "new", "change", "p", "verdict"}}
	for _, row := range c.Rows {
		verdict := string(row.Verdict)
		if row.Verdict == Regression {
			verdict = strings.ToUpper(verdict)
		}
		cells = append(cells, []string{row.Name, row.Old.String(), row.New.String(), fmt.Sprintf("%+.1f%%", row.Change), fmt.Sprintf("%.2g", row.P), verdict})
	}
	for _, name := range c.Vanished {
		cells = append(cells, []string{name, "vanished: only the old results have it"})
	}
	for _, name := range c.Added {
		cells = append(cells, []string{name, "added: only the new results have it"})
	}
	return fmt.Sprintf("%s\n%s in %s, at a threshold of %g%%\n", cells, human.Count(c.Regressions, "regression"), human.Count(len(c.Rows), "row"), c.Threshold)
}
