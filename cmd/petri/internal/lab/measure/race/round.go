package race

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func usualRuns(a *Arm) int { return a.runs }

// shuffled draws the order of a round of some arms. Every second one is the last in
// reverse, so that going first is shared evenly.
func (g *Group) shuffled(among []*Arm) []*Arm {
	g.draws++
	same := len(g.order) == len(among) && !slices.ContainsFunc(among, func(a *Arm) bool { return !slices.Contains(g.order, a) })
	if same && g.draws%2 == 0 {
		slices.Reverse(g.order)
		return slices.Clone(g.order)
	}
	g.order = slices.Clone(among)
	g.random.Shuffle(len(g.order), func(i, j int) { g.order[i], g.order[j] = g.order[j], g.order[i] })
	return slices.Clone(g.order)
}

// An attempt is one process of a round.
type attempt struct {
	arm   *Arm
	runs  int
	taken Taken
	err   error
}

func (t *attempt) run(ctx context.Context) { t.taken, t.err = t.arm.Take(ctx, t.runs) }

// A sampler runs the attempts of one round, and returns how long they took together.
type sampler func(context.Context, []*attempt) (time.Duration, error)

// inTurn is the sampler of pairs, of counts and of runs alone. Nothing else may run meanwhile.
func inTurn(ctx context.Context, attempts []*attempt) (wall time.Duration, _ error) {
	for _, t := range attempts {
		t.run(ctx)
		wall += t.taken.Wall
	}
	return wall, nil
}

// take returns one round of some arms, in the way of the group's block.
func (g *Group) take(ctx context.Context, among []*Arm, runs func(*Arm) int) (round, error) {
	return g.takeBy(ctx, g.duets.play, among, runs)
}

// takeBy leaves an arm that fails by its own fault out of the round, and out of the race.
func (g *Group) takeBy(ctx context.Context, play sampler, among []*Arm, runs func(*Arm) int) (round, error) {
	var attempts []*attempt
	for _, a := range g.shuffled(among) {
		attempts = append(attempts, &attempt{arm: a, runs: runs(a)})
	}
	wall, err := play(ctx, attempts)
	g.spent += wall
	g.lastRound = wall
	taken := round{}
	for _, t := range attempts {
		switch failure, failed := errors.AsType[*record.Failure](t.err); {
		case failed:
			g.fail(t.arm, failure)
		case t.err != nil:
			return nil, t.err
		default:
			taken[t.arm] = t.taken
		}
	}
	return taken, err
}

// startBlock takes the first round on a layout, and a long one if that check is due.
func (g *Group) startBlock(ctx context.Context) error {
	g.spentBefore = g.spent
	if g.sampled && !g.checking() {
		return nil // only the proof is left, which needs no duet
	}
	taken, err := g.take(ctx, g.running, usualRuns)
	if err != nil {
		return err
	}
	g.latest = taken
	if !g.sampled {
		g.keep(taken, true)
	}
	return g.runLong(ctx)
}

func (g *Group) extendBlock(ctx context.Context) error {
	taken, err := g.take(ctx, g.running, usualRuns)
	if err == nil {
		g.keep(taken, false)
	}
	return err
}
