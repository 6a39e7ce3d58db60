package race

// A duet gives ratios, and runs alone give times, so the first are scaled to the second. One factor
// serves all arms of a round, and leaves every ratio as it was measured. It changes when arms stop,
// since the others then have more of the core.

import (
	"math"
	"slices"
	"strconv"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// scales has the factors of its duets, by their company.
func (d *duetSampler) scales() map[int]map[string]float64 {
	scales := map[int]map[string]float64{}
	for _, a := range d.arms {
		for _, b := range a.blocks {
			if b.inDuet() && scales[b.company] == nil {
				scales[b.company] = d.scale(b.company)
			}
		}
	}
	return scales
}

// fill adds an arm's blocks to its row, with the times that they would have had alone.
func (d *duetSampler) fill(a *Arm, scales map[int]map[string]float64) {
	row := a.Row
	row.NoDuet = d.whyNot
	for _, b := range a.blocks {
		if b.inDuet() && len(a.alone) == 0 {
			break // its time alone is not known yet
		}
		if b.inDuet() && row.Sampler != record.Duet {
			row.Sampler = record.Duet
			row.NoDuet = ""
			row.Scale = scales[b.company]
			row.Exposed = d.gate() != nil && d.touched()
		}
		row.Blocks = append(row.Blocks, len(b.samples))
		for _, s := range b.samples {
			row.Samples = append(row.Samples, scaled(s, scales[b.company]))
		}
	}
	row.Alone = a.samplesAlone()
}

func (a *Arm) samplesAlone() (samples []record.Sample) {
	for _, t := range a.alone {
		samples = append(samples, t.Sample)
	}
	return samples
}

// scale has a factor for each unit that may depend on the clock, in duets of so many arms.
func (d *duetSampler) scale(company int) map[string]float64 {
	logs := map[string][]float64{}
	for _, a := range d.arms {
		var duets []record.Sample
		for _, b := range a.blocks {
			if b.company == company {
				duets = append(duets, b.samples...)
			}
		}
		alone := a.samplesAlone()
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
	if len(scale) == 0 {
		return s
	}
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
