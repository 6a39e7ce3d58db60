package race

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// How the groups share the machine on one layout.

// sample gives each group its block. The groups take their rounds in turn.
func (r *Race) sample(ctx context.Context, groups []*Group, linking time.Duration) error {
	began := r.Now()
	var duets, others []*Group
	for _, g := range groups {
		g.duets.choose()
		if g.duets.playing {
			duets = append(duets, g)
		} else {
			others = append(others, g)
		}
	}
	err := r.each(ctx, duets, others, (*Group).startBlock)
	for _, g := range slices.Concat(duets, others) {
		if err == nil {
			err = g.duets.runAlone(ctx)
		}
		r.addControl(g)
	}
	for err == nil {
		// Once few groups are left, a layout costs more than their rounds do.
		cheap := r.Now().Sub(began) < linking/2
		duets = slices.DeleteFunc(duets, func(g *Group) bool { return !g.duets.playing || !r.wantsMore(g, cheap) })
		others = slices.DeleteFunc(others, func(g *Group) bool { return !r.wantsMore(g, cheap) })
		if len(duets)+len(others) == 0 {
			break
		}
		err = r.saveNowAndThen()
		if err == nil {
			err = r.each(ctx, duets, others, (*Group).extendBlock)
		}
	}
	return err
}

// each does the duets' work on all cores, and then that of the others in turn.
func (r *Race) each(ctx context.Context, duets, others []*Group, work func(*Group, context.Context) error) error {
	if len(duets) > 0 { // only now, since the groups change as they play
		r.Progress(r.progress(duets[0]))
	}
	errs := r.playAll(ctx, duets, work)
	for i, g := range duets {
		if clashed, ok := errors.AsType[clash](errs[i]); ok {
			r.warn("%s failed beside a copy of itself, so the two then ran in turn; unless they share a file or a port, "+
				"that failure is its own: %s", clashed.row.Title(), human.FirstLine(clashed.failure.Detail))
		} else if errs[i] == nil {
			continue
		} else if errs[i] != errNotTried {
			return errs[i]
		}
		g.duets.leave(exclusive)
	}
	for _, g := range others {
		r.Progress(r.progress(g))
		err := work(g, ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

var errNotTried = errors.New("its program has clashed too often")

// playAll runs as many groups at once as the cores and the memory allow.
func (r *Race) playAll(ctx context.Context, duets []*Group, work func(*Group, context.Context) error) []error {
	errs := make([]error, len(duets))
	if len(duets) == 0 {
		return errs
	}
	var cores errgroup.Group
	cores.SetLimit(r.Duets.Cores)
	room := r.Duets.Memory / 2
	memory := semaphore.NewWeighted(room)
	var clashing sync.Mutex
	clashes := func(p Program, more int) int {
		clashing.Lock()
		defer clashing.Unlock()
		r.clashes[p] += more
		return r.clashes[p]
	}
	for i, g := range duets {
		program := g.running[0].Program
		needed := min(memoryOf(g.running), room)
		cores.Go(func() error {
			memory.Acquire(context.Background(), needed) // those that hold it end with ctx
			defer memory.Release(needed)
			// Two clashes are likely in TestMain, and then each try may hang.
			if clashes(program, 0) >= 2 {
				errs[i] = errNotTried
				return nil
			}
			errs[i] = work(g, ctx)
			if _, clashed := errors.AsType[clash](errs[i]); clashed {
				clashes(program, 1)
			}
			return nil
		})
	}
	cores.Wait()
	return errs
}

// wantsMore reports whether a group's block needs another round. One is enough,
// unless more are cheap, or the budget would outlast the plan's blocks.
func (r *Race) wantsMore(g *Group, cheap bool) bool {
	switch {
	case len(g.running) == 0 || g.blocks() == 0 || g.sampled || g.large:
		return false
	case g.rough: // it has few layouts, so each has to tell something
		wanted := 800 * time.Millisecond
		if g.duets.playing {
			wanted = 100 * time.Millisecond
		}
		return g.lastRound > 0 && g.spent-g.spentBefore < wanted
	case r.Rounds > 0:
		return g.taken < r.Rounds*g.blocks()/min(r.Rounds, fixedBlocks)
	case len(g.running) < 2 || g.blocks() <= g.Plan.First() || g.spent >= r.Budget || r.OneLayout:
		return false
	}
	share := (r.Budget - g.spentBefore) / time.Duration(max(1, g.Plan.Last()-g.blocks()+1))
	return cheap || g.lastRound > 0 && g.spent-g.spentBefore+g.lastRound <= share
}
