// Package record is a race's raw samples, and their files.
package record

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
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
	// NotRun are the changed lines that no benchmark ran, if work was counted.
	NotRun []Span
	// Unchecked are the parts of a gate's change that no row has timed, and Uncompared the outputs of a program that could not be compared.
	Unchecked, Uncompared []Unchecked
	// Check is set if petri check made the run.
	Check *Check
	// Verification is set if the two sides' results were compared too.
	Verification *Verification
	// Warnings are what a reader of the results has to know.
	Warnings []string
	// Traits are by unit, as benchunit tidies it.
	Traits map[string]Traits
	// Failures are the lines of go test output that tell of a failed benchmark.
	Failures []string
	// Damage says how a file of petri's is not as it was written.
	Damage string

	// prefixed is a line that would be a result, but for how it starts.
	prefixed string
	// tables are those of the first so many Inputs.
	tables  map[tableID]bool
	indexed int
}

// Traits are what Unit lines say of a unit.
type Traits struct{ Better, Assume string }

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

// An ID tells a row from all others of its run, and finds its twin in another.
type ID struct {
	Package string `json:"package,omitempty"`
	// Name has no "Benchmark" before it, and ends with the number of CPUs as in go test.
	Name string `json:"name"`
}

// A Sampling is a way to take the samples of one round.
type Sampling string

// The ways.
const (
	// Pairs run one after the other, each alone on the machine.
	Pairs Sampling = "pairs"
	// Duet samples run at once, and take turns on one core.
	Duet Sampling = "duet"
	// Counts have statements and no times.
	Counts Sampling = "counts"
)

// A Row is one contestant on one input.
type Row struct {
	ID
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
	// Portable is set for an engine whose twin in plain Go ran, in place of its assembly.
	Portable bool `json:"portable,omitempty"`
	// Cold is set if the samples may be too short to give a long run's time.
	Cold bool `json:"cold,omitempty"`
	// Sampler is "" in a file that does not say. NoDuet is why a row has pairs.
	Sampler Sampling `json:"sampler,omitempty"`
	NoDuet  string   `json:"no_duet,omitempty"`
	// A duet's samples share a core. They have been multiplied by Scale, unit by
	// unit, to match the runs Alone. All rows of one duet have the same Scale. Once
	// some of them have stopped, the others' samples have another, which is not kept.
	Scale map[string]float64 `json:"scale,omitempty"`
	Alone []Sample           `json:"-"`
	Why   *Explanation       `json:"why,omitempty"`
	// Unchecked is set until the samples have been held against longer ones, and a
	// duet's against runs alone.
	Unchecked bool `json:"unchecked,omitempty"`
	// Exposed is set if the row may run changed code. A duet then clears it only with
	// runs Alone that rule out a hidden loss.
	Exposed bool `json:"exposed,omitempty"`
	// Doubt says why the samples cannot clear the row, whatever they show.
	Doubt string `json:"doubt,omitempty"`
	// Plain is the least that a few ordinary runs took, if the row's statements were counted.
	Plain Cost `json:"plain,omitzero"`
	// Blocks counts the samples in each block of rounds. Without it, each
	// sample is a block.
	Blocks  []int    `json:"blocks,omitempty"`
	Samples []Sample `json:"-"`
}

// A Cost is the nanoseconds of one operation: by the clock, and on all cores together.
type Cost struct {
	Time float64 `json:"ns"`
	CPU  float64 `json:"cpu_ns"`
}

// Least has the less of each figure.
func (c Cost) Least(other Cost) Cost { return Cost{min(c.Time, other.Time), min(c.CPU, other.CPU)} }

// Over is the greater of the two ratios to an older cost, or 0 if that is unknown.
func (c Cost) Over(old Cost) float64 {
	if old.Time <= 0 {
		return 0
	}
	return max(c.Time/old.Time, c.CPU/old.CPU)
}

type tableID struct{ pkg, suite, input string }

func (r *Row) table() tableID   { return tableID{r.Package, r.Suite, r.Input} }
func (in Input) table() tableID { return tableID{in.Package, in.Suite, in.Name} }

// Ran reports whether there is a row, and it has no failure.
func (r *Row) Ran() bool { return r != nil && r.Failure == nil }

// Title names the row in a sentence.
func (r *Row) Title() string {
	if r.Suite != "" {
		return r.Engine + " on " + r.Suite + " input " + r.Input
	}
	return strings.TrimPrefix(r.Package+"."+r.Name, ".")
}

// Tables returns the rows on each of the Inputs, without any control.
func (r *Run) Tables() [][]*Row {
	byTable := map[tableID][]*Row{}
	for _, row := range r.Rows {
		if row.Role != Control {
			byTable[row.table()] = append(byTable[row.table()], row)
		}
	}
	tables := make([][]*Row, len(r.Inputs))
	for i, in := range r.Inputs {
		tables[i] = byTable[in.table()]
	}
	return tables
}

// Add appends a row, and its input if that is new.
func (r *Run) Add(row *Row) {
	if r.tables == nil {
		r.tables = map[tableID]bool{}
	}
	for ; r.indexed < len(r.Inputs); r.indexed++ {
		r.tables[r.Inputs[r.indexed].table()] = true
	}
	r.Rows = append(r.Rows, row)
	if !r.tables[row.table()] {
		r.Inputs = append(r.Inputs, Input{Package: row.Package, Suite: row.Suite, Name: row.Input})
	}
}

// Warn adds a warning, unless the run has it.
func (r *Run) Warn(format string, args ...any) {
	r.Warnings = human.Union(r.Warnings, fmt.Sprintf(format, args...))
}

// ColdMark follows the time of a Cold row, and ColdNote goes under its table.
const (
	ColdMark = "(cold)"
	ColdNote = "A time marked (cold) is that of a short run in a new process, whose caches are empty. A long run may be faster."
)

// The units that go test itself reports.
const (
	Time   = "ns/op"
	Bytes  = "B/op"
	Allocs = "allocs/op"
)

// Work is the unit of the statements that petri counts.
const Work = "stmts/op"

// The units of a whole program, beside its Time.
const (
	CPU  = "cpu-sec/op"
	Peak = "peak-RSS-bytes"
	Size = "binary-bytes"
)

// ProgramUnits are all four.
var ProgramUnits = []string{Time, CPU, Peak, Size}

// IsCount reports whether a unit has no clock in it.
func IsCount(unit string) bool {
	return unit == Work || unit == Allocs || unit == Bytes || unit == Size
}

// Label names a row in one of its units. Time goes without saying.
func Label(name, unit string) string { return strings.TrimSuffix(name+" "+unit, " "+Time) }

// Format writes a value of any unit.
func Format(value float64, unit string) string {
	switch {
	case unit == Time:
		return human.Time(value)
	case unit == CPU:
		return human.Time(1e9 * value)
	case unit == Bytes || unit == Peak || unit == Size:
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
func (r *Row) Values(unit string) []float64 { return Amounts(r.Samples, unit) }

// Amounts returns what some samples have of a unit.
func Amounts(samples []Sample, unit string) (values []float64) {
	for _, s := range samples {
		if amount, ok := s.Value(unit); ok {
			values = append(values, amount)
		}
	}
	return values
}

// ByBlock is Values, for each block that has any.
func (r *Row) ByBlock(unit string) (blocks [][]float64) {
	sizes, rest := r.Blocks, r.Samples
	if sizes == nil {
		sizes = slices.Repeat([]int{1}, len(rest))
	}
	for _, size := range sizes {
		if values := Amounts(rest[:size], unit); values != nil {
			blocks = append(blocks, values)
		}
		rest = rest[size:]
	}
	return blocks
}
