package bench

import (
	"context"
	"fmt"

	"example.com/petri/engines/virus"
)

var virusFamily = family{
	reference: virus.Reference().Name(),
	bind:      binder(virus.Named, Workload.virusJob),
	work:      Workload.virusWork,
}

func (w Workload) virusWork(context.Context) (int64, error) {
	if w.BothParts() {
		return virus.Part1(virus.Map{}).Bursts + virus.Part2(virus.Map{}).Bursts, nil
	}
	return w.Bursts, nil
}

func (w Workload) virusJob(e virus.Engine) (Job, error) {
	if !w.BothParts() {
		m, _, err := virus.Parse(w.Input)
		return func(ctx context.Context) (func() Answer, error) {
			r, err := e.Run(ctx, virus.Problem{Map: m, Rule: w.Rule, Bursts: w.Bursts})
			return func() Answer { return Answer{Part1: fmt.Sprint(r.Infections), State: walkDigest(r)} }, err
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
			state := digest("%d %d", walkDigest(first), walkDigest(second))
			return Answer{fmt.Sprint(first.Infections), fmt.Sprint(second.Infections), state}
		}, err
	}, nil
}

// walkDigest adds up the nodes, because they come in any order.
func walkDigest(r virus.Result) uint64 {
	var grid uint64
	for at, state := range r.Nodes {
		node := (uint64(at.X)*0x9e3779b97f4a7c15 ^ uint64(at.Y)*0xc2b2ae3d27d4eb4f) + uint64(state)
		node = (node ^ node>>32) * 0xd6e8feb86659fd93
		grid += node ^ node>>32
	}
	return digest("%d %d {%d %d} %s %d", r.Infections, r.Marked, r.Position.X, r.Position.Y, r.Heading, grid)
}
