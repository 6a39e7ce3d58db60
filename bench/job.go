package bench

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// An Answer is what a job must get right. Answers compare with ==.
type Answer struct {
	// Part1 and Part2 are the puzzle's answers in decimal, or "" where there is
	// none. A job of one walk or fight has only Part1.
	Part1 string `json:"part1"`
	Part2 string `json:"part2"`
	// State is a hash of the whole final state.
	State uint64 `json:"state,string"`
}

// A Job runs a workload once. Working out the answer takes time of its own, so
// that is left to the returned function, for after the timer has stopped.
type Job func(context.Context) (answer func() Answer, err error)

// Job binds the workload to one of petri's engines.
func (w Workload) Job(engine string) (Job, error) {
	if w.Puzzle == Virus {
		return bind(virus.Engines(), engine, w.virusJob)
	}
	return bind(combat.Engines(), engine, w.combatJob)
}

func bind[P, R any](ladder []engines.Engine[P, R], name string, job func(engines.Engine[P, R]) (Job, error)) (Job, error) {
	i := slices.IndexFunc(ladder, func(e engines.Engine[P, R]) bool { return e.Name() == name })
	if i < 0 {
		return nil, &engines.UnsupportedError{Engine: name, What: "anything in this build, which does not have it"}
	}
	return job(ladder[i])
}

// Expect runs the workload on the reference. Work is the bursts or rounds that
// a plain solver needs, or 0 if a search went too far to count them.
func (w Workload) Expect(ctx context.Context) (want Answer, work int64, err error) {
	reference := virus.Engines()[0].Name()
	if w.Puzzle == Combat {
		reference = combat.Engines()[0].Name()
	}
	job, err := w.Job(reference)
	if err != nil {
		return Answer{}, 0, err
	}
	answer, err := job(ctx)
	if err != nil {
		return Answer{}, 0, err
	}
	work, err = w.work(ctx)
	return answer(), work, err
}

func (w Workload) work(ctx context.Context) (int64, error) {
	switch {
	case !w.BothParts():
		return w.Bursts + w.Rounds, nil
	case w.Puzzle == Virus:
		return virus.Part1(virus.Map{}).Bursts + virus.Part2(virus.Map{}).Bursts, nil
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

func (w Workload) virusJob(e virus.Engine) (Job, error) {
	if !w.BothParts() {
		m, _, err := virus.Parse(w.Input)
		return func(ctx context.Context) (func() Answer, error) {
			r, err := e.Run(ctx, virus.Problem{Map: m, Rule: w.Rule, Bursts: w.Bursts})
			return func() Answer { return Answer{Part1: fmt.Sprint(r.Infections), State: hashWalk(r)} }, err
		}, err
	}
	return func(ctx context.Context) (func() Answer, error) {
		m, _, err := virus.Parse(w.Input)
		if err != nil {
			return nil, err
		}
		first, err := e.Run(ctx, virus.Part1(m))
		if err != nil {
			return nil, err
		}
		second, err := e.Run(ctx, virus.Part2(m))
		return func() Answer {
			return Answer{fmt.Sprint(first.Infections), fmt.Sprint(second.Infections), hash(hashWalk(first), hashWalk(second))}
		}, err
	}, nil
}

func (w Workload) combatJob(e combat.Engine) (Job, error) {
	if !w.BothParts() {
		armies, _, err := combat.Parse(w.Input)
		return func(ctx context.Context) (func() Answer, error) {
			o, err := e.Run(ctx, combat.Fight{Armies: armies, MaxRounds: w.Rounds})
			return func() Answer { return Answer{Part1: winningUnits(o), State: hash(o)} }, err
		}, err
	}
	return func(ctx context.Context) (func() Answer, error) {
		armies, _, err := combat.Parse(w.Input)
		if err != nil {
			return nil, err
		}
		r, err := combat.Searcher(e).Run(ctx, combat.Search{Armies: armies, MaxBoost: combat.MaxValue})
		return func() Answer { return Answer{winningUnits(r.Unboosted), winningUnits(r.Winning), hash(r)} }, err
	}, nil
}

func winningUnits(o combat.Outcome) string {
	if units, won := o.Units(); won {
		return fmt.Sprint(units)
	}
	return ""
}

func hash(values ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, values...)
	return h.Sum64()
}

// hashWalk adds up the nodes, because they come in any order.
func hashWalk(r virus.Result) uint64 {
	var grid uint64
	for at, state := range r.Nodes {
		node := (uint64(at.X)*0x9e3779b97f4a7c15 ^ uint64(at.Y)*0xc2b2ae3d27d4eb4f) + uint64(state)
		node = (node ^ node>>32) * 0xd6e8feb86659fd93
		grid += node ^ node>>32
	}
	return hash(r.Infections, r.Marked, r.Position, r.Heading, grid)
}
