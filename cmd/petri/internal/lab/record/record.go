// Package record is a race's raw samples, and their file bench.txt.
package record

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/petri/bench"
)

// FileName is the file in a run's folder.
const FileName = "bench.txt"

// A Run is one race.
type Run struct {
	Setup  Setup
	Inputs []Input
	// Rows are in ladder order within each input.
	Rows []*Row
}

// Setup says where and how a race ran.
type Setup struct {
	Commit    string    `json:"commit"`
	GoVersion string    `json:"go"`
	OS        string    `json:"os"`
	Arch      string    `json:"arch"`
	CPU       string    `json:"cpu"`
	Cores     int       `json:"cores"`
	Date      time.Time `json:"date"`
	Seed      uint64    `json:"seed"`
	// Rounds is how many were finished.
	Rounds int `json:"rounds"`
	// SampleTime is how long a sample repeats its job; 0 is one cold run.
	SampleTime time.Duration `json:"sample_time_ns"`
}

// An Input describes a workload. Its text is not kept: real ones are private.
type Input struct {
	Puzzle bench.Puzzle `json:"puzzle"`
	Name   string       `json:"name"`
	SHA256 string       `json:"sha256"`
	// Work is in bursts or rounds, and 0 if unknown.
	Work int64 `json:"work"`
	// Size is that of the bench.Workload.
	Size int64 `json:"size,omitempty"`
}

// A Role says what kind of contestant a row is.
type Role string

// The roles.
const (
	Reference Role = "reference"
	Engine    Role = "engine"
	Outside   Role = "outside"
	// Control is an engine entered a second time, to race against itself.
	Control Role = "control"
)

// A Status says why a row has no samples.
type Status string

// The statuses. Wrong and Crashed fail a run.
const (
	Refused  Status = "refused"
	TimedOut Status = "timed out"
	Crashed  Status = "crashed"
	Wrong    Status = "wrong answer"
)

// A Failure ends a row.
type Failure struct {
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

func (f *Failure) Error() string {
	if strings.HasPrefix(f.Detail, string(f.Status)) {
		return f.Detail
	}
	return string(f.Status) + ": " + f.Detail
}

// Fatal reports whether f is set and fails the whole run.
func (f *Failure) Fatal() bool { return f != nil && (f.Status == Wrong || f.Status == Crashed) }

// A Row is one contestant on one input.
type Row struct {
	Puzzle  bench.Puzzle `json:"puzzle"`
	Input   string       `json:"input"`
	Engine  string       `json:"engine"`
	Role    Role         `json:"role"`
	Failure *Failure     `json:"failure,omitempty"`
	// WholeProcess is set for an outside solver that does not time itself.
	WholeProcess bool     `json:"whole_process,omitempty"`
	Samples      []Sample `json:"samples,omitempty"`
}

// A Sample is the means over the runs of a job in one process.
type Sample struct {
	Runs   int     `json:"runs"`
	Ns     float64 `json:"ns"`
	Bytes  float64 `json:"bytes"`
	Allocs float64 `json:"allocs"`
}

// Times returns the samples' times in nanoseconds.
func Times(samples []Sample) (times []float64) {
	for _, s := range samples {
		times = append(times, s.Ns)
	}
	return times
}

// Find returns the row of a contestant, which is never the control, or nil.
func (r *Run) Find(puzzle bench.Puzzle, input, engine string) *Row {
	i := slices.IndexFunc(r.Rows, func(row *Row) bool {
		return row.Puzzle == puzzle && row.Input == input && row.Engine == engine && row.Role != Control
	})
	if i < 0 {
		return nil
	}
	return r.Rows[i]
}

// WorkUnit is what an Input's Work counts.
func WorkUnit(puzzle bench.Puzzle) string {
	if puzzle == bench.Virus {
		return "burst"
	}
	return "round"
}

// NamePart makes a user's name safe as one part of a benchmark name.
func NamePart(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || r == '=' || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, name)
}

// benchmark is the row's name in Go benchmark format, without a CPU suffix.
func (r *Row) benchmark() string {
	puzzle := "Combat"
	if r.Puzzle == bench.Virus {
		puzzle = "Virus"
	}
	return fmt.Sprintf("%s/input=%s/engine=%s", puzzle, NamePart(r.Input), NamePart(r.Engine))
}
