// Package judge turns the samples of two rows into a verdict.
//
// Gates, ladders and histories only choose which rows to set against each other. What
// may then be said is decided here, once, and it rests on two things. The samples
// have to pass a test. And whatever shortcut took them has to have passed its check
// against the plain way: a check that is pending, or did not run, has not.
package judge

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Judge knows how some rows were measured, and how many verdicts are asked of them.
type Judge struct {
	Plan stats.Plan
	// Paired is set if the rows shared their rounds. Unless PairedOnly is set too, blocks
	// that are too few for the paired test get the unpaired one.
	Paired, PairedOnly bool
	// Traits are by tidied unit.
	Traits map[string]record.Traits
}

// New judges rows of some runs, given from the oldest, in so many verdicts.
func New(tests int, runs ...*record.Run) Judge {
	setup := runs[len(runs)-1].Setup
	j := Judge{Plan: stats.Plan{Tests: tests}, Traits: map[string]record.Traits{}}
	if len(runs) == 1 || record.SameRace(runs...) {
		j.Plan = setup.Plan(tests)
		j.Paired = setup.Rounds > 0 || setup.Unfinished // go test takes no rounds
		j.PairedOnly = setup.PairedOnly
	}
	// The older run has the say, or a change could turn its own loss into a gain.
	for _, run := range runs {
		for unit, traits := range run.Traits {
			known := j.Traits[unit]
			j.Traits[unit] = record.Traits{Better: cmp.Or(known.Better, traits.Better), Assume: cmp.Or(known.Assume, traits.Assume)}
		}
	}
	return j
}

// A Test is how two rows were compared.
type Test string

// The tests.
const (
	SignedRank Test = "signed-rank"
	RankSum    Test = "rank-sum"
	Exact      Test = "exact"
)

// A Contrast is how a new row differs from an old one in one unit.
type Contrast struct {
	Unit string `json:"unit"`
	// Old and New are the medians of the samples.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	Percents
	Verdict Verdict `json:"verdict"`
	// Cleared is set if the new row is surely not worse by more than the threshold.
	Cleared bool `json:"cleared"`
	Test    Test `json:"test"`
	// Unproved says which check holds the verdict back, if one does.
	Unproved string `json:"unproved,omitempty"`

	// Stats has the interval that may accuse the row.
	Stats stats.Change `json:"-"`
	// Worst is the largest loss that is not ruled out, as a fraction.
	Worst float64 `json:"-"`
	// Tested is set if there were samples enough for some verdict.
	Tested bool `json:"-"`
	// SamplesClear is what Cleared would be without any check, and Alone is how far
	// runs alone bear that out.
	SamplesClear   bool          `json:"-"`
	Alone          stats.Finding `json:"-"`
	HigherIsBetter bool          `json:"-"`
}

// Loss is the estimated change for the worse, as a fraction.
func (c Contrast) Loss() float64 {
	if c.HigherIsBetter {
		return -c.Stats.Estimate
	}
	return c.Stats.Estimate
}

// worstOf is the end of an interval that is the loss.
func (c Contrast) worstOf(change stats.Change) float64 {
	switch {
	case !change.Tested:
		return math.Inf(1)
	case c.HigherIsBetter:
		return -change.Low
	}
	return change.High
}

// HigherIsBetter goes by a Unit line, or else by whether the unit is a rate.
func (j Judge) HigherIsBetter(unit string) bool {
	better := j.Traits[policy.Tidy(unit)].Better
	return better == "higher" || better == "" && strings.HasSuffix(unit, "/s")
}

// Contrast needs both rows to have the unit. The threshold is in percent.
func (j Judge) Contrast(old, new *record.Row, unit string, percent float64) Contrast {
	threshold := percent / 100
	c := Contrast{
		Unit: unit, Old: stats.Median(old.Values(unit)), New: stats.Median(new.Values(unit)), HigherIsBetter: j.HigherIsBetter(unit),
	}
	var clearing stats.Change
	c.Test, c.Stats, clearing = j.test(old, new, unit, threshold)
	c.Tested = clearing.Tested
	c.Worst = c.worstOf(clearing)
	if !c.Tested {
		c.Stats.Low = math.Inf(-1)
		c.Stats.High = math.Inf(1)
	}
	c.Percents = PercentsOf(c.Stats)
	switch {
	case c.Stats.Sure && c.Loss() > threshold:
		c.Verdict = Regression
	case c.Stats.Sure && c.Loss() < -threshold:
		c.Verdict = Improvement
	case c.Stats.Within(threshold):
		c.Verdict = WithinThreshold
	default:
		c.Verdict = Unclear
	}
	c.SamplesClear = c.Verdict != Regression && (c.Verdict != Unclear || c.Worst <= threshold)
	c.Cleared = c.SamplesClear
	c.check(old, new, threshold)
	return c
}

