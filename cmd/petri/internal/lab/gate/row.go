package gate

import (
	"encoding/json"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Verdict is the gate's finding on one benchmark. It is "" for one that
// reports no gated unit.
type Verdict string

// The verdicts.
const (
	// Regression and Improvement surely changed, and by more than the threshold
	// at the best estimate.
	Regression  Verdict = "regression"
	Improvement Verdict = "improvement"
	// WithinThreshold surely did not change by more than that, either way.
	WithinThreshold Verdict = "within threshold"
	Unclear         Verdict = "no clear difference"
)

// MarshalJSON makes no verdict null.
func (v Verdict) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(v))
}

// Changed reports whether the verdict is a sure change beyond the threshold.
func (v Verdict) Changed() bool { return v == Regression || v == Improvement }

func gravestOf(verdicts []Verdict) Verdict {
	for _, v := range []Verdict{Regression, Unclear, Improvement, WithinThreshold} {
		if slices.Contains(verdicts, v) {
			return v
		}
	}
	return ""
}

// A Row is a benchmark that both sides have. Its figures describe time, and are
// null if it has none.
type Row struct {
	Name string         `json:"name"`
	Old  *stats.Summary `json:"old"`
	New  *stats.Summary `json:"new"`
	Percents
	P           *float64 `json:"p"`
	TimeVerdict Verdict  `json:"time_verdict"`
	// Verdict is the gravest among the gated units.
	Verdict Verdict `json:"verdict"`
	// Cleared is set if no gated unit is worse by more than the Threshold, for sure.
	Cleared   bool    `json:"cleared"`
	Threshold float64 `json:"threshold_percent"`
	// Accepted is set for a regression that was known, and fails nothing.
	Accepted bool `json:"accepted"`
	// Reason is the policy's, for a row that one of its rules is about.
	Reason  string         `json:"reason,omitempty"`
	Cold    bool           `json:"cold"`
	Sampler record.Sampler `json:"sampler,omitempty"`
	NoDuet  string         `json:"no_duet,omitempty"`
	// Why is set for the worst regressions, and is empty if nothing stands out.
	// Profile is the command that shows more.
	Why         []record.Finding    `json:"why,omitzero"`
	Profile     string              `json:"profile,omitempty"`
	Explanation *record.Explanation `json:"-"`
	// Metrics are the units other than time.
	Metrics []Metric `json:"metrics"`

	ID  record.ID `json:"-"`
	all []Metric
	// wanted are the units that the policy gates, and lost those that one side lacks.
	wanted, lost []string
}

// Open reports whether the row is neither cleared nor a regression.
func (r Row) Open() bool { return r.Verdict == Unclear && !r.Cleared }

// Fails reports whether the row fails the gate.
func (r Row) Fails() bool { return r.Verdict == Regression && !r.Accepted }

// Gated returns the units that can be a regression.
func (r Row) Gated() []Metric {
	return slices.DeleteFunc(slices.Clone(r.all), func(m Metric) bool { return !m.Gated })
}

// Percents are a change and its interval. A change from 0, or an end that the
// samples do not bound, is null.
type Percents struct {
	Change *float64 `json:"change_percent"`
	Low    *float64 `json:"low_percent"`
	High   *float64 `json:"high_percent"`
}

// PercentsOf converts a change.
func PercentsOf(c stats.Change) Percents {
	return Percents{stats.Finite(100 * c.Estimate), stats.Finite(100 * c.Low), stats.Finite(100 * c.High)}
}

// A Metric is one unit of a row. Old and New are medians.
type Metric struct {
	Unit string  `json:"unit"`
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	Percents
	Verdict Verdict `json:"verdict"`
	Cleared bool    `json:"cleared"`
	Gated   bool    `json:"gated"`

	change stats.Change
	// worst is the largest loss that the clearing bound allows, as a fraction.
	worst          float64
	higherIsBetter bool
}

// Loss is the estimated change for the worse, as a fraction.
func (m Metric) Loss() float64 {
	if m.higherIsBetter {
		return -m.change.Estimate
	}
	return m.change.Estimate
}

// A Single is a benchmark that only one side has figures for.
type Single struct {
	Name string `json:"name"`
	// Side is "old" or "new".
	Side    string         `json:"side"`
	Time    *stats.Summary `json:"time"`
	Metrics []record.Value `json:"metrics"`
}

func singleOf(name, side string, row *record.Row) Single {
	s := Single{Name: name, Side: side, Time: stats.Summarize(row.Values(record.Time)), Metrics: []record.Value{}}
	for _, unit := range row.Units() {
		if unit != record.Time {
			s.Metrics = append(s.Metrics, record.Value{Amount: stats.Median(row.Values(unit)), Unit: unit})
		}
	}
	return s
}
