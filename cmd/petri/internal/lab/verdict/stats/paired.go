package stats

import (
	"math"
	"slices"
	"sync"
)

// mostBlocks bounds the exact test. Neighbouring blocks beyond it are joined.
const mostBlocks = 120

// Paired compares samples that were taken side by side, given block by block.
//
// The rounds of a block share a layout of the code, so a block is only one
// observation: the typical difference within its rounds. If nothing changed,
// each observation is as likely to be negative as positive, however the machine
// drifts. Wilcoxon's signed-rank test needs no more than that.
//
// Blocks that are too few for the level are not Tested. Their interval is the
// widest that they have, from the least difference to the greatest.
func Paired(old, new [][]float64, level float64) Change {
	old, new = common(old, new)
	if len(old) == 0 {
		return Change{Low: math.Inf(-1), High: math.Inf(1), P: 1}
	}
	tails := signedRankTails(len(old))
	s := scaleFor(slices.Concat(old...), slices.Concat(new...))
	means := walshAverages(observations(s, old, new))
	outside, _ := slices.BinarySearch(tails, math.Nextafter(level, 1))
	tested := outside > 0
	outside = max(outside, 1)
	low, high := means[outside-1], means[len(means)-outside]

	negative, _ := slices.BinarySearch(means, 0)
	notPositive, _ := slices.BinarySearch(means, math.SmallestNonzeroFloat64)
	against := min(notPositive, len(means)-negative) // a tie counts against a change
	return Change{
		Estimate: s.fraction(middle(means)), Low: s.fraction(low), High: s.fraction(high),
		P: min(1, tails[against]), Tested: tested, Sure: tested && (low > 0 || high < 0),
	}
}

// UnpairedBlocks forgets which blocks belong together, and so needs fewer than Paired.
func UnpairedBlocks(old, new [][]float64, level float64) Change {
	old, new = common(old, new)
	if len(old) == 0 {
		return Paired(old, new, level)
	}
	return Unpaired(medians(old), medians(new), level)
}

// common keeps the blocks in which both sides have values.
func common(old, new [][]float64) (keptOld, keptNew [][]float64) {
	count := min(len(old), len(new))
	joined := (count + mostBlocks - 1) / mostBlocks
	for first := 0; first < count; first += joined {
		end := min(first+joined, count)
		before, after := slices.Concat(old[first:end]...), slices.Concat(new[first:end]...)
		if len(before) > 0 && len(after) > 0 {
			keptOld, keptNew = append(keptOld, before), append(keptNew, after)
		}
	}
	return keptOld, keptNew
}

func medians(blocks [][]float64) (values []float64) {
	for _, block := range blocks {
		values = append(values, Median(block))
	}
	return values
}

// observations returns each block's difference.
func observations(s scale, old, new [][]float64) (all []float64) {
	for i := range old {
		if len(old[i]) != len(new[i]) { // they shared the block but not its rounds
			all = append(all, s.difference(Median(old[i]), Median(new[i])))
			continue
		}
		differences := make([]float64, len(old[i]))
		for round := range differences {
			differences[round] = s.difference(old[i][round], new[i][round])
		}
		all = append(all, Median(differences))
	}
	return all
}

// walshAverages returns the mean of every pair of values, in order. Their
// median is the Hodges-Lehmann estimate, and the signed-rank statistic counts
// the positive ones.
func walshAverages(values []float64) []float64 {
	means := make([]float64, 0, len(values)*(len(values)+1)/2)
	for i, a := range values {
		for _, b := range values[i:] {
			means = append(means, (a+b)/2)
		}
	}
	slices.Sort(means)
	return means
}

var tailsByCount sync.Map

// signedRankTails gives, for each k, twice the chance that at most k Walsh
// averages of n observations are negative. Neither x/perf nor gonum has it.
func signedRankTails(n int) []float64 {
	if known, ok := tailsByCount.Load(n); ok {
		return known.([]float64)
	}
	chances := make([]float64, n*(n+1)/2+1)
	chances[0] = math.Ldexp(2, -n)
	for rank := 1; rank <= n; rank++ {
		for sum := len(chances) - 1; sum >= rank; sum-- {
			chances[sum] += chances[sum-rank]
		}
	}
	for k := 1; k < len(chances); k++ {
		chances[k] += chances[k-1]
	}
	tailsByCount.Store(n, chances)
	return chances
}

// AlwaysTwofold reports whether one side took at least twice as much in every
// block, and there are enough blocks for noise not to have done it.
func AlwaysTwofold(old, new [][]float64) bool {
	old, new = common(old, new)
	if len(old) < fewestUnpaired {
		return false
	}
	ratios := observations(scale{logarithmic: true}, old, new)
	return slices.Min(ratios) >= math.Ln2 || slices.Max(ratios) <= -math.Ln2
}
