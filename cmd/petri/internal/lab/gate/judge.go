package gate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Judge gives the verdicts on the rows of two runs.
type Judge struct {
	policy       policy.Policy
	older, newer *record.Run
	// gated and others count the tests that share a chance of a false alarm.
	gated, others int
}

// NewJudge follows the runs of one race as they grow.
func NewJudge(older, newer *record.Run, p policy.Policy) Judge {
	return Judge{policy: p, older: older, newer: newer}
}

// countTests gives the gated units one chance of a false alarm, and the others another.
func (j *Judge) countTests(pairs []Pair) {
	for _, p := range pairs {
		terms := j.policy.For(p.ID())
		for _, unit := range p.units() {
			if terms.Gates(unit) {
				j.gated++
			} else {
				j.others++
			}
		}
	}
}

// Enough reports whether more than so many blocks of some units would be wasted on
// a pair. A row that is cleared goes on only while it may still prove to be an improvement.
func (j Judge) Enough(p Pair, blocks int, units func(string) bool) bool {
	terms := j.policy.For(p.ID())
	if blocks < j.newer.Setup.Looks[0].Blocks {
		return units(record.Work) && Unchanging(terms.Threshold, p.Old, p.New)
	}
	settled := true
	for _, unit := range p.units() {
		if !terms.Gates(unit) || !units(unit) {
			continue
		}
		m := j.metric(p, unit, terms)
		if m.Verdict == Regression {
			return true
		}
		mayImprove := m.Verdict == Unclear && 100*m.Loss() < -terms.Threshold
		settled = settled && m.Cleared && !mayImprove
	}
	return settled
}

// units are those that both sides report.
func (p Pair) units() []string {
	theirs := p.Old.Units()
	return slices.DeleteFunc(p.New.Units(), func(unit string) bool { return !slices.Contains(theirs, unit) })
}

func (j Judge) traits(unit string) record.Traits {
	a, b := j.older.Traits[policy.Tidy(unit)], j.newer.Traits[policy.Tidy(unit)]
	return record.Traits{Better: cmp.Or(b.Better, a.Better), Assume: cmp.Or(b.Assume, a.Assume)}
}

// Unchanging reports whether some rows have all executed the same statements, at
// least twice, or so nearly that a threshold in percent is far out of reach. A pool
// in a benchmark's set-up is enough to make a count vary in its fifth digit.
func Unchanging(threshold float64, rows ...*record.Row) bool {
	var all []float64
	for _, row := range rows {
		counts := row.Values(record.Work)
		if len(counts) < 2 {
			return false
		}
		all = append(all, counts...)
	}
	const margin = 20
	return slices.Max(all) <= slices.Min(all)*(1+threshold/100/margin)
}

// test returns a unit's change twice: with the interval that may accuse the row,
// and with the narrower one that may clear it.
func (j Judge) test(p Pair, unit string, terms policy.Terms) (accusing, clearing stats.Change) {
	// Counts that are the same again and again need no test.
	unchanged := unit == record.Work && Unchanging(terms.Threshold, p.Old, p.New)
	if j.traits(unit).Assume == "exact" || unchanged {
		exact := stats.Exact(p.Old.Values(unit), p.New.Values(unit))
		return exact, exact
	}
	if Paired(j.older, j.newer) {
		setup := j.newer.Setup
		plan := setup.Plan(max(j.gated, setup.Gate.Tests))
		old, new := p.Old.ByBlock(unit), p.New.ByBlock(unit)
		blocks := min(len(old), len(new))
		accusing = stats.Paired(old, new, plan.Level(blocks))
		clearing = stats.Paired(old, new, plan.ClearingLevel(blocks))
		if setup.Looks != nil { // at the first of these, only the second test may have the blocks to be paired
			accusing.Estimate = clearing.Estimate
			accusing.Low = min(accusing.Low, clearing.Estimate)
			accusing.High = max(accusing.High, clearing.Estimate)
		}
		return accusing, clearing
	}
	// Holm's levels would find more changes, but intervals at them do not hold together.
	plan := stats.Plan{Tests: j.others}
	gated := terms.Gates(unit)
	if gated {
		plan.Tests = j.gated
	}
	old, new := p.Old.Values(unit), p.New.Values(unit)
	accusing = stats.Unpaired(old, new, plan.Level(0))
	if !gated || !accusing.Tested {
		return accusing, accusing
	}
	return accusing, stats.Unpaired(old, new, plan.ClearingLevel(0))
}

