package race

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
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

// A clash is an arm's failure in a duet, which may be the duet's fault.
type clash struct {
	row     *record.Row
	failure *record.Failure
}

func (c clash) Error() string { return c.row.Title() + " " + c.failure.Error() }

// take returns one round of some arms. One that fails by its own fault is left out of it, for good.
func (g *Group) take(ctx context.Context, s Sampler, among []*Arm, runs func(*Arm) int) (round, error) {
	arms := g.shuffled(among)
	samples := make([]Taken, len(arms))
	errs := make([]error, len(arms))
	var takes []func(context.Context)
	var each time.Duration
	for i, a := range arms {
		each = max(each, a.pace.setUp+a.pace.timeOf(runs(a)))
		takes = append(takes, func(ctx context.Context) { samples[i], errs[i] = a.Take(ctx, runs(a)) })
	}
	err := s.Round(ctx, takes, each)
	if err != nil {
		return nil, err
	}
	alone := s.Way() != record.Duet
	var clashed error
	taken := round{}
	var sum, longest time.Duration
	for i, a := range arms {
		failure, failed := errors.AsType[*record.Failure](errs[i])
		switch {
		// No neighbour excuses a wrong answer, nor a crash of a program that shares nothing.
		case failed && !alone && failure.Status != record.Wrong && failure.Status != record.Crashed:
			clashed = clash{a.Row, failure}
		case failed:
			g.fail(a, failure)
		case errs[i] != nil:
			return nil, errs[i]
		default:
			taken[a] = samples[i]
		}
		sum += samples[i].Wall
		longest = max(longest, samples[i].Wall)
	}
	if alone {
		longest = sum
	}
	g.spent += longest
	g.lastRound = longest
	return taken, clashed
}

// The check against long runs waits for so many blocks.
const blocksToKnowTheNoise = 3

// startBlock takes the first round on a layout, and a long one if that check is due.
func (g *Group) startBlock(ctx context.Context) error {
	g.spentBefore = g.spent
	if g.sampled && !g.checking() {
		return nil // only the proof is left, which needs no duet
	}
	taken, err := g.take(ctx, g.sampler, g.running, usualRuns)
	if err != nil {
		return err
	}
	g.latest = taken
	if !g.sampled {
		g.keep(taken, true)
	}
	if g.long.finding != stats.Pending || g.blocks() < blocksToKnowTheNoise && !g.sampled {
		return nil
	}
	if len(g.checked()) < len(g.running) { // in a duet, a time depends on how many share the core
		taken, err = g.take(ctx, g.sampler, g.checked(), usualRuns)
	}
	if err != nil {
		return err
	}
	long, err := g.take(ctx, g.sampler, g.checked(), g.longRuns)
	if err == nil {
		g.long.add(taken, long)
	}
	return err
}

func (g *Group) extendBlock(ctx context.Context) error {
	taken, err := g.take(ctx, g.sampler, g.running, usualRuns)
	if err == nil {
		g.keep(taken, false)
	}
	return err
}

// runAlone takes the rounds alone that are due on this layout: one of all arms beside
// the block's first duet, until their check has ended or always, and any that the proof needs of the two ends.
func (g *Group) runAlone(ctx context.Context, always bool) error {
	take := func(arms []*Arm) (round, error) {
		alone, err := g.take(ctx, Pairs, arms, usualRuns)
		for a, t := range alone {
			t.Sample = t.unqueued()
			alone[a] = t
			a.alone = append(a.alone, t)
		}
		return alone, err
	}
	if g.inDuets() && (g.alone.finding == stats.Pending || always && !g.sampled) {
		alone, err := take(g.running)
		if err != nil {
			return err
		}
		g.alone.add(g.latest, alone)
	}
	for range g.proofRounds() {
		_, err := take(g.ends())
		if err != nil {
			return err
		}
	}
	return nil
}

// proofRounds are few on each layout, so that the proof spans many of them.
func (g *Group) proofRounds() int {
	stopped := func(a *Arm) bool { return !slices.Contains(g.running, a) } // its program is not linked again
	switch {
	case g.proof != stats.Pending || slices.ContainsFunc(g.ends(), stopped):
		return 0
	case g.sampled:
		return 4
	}
	return 2
}
