package cost

import (
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A ratio under worthShrinking will not be reported. One over ample says no more, and only makes the race slower.
const worthShrinking, ample = 1.25, 16

// minimize has a moment to drop all that a loss does not need.
func (c *Climb) minimize(p worker.Program, shows func(worker.Program) bool) worker.Program {
	deadline := time.Now().Add(400 * time.Millisecond)
	return c.API.Minimize(p, func(p worker.Program) bool { return time.Now().Before(deadline) && shows(p) })
}

func (c *Climb) shrinkGreedy(ctx context.Context, w weight) Nominee {
	const runs = 3
	shows := func(p worker.Program) bool {
		smaller, ok := c.weigh(ctx, p, runs)
		return ok && smaller.greedy == w.greedy && smaller.greed >= 0.9*min(w.greed, ample)
	}
	for w.scaling != nil && w.size > 1 && shows(w.scaling(w.size/2)) {
		w.size /= 2
		w.program = w.scaling(w.size)
	}
	return Nominee{Function: w.greedy, Programs: []worker.Program{c.minimize(w.program, shows)}}
}

// shrink finds the smallest input that still shows most of the loss or, if that grows with the size, three sizes that show how.
func (c *Climb) shrink(ctx context.Context, w weight) Nominee {
	n := Nominee{Function: w.blamed, Programs: []worker.Program{w.program}}
	if w.score() < worthShrinking {
		return n
	}
	if steep := c.steepest[w.blamed]; steep.scaling != nil && c.shows(ctx, w, steep.program, 0.5) {
		if steep = c.scaledDown(ctx, steep); c.grows(ctx, steep) {
			return c.growing(ctx, steep)
		}
	}
	if w.scaling != nil {
		if w = c.scaledDown(ctx, w); c.grows(ctx, w) {
			return c.growing(ctx, w)
		}
	}
	least := 0.7
	once := slices.Clone(w.program)
	for i := range once {
		once[i].Times = 0
	}
	if c.shows(ctx, w, once, 0.3) { // a single call is much easier to read, and the workers' own time hides more of its ratio
		w.program, least = once, 0.3
	}
	n.Programs[0] = c.minimize(w.program, func(p worker.Program) bool { return c.shows(ctx, w, p, least) })
	return n
}

// shrinkingRuns steady a weight enough to choose between two programs.
const shrinkingRuns = 5

// shows reports whether a program has this share of w's loss.
func (c *Climb) shows(ctx context.Context, w weight, p worker.Program, share float64) bool {
	other, ok := c.weigh(ctx, p, shrinkingRuns)
	return ok && other.blamed == w.blamed && other.score()-1 >= share*(min(w.score(), ample)-1)
}

func (c *Climb) scaledDown(ctx context.Context, w weight) weight {
	for w.size/step >= step*step && c.shows(ctx, w, w.scaling(w.size/step), 0.9) {
		w.size /= step
	}
	w.program = w.scaling(w.size)
	return w
}

// grows reports whether the loss is much smaller two sizes down.
func (c *Climb) grows(ctx context.Context, w weight) bool {
	small, ok := c.weigh(ctx, w.scaling(w.size/step/step), shrinkingRuns)
	large, _ := c.weigh(ctx, w.program, shrinkingRuns)
	return ok && small.ratio() < ample/2 && large.ratio() > 3*small.ratio()
}

// growing drops the steps that the loss does not need. Those are the same at every size.
func (c *Climb) growing(ctx context.Context, w weight) Nominee {
	n := Nominee{Function: w.blamed, Sizes: []int{w.size / step / step, w.size / step, w.size}}
	for _, size := range n.Sizes {
		n.Programs = append(n.Programs, w.scaling(size))
	}
	for i := len(w.program) - 1; i >= 0; i-- {
		if !c.shows(ctx, w, slices.Delete(slices.Clone(n.Programs[2]), i, i+1), 0.7) {
			continue
		}
		for size, p := range n.Programs {
			n.Programs[size] = slices.Delete(slices.Clone(p), i, i+1)
		}
	}
	return n
}
