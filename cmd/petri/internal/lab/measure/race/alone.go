package race

// Runs alone serve twice. A few of all arms have to give the duets' ratios, as in check.go, and that is
// enough to trust a duet's times. To clear a row that runs changed code, those of its two ends also have
// to bound its loss by themselves. The judge says when they do; see Gate.Proof.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// runAlone takes the rounds alone that are due on this layout: one of all arms beside the
// block's first duet, and any that the proof needs. For a precise figure the first go on to the end.
func (d *duetSampler) runAlone(ctx context.Context) error {
	if d.pending() || d.playing && d.race.Precision > 0 && !d.sampled {
		alone, err := d.takeAlone(ctx, d.running)
		if err != nil {
			return err
		}
		d.alone.add(d.latest, alone)
	}
	for range d.proofRounds() {
		_, err := d.takeAlone(ctx, d.ends())
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *duetSampler) takeAlone(ctx context.Context, arms []*Arm) (round, error) {
	alone, err := d.takeBy(ctx, inTurn, arms, usualRuns)
	for a, t := range alone {
		t.Sample = t.unqueued()
		alone[a] = t
		a.alone = append(a.alone, t)
	}
	return alone, err
}

// fewestAlone are always taken: the times that are shown come from them, and one could be the machine's doing.
const fewestAlone = 3

// weighRunsAlone holds the duets against runs alone: their one core, and their ratios.
func (d *duetSampler) weighRunsAlone() stats.Finding {
	const most = 8
	if len(d.alone.other) < fewestAlone {
		return stats.Pending
	}
	f := d.weighCores()
	first := d.running[0]
	for _, a := range d.checked()[1:] {
		for _, unit := range d.units() {
			gaps := d.alone.gaps(a, first, unit)
			if len(gaps) < 2 {
				continue
			}
			change := math.Abs(stats.Median(logRatios(d.alone.usual, a, first, unit)))
			// A large change need not be as exact as a small one.
			leeway := min(change/5, 2*ratioTolerance)
			// Runs alone are noisy, and what all the checks could not resolve is no evidence.
			resolution := 2.5 * stat.StdDev(gaps, nil) / math.Sqrt(most)
			tolerance := max(ratioTolerance, leeway, resolution)
			least := fewestAlone
			if d.SameWork && !d.rough && change > ratioTolerance {
				least = most // the size of a change will be quoted
			}
			f = max(f, d.alone.weigh(gaps, tolerance, least, most))
		}
	}
	return f
}

// straysFromRunsAlone reports whether the duets are surely off by more than a precision that is to be quoted. The usual
// check would let a few percent pass.
func (d *duetSampler) straysFromRunsAlone(precision float64) bool {
	const level = 0.002 // it is asked after every block
	for i := 1; i < len(d.running); i++ {
		var usual, alone [][]float64
		for at, duet := range d.alone.usual {
			ratio, hasUsual := duet.logRatio(d.running[i], d.running[0], record.Time)
			other, hasOther := d.alone.other[at].logRatio(d.running[i], d.running[0], record.Time)
			if hasUsual && hasOther {
				usual = append(usual, []float64{math.Exp(ratio)})
				alone = append(alone, []float64{math.Exp(other)})
			}
		}
		if gap := stats.Paired(usual, alone, level); gap.Sure && math.Abs(gap.Estimate)*stats.Median(slices.Concat(usual...)) > precision {
			return true
		}
	}
	return false
}

// ends are the two arms that need a proof, or nil.
func (d *duetSampler) ends() []*Arm {
	all := d.survivors()
	if d.gate() == nil || len(all) < 2 {
		return nil
	}
	return []*Arm{all[0], all[len(all)-1]}
}

// proofRounds are few on each layout, so that the proof spans many of them.
func (d *duetSampler) proofRounds() int {
	stopped := func(a *Arm) bool { return !slices.Contains(d.running, a) } // its program is not linked again
	switch {
	case d.proof != stats.Pending || slices.ContainsFunc(d.ends(), stopped):
		return 0
	case d.sampled:
		return 4
	}
	return 2
}

// prove asks again at every look, since the duets may come to lean the other way.
// It reports whether the group's samples stand.
func (d *duetSampler) prove() bool {
	ends := d.ends()
	if ends == nil || d.checking() || !slices.ContainsFunc(ends[0].blocks, block.inDuet) {
		d.proof = stats.Agrees
		return true
	}
	betweenLooks := d.race.Rounds == 0 && d.blocks() > d.Plan.First() && d.Plan.Next(d.blocks()).Blocks != d.blocks()
	if d.proof != stats.Pending && !d.sampled && betweenLooks {
		return true
	}
	d.publish()
	d.proof = d.gate().Proof(ends[0].Row, ends[1].Row)
	return d.proof != stats.Disagrees || d.distrust(distorted)
}

// unproved are the arms that go on for the proof alone, once the group has its samples.
func (d *duetSampler) unproved() []*Arm {
	// A slow row gets the rounds without which no proof could end, as it gets its blocks.
	const fewest = 12
	if ends := d.ends(); d.proof == stats.Pending && (d.spent < d.race.Budget || len(ends[0].alone) < fewest) {
		return ends
	}
	return nil
}
