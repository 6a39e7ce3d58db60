package stats

import (
	"cmp"
	"math"
	"slices"

	moremath "github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat/distuv"
)

// Unpaired compares unrelated samples by the Mann-Whitney test, at a level of
// significance. The estimate is the change of the median.
func Unpaired(old, new []float64, level float64) Change {
	s := scaleFor(old, new)
	c := Change{Low: math.Inf(-1), High: math.Inf(1), P: P(old, new)}
	c.Estimate = s.fraction(s.difference(Median(old), Median(new)))
	c.Tested = min(len(old), len(new)) >= fewestUnpaired && leastP(len(old), len(new)) <= level
	if !c.Tested {
		return c
	}
	c.Sure = c.P <= level
	shifts := shifts(s, old, new)
	tail := shiftsOutside(min(len(old), mostShifted), min(len(new), mostShifted), level)
	c.Low = min(c.Estimate, s.fraction(shifts[tail]))
	c.High = max(c.Estimate, s.fraction(shifts[len(shifts)-1-tail]))
	return c
}

const (
	fewestUnpaired = 4
	// Beyond mostShifted samples, so many evenly spaced ones give the interval.
	mostShifted = 500
)

// shifts returns the differences of all pairs, in order.
func shifts(s scale, old, new []float64) (all []float64) {
	thin := func(values []float64) (kept []float64) {
		sorted, count := slices.Sorted(slices.Values(values)), min(len(values), mostShifted)
		for i := range count {
			kept = append(kept, sorted[(2*i+1)*len(sorted)/(2*count)])
		}
		return kept
	}
	new = thin(new)
	for _, before := range thin(old) {
		for _, after := range new {
			all = append(all, s.difference(before, after))
		}
	}
	slices.Sort(all)
	return all
}

// shiftsOutside is how many shifts lie beyond each end of the interval.
func shiftsOutside(n, m int, level float64) int {
	const mostExact = 2500
	if n*m > mostExact {
		u := distuv.Normal{Mu: float64(n*m) / 2, Sigma: math.Sqrt(float64(n*m) * float64(n+m+1) / 12)}
		return max(0, int(u.Quantile(level/2)-0.5))
	}
	low, high := 0, n*m/2
	for low < high {
		middle := (low + high + 1) / 2
		if 2*(moremath.UDist{N1: n, N2: m}).CDF(float64(middle)) <= level {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

// P is the two-sided p-value of the Mann-Whitney test.
func P(a, b []float64) float64 {
	// x/perf approximates for large samples, and could then never reach this.
	if slices.Max(a) < slices.Min(b) || slices.Max(b) < slices.Min(a) {
		return leastP(len(a), len(b))
	}
	// With ties and unequal counts, it is right only with the lower ranks first.
	lower, higher := sampleOf(a), sampleOf(b)
	lead := 0
	for _, value := range lower.Values {
		below, _ := slices.BinarySearch(higher.Values, value)
		notAbove, _ := slices.BinarySearch(higher.Values, math.Nextafter(value, math.Inf(1)))
		lead += below - (len(b) - notAbove)
	}
	if lead > 0 {
		lower, higher = higher, lower
	}
	return min(1, benchmath.AssumeNothing.Compare(lower, higher).P)
}

// leastP is the P of samples of these sizes that do not overlap at all.
func leastP(n, m int) float64 {
	n, m = min(n, m), max(n, m)
	p := 2.0
	for i := 1; i <= n; i++ {
		p *= float64(i) / float64(m+i)
	}
	return min(p, 1)
}

// SamplesNeeded is the fewest samples a side with which one of so many tests
// can be significant.
func SamplesNeeded(tests int) int {
	n := fewestUnpaired
	for leastP(n, n) > Alpha/float64(tests) {
		n++
	}
	return n
}

// Holm returns the level at which to test each of many p-values, such that the
// chance of even one false alarm among them stays within Alpha.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	levels, left := make([]float64, len(ps)), len(ps)
	for _, i := range order {
		levels[i] = Alpha / float64(left)
		if ps[i] <= levels[i] {
			left--
		}
	}
	return levels
}
