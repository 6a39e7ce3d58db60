package judge

import (
	"encoding/json"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Verdict is what a contrast has shown. It is "" where there was nothing to judge.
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

// A ladder has no old and new, and no threshold, so it has other words.
const (
	Faster   Verdict = "faster"
	Slower   Verdict = "slower"
	Untested Verdict = "too few rounds"
)

// MarshalJSON makes no verdict null.
func (v Verdict) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(v))
}

// Changed reports whether the verdict is a sure change.
func (v Verdict) Changed() bool {
	return v == Regression || v == Improvement || v == Faster || v == Slower
}

// Gravest is the verdict that speaks for several.
func Gravest(verdicts []Verdict) Verdict {
	for _, v := range []Verdict{Regression, Unclear, Improvement, WithinThreshold} {
		if slices.Contains(verdicts, v) {
			return v
		}
	}
	return ""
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

// Size is the estimate, in words.
func (p Percents) Size() string {
	if p.Change == nil {
		return "from 0"
	}
	return human.Change(*p.Change)
}

// Span is the interval in words, or "".
func (p Percents) Span() string {
	if p.Low == nil || p.High == nil {
		return ""
	}
	return human.Change(*p.Low) + " to " + human.Change(*p.High)
}

// WhyMediansStray goes with a table in which they do.
const WhyMediansStray = "Trust a change over the two times beside it: the machine's speed varied, which moves only the times."

// Strays reports whether a ratio is noticeably not that of two medians.
func Strays(ratio, old, new float64) bool {
	const noticeable = 0.03
	return math.Abs(math.Log(ratio*old/new)) > noticeable
}

// Lead is the contrast that says most: a regression, or else an improvement. Time comes first among equals.
func Lead(contrasts []Contrast) (lead Contrast, changed bool) {
	for _, verdict := range []Verdict{Regression, Improvement} {
		for _, c := range contrasts {
			if c.Verdict == verdict && (!changed || c.Unit == record.Time) {
				lead, changed = c, true
			}
		}
		if changed {
			break
		}
	}
	return lead, changed
}
