package picture

import (
	"context"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/engines/combat"
)

// Fight charts a fight that is known to last so many rounds. It replays the
// fight in stretches, each among the survivors of the last.
func Fight(ctx context.Context, f combat.Fight, rounds int64) (chart.Chart, error) {
	const mostPoints = 400
	stretch := max(1, (rounds+mostPoints-1)/mostPoints)
	now := combat.Outcome{Immune: unitsOf(f.Armies.Immune), Infection: unitsOf(f.Armies.Infection)}
	moments := []combat.Outcome{now}
	for now.Rounds < rounds {
		left := combat.Armies{Immune: survivors(f.Armies.Immune, now.Immune),
			Infection: survivors(f.Armies.Infection, now.Infection)}
		o, _, err := combat.Resolve(ctx,
			combat.Fight{Armies: left, Boost: f.Boost, MaxRounds: min(stretch, rounds-now.Rounds)})
		if err != nil {
			return chart.Chart{}, err
		}
		now = combat.Outcome{Rounds: now.Rounds + o.Rounds, Immune: afterwards(now.Immune, o.Immune),
			Infection: afterwards(now.Infection, o.Infection)}
		moments = append(moments, now)
	}
	return fightChart(moments), nil
}

func unitsOf(army []combat.Group) (units []int64) {
	for _, g := range army {
		units = append(units, g.Units)
	}
	return units
}

func survivors(army []combat.Group, units []int64) (living []combat.Group) {
	for i, g := range army {
		g.Units = units[i]
		if g.Units > 0 {
			living = append(living, g)
		}
	}
	return living
}

// afterwards puts the survivors' new units back in their groups' places.
func afterwards(before, ofSurvivors []int64) []int64 {
	after := slices.Clone(before)
	for i, units := range before {
		if units > 0 {
			after[i], ofSurvivors = ofSurvivors[0], ofSurvivors[1:]
		}
	}
	return after
}

// Search charts every boost from 0 to half as far again as the first win. If
// those are too many, it charts every boost in a window around that win.
func Search(ctx context.Context, s combat.Search, result combat.SearchResult) (chart.Chart, error) {
	const mostBoosts = 3000
	first, last := int64(0), int64(100)
	if result.Found {
		last = result.Boost + min(max(result.Boost/2, 20), mostBoosts/3)
		first = max(0, last-mostBoosts)
	}
	var trials []boostTrial
	for boost := first; boost <= min(last, s.MaxBoost); boost++ {
		o, _, err := combat.Resolve(ctx, combat.Fight{Armies: s.Armies, Boost: boost})
		if err != nil {
			return chart.Chart{}, err
		}
		trials = append(trials, boostTrial{Boost: boost, Outcome: o})
	}
	return searchChart(trials, result), nil
}
