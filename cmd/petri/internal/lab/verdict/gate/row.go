package gate

import (
	"cmp"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Row is a benchmark that both sides have. Its figures describe time, and are
// null if it has none.
type Row struct {
	Name string         `json:"name"`
	Old  *stats.Summary `json:"old"`
	New  *stats.Summary `json:"new"`
	judge.Percents
	P           *float64      `json:"p"`
	TimeVerdict judge.Verdict `json:"time_verdict"`
	// Verdict is the gravest among the gated units.
	Verdict judge.Verdict `json:"verdict"`
	// Cleared is set if no gated unit is worse by more than the Threshold, for sure.
	Cleared   bool    `json:"cleared"`
	Threshold float64 `json:"threshold_percent"`
	// Accepted is set for a regression that was known, and fails nothing.
	Accepted bool `json:"accepted"`
	// Reason is the policy's, for a row that one of its rules is about.
	Reason  string          `json:"reason,omitempty"`
	Cold    bool            `json:"cold"`
	Sampler record.Sampling `json:"sampler,omitempty"`
	NoDuet  string          `json:"no_duet,omitempty"`
	// Test compared the times. Unproved says which check holds the verdict back, if one does.
	Test     judge.Test `json:"test,omitempty"`
	Unproved string     `json:"unproved,omitempty"`
	// ScaledBy is set if the times are derived: those of a duet, multiplied to match the runs alone.
	ScaledBy float64 `json:"scaled_by,omitempty"`
	// Why is set for the worst regressions, and for others of the same cause.
	// Profile is the command that shows more.
	Why     []record.Finding `json:"why,omitzero"`
	Profile string           `json:"profile,omitempty"`
	// WhySearch says how far the experiments got. SameCauseAs names a worse row whose cause is this one's too.
	WhySearch   string `json:"why_search,omitempty"`
	SameCauseAs string `json:"same_cause_as,omitempty"`
	// Metrics are the units other than time.
	Metrics []Metric `json:"metrics"`

	ID record.ID `json:"-"`
	// Samples are the old side's and the new one's.
	Samples [2]*record.Row `json:"-"`
	all     []Metric
	// wanted are the units that the policy gates, and lost those that one side lacks.
	wanted, lost []string
}

// A Metric is one unit of a row.
type Metric struct {
	judge.Contrast
	Gated bool `json:"gated"`
}

// SharedUnits are those that two rows both report.
func SharedUnits(old, new *record.Row) []string {
	theirs := old.Units()
	return slices.DeleteFunc(new.Units(), func(unit string) bool { return !slices.Contains(theirs, unit) })
}

// Judges are the two of a comparison. The gated units share one chance of a
// false alarm, and the others another.
type Judges struct{ Gated, Others judge.Judge }

// Row judges every unit of a benchmark that has samples on both sides.
func (j Judges) Row(name string, old, new *record.Row, terms policy.Terms) Row {
	row := Row{
		Name: name, ID: new.ID, Threshold: terms.Threshold, Reason: terms.Reason, Cold: old.Cold || new.Cold,
		Metrics: []Metric{}, Samples: [2]*record.Row{old, new}, wanted: terms.Units,
	}
	if j.Gated.Paired {
		row.Sampler = cmp.Or(new.Sampler, record.Pairs)
		row.NoDuet = new.NoDuet
		row.ScaledBy = new.Scale[record.Time]
	}
	if why := new.Why; why != nil {
		row.Why = why.Findings
		row.Profile = why.Command
		row.WhySearch = why.Search
		row.SameCauseAs = why.SameAs
	}
	var verdicts []judge.Verdict
	cleared := true
	shared := SharedUnits(old, new)
	for _, unit := range shared {
		m := Metric{Gated: terms.Gates(unit)}
		if m.Gated {
			m.Contrast = j.Gated.Contrast(old, new, unit, terms.Threshold)
			verdicts = append(verdicts, m.Verdict)
			cleared = cleared && m.Cleared
			row.Unproved = cmp.Or(row.Unproved, m.Unproved)
		} else {
			m.Contrast = j.Others.Contrast(old, new, unit, terms.Threshold)
		}
		row.all = append(row.all, m)
		if unit != record.Time {
			row.Metrics = append(row.Metrics, m)
			continue
		}
		row.Old = stats.Summarize(old.Values(unit))
		row.New = stats.Summarize(new.Values(unit))
		row.Percents = m.Percents
		row.P = &m.Stats.P
		row.TimeVerdict = m.Verdict
		row.Test = m.Test
	}
	for _, unit := range slices.Concat(old.Units(), new.Units()) {
		if !slices.Contains(shared, unit) && (terms.Gates(unit) || len(shared) == 0) {
			row.lost = append(row.lost, unit)
			verdicts = append(verdicts, judge.Unclear)
		}
	}
	row.Verdict = judge.Gravest(verdicts)
	row.Cleared = cleared && row.lost == nil && row.Verdict != ""
	row.Accepted = terms.Accepted && row.Verdict == judge.Regression
	return row
}

// Open reports whether the row is neither cleared nor a regression.
func (r Row) Open() bool { return r.Verdict == judge.Unclear && !r.Cleared }

// Fails reports whether the row fails the gate.
func (r Row) Fails() bool { return r.Verdict == judge.Regression && !r.Accepted }

// Gated returns the units that can be a regression.
func (r Row) Gated() []Metric {
	return slices.DeleteFunc(slices.Clone(r.all), func(m Metric) bool { return !m.Gated })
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
