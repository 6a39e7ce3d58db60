// Package record is a race's raw samples, and their files.
package record

import (
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/human"
)

// The files in a run's folder. The base is the revision that a gate raced against.
const (
	FileName     = "bench.txt"
	BaseFileName = "base.txt"
)

// A Run is one side of a race, or any file in Go benchmark format.
type Run struct {
	Setup  Setup
	Inputs []Input
	// Rows are in order of entry.
	Rows []*Row
	// Identical lists the packages that a gate had no reason to measure.
	Identical []string
	// Warnings are what a reader of the results has to know.
	Warnings []string
	// Traits are by unit, as benchunit tidies it.
	Traits map[string]Traits
	// Failures are the lines of go test output that tell of a failed benchmark.
	Failures []string
}

// Traits are what Unit lines say of a unit.
type Traits struct{ Better, Assume string }

// Setup says where and how a race ran.
type Setup struct {
	Commit    string `json:"commit"`
	GoVersion string `json:"go"`
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	CPU       string `json:"cpu"`
	// Generation tells processors of one name apart.
	Generation string    `json:"cpu_generation,omitempty"`
	Cores      int       `json:"cores"`
	Date       time.Time `json:"date"`
	Seed       uint64    `json:"seed"`
	// Rounds is the most that any row finished. It is 0 for the output of go test.
	Rounds int `json:"rounds"`
	// SampleTime is how long a sample repeats its job; 0 is one cold run. If
	// Fitted is set, it is only the least, and each row has its own.
	SampleTime time.Duration `json:"sample_time_ns"`
	Fitted     bool          `json:"fitted,omitempty"`
	// Budget is set if rows stopped once they were decided.
	Budget time.Duration `json:"budget_ns,omitempty"`
	// Layouts is set if every block of rounds had its own layout of the code.
	Layouts bool  `json:"layouts,omitempty"`
	Gate    *Gate `json:"gate,omitempty"`
}

// Processor names the processor, with its generation if that is known.
func (s Setup) Processor() string {
	if s.Generation == "" {
		return s.CPU
	}
	return s.CPU + ", " + s.Generation
}

// Gate is in both files of a race between revisions, and ties them together.
type Gate struct {
	Race      string   `json:"race"`
	Against   string   `json:"against"`
	Threshold float64  `json:"threshold_percent"`
	Units     []string `json:"units"`
	// Tests is how many verdicts shared the chance of a false alarm.
	Tests int `json:"tests"`
}

// An Input is a job that the rows of one table share. A workload's text is not
// kept: real ones are private.
type Input struct {
	Package string `json:"package,omitempty"`
	// Suite groups inputs whose contestants are the same. It is "" in a package.
	Suite  string `json:"puzzle"`
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Work counts the WorkUnits of one run, and is 0 if unknown.
	Work     int64  `json:"work"`
	WorkUnit string `json:"work_unit,omitempty"`
	// Size, if set, places the input in its suite's series of growing jobs.
	Size     int64  `json:"size,omitempty"`
	SizeUnit string `json:"size_unit,omitempty"`
	// Typical marks the input that stands for its suite.
	Typical bool `json:"typical,omitempty"`
}

// A Role says what kind of contestant a row is.
type Role string

// The roles.
const (
	Reference Role = "reference"
	Engine    Role = "engine"
	Outside   Role = "outside"
	Benchmark Role = "benchmark"
	// Control is a contestant entered a second time, to race against itself.
	Control Role = "control"
)

// A Row is one contestant on one input.
type Row struct {
	// Package and Name are the benchmark's. The name has no "Benchmark" before
	// it, and ends with the number of CPUs as in go test.
	Package string `json:"package,omitempty"`
	Name    string `json:"name"`
	// Config is the "key: value" lines above its samples.
	Config map[string]string `json:"-"`

	Suite  string `json:"puzzle"`
	Input  string `json:"input"`
	Engine string `json:"engine"`
	Role   Role   `json:"role"`
	Idea   string `json:"idea,omitempty"`
	// BuildsOn names the engine that this one improves on.
	BuildsOn string   `json:"builds_on,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	// WholeProcess is set for an outside solver that does not time itself.
	WholeProcess bool `json:"whole_process,omitempty"`
	// Cold is set if the samples may be too short to give a long run's time.
	Cold bool `json:"cold,omitempty"`
	// Blocks counts the samples in each block of rounds. Without it, each
	// sample is a block.
	Blocks  []int    `json:"blocks,omitempty"`
	Samples []Sample `json:"-"`
}

// On reports whether the row is in the input's table.
func (r *Row) On(in Input) bool {
	return r.Package == in.Package && r.Suite == in.Suite && r.Input == in.Name
}

// Title names the row in a sentence.
func (r *Row) Title() string {
	if r.Suite != "" {
		return r.Engine + " on " + r.Suite + " input " + r.Input
	}
	return strings.TrimPrefix(r.Package+"."+r.Name, ".")
}

// Table returns the rows on an input, without any control.
func (r *Run) Table(in Input) (rows []*Row) {
	for _, row := range r.Rows {
		if row.On(in) && row.Role != Control {
			rows = append(rows, row)
		}
	}
	return rows
}

// Add appends a row, and its input if that is new.
func (r *Run) Add(row *Row) {
	r.Rows = append(r.Rows, row)
	if !slices.ContainsFunc(r.Inputs, row.On) {
		r.Inputs = append(r.Inputs, Input{Package: row.Package, Suite: row.Suite, Name: row.Input})
	}
}

// The units that go test itself reports.
const (
	Time   = "ns/op"
	Bytes  = "B/op"
	Allocs = "allocs/op"
)

// Format writes a value of any unit.
func Format(value float64, unit string) string {
	switch {
	case unit == Time:
		return human.Time(value)
	case unit == Bytes:
		return human.Bytes(value)
	case value == float64(int64(value)):
		return decimal(value)
	}
	return human.Number(value)
}

// A Sample is the means over the runs of a job in one process.
type Sample struct {
	Runs   int     `json:"runs"`
	Values []Value `json:"values"`
}

// A Value is one measurement.
type Value struct {
	Amount float64 `json:"value"`
	Unit   string  `json:"unit"`
}

// Value returns the sample's amount of a unit.
func (s Sample) Value(unit string) (amount float64, ok bool) {
	for _, v := range s.Values {
		if v.Unit == unit {
			return v.Amount, true
		}
	}
	return 0, false
}

// Units lists what the row's samples report, in their order.
func (r *Row) Units() (units []string) {
	for _, s := range r.Samples {
		for _, v := range s.Values {
			if !slices.Contains(units, v.Unit) {
				units = append(units, v.Unit)
			}
		}
	}
	return units
}

// Values returns the row's amounts of a unit.
func (r *Row) Values(unit string) []float64 { return amounts(r.Samples, unit) }

func amounts(samples []Sample, unit string) (values []float64) {
	for _, s := range samples {
		if amount, ok := s.Value(unit); ok {
			values = append(values, amount)
		}
	}
	return values
}

// ByBlock is Values, block by block.
func (r *Row) ByBlock(unit string) (blocks [][]float64) {
	sizes, rest := r.Blocks, r.Samples
	if sizes == nil {
		sizes = slices.Repeat([]int{1}, len(rest))
	}
	for _, size := range sizes {
		blocks = append(blocks, amounts(rest[:size], unit))
		rest = rest[size:]
	}
	return blocks
}
