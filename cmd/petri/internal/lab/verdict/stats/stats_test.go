package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/perf/benchmath"
)

// Counting every way to sign the ranks gives the tails too.
func TestSignedRankTails(t *testing.T) {
	const n = 10
	var atMost [n*(n+1)/2 + 1]float64
	for signs := range 1 << n {
		sum := 0
		for rank := range n {
			sum += (signs >> rank & 1) * (rank + 1)
		}
		for k := sum; k < len(atMost); k++ {
			atMost[k] += 2.0 / (1 << n)
		}
	}
	if got := signedRankTails(n); !slices.Equal(got, atMost[:]) {
		t.Errorf("got %v, want %v", got, atMost)
	}
}

func TestIntervalsCoverTheChangeAndAgreeWithP(t *testing.T) {
	const trials, level, change = 2000, 0.05, 0.02
	random := rand.New(rand.NewPCG(1, 1))
	missed := map[string]int{"paired": 0, "unpaired": 0} // an interval that never misses is too wide
	for range trials {
		var old, new [][]float64
		for range 12 {
			old = append(old, []float64{math.Exp(0.03 * random.NormFloat64())})
			new = append(new, []float64{(1 + change) * math.Exp(0.03*random.NormFloat64())})
		}
		for name, c := range map[string]Change{"paired": Paired(old, new, level),
			"unpaired": Unpaired(medians(old), medians(new), level)} {
			if c.Low > change || c.High < change {
				missed[name]++
			}
			if c.Sure != (c.P <= level) || c.Sure != (c.Low > 0 || c.High < 0) {
				t.Fatalf("%s: %+v", name, c)
			}
		}
	}
	for name, count := range missed {
		if count > trials*6/100 || count < trials*2/100 {
			t.Errorf("the %s interval missed the change %d times in %d", name, count, trials)
		}
	}
}

func TestTiesDoNotMakePDependOnTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	draw := func() (values []float64) {
		for range 4 + random.IntN(9) {
			values = append(values, float64(random.IntN(3)))
		}
		return values
	}
	for range 300 {
		a, b := draw(), draw()
		if math.Abs(P(a, b)-P(b, a)) > 1e-9 {
			t.Fatalf("%v and %v: %g one way, %g the other", a, b, P(a, b), P(b, a))
		}
	}
}

func TestTheLooksShareOutAlpha(t *testing.T) {
	for _, tests := range []int{1, 5, 500} {
		for _, looks := range [][]Look{Looks(), Format2Looks(tests)} {
			p := Plan{Tests: tests, Looks: looks}
			accusing := 0.0
			for _, look := range looks {
				accusing += p.Level(look.Blocks) * float64(tests)
			}
			if math.Abs(accusing-Alpha) > 1e-12 || p.Last() > mostBlocks ||
				signedRankTails(p.Enough())[0] > p.Level(p.Enough()) || signedRankTails(p.First())[0] > p.ClearingLevel(p.First()) {
				t.Errorf("%d tests spend %g, in %d to %d blocks", tests, accusing, p.First(), p.Last())
			}
		}
	}
}

func TestPAgreesWithBenchstat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	draw := func() (values []float64) {
		for range 4 + random.IntN(20) {
			values = append(values, random.Float64())
		}
		return values
	}
	for range 100 {
		a, b := draw(), draw()
		if got, want := P(a, b), benchmath.AssumeNothing.Compare(sampleOf(a), sampleOf(b)).P; math.Abs(got-min(want, 1)) > 1e-9 {
			t.Fatalf("%v and %v: got %g, want %g", a, b, got, want)
		}
	}
}

func inBlocks(values ...float64) [][]float64 { return slices.Collect(slices.Chunk(values, 1)) }

func TestTooFewBlocksAreSureOfNothing(t *testing.T) {
	c := Paired(inBlocks(1, 1, 1, 1, 1), inBlocks(2, 2, 2, 2, 3), 0.05)
	if c.Sure || c.Tested || c.Low != 1 || c.High != 2 {
		t.Errorf("got %+v", c)
	}
}

func TestATieCountsAgainstAChange(t *testing.T) {
	if c := Paired(inBlocks(1, 1, 1, 1, 1, 1), inBlocks(1, 2, 2, 2, 2, 2), 0.05); c.Sure || c.P <= 0.05 {
		t.Errorf("got %+v", c)
	}
}

func TestTwofoldNeedsEveryBlockAndFourOfThem(t *testing.T) {
	ones := inBlocks(1, 1, 1, 1)
	if !AlwaysTwofold(ones, inBlocks(2, 3, 2, 2)) || AlwaysTwofold(ones, inBlocks(9, 9, 9, 1.9)) || AlwaysTwofold(ones, inBlocks(9, 9, 9)) {
		t.Error("it does not")
	}
}
