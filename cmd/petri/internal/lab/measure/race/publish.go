package race

import (
	"math"
	"slices"
	"strconv"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// publish writes the arms' samples into their rows. A duet gives ratios, and runs
// alone give times, so the first are scaled to the second. One factor serves all
// arms of a round, and leaves every ratio as it was measured. It changes when arms
// stop, since the others then have more of the core.
func (g *Group) publish() {
	scales := map[int]map[string]float64{} // by company
	for _, a := range g.arms {
		row := a.Row
		row.Samples = slices.Clip(a.earlier.Samples)
		row.Blocks = slices.Clip(a.earlier.Blocks)
		row.Alone = nil
		row.Scale = nil
		row.Sampler = g.baseWay()
		row.NoDuet = g.noDuet
		row.Unchecked = g.checking() && slices.Contains(g.running, a)
		for _, b := range a.blocks {
			if b.inDuet() && len(a.alone) == 0 {
				break // its time alone is not known yet
			}
			row.Blocks = append(row.Blocks, len(b.samples))
			if !b.inDuet() {
				row.Samples = append(row.Samples, b.samples...)
				continue
			}
			row.Sampler = record.Duet
			row.NoDuet = ""
			if scales[b.company] == nil {
				scales[b.company] = g.scale(b.company)
			}
			if row.Scale == nil {
				row.Scale = scales[b.company]
			}
			for _, s := range b.samples {
				row.Samples = append(row.Samples, scaled(s, scales[b.company]))
			}
		}
		row.Exposed = row.Sampler == record.Duet && g.Proof != nil && g.touched()
		for _, t := range a.alone {
			row.Alone = append(row.Alone, t.Sample)
		}
		if row.Failure != nil {
			row.Samples = nil
			row.Blocks = nil
			row.Sampler = ""
			row.NoDuet = ""
		}
	}
}

// baseWay is that of the samples that are no duets.
func (g *Group) baseWay() record.Sampling {
	if g.inDuets() {
		return record.Pairs
	}
	return g.sampler.Way()
}

// scale has a factor for each unit that may depend on the clock, in duets of so many arms.
func (g *Group) scale(company int) map[string]float64 {
	logs := map[string][]float64{}
	for _, a := range g.arms {
		var duets, alone []record.Sample
		for _, b := range a.blocks {
			if b.company == company {
				duets = append(duets, b.samples...)
			}
		}
		for _, t := range a.alone {
			alone = append(alone, t.Sample)
		}
		if len(alone) == 0 {
			continue
		}
		for _, v := range alone[0].Values {
			shared := record.Amounts(duets, v.Unit)
			if record.IsCount(v.Unit) || len(shared) == 0 {
				continue
			}
			factor := stats.Median(record.Amounts(alone, v.Unit)) / stats.Median(shared)
			if factor > 0 && !math.IsInf(factor, 0) {
				logs[v.Unit] = append(logs[v.Unit], math.Log(factor))
			}
		}
	}
	scale := map[string]float64{}
	for unit, factors := range logs {
		if factor := rounded(math.Exp(stats.Median(factors))); factor != 1 {
			scale[unit] = factor
		}
	}
	return scale
}

func scaled(s record.Sample, scale map[string]float64) record.Sample {
	s.Values = slices.Clone(s.Values)
	for i, v := range s.Values {
		if factor, ok := scale[v.Unit]; ok {
			s.Values[i].Amount = rounded(v.Amount * factor)
		}
	}
	return s
}

// rounded keeps two digits more than go test prints.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64)
	return x
}
