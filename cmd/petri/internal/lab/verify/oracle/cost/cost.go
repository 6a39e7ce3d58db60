// Package cost looks for programs that have become dearer.
//
// It starts from the programs that reached the change, and keeps for each function the one whose time has grown most, and the one whose allocations have.
// From there it climbs, by mutations and above all by scaling: a quadratic scan is no slower on three words. The best
// of each function is then shrunk. Workers are a rough clock, so all this only nominates, and a race decides.
package cost

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Climb is that of one package.
type Climb struct {
	*prog.Generator
	API      *prog.API
	Old, New host.Runner
	// Corpus has programs that reached the change. Skip says which functions are known to differ, or not wanted.
	Corpus []worker.Program
	Skip   func(*prog.Function) bool
	// IsChanged says which functions hold the change themselves. A loss is best told of one of those, and not of its callers.
	IsChanged func(*prog.Function) bool
	// IsOver is asked between programs.
	IsOver func() bool

	// Calls counts those that were weighed, and Ran has each side's blocks that they ran.
	Calls int64
	Ran   [2][]uint32

	worst, best, greediest, steepest map[*prog.Function]weight
}

// A Nominee is the dearest that was found for a function.
type Nominee struct {
	Function *prog.Function
	// Programs has one for each of the Sizes if the loss grows with them, and else only one.
	Programs []worker.Program
	Sizes    []int
	// Gain is nil unless the function seems to have become faster on some program.
	Gain worker.Program
}

// consider keeps a program that is its function's worst or best so far. A record may be luck, so it is weighed again first.
func (c *Climb) consider(ctx context.Context, p worker.Program, scaling prog.Scaling, size int) (weight, bool) {
	const quickly, carefully = 2, 7
	w, ok := c.weigh(ctx, p, quickly)
	isWorst := func() bool {
		known, has := c.worst[w.blamed]
		return ok && (!has || w.score() > 1.05*known.score())
	}
	isBest := func() bool {
		known, has := c.best[w.blamed]
		return ok && w.ratio() < 0.8 && (!has || w.ratio() < 0.9*known.ratio())
	}
	isGreediest := func() bool { return ok && w.greed > max(worthShrinking, 1.05*c.greediest[w.greedy].greed) }
	if !isWorst() && !isBest() && !isGreediest() {
		return w, ok
	}
	w, ok = c.weigh(ctx, p, carefully)
	w.scaling, w.size = scaling, size
	if isBest() {
		c.best[w.blamed] = w
	}
	if isGreediest() {
		c.greediest[w.greedy] = w
	}
	if isWorst() {
		c.worst[w.blamed] = w
	}
	return w, ok
}

// enlarge goes up from size to size, while there is time for that and the ratio grows. A square may not show in the first step.
func (c *Climb) enlarge(ctx context.Context, scaling prog.Scaling) {
	const least, most = 16, 1 << 14
	ratios := []float64{0, 0}
	for size := least; size <= most; size *= step {
		w, ok := c.consider(ctx, scaling(size), scaling, size)
		if ok && size > least {
			c.noteRise(w, scaling, size, ratios[len(ratios)-1])
		}
		if !ok || w.old > oldLimit/10 || w.new > newLimit/20 || w.ratio() < 1.3*ratios[len(ratios)-2] {
			return
		}
		ratios = append(ratios, w.ratio())
	}
}

// noteRise keeps the scaling that best shows a loss growing. The worst program seldom does: it has
// been scaled twice or mutated since, and so is large at every size.
func (c *Climb) noteRise(w weight, scaling prog.Scaling, size int, ratioBefore float64) {
	w.scaling, w.size, w.rise = scaling, size, w.ratio()/ratioBefore
	if w.steepness() > c.steepest[w.blamed].steepness() {
		c.steepest[w.blamed] = w
	}
}

// step is the factor between two sizes.
const step = 4

// The chances that a step of the climb starts from one of the worst programs, and that it scales.
const fromWorstChance, scaleChance = 40, 65

// Run returns the nominees, the likeliest first. Even one that seems no dearer may keep memory.
func (c *Climb) Run(ctx context.Context) (nominees []Nominee) {
	const mostStarts, mostSlower, mostGreedier = 300, 6, 3
	c.worst, c.best, c.greediest = map[*prog.Function]weight{}, map[*prog.Function]weight{}, map[*prog.Function]weight{}
	c.steepest = map[*prog.Function]weight{}
	for _, p := range c.Corpus[:min(len(c.Corpus), mostStarts)] {
		if !c.IsOver() {
			c.consider(ctx, p, nil, 0)
		}
	}
	for len(c.Corpus) > 0 && !c.IsOver() && ctx.Err() == nil {
		from := prog.Pick(c.Dice, c.Corpus)
		if ranked := c.ranked(); ranked != nil && c.Chance(fromWorstChance) {
			w := ranked[min(c.IntN(len(ranked)), c.IntN(len(ranked)))]
			from = w.program
			if w.scaling != nil {
				from = w.scaling(2)
			}
		}
		if c.Chance(scaleChance) {
			c.enlarge(ctx, c.Scale(from))
		} else {
			c.consider(ctx, c.Mutate(from, c.API.Functions[from[len(from)-1].Func]), nil, 0)
		}
	}
	for _, w := range c.ranked()[:min(len(c.worst), mostSlower)] {
		n := c.shrink(ctx, w)
		n.Gain = c.best[w.blamed].program
		nominees = append(nominees, n)
	}
	greediest := slices.SortedFunc(maps.Values(c.greediest), func(a, b weight) int {
		return cmp.Or(cmp.Compare(b.greed, a.greed), a.greedy.Index-b.greedy.Index)
	})
	for _, w := range greediest[:min(len(greediest), mostGreedier)] {
		nominees = append(nominees, c.shrinkGreedy(ctx, w))
	}
	return nominees
}

func (c *Climb) ranked() []weight {
	merit := func(w weight) float64 {
		if w.score() >= 2 && c.IsChanged(w.blamed) {
			return 1e6 * w.score()
		}
		return w.score()
	}
	return slices.SortedFunc(maps.Values(c.worst), func(a, b weight) int {
		return cmp.Or(cmp.Compare(merit(b), merit(a)), a.blamed.Index-b.blamed.Index)
	})
}
