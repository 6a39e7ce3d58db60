// Package cost looks for programs that have become dearer.
//
// It starts from the programs that reached the change, and keeps for each function the one whose time has grown most.
// From there it climbs, by mutations and above all by scaling: a quadratic scan is no slower on three words. The best
// of each function is then shrunk. Workers are a rough clock, so all this only nominates, and a race decides.
package cost

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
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
	// IsOver is asked between programs.
	IsOver func() bool

	// Calls counts those that were weighed, and Ran has each side's blocks that they ran.
	Calls int64
	Ran   [2][]uint32

	worst, best map[*prog.Function]weight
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

// A weight is what one program took on each side.
type weight struct {
	program  worker.Program
	old, new time.Duration
	// blamed has lost the most, of the functions that entered the change.
	blamed *prog.Function
	// scaling, if it is set, has made the program at some size.
	scaling prog.Scaling
	size    int
}

// overhead is about that of a call by reflection, which would otherwise make the quickest calls seem to differ most.
const overhead = 300 * time.Nanosecond

func (w weight) ratio() float64 { return float64(w.new+overhead) / float64(w.old+overhead) }

// score is the ratio, but for a loss that is too small for each call to matter.
func (w weight) score() float64 {
	lossOfEach := float64(w.new-w.old) / float64(Repeats(w.program)) / float64(time.Microsecond)
	if w.new > w.old && lossOfEach < 1 {
		return 1 + (w.ratio()-1)*(0.25+0.75*lossOfEach)
	}
	return w.ratio()
}

// Repeats is the most times that a program makes one call.
func Repeats(p worker.Program) int {
	most := 1
	for _, step := range p {
		most = max(most, step.Times)
	}
	return most
}

// These limit one program. The new side's is what a race can afford.
const oldLimit, newLimit = 10 * time.Millisecond, 150 * time.Millisecond

// weigh takes the least of so many runs on each side. It is not ok for a program whose results differ,
// that does not enter the change, or in which the call that would be blamed fails on the old side.
func (c *Climb) weigh(ctx context.Context, p worker.Program, runs int) (w weight, ok bool) {
	if len(p) == 0 || !c.API.RespectsTokens(p) || c.Doubts(p) {
		return w, false
	}
	programs := slices.Repeat([]worker.Program{p}, runs)
	olds, err := c.Old.Run(ctx, worker.Request{Programs: programs[:1], Limit: oldLimit, Known: c.Ran[prog.Old]})
	if err != nil || !isSound(olds[0], p) {
		return w, false
	}
	news, err := c.New.Run(ctx, worker.Request{Programs: programs[:1], Limit: newLimit, Known: c.Ran[prog.New]})
	if err != nil || !isSound(news[0], p) {
		return w, false
	}
	if mismatch, _ := results.Compare(c.API, p, olds[0], news[0]); mismatch.Kind != "" && !mismatch.Kind.IsMinor() {
		return w, false
	}
	moreOlds, _ := c.Old.Run(ctx, worker.Request{Programs: programs[1:], Limit: oldLimit})
	moreNews, _ := c.New.Run(ctx, worker.Request{Programs: programs[1:], Limit: newLimit})
	w.program = p
	greatest, status := time.Duration(math.MinInt64), worker.Omitted
	for i, step := range p {
		f := c.API.Functions[step.Func]
		if !f.IsLibrary() || olds[0].Steps[i].Status == worker.Omitted {
			continue
		}
		old, new := least(append(moreOlds, olds[0]), i), least(append(moreNews, news[0]), i)
		w.old, w.new = w.old+old, w.new+new
		c.Calls++
		if entered := olds[0].Steps[i].Warm || news[0].Steps[i].Warm; entered && new-old > greatest {
			greatest, w.blamed, status = new-old, f, olds[0].Steps[i].Status
		}
	}
	c.Ran[prog.Old] = append(c.Ran[prog.Old], olds[0].Ran...)
	c.Ran[prog.New] = append(c.Ran[prog.New], news[0].Ran...)
	return w, w.blamed != nil && status == worker.Returned && !c.Skip(w.blamed)
}

