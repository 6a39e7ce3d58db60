package record

// FoundFolder holds the tests and benchmarks that petri has written, in a run's folder. go passes over a folder of such a name.
const FoundFolder = "_found"

// A Check is what petri check adds to a gate.
type Check struct {
	Slowdowns []Slowdown `json:"-"`
	// Parts counts those of the change.
	Parts int `json:"parts"`
	// Undecided counts the functions whose written benchmark looked much slower, and got no verdict.
	Undecided int `json:"undecided"`
	// Untimed counts the rows that were left out. Tests and Calls count what was weighed.
	Untimed int   `json:"untimed"`
	Tests   int   `json:"tests"`
	Calls   int64 `json:"calls"`
}

// A Source is where a workload comes from.
type Source string

// The sources.
const (
	FromTest   Source = "test"
	FromSearch Source = "search"
)

// A Slowdown is a sure loss in a benchmark that petri has written.
type Slowdown struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	Source   Source `json:"source"`
	// Call is Go code, or the name of a test.
	Call string `json:"call"`
	// Old and New are for one operation, in the Unit but for a time, which is in nanoseconds. Change is nil from 0.
	Unit     string   `json:"unit"`
	Old      float64  `json:"old"`
	New      float64  `json:"new"`
	Change   *float64 `json:"change_percent"`
	Gated    bool     `json:"gated"`
	Accepted bool     `json:"accepted"`
	// Growth is as "was linear, now quadratic", or "".
	Growth string `json:"growth"`
	Gain   *Gain  `json:"gain,omitempty"`
	// Benchmark is the path of its file.
	Benchmark string       `json:"benchmark"`
	Why       *Explanation `json:"why,omitempty"`
}

// A Gain is a call of the same function that has surely become faster.
type Gain struct {
	Call   string  `json:"call"`
	Change float64 `json:"change_percent"`
}

// Fails reports whether the slowdown fails a run.
func (s Slowdown) Fails() bool { return s.Gated && !s.Accepted }
