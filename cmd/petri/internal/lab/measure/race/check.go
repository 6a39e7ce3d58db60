package race

// A race takes two shortcuts, and checks each against the long way round.
//
//	shortcut        may miss or distort                  checked against   if they disagree
//	short samples   a rare slow path, a cold start       long runs         samples become long
//	duets           caches, parallel work, waiting       runs alone        the group goes to pairs
//
// A check is one more round on the same layout, taken the other way. The layout's
// luck is then in both, and the gap between their ratios should be nothing but
// noise. Checks end as soon as the median gap is small. One that stays large
// through all of them is real, and the group starts again.

import (
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A round is one sample of each of some arms.
type round map[*Arm]Taken

// logRatio is the logarithm of one arm's amount over another's. Against nil it
// is that of the amount itself. It is not ok if an amount is missing, or a time of 0.
func (r round) logRatio(a, against *Arm, unit string) (ratio float64, ok bool) {
	amount, _ := r[a].Value(unit)
	base := 1.0
	if against != nil {
		base, _ = r[against].Value(unit)
	}
	if record.IsCount(unit) { // a count that is 0 only in short samples is just what is looked for
		const faint = 0.1
		return math.Log((amount + faint) / (base + faint)), len(r[a].Values) > 0
	}
	return math.Log(amount / base), amount > 0 && base > 0
}

func logRatios(rounds []round, a, against *Arm, unit string) (ratios []float64) {
	for _, r := range rounds {
		if ratio, ok := r.logRatio(a, against, unit); ok {
			ratios = append(ratios, ratio)
		}
	}
	return ratios
}

// A check holds rounds that were taken the usual way, each beside one taken the other way.
type check struct {
	usual, other []round
	finding      stats.Finding
}

func (c *check) add(usual, other round) {
	c.usual = append(c.usual, usual)
	c.other = append(c.other, other)
}

// gaps are how much larger a ratio was when taken the other way.
func (c *check) gaps(a, against *Arm, unit string) (gaps []float64) {
	for i := range c.usual {
		usual, hasUsual := c.usual[i].logRatio(a, against, unit)
		other, hasOther := c.other[i].logRatio(a, against, unit)
		if hasUsual && hasOther {
			gaps = append(gaps, other-usual)
		}
	}
	return gaps
}

// weigh judges some gaps, once there are least of them and until there are most. Starting again is dear,
// so gaps that are not all large get as many again. Over half of them, all of twice the tolerance, need no more.
func (c *check) weigh(gaps []float64, tolerance float64, least, most int) stats.Finding {
	gross := most/2 + 1
	switch {
	case len(gaps) == 0:
		return stats.Agrees
	case len(gaps) >= gross && (slices.Min(gaps) > 2*tolerance || slices.Max(gaps) < -2*tolerance):
		return stats.Disagrees
	case len(c.other) < least:
		return stats.Pending
	case math.Abs(stats.Median(gaps)) <= tolerance:
		return stats.Agrees
	case len(c.other) < most:
		return stats.Pending
	case len(c.other) < 2*most && slices.Min(gaps) <= tolerance && slices.Max(gaps) >= -tolerance:
		return stats.Pending
	}
	return stats.Disagrees
}

// Smaller gaps than these do not matter: in a ratio, and in a time that is shown.
const ratioTolerance, timeTolerance = 0.05, 0.2

// scatter is a standard deviation that a wild value does not move.
func scatter(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	middle := stats.Median(values)
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value - middle)
	}
	return 1.48 * stats.Median(distances)
}

// units are those of the first arm's latest sample.
func (g *Group) units() (units []string) {
	for _, v := range g.latest[g.running[0]].Values {
		units = append(units, v.Unit)
	}
	return units
}
