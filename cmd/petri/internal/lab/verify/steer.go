package verify

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A corpus is the programs that did something new, sorted by how near they came to the change.
type corpus struct {
	// byBlock has those that ran each block of a changed function, and blocks lists its keys.
	byBlock map[[2]int][]worker.Program
	blocks  [][2]int
	// least has the smallest program that ran each, of those that succeeded and those that failed.
	// An edit of so small a program is likely to land where it matters. hotBlocks were changed themselves.
	least     map[[2]int]*[2]worker.Program
	hotBlocks [][2]int
	// warm programs entered a changed function. Strayed ones went another way through the unchanged
	// code on each side, so something differed, though no caller has seen it yet.
	warm, strayed, cold []worker.Program
	strayedBy           map[uint64]bool
	// seen outlives the workers, which forget their features when they die.
	seen map[[3]uint32]bool

	hotFunctions, warmFunctions []*function
}

func newCorpus() corpus {
	return corpus{
		byBlock: map[[2]int][]worker.Program{}, least: map[[2]int]*[2]worker.Program{},
		strayedBy: map[uint64]bool{}, seen: map[[3]uint32]bool{},
	}
}

// promising is a program to change, or nil for a fresh one. Every block of the change gets the
// same share, however rarely it is reached.
func (c *corpus) promising(d dice) worker.Program {
	switch roll := d.IntN(100); {
	case roll < 22 && len(c.hotBlocks) > 0:
		return c.through(d, pick(d, c.hotBlocks))
	case roll < 44 && len(c.blocks) > 0:
		return c.through(d, pick(d, c.blocks))
	case roll < 58 && len(c.warm) > 0:
		return smallerOfTwo(d, c.warm)
	case roll < 66 && len(c.strayed) > 0:
		return smallerOfTwo(d, c.strayed)
	case roll < 73 && len(c.cold) > 0:
		return smallerOfTwo(d, c.cold)
	}
	return nil
}

func (c *corpus) through(d dice, block [2]int) worker.Program {
	if p := c.least[block][d.IntN(3)/2]; p != nil && d.chance(60) {
		return p
	}
	return smallerOfTwo(d, c.byBlock[block])
}

func smallerOfTwo(d dice, among []worker.Program) worker.Program {
	a, b := pick(d, among), pick(d, among)
	if b.Size() < a.Size() {
		return b
	}
	return a
}

// put replaces an item at random once a list is full.
func put[T any](d dice, list []T, item T, most int) []T {
	if len(list) < most {
		return append(list, item)
	}
	list[d.IntN(len(list))] = item
	return list
}

// keep reports whether a program did anything new.
func (c *corpus) keep(d dice, p worker.Program, runs [2]run, a *aim, warm bool) (novel bool) {
	if by := runs[oldSide].Path - runs[newSide].Path; by != 0 && warm && !c.strayedBy[by] && len(c.strayedBy) < 1<<14 {
		c.strayedBy[by] = true
		c.strayed = put(d, c.strayed, p, 200)
	}
	heat := uint32(0)
	if warm {
		heat = 1
	}
	for side, r := range runs {
		for _, feature := range r.Features {
			key := [3]uint32{uint32(side), heat, feature}
			novel = novel || !c.seen[key]
			c.seen[key] = true
		}
	}
	if novel && warm {
		c.warm = put(d, c.warm, p, 2000)
	} else if novel {
		c.cold = put(d, c.cold, p, 2000)
	}
	for side := 0; side < len(runs) && warm; side++ {
		c.fileByBlock(d, p, side, runs[side], a.sides[side].blocks, novel)
	}
	return novel
}

func (c *corpus) fileByBlock(d dice, p worker.Program, side int, r run, blocks []block, novel bool) {
	failed := 0
	if slices.ContainsFunc(r.Steps, func(o worker.Outcome) bool { return o.Status != worker.Returned }) {
		failed = 1
	}
	for _, feature := range r.Features {
		index := int(feature >> worker.FeatureBits)
		if index >= len(blocks) || !blocks[index].warm {
			continue
		}
		key := [2]int{side, index}
		if c.least[key] == nil {
			c.least[key] = new([2]worker.Program)
			c.blocks = append(c.blocks, key)
			if blocks[index].hot {
				c.hotBlocks = append(c.hotBlocks, key)
			}
		}
		if novel || c.byBlock[key] == nil {
			c.byBlock[key] = put(d, c.byBlock[key], p, 40)
		}
		if least := &c.least[key][failed]; *least == nil || p.Size() < least.Size() {
			*least = p
		}
	}
}

func (c *corpus) noteHeat(f *function, hot bool) {
	if !slices.Contains(c.warmFunctions, f) {
		c.warmFunctions = append(c.warmFunctions, f)
	}
	if hot && !slices.Contains(c.hotFunctions, f) {
		c.hotFunctions = append(c.hotFunctions, f)
	}
}

func (g *generator) learnTexts(texts []string) {
	for _, text := range texts {
		g.learnt = put(g.dice, g.learnt, text, 500)
	}
}

// fillPool keeps the ways to the values that a program's calls gave or changed.
func (g *generator) fillPool(p worker.Program, r run, novel bool) {
	const longest = 10
	for i := range min(len(r.Steps), longest) {
		f := g.api.functions[p[i].Func]
		if r.Steps[i].Status != worker.Returned {
			return
		}
		if !f.isLibrary() {
			continue
		}
		var slots []worker.Slot
		for result := range g.api.resultsOf(p[i]) {
			slots = append(slots, p[i].ID+worker.Slot(result))
		}
		if f.receiver() != nil {
			slots = append(slots, worker.Slot(p[i].Args[0].N))
		}
		for _, slot := range slots {
			held := g.api.typeOfSlot(p, slot)
			if held == nil || !novel && !g.chance(100/(i+1)) { // or long ways would crowd out the short ones
				continue
			}
			for _, t := range held.passedAs {
				g.pool[t] = put(g.dice, g.pool[t], origin{p[: i+1 : i+1], slot, held}, 200)
			}
		}
	}
}
