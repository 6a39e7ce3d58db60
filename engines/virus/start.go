package virus

import (
	"context"

	"example.com/petri/engines"
)

// start returns the fewest bursts after which the states met repeat with this
// period, given how many have been stepped.
//
// A burst can be undone: step back, lower that node's state, and turn the other
// way. So this walks backward for as long as the states fit the period, and then
// forward again to leave the grid as it was.
func (p period) start(ctx context.Context, stepped int64) (int64, error) {
	if p.drift == (Point{}) { // what can be undone cannot enter a cycle, only be on one
		return 0, nil
	}
	g, states := p.base.grid, State(len(p.base.problem.Rule))
	ant, start := g.carrier(), stepped
	for place := len(p.met) - 1; start > 0; start-- {
		behind := ant.at.plus(forward[ant.heading].times(-1))
		met := (g.state(behind) + states - 1) % states
		if met != p.met[place] {
			break
		}
		g.set(behind, met)
		ant = carrier{behind, (ant.heading - p.rule[met].turn) % 4}
		place = (place + len(p.met) - 1) % len(p.met)
		if start%(1<<20) == 0 && engines.Checkpoint(ctx, 0) != nil {
			return 0, ctx.Err()
		}
	}
	for range stepped - start {
		t := p.rule[g.state(ant.at)]
		g.set(ant.at, t.next)
		ant.move(t.turn)
	}
	return start, nil
}
