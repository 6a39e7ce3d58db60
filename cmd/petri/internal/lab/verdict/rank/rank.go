// Package rank turns a run's samples into a ranking.
package rank

import (
	"cmp"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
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

// ByRung returns a copy of the rows in ladder order: as they were entered, but each
// after the one that it builds on.
func (t Table) ByRung() (rungs []Row) {
	waiting := slices.SortedFunc(slices.Values(t.Rows), func(a, b Row) int { return cmp.Compare(a.Rung, b.Rung) })
	var climb func(i int)
	climb = func(i int) {
		row := waiting[i]
		waiting = slices.Delete(waiting, i, i+1)
		if below := slices.IndexFunc(waiting, func(other Row) bool { return other.Engine == row.BuildsOn }); below >= 0 {
			climb(below)
		}
		rungs = append(rungs, row)
	}
	for len(waiting) > 0 {
		climb(0)
	}
	return rungs
}

// Winner is the fastest contestant, or "" if there is no contest.
func (t Table) Winner() string {
	if len(t.Rows) < 2 || t.Rows[1].Summary == nil {
		return ""
	}
	return t.Rows[0].Engine
}

// A Row is one contestant. It has either a failure or measurements.
type Row struct {
	Engine       string          `json:"engine"`
	Role         record.Role     `json:"role"`
	Failure      *record.Failure `json:"failure,omitempty"`
	WholeProcess bool            `json:"whole_process,omitempty"`
	Portable     bool            `json:"portable,omitempty"`
	Cold         bool            `json:"cold,omitempty"`
	Sampler      record.Sampling `json:"sampler,omitempty"`
	NoDuet       string          `json:"no_duet,omitempty"`
	*stats.Summary
	// Bytes and Allocs are per run, and unknown for an outside solver.
	Bytes  *float64 `json:"bytes,omitempty"`
	Allocs *float64 `json:"allocs,omitempty"`
	// Metrics are the medians of any other units.
	Metrics    []record.Value `json:"metrics,omitempty"`
	VsBaseline *Speedup       `json:"vs_baseline,omitempty"`
	VsPrevious *Speedup       `json:"vs_previous,omitempty"`
	// Changes are the other units in which a variant surely differs from the base.
	Changes []Change `json:"changes,omitempty"`
	// Rung is the contestant's place in the order of entry.
	Rung     int    `json:"-"`
	Idea     string `json:"-"`
	BuildsOn string `json:"-"`
}

// New ranks a run.
func New(run *record.Run) Ranking {
	j := NewLadder(run)
	r := Ranking{Setup: run.Setup, Tables: []Table{}, Peers: j.peers(), Controls: j.controls()}
	for i, rows := range run.Tables() {
		r.Tables = append(r.Tables, j.table(run.Inputs[i], rows))
	}
	r.Warnings = append(append([]string{}, run.Warnings...), r.doubts()...)
	if run.Setup.Gate == nil {
		r.Warnings = append(r.Warnings, j.shortOfPrecision()...)
	}
	return r
}

func (j Ladder) table(input record.Input, rows []*record.Row) Table {
	t := Table{Input: input, Rows: []Row{}}
	for _, row := range rows {
		if row.Failure == nil && len(row.Samples) == 0 {
			continue
		}
		ranked := measurements(row, input)
		ranked.Rung = len(t.Rows)
		if ranked.Summary != nil {
			baseline, previous := rivals(row, rows)
			t.Baseline = cmp.Or(t.Baseline, row.Engine)
			ranked.VsBaseline = j.speedup(row, baseline)
			if j.run.Setup.With == nil { // variants build on the base alone
				ranked.VsPrevious = j.speedup(row, previous)
			}
		}
		if j.run.Setup.With != nil && row != rows[0] {
			ranked.Changes = j.changes(row, rows[0])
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

func measurements(row *record.Row, input record.Input) Row {
	ranked := Row{
		Engine: row.Engine, Role: row.Role, Failure: row.Failure, WholeProcess: row.WholeProcess, Portable: row.Portable,
		Sampler: row.Sampler, NoDuet: row.NoDuet, Cold: row.Cold, Idea: row.Idea, BuildsOn: row.BuildsOn,
		Summary: stats.Summarize(row.Values(record.Time)),
	}
	for _, unit := range row.Units() {
		median := stats.Median(row.Values(unit))
		switch unit {
		case record.Time, "ns/" + input.WorkUnit:
		case record.Bytes:
			ranked.Bytes = &median
		case record.Allocs:
			ranked.Allocs = &median
		default:
			ranked.Metrics = append(ranked.Metrics, record.Value{Amount: median, Unit: unit})
		}
	}
	return ranked
}

func timed(row *record.Row) bool { return len(row.Values(record.Time)) > 0 }

// rivals returns what a row is shown against: the table's first, and the rung
// that it builds on or else the one before it. Either may be nil.
func rivals(row *record.Row, table []*record.Row) (baseline, previous *record.Row) {
	for _, other := range table[:slices.Index(table, row)] {
		if timed(other) {
			baseline = cmp.Or(baseline, other)
		}
		if timed(other) && other.Role != record.Outside && row.Role != record.Outside && other.BuildsOn != row.Engine {
			previous = other
		}
	}
	for _, other := range table {
		if other.Engine == row.BuildsOn && timed(other) {
			previous = other
		}
	}
	return baseline, previous
}
