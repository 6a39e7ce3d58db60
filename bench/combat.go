package bench

import (
	"context"
	"fmt"

	"example.com/petri/engines/combat"
)

var combatFamily = family{
	reference: combat.Reference().Name(),
	bind:      binder(combat.Named, Workload.combatJob),
	work:      Workload.combatWork,
}

func (w Workload) combatWork(ctx context.Context) (int64, error) {
	if !w.BothParts() {
		return w.Rounds, nil
	}
	const mostBoosts = 10_000
	armies, _, err := combat.Parse(w.Input)
	if err != nil {
		return 0, err
	}
	search, _, err := combat.MinBoost(ctx, combat.Search{Armies: armies, MaxBoost: mostBoosts})
	var rounds int64
	for boost := int64(0); err == nil && search.Found && boost <= search.Boost; boost++ {
		var o combat.Outcome
		o, _, err = combat.Resolve(ctx, combat.Fight{Armies: armies, Boost: boost})
		rounds += o.Rounds
	}
	return rounds, err
}

func (w Workload) combatJob(e combat.Engine) (Job, error) {
	if !w.BothParts() {
		armies, _, err := combat.Parse(w.Input)
		return func(ctx context.Context) (func() Answer, error) {
			o, err := e.Run(ctx, combat.Fight{Armies: armies, MaxRounds: w.Rounds})
			return func() Answer { return Answer{Part1: winningUnits(o), State: digest("%s", spell(o))} }, err
		}, err
	}
	return func(ctx context.Context) (func() Answer, error) {
		armies, _, err := combat.Parse(w.Input)
		if err != nil {
			return nil, err
		}
		r, err := combat.Searcher(e).Run(ctx, combat.Search{Armies: armies, MaxBoost: combat.MaxValue})
		return func() Answer {
			state := digest("{%s %t %d %s %t}", spell(r.Unboosted), r.Found, r.Boost, spell(r.Winning), r.Proved)
			return Answer{winningUnits(r.Unboosted), winningUnits(r.Winning), state}
		}, err
	}, nil
}

func winningUnits(o combat.Outcome) string {
	units, won := o.Units()
	if !won {
		return ""
	}
	return fmt.Sprint(units)
}

// spell writes an outcome for a digest.
func spell(o combat.Outcome) string {
	return fmt.Sprintf("{%s %d %d %d}", o.Winner, o.Rounds, o.Immune, o.Infection)
}
