// Package stats estimates changes with rank tests, which assume nothing about
// how times are distributed.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// Alpha is the accepted chance that a whole run sees any difference where there is none.
const Alpha = 0.05

func sampleOf(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds) // it sorts in place
}

// Median needs at least one value.
func Median(values []float64) float64 { return middle(slices.Sorted(slices.Values(values))) }

func middle(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }

// A Summary describes some times.
type Summary struct {
	Samples int     `json:"samples"`
	Median  float64 `json:"median_ns"`
	// Low and High are the median's 95% interval, which needs 6 samples.
	Low  *float64 `json:"low_ns"`
	High *float64 `json:"high_ns"`
}

// Summarize returns nil if there are no times.
func Summarize(times []float64) *Summary {
	if len(times) == 0 {
		return nil
	}
	s := benchmath.AssumeNothing.Summary(sampleOf(times), 1-Alpha)
	return &Summary{Samples: len(times), Median: s.Center, Low: Finite(s.Lo), High: Finite(s.Hi)}
}

// Finite is null in JSON for an infinity, which JSON cannot hold.
func Finite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// Spread is the longer arm of the interval as a fraction of the median.
func (s *Summary) Spread() (fraction float64, known bool) {
	if s == nil || s.Low == nil || s.High == nil || s.Median == 0 {
		return 0, false
	}
	return max(s.Median-*s.Low, *s.High-s.Median) / s.Median, true
}

func (s *Summary) String() string {
	if s == nil {
		return ""
	}
	if spread, known := s.Spread(); known {
		return human.Time(s.Median) + " ±" + human.Percent(spread)
	}
	return human.Time(s.Median)
}

// A Change is how new values differ from old ones, as fractions of the old.
// From 0 to anything else is an infinity.
type Change struct {
	Estimate, Low, High float64
	// P is the chance of a difference this clear between samples of the same thing.
	P float64
	// Tested is false if there are too few samples for any change to be sure.
	Tested bool
	Sure   bool
}

// Within reports whether the change is surely no larger than a fraction, either way.
func (c Change) Within(fraction float64) bool { return c.Low >= -fraction && c.High <= fraction }

// Margin is the longer arm of the interval. It is 0 for a change from 0, which has no size to be unsure of.
func (c Change) Margin() float64 {
	if math.IsInf(c.Estimate, 0) {
		return 0
	}
	return max(c.High-c.Estimate, c.Estimate-c.Low)
}

// A scale turns values into ones whose differences measure change. Logarithms
// make halving and doubling alike, but take no zeros.
type scale struct {
	logarithmic bool
	base        float64
}

func scaleFor(old, new []float64) scale {
	if min(slices.Min(old), slices.Min(new)) > 0 {
		return scale{logarithmic: true}
	}
	return scale{base: math.Abs(Median(old))}
}

func (s scale) difference(old, new float64) float64 {
	if s.logarithmic {
		return math.Log(new / old)
	}
	return new - old
}

func (s scale) fraction(difference float64) float64 {
	switch {
	case difference == 0 || math.IsInf(difference, 0):
		return difference
	case s.logarithmic:
		return math.Round(math.Expm1(difference)*1e12) / 1e12 // so that exactly 5% is not over 5%
	}
	return difference / s.base
}

// Exact compares values that do not vary from run to run.
func Exact(old, new []float64) Change {
	s := scaleFor(old, new)
	change := s.fraction(s.difference(Median(old), Median(new)))
	c := Change{Estimate: change, Low: change, High: change, Tested: true, Sure: change != 0}
	if !c.Sure {
		c.P = 1
	}
	return c
}