func isSound(r host.Run, p worker.Program) bool {
	panics := func(o worker.Outcome) bool { return o.Status >= worker.Panicked }
	return r.Death == host.Alive && len(r.Steps) == len(p) && !slices.ContainsFunc(r.Steps, panics)
}

func least(runs []host.Run, step int) time.Duration {
	took := time.Duration(math.MaxInt64)
	for _, r := range runs {
		if step < len(r.Steps) {
			took = min(took, r.Steps[step].InCall)
		}
	}
	return took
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
	if !isWorst() && !isBest() {
		return w, ok
	}
	w, ok = c.weigh(ctx, p, carefully)
	w.scaling, w.size = scaling, size
	if isBest() {
		c.best[w.blamed] = w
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
		if !ok || w.old > oldLimit/10 || w.new > newLimit/20 || w.ratio() < 1.3*ratios[len(ratios)-2] {
			return
		}
		ratios = append(ratios, w.ratio())
	}
}

// step is the factor between two sizes.
const step = 4

// The chances that a step of the climb starts from one of the worst programs, and that it scales.
const fromWorstChance, scaleChance = 40, 65

// Run returns the nominees, the likeliest first. Even one that is no slower may allocate more.
func (c *Climb) Run(ctx context.Context) (nominees []Nominee) {
	const mostStarts, mostNominees = 300, 8
	c.worst, c.best = map[*prog.Function]weight{}, map[*prog.Function]weight{}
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
	for _, w := range c.ranked()[:min(len(c.worst), mostNominees)] {
		n := c.shrink(ctx, w)
		n.Gain = c.best[w.blamed].program
		nominees = append(nominees, n)
	}
	return nominees
}

func (c *Climb) ranked() []weight {
	return slices.SortedFunc(maps.Values(c.worst), func(a, b weight) int {
		return cmp.Or(cmp.Compare(b.score(), a.score()), a.blamed.Index-b.blamed.Index)
	})
}

// shrink finds the smallest input that still shows most of the loss or, if that grows with the size, three sizes that show how.
func (c *Climb) shrink(ctx context.Context, w weight) Nominee {
	const runs, ample, worthShrinking = 5, 16, 1.25
	n := Nominee{Function: w.blamed, Programs: []worker.Program{w.program}}
	if w.score() < worthShrinking {
		return n
	}
	// A ratio over ample says no more, and only makes the race slower.
	shows := func(p worker.Program, share float64) bool {
		smaller, ok := c.weigh(ctx, p, runs)
		return ok && smaller.blamed == w.blamed && smaller.score()-1 >= share*(min(w.score(), ample)-1)
	}
	if w.scaling != nil {
		for w.size/step >= step*step && shows(w.scaling(w.size/step), 0.9) {
			w.size /= step
		}
		w.program = w.scaling(w.size)
		small, ok := c.weigh(ctx, w.scaling(w.size/step/step), runs)
		if large, _ := c.weigh(ctx, w.program, runs); ok && small.ratio() < ample/2 && large.ratio() > 3*small.ratio() {
			return c.growing(w, n, shows)
		}
	}
	least := 0.7
	once := slices.Clone(w.program)
	for i := range once {
		once[i].Times = 0
	}
	if shows(once, 0.3) { // a single call is much easier to read, and the workers' own time hides more of its ratio
		w.program, least = once, 0.3
	}
	deadline := time.Now().Add(400 * time.Millisecond)
	n.Programs[0] = c.API.Minimize(w.program, func(p worker.Program) bool { return time.Now().Before(deadline) && shows(p, least) })
	return n
}

// growing drops the steps that the loss does not need. Those are the same at every size.
func (c *Climb) growing(w weight, n Nominee, shows func(worker.Program, float64) bool) Nominee {
	n.Sizes = []int{w.size / step / step, w.size / step, w.size}
	n.Programs = nil
	for _, size := range n.Sizes {
		n.Programs = append(n.Programs, w.scaling(size))
	}
	for i := len(w.program) - 1; i >= 0; i-- {
		if !shows(slices.Delete(slices.Clone(n.Programs[2]), i, i+1), 0.7) {
			continue
		}
		for size, p := range n.Programs {
			n.Programs[size] = slices.Delete(slices.Clone(p), i, i+1)
		}
	}
	return n
}
