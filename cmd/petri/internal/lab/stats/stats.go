// Package stats wraps x/perf's medians and Mann-Whitney test, which assume
// nothing about how times are distributed.
package stats

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"example.com/petri/cmd/petri/internal/lab/human"
)

// Alpha is the accepted chance of seeing a difference where there is none.
const Alpha = 0.05

func sampleOf(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds) // it sorts in place
}

// A Summary describes some times.
type Summary struct {
	Samples int     `json:"samples"`
	Median  float64 `json:"median_ns"`
	// Low and High are the median's 95% interval, which needs 6 samples.
	Low  *float64 `json:"low_ns"`
	High *float64 `json:"high_ns"`
}

// Summarize needs at least one time.
func Summarize(times []float64) Summary {
	s := benchmath.AssumeNothing.Summary(sampleOf(times), 1-Alpha)
	summary := Summary{Samples: len(times), Median: s.Center}
	if !math.IsInf(s.Lo, 0) && !math.IsInf(s.Hi, 0) {
		summary.Low, summary.High = &s.Lo, &s.Hi
	}
	return summary
}

// Spread is the longer arm of the interval as a fraction of the median.
func (s Summary) Spread() (fraction float64, known bool) {
	if s.Low == nil || s.Median == 0 {
		return 0, false
	}
	return max(s.Median-*s.Low, *s.High-s.Median) / s.Median, true
}

func (s Summary) String() string {
	if spread, known := s.Spread(); known {
		return human.Time(s.Median) + " ±" + human.Percent(spread)
	}
	return human.Time(s.Median)
}

// P is the chance of a difference this clear between samples of the same thing.
func P(a, b []float64) float64 { return benchmath.AssumeNothing.Compare(sampleOf(a), sampleOf(b)).P }

// LeastP is the P of samples of these sizes that do not overlap at all.
func LeastP(n, m int) float64 {
	p := 2.0
	for i := 1; i <= n; i++ {
		p *= float64(i) / float64(m+i)
	}
	return p
}

// Holm says which of many p-values are significant, such that the chance of
// even one false alarm among them stays within Alpha.
func Holm(ps []float64) []bool {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	significant := make([]bool, len(ps))
	for passed, i := range order {
		if ps[i] > Alpha/float64(len(ps)-passed) {
			break
		}
		significant[i] = true
	}
	return significant
}
