package stats

import (
	"math"
	"slices"
	"sync"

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
	mostShifted = 200
	// mostExact is the largest sample for which x/perf, too, counts exactly.
	mostExact = 50
)

// shifts returns the differences of all pairs, in order.
func shifts(s scale, old, new []float64) []float64 {
	old, new = thin(old), thin(new)
	all := make([]float64, 0, len(old)*len(new))
	for _, before := range old {
		for _, after := range new {
			all = append(all, s.difference(before, after))
		}
	}
	slices.Sort(all)
	return all
}

func thin(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	kept := make([]float64, min(len(values), mostShifted))
	for i := range kept {
		kept[i] = sorted[(2*i+1)*len(sorted)/(2*len(kept))]
	}
	return kept
}

// shiftsOutside is how many shifts lie beyond each end of the interval.
func shiftsOutside(n, m int, level float64) int {
	if n*m > mostExact*mostExact {
		u := distuv.Normal{Mu: float64(n*m) / 2, Sigma: math.Sqrt(float64(n*m) * float64(n+m+1) / 12)}
		return max(0, int(u.Quantile(level/2)-0.5))
	}
	outside, _ := slices.BinarySearch(rankSumTails(n, m), math.Nextafter(level, 1))
	return max(0, outside-1)
}

var tailsBySizes sync.Map

// rankSumTails gives, for each k, twice the chance that at most k of the n*m
// shifts are negative. x/perf works this out anew for every row.
func rankSumTails(n, m int) []float64 {
	if known, ok := tailsBySizes.Load([2]int{n, m}); ok {
		return known.([]float64)
	}
	// ways[j][k] counts the orders of i values and j others that have k negative shifts.
	ways := make([][]float64, m+1)
	for j := range ways {
		ways[j] = []float64{1}
	}
	for i := 1; i <= n; i++ {
		for j := 1; j <= m; j++ {
			next := make([]float64, i*j+1)
			copy(next[j:], ways[j])
			for k, count := range ways[j-1] {
				next[k] += count
			}
			ways[j] = next
		}
	}
	tails := ways[m]
	each := leastP(n, m)
	sum := 0.0
	for k, count := range tails {
		sum += count
		tails[k] = sum * each
	}
	tailsBySizes.Store([2]int{n, m}, tails)
	return tails
}

// P is the two-sided p-value of the Mann-Whitney test.
func P(a, b []float64) float64 {
	// x/perf approximates for large samples, and could then never reach this.
	if slices.Max(a) < slices.Min(b) || slices.Max(b) < slices.Min(a) {
		return leastP(len(a), len(b))
	}
	lower, higher := sampleOf(a), sampleOf(b)
	lead := 0
	for _, value := range lower.Values {
		below, _ := slices.BinarySearch(higher.Values, value)
		notAbove, _ := slices.BinarySearch(higher.Values, math.Nextafter(value, math.Inf(1)))
		lead += below - (len(b) - notAbove)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	if len(distinct) == len(a)+len(b) && max(len(a), len(b)) <= mostExact {
		return min(1, rankSumTails(len(a), len(b))[(len(a)*len(b)-max(lead, -lead))/2])
	}
	// With ties and unequal counts, x/perf is right only with the lower ranks first.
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
