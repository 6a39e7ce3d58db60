package check

import (
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// grade takes the gravest unit in which a workload surely lost. One operation of it makes so many calls.
func grade(s record.Slowdown, metrics []gate.Metric, calls int, terms policy.Terms) (_ record.Slowdown, isOne bool) {
	for _, m := range metrics {
		if m.Verdict != judge.Regression || !slices.Contains(gradedUnits, m.Unit) {
			continue
		}
		gated := terms.Gates(m.Unit)
		if m.Unit == record.Time {
			gated = gated && 100*m.Stats.Estimate >= terms.Threshold && m.Old*m.Stats.Estimate/float64(calls) >= leastLoss
		}
		if !isOne || gated && !s.Gated {
			s.Unit, s.Old, s.New, s.Change, s.Gated = policy.Tidy(m.Unit), m.Old, m.New, m.Change, gated
			isOne = true
		}
	}
	s.Accepted = terms.Accepted
	return s, isOne
}

// growthOf says how the time grows with the size on each side, if the new side's grows faster. Each size has its row.
func growthOf(sizes []int, rows []gate.Row) string {
	if len(sizes) < 3 {
		return ""
	}
	// Small sizes are mostly the cost of the call itself, so the larger two give the power.
	middle, large := rows[1], rows[2]
	if middle.Old == nil || large.Old == nil || middle.Change == nil || large.Change == nil {
		return ""
	}
	span := math.Log(float64(sizes[2]) / float64(sizes[1]))
	old := math.Log(large.Old.Median/middle.Old.Median) / span
	new := old + math.Log((100+*large.Change)/(100+*middle.Change))/span
	name := func(power float64) string {
		return []string{"constant", "linear", "quadratic", "cubic or worse"}[int(max(0, min(3, math.Round(power))))]
	}
	if new-old < 0.5 || name(old) == name(new) {
		return ""
	}
	return fmt.Sprintf("was %s, now %s", name(old), name(new))
}