// test returns a change twice: with the interval that may accuse the row, and with
// the narrower one that may clear it.
func (j Judge) test(old, new *record.Row, unit string, threshold float64) (test Test, accusing, clearing stats.Change) {
	if j.Traits[policy.Tidy(unit)].Assume == "exact" || j.isConstant(old, new, unit, threshold) {
		exact := stats.Exact(old.Values(unit), new.Values(unit))
		return Exact, exact, exact
	}
	before, after := blocks(old, unit), blocks(new, unit)
	count := min(len(before), len(after))
	level, clearingLevel := j.Plan.Level(count), j.Plan.ClearingLevel(count)
	if !j.Paired {
		before, after := slices.Concat(before...), slices.Concat(after...)
		accusing = stats.Unpaired(before, after, level)
		if !accusing.Tested {
			return RankSum, accusing, accusing
		}
		return RankSum, accusing, stats.Unpaired(before, after, clearingLevel)
	}
	accusing = stats.Paired(before, after, level)
	clearing = stats.Paired(before, after, clearingLevel)
	// A count has no clock in it, so nothing ties it to its round.
	if accusing.Tested || j.PairedOnly && !record.IsCount(unit) {
		return SignedRank, accusing, clearing
	}
	accusing = stats.UnpairedBlocks(before, after, level)
	if !clearing.Tested {
		clearing = stats.UnpairedBlocks(before, after, clearingLevel)
	}
	if j.Plan.Looks != nil { // one estimate serves both intervals
		accusing.Estimate = clearing.Estimate
		accusing.Low = min(accusing.Low, clearing.Estimate)
		accusing.High = max(accusing.High, clearing.Estimate)
	}
	return RankSum, accusing, clearing
}

func blocks(row *record.Row, unit string) [][]float64 {
	const shortest = 1e-3 // a time of 0 has no ratio
	all := row.ByBlock(unit)
	for _, block := range all {
		for i := 0; i < len(block) && unit == record.Time; i++ {
			block[i] = max(block[i], shortest)
		}
	}
	return all
}

// isConstant reports whether two rows' counts need no test. A lax judge asks only that
// each keeps to its own count. Otherwise two samples a side could differ by chance.
func (j Judge) isConstant(old, new *record.Row, unit string, threshold float64) bool {
	if j.Plan.Lax {
		return Constant(unit, threshold, old) && Constant(unit, threshold, new)
	}
	return Constant(unit, threshold, old, new)
}

// Constant reports whether some rows have all had the same count, at least twice,
// or so nearly that a threshold is far out of reach. A pool in a benchmark's set-up
// is enough to make a count vary in its fifth digit.
func Constant(unit string, threshold float64, rows ...*record.Row) bool {
	const margin = 20
	var all []float64
	for _, row := range rows {
		counts := row.Values(unit)
		if len(counts) < 2 || !record.IsCount(unit) {
			return false
		}
		all = append(all, counts...)
	}
	return slices.Max(all) <= slices.Min(all)*(1+threshold/margin)
}

// OnlyCleared reports whether the bound that cleared the row is all that is known.
func (c Contrast) OnlyCleared() bool { return c.Verdict == Unclear && c.Cleared }

// oneSided reports whether that bound is shown in place of the interval. A sure gain
// keeps both ends, however small it is, since somebody will want to quote it.
func (c Contrast) oneSided() bool { return c.OnlyCleared() && c.worstOf(c.Stats) >= 0 }

// Reach is the interval to draw, in percent.
func (c Contrast) Reach() (low, high *float64) {
	switch {
	case !c.oneSided():
		return c.Low, c.High
	case c.HigherIsBetter:
		return new(-100 * c.Worst), c.High
	}
	return c.Low, new(100 * c.Worst)
}

// Interval is Reach in words, or "" if there is none.
func (c Contrast) Interval() string {
	switch low, high := c.Reach(); {
	case c.oneSided() && c.HigherIsBetter:
		return "at least " + human.Change(*low)
	case c.oneSided():
		return "at most " + human.Change(*high)
	case c.Change == nil:
		return ""
	}
	return c.Span()
}

// Hidden is the largest loss that could lie behind an open contrast.
func (c Contrast) Hidden() float64 {
	if c.Stats.Tested {
		return max(c.Worst, c.worstOf(c.Stats))
	}
	return c.Worst
}
