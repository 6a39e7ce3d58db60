package combat_test

import (
	"context"
	"fmt"

	"example.com/petri/engines/combat"
)

func ExampleResolve() {
	outcome, _, _ := combat.Resolve(context.Background(), combat.Fight{Armies: combat.Example()})
	fmt.Println(outcome.Winner, outcome.Infection, outcome.Rounds)
	// Output: infection [782 4434] 8
}

func ExampleMinBoost() {
	result, _, _ := combat.MinBoost(context.Background(),
		combat.Search{Armies: combat.Example(), MaxBoost: combat.MaxValue})
	units, _ := result.Winning.Units()
	fmt.Println(result.Boost, units)
	// Output: 1570 51
}

func ExampleReference() {
	outcome, _ := combat.Reference().Run(context.Background(), combat.Fight{Armies: combat.Example(), Boost: 1570})
	fmt.Println(combat.Reference().Name(), outcome.Winner)
	// Output: sort immune
}

func ExampleNamed() {
	lanes, _ := combat.Named("lanes")
	_, err := lanes.Run(context.Background(), combat.Fight{Armies: combat.Generate(11, 1)})
	fmt.Println(err)
	// Output: engine lanes does not support armies of more than 10 groups
}

// inTurn adds the plainest Sweep to an engine. A real one would set up once, and
// then fight all that it takes side by side.
type inTurn struct{ combat.Engine }

func (e inTurn) Sweep(ctx context.Context, s *combat.Sweep) error {
	for first, end := s.Take(16); first < end; first, end = s.Take(16) {
		for boost := first; boost < end && s.Wants(boost); boost++ {
			outcome, err := e.Run(ctx, combat.Fight{Armies: s.Armies(), Boost: boost})
			if err != nil {
				return err
			}
			s.Report(boost, outcome)
		}
	}
	return nil
}

func ExampleSweeper() {
	var engine combat.Sweeper = inTurn{combat.Reference()}
	result, _ := combat.Searcher(engine).Run(context.Background(), combat.Search{Armies: combat.Example(), MaxBoost: 2000})
	fmt.Println(result.Boost)
	// Output: 1570
}
