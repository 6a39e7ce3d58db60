package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A duet may hide a loss: two processes on one core are not one process on two. So a
// row that runs changed code is cleared only once its runs alone have ruled out a
// large loss by themselves. They are too noisy to rule out a small one, so it is
// enough that they do not point to one.

// leastHidden is the smallest loss that runs alone are asked to rule out.
const leastHidden = 0.10

// check takes back what the samples' shortcuts have not earned.
func (c *Contrast) check(old, new *record.Row, threshold float64) {
	switch doubt := cmp.Or(new.Doubt, old.Doubt); {
	case doubt != "" && c.Verdict != Regression:
		c.withhold(doubt, math.Inf(1))
	case c.Unit == record.Work:
		c.checkCount(new.Plain.Over(old.Plain), threshold)
	case old.Unchecked || new.Unchecked:
		c.withhold("the race ended before its samples had been checked", math.Inf(1))
	case new.Exposed && new.Sampler == record.Duet && c.Loss() <= threshold:
		c.checkAlone(old, new, threshold)
	}
}

// checkCount is given how many times as long plain runs took. A count has blind spots, so it clears no row that
// takes twice as long. A few runs may show that as a little less.
func (c *Contrast) checkCount(plainly, threshold float64) {
	const nearlyTwice = 1.75
	if c.Verdict != Regression && plainly >= max(nearlyTwice, 1+threshold) {
		c.withhold(fmt.Sprintf("plain runs take %sx the time, which its count does not show", human.Number(plainly)), plainly-1)
	}
}

func (c *Contrast) withhold(reason string, worst float64) {
	c.Verdict = Unclear
	c.Cleared = false
	c.Unproved = reason
	c.Worst = max(c.Worst, worst)
}

func (c *Contrast) checkAlone(old, new *record.Row, threshold float64) {
	before, after := record.Amounts(old.Alone, c.Unit), record.Amounts(new.Alone, c.Unit)
	var losses, gains []float64
	for i := range min(len(before), len(after)) {
		loss := logRatio(before[i], after[i])
		if c.HigherIsBetter {
			loss = -loss
		}
		losses = append(losses, loss)
		gains = append(gains, -loss)
	}
	hidden := math.Log1p(max(2*threshold, leastHidden))
	// Twice a threshold of 0 would be a toss-up for ever.
	suspect := math.Log1p(max(2*threshold, leastHidden/5))
	switch {
	case stats.SurelyUnder(losses, hidden, hidden) && stats.Median(losses) <= suspect:
		return
	case stats.SurelyUnder(gains, -math.Log1p(threshold), suspect/2):
		c.Alone = stats.Disagrees
	default:
		c.Alone = stats.Pending
	}
	if c.SamplesClear {
		bound := stats.Paired(slices.Collect(slices.Chunk(before, 1)), slices.Collect(slices.Chunk(after, 1)), 2*stats.Alpha)
		c.withhold("runs with the machine to themselves have not yet ruled out a loss", max(c.worstOf(bound), math.Expm1(hidden)))
	}
}

// logRatio takes counts of 0 too.
func logRatio(old, new float64) float64 {
	switch {
	case old == new:
		return 0
	case old <= 0 || new <= 0:
		return math.Copysign(math.MaxFloat32, new-old)
	}
	return math.Log(new / old)
}
