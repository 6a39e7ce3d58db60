package gate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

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

// gravest lists the verdicts in the order in which they decide a row.
var gravest = []Verdict{Regression, Unclear, Improvement, WithinThreshold}

// MarshalJSON makes no verdict null.
func (v Verdict) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(v))
}

// DefaultThreshold is in percent.
const DefaultThreshold = 5

// Rules say what is a regression.
type Rules struct {
	// Threshold is in percent.
	Threshold float64
	Units     []string
}

// Unit returns the unit that a word of --gate stands for.
func Unit(word string) string {
	short := map[string]string{"time": record.Time, "sec/op": record.Time, "bytes": record.Bytes, "allocs": record.Allocs}
	return cmp.Or(short[word], word)
}

// tidy gives MB/s and B/s one name, as benchstat does.
func tidy(unit string) string {
	_, tidied := benchunit.Tidy(1, unit)
	return tidied
}

func sameUnit(a, b string) bool { return tidy(a) == tidy(b) }

func (r Rules) gates(unit string) bool {
	return slices.ContainsFunc(r.Units, func(gated string) bool { return sameUnit(gated, unit) })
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
	Cold    bool    `json:"cold"`
	// Metrics are the units other than time.
	Metrics []Metric `json:"metrics"`

	all  []Metric
	lost []string // units that one side lacks
}

// Percents are a change and its interval. A change from 0, or an end that the
// samples do not bound, is null.
type Percents struct {
	Change *float64 `json:"change_percent"`
	Low    *float64 `json:"low_percent"`
	High   *float64 `json:"high_percent"`
}

// A Metric is one unit of a row. Old and New are medians.
type Metric struct {
	Unit string  `json:"unit"`
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	Percents
	Verdict Verdict `json:"verdict"`
	Gated   bool    `json:"gated"`

	change         stats.Change
	higherIsBetter bool
}

// A Judge gives the verdicts on the rows of two runs.
type Judge struct {
	rules        Rules
	older, newer *record.Run
}

// NewJudge follows the runs as they grow.
func NewJudge(older, newer *record.Run, rules Rules) Judge { return Judge{rules, older, newer} }

// Decided reports whether a row of a race needs no more samples.
func (j Judge) Decided(old, new *record.Row) bool {
	p := pair{old: old, new: new}
	verdicts := j.gatedVerdicts(p, func(unit string) stats.Change { return j.paired(p, unit, 0) })
	return gravestOf(verdicts) != Unclear
}

// Leans reports whether a row of a race would count as changed by a lax test.
// That is no verdict, only a reason to measure on.
func (j Judge) Leans(old, new *record.Row) bool {
	const lax = 0.1
	verdicts := j.gatedVerdicts(pair{old: old, new: new}, func(unit string) stats.Change {
		return stats.Paired(old.ByBlock(unit), new.ByBlock(unit), lax)
	})
	return slices.Contains(verdicts, Regression) || slices.Contains(verdicts, Improvement)
}

func (j Judge) gatedVerdicts(p pair, test func(unit string) stats.Change) (verdicts []Verdict) {
	for _, unit := range p.units() {
		if j.rules.gates(unit) {
			verdicts = append(verdicts, j.metric(p, unit, test(unit)).Verdict)
		}
	}
	return verdicts
}

func gravestOf(verdicts []Verdict) Verdict {
	for _, v := range gravest {
		if slices.Contains(verdicts, v) {
			return v
		}
	}
	return ""
}

// units are those that both sides report.
func (p pair) units() []string {
	theirs := p.old.Units()
	return slices.DeleteFunc(p.new.Units(), func(unit string) bool { return !slices.Contains(theirs, unit) })
}

func (j Judge) traits(unit string) record.Traits {
	a, b := j.older.Traits[tidy(unit)], j.newer.Traits[tidy(unit)]
	return record.Traits{Better: cmp.Or(b.Better, a.Better), Assume: cmp.Or(b.Assume, a.Assume)}
}