func (j Judge) metric(p Pair, unit string, terms policy.Terms) Metric {
	better := j.traits(unit).Better
	m := Metric{
		Unit: unit, Old: stats.Median(p.Old.Values(unit)), New: stats.Median(p.New.Values(unit)), Gated: terms.Gates(unit),
		higherIsBetter: better == "higher" || better == "" && strings.HasSuffix(unit, "/s"),
	}
	var clearing stats.Change
	m.change, clearing = j.test(p, unit, terms)
	m.Percents = PercentsOf(m.change)
	m.worst = clearing.High
	if m.higherIsBetter {
		m.worst = -clearing.Low
	}
	threshold := terms.Threshold / 100
	switch {
	case p.New.Unchecked && unit != record.Work:
		m.Verdict = Unclear
		m.worst = math.Inf(1)
	case m.change.Sure && m.Loss() > threshold:
		m.Verdict = Regression
	case m.change.Sure && m.Loss() < -threshold:
		m.Verdict = Improvement
	case m.change.Within(threshold):
		m.Verdict = WithinThreshold
	default:
		m.Verdict = Unclear
	}
	m.Cleared = m.Verdict == Improvement || m.Verdict == WithinThreshold || m.Verdict == Unclear && m.worst <= threshold
	return m
}

// reconcile moves two medians apart or together, until they differ by the change.
// That comes from pairs, while each median has the machine's drift in it. It
// returns the factor for the old one; the new one is divided by it.
func (m *Metric) reconcile() float64 {
	factor := math.Sqrt(m.New / m.Old / (1 + m.change.Estimate))
	if m.Old <= 0 || m.New <= 0 || math.IsNaN(factor) || math.IsInf(factor, 0) || math.Abs(factor-1) < 1e-9 {
		return 1
	}
	m.Old *= factor
	m.New /= factor
	return factor
}

// Row judges every unit of a pair.
func (j Judge) Row(p Pair) Row {
	terms := j.policy.For(p.ID())
	row := Row{
		Name: p.Name, ID: p.ID(), Threshold: terms.Threshold, Reason: terms.Reason, Cold: p.Old.Cold || p.New.Cold,
		Metrics: []Metric{}, wanted: terms.Units,
	}
	if Paired(j.older, j.newer) {
		row.Sampler = cmp.Or(p.New.Sampler, record.Pairs)
		row.NoDuet = p.New.NoDuet
	}
	if why := p.New.Why; why != nil {
		row.Explanation = why
		row.Why = why.Findings
		row.Profile = why.Command
	}
	var verdicts []Verdict
	cleared := true
	shared := p.units()
	for _, unit := range shared {
		m := j.metric(p, unit, terms)
		factor := m.reconcile()
		row.all = append(row.all, m)
		if m.Gated {
			verdicts = append(verdicts, m.Verdict)
			cleared = cleared && m.Cleared
		}
		if unit != record.Time {
			row.Metrics = append(row.Metrics, m)
			continue
		}
		row.Old = stats.Summarize(p.Old.Values(unit)).Times(factor)
		row.New = stats.Summarize(p.New.Values(unit)).Times(1 / factor)
		row.Percents = m.Percents
		row.P = &m.change.P
		row.TimeVerdict = m.Verdict
	}
	for _, unit := range slices.Concat(p.Old.Units(), p.New.Units()) {
		if !slices.Contains(shared, unit) && (terms.Gates(unit) || len(shared) == 0) {
			row.lost = append(row.lost, unit)
			verdicts = append(verdicts, Unclear)
		}
	}
	row.Verdict = gravestOf(verdicts)
	row.Cleared = cleared && row.lost == nil && row.Verdict != ""
	row.Accepted = terms.Accepted && row.Verdict == Regression
	return row
}