func (j Judge) paired(p pair, unit string, tests int) stats.Change {
	if j.traits(unit).Assume == "exact" {
		return stats.Exact(p.old.Values(unit), p.new.Values(unit))
	}
	setup := j.newer.Setup
	plan := stats.Plan{Tests: max(tests, setup.Gate.Tests), Sequential: setup.Budget > 0}
	old, new := p.old.ByBlock(unit), p.new.ByBlock(unit)
	return stats.Paired(old, new, plan.Level(min(len(old), len(new))))
}

// changes tests each unit of each pair. The gated units share one chance of a
// false alarm, and the others share another.
func (j Judge) changes(pairs []pair) []map[string]stats.Change {
	type test struct {
		pair int
		unit string
	}
	changes, families := make([]map[string]stats.Change, len(pairs)), map[bool][]test{}
	for i, p := range pairs {
		changes[i] = map[string]stats.Change{}
		for _, unit := range p.units() {
			gated := j.rules.gates(unit)
			families[gated] = append(families[gated], test{i, unit})
		}
	}
	if Paired(j.older, j.newer) {
		for _, t := range slices.Concat(families[true], families[false]) {
			changes[t.pair][t.unit] = j.paired(pairs[t.pair], t.unit, len(families[true]))
		}
		return changes
	}
	for _, family := range families {
		var ps []float64
		for _, t := range family {
			ps = append(ps, stats.P(pairs[t.pair].old.Values(t.unit), pairs[t.pair].new.Values(t.unit)))
		}
		for i, level := range stats.Holm(ps) {
			t := family[i]
			old, new := pairs[t.pair].old.Values(t.unit), pairs[t.pair].new.Values(t.unit)
			change := stats.Unpaired(old, new, level)
			if j.traits(t.unit).Assume == "exact" {
				change = stats.Exact(old, new)
			}
			changes[t.pair][t.unit] = change
		}
	}
	return changes
}

func (j Judge) metric(p pair, unit string, c stats.Change) Metric {
	better := j.traits(unit).Better
	m := Metric{
		Unit: unit, Old: stats.Median(p.old.Values(unit)), New: stats.Median(p.new.Values(unit)),
		Percents: Percents{stats.Finite(100 * c.Estimate), stats.Finite(100 * c.Low), stats.Finite(100 * c.High)},
		Gated:    j.rules.gates(unit), change: c,
		higherIsBetter: better == "higher" || better == "" && strings.HasSuffix(unit, "/s"),
	}
	threshold, loss := j.rules.Threshold/100, c.Estimate
	if m.higherIsBetter {
		loss = -loss
	}
	switch {
	case c.Sure && loss > threshold:
		m.Verdict = Regression
	case c.Sure && loss < -threshold:
		m.Verdict = Improvement
	case c.Within(threshold):
		m.Verdict = WithinThreshold
	default:
		m.Verdict = Unclear
	}
	return m
}

func (j Judge) row(p pair, changes map[string]stats.Change) Row {
	row := Row{Name: p.name, Cold: p.old.Cold || p.new.Cold, Metrics: []Metric{}}
	var verdicts []Verdict
	for _, unit := range p.units() {
		m := j.metric(p, unit, changes[unit])
		row.all = append(row.all, m)
		if m.Gated {
			verdicts = append(verdicts, m.Verdict)
		}
		if unit != record.Time {
			row.Metrics = append(row.Metrics, m)
			continue
		}
		row.Old, row.New = stats.Summarize(p.old.Values(unit)), stats.Summarize(p.new.Values(unit))
		row.Percents, row.P, row.TimeVerdict = m.Percents, &m.change.P, m.Verdict
	}
	for _, unit := range slices.Concat(p.old.Units(), p.new.Units()) {
		_, compared := changes[unit]
		if !compared && (j.rules.gates(unit) || len(changes) == 0) {
			row.lost, verdicts = append(row.lost, unit), append(verdicts, Unclear)
		}
	}
	row.Verdict = gravestOf(verdicts)
	return row
}
