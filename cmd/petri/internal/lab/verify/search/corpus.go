package search

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A corpus is the programs that did something new, sorted by how near they came to the change.
type corpus struct {
	prog.Dice
	heat [2][]Heat
	// shelves are those of the blocks that have been reached in changed functions, hotShelves of changed ones, and nearShelves of the rest of their files.
	byBlock                          map[block]*shelf
	shelves, hotShelves, nearShelves []*shelf
	// warm programs entered a changed function. Strayed ones went another way through the unchanged
	// code on each side, so something differed, though no caller has seen it yet.
	warm, strayed, cold []worker.Program
	strayedBy           map[uint64]bool
	// seen outlives the workers, which forget their features when they die.
	seen map[feature]bool

	hotFunctions, warmFunctions []*prog.Function
}

type block struct{ side, index int }

type feature struct {
	side  int
	warm  bool
	value uint32
}

// A shelf has programs that ran one block. An edit of the smallest, which succeeded or failed, is likely to land where it matters.
type shelf struct {
	programs           []worker.Program
	least, leastFailed worker.Program
}

// The shares of what is mutated. The rest of the programs are generated afresh.
const hotBlockWeight, warmBlockWeight, warmWeight, strayedWeight, nearBlockWeight, coldWeight = 22, 22, 12, 8, 5, 6

// The shares within a shelf. The rest is for its other programs.
const leastWeight, leastFailedWeight = 40, 20

func newCorpus(d prog.Dice, heat [2][]Heat) corpus {
	return corpus{Dice: d, heat: heat, byBlock: map[block]*shelf{}, strayedBy: map[uint64]bool{}, seen: map[feature]bool{}}
}

// choose gives a program to mutate, or nil. Every block of the change gets the same share, however rarely it is reached.
func (c *corpus) choose() worker.Program {
	switch roll := c.Roll(); {
	case roll.Takes(hotBlockWeight) && len(c.hotShelves) > 0:
		return c.chooseFrom(prog.Pick(c.Dice, c.hotShelves))
	case roll.Takes(warmBlockWeight) && len(c.shelves) > 0:
		return c.chooseFrom(prog.Pick(c.Dice, c.shelves))
	case roll.Takes(warmWeight) && len(c.warm) > 0:
		return c.smallerOfTwo(c.warm)
	case roll.Takes(strayedWeight) && len(c.strayed) > 0:
		return c.smallerOfTwo(c.strayed)
	case roll.Takes(nearBlockWeight) && len(c.nearShelves) > 0 && c.Chance(trustHintChance):
		return c.chooseFrom(prog.Pick(c.Dice, c.nearShelves))
	case roll.Takes(coldWeight) && len(c.cold) > 0:
		return c.smallerOfTwo(c.cold)
	}
	return nil
}

func (c *corpus) chooseFrom(s *shelf) worker.Program {
	switch roll := c.Roll(); {
	case roll.Takes(leastWeight) && s.least != nil:
		return s.least
	case roll.Takes(leastFailedWeight) && s.leastFailed != nil:
		return s.leastFailed
	}
	return c.smallerOfTwo(s.programs)
}

func (c *corpus) smallerOfTwo(among []worker.Program) worker.Program {
	a, b := prog.Pick(c.Dice, among), prog.Pick(c.Dice, among)
	if b.Size() < a.Size() {
		return b
	}
	return a
}

// add keeps a program if it did anything new, and reports that.
func (c *corpus) add(p worker.Program, runs [2]host.Run, warm bool) (novel bool) {
	if by := runs[prog.Old].Path - runs[prog.New].Path; by != 0 && warm && !c.strayedBy[by] && len(c.strayedBy) < 1<<14 {
		c.strayedBy[by] = true
		c.strayed = prog.Put(c.Dice, c.strayed, p, 200)
	}
	for side, r := range runs {
		for _, value := range r.Features {
			novel = novel || !c.seen[feature{side, warm, value}]
			c.seen[feature{side, warm, value}] = true
		}
	}
	if novel && warm {
		c.warm = prog.Put(c.Dice, c.warm, p, 2000)
	} else if novel {
		c.cold = prog.Put(c.Dice, c.cold, p, 2000)
	}
	for side := 0; side < len(runs); side++ {
		failed := slices.ContainsFunc(runs[side].Steps, func(o worker.Outcome) bool { return o.Status != worker.Returned })
		for _, value := range runs[side].Features {
			b := block{side, int(value >> worker.FeatureBits)}
			if heat := c.heatOf(b); heat == Near || heat > Near && warm {
				c.shelve(p, b, novel, failed)
			}
		}
	}
	return novel
}

func (c *corpus) heatOf(b block) Heat {
	if b.index >= len(c.heat[b.side]) {
		return Cold
	}
	return c.heat[b.side][b.index]
}

func (c *corpus) shelve(p worker.Program, b block, novel, failed bool) {
	s := c.byBlock[b]
	if s == nil {
		s = &shelf{programs: []worker.Program{p}}
		c.byBlock[b] = s
		switch c.heatOf(b) {
		case Near:
			c.nearShelves = append(c.nearShelves, s)
		case Hot:
			c.hotShelves = append(c.hotShelves, s)
			fallthrough
		default:
			c.shelves = append(c.shelves, s)
		}
	} else if novel {
		s.programs = prog.Put(c.Dice, s.programs, p, 40)
	}
	least := &s.least
	if failed {
		least = &s.leastFailed
	}
	if *least == nil || p.Size() < least.Size() {
		*least = p
	}
}

func (c *corpus) noteHeat(f *prog.Function, hot bool) {
	if !slices.Contains(c.warmFunctions, f) {
		c.warmFunctions = append(c.warmFunctions, f)
	}
	if hot && !slices.Contains(c.hotFunctions, f) {
		c.hotFunctions = append(c.hotFunctions, f)
	}
}

// nearest are the smallest programs of each changed block, then of each block of a changed function, and then some others that got there.
func (c *corpus) nearest() (programs []worker.Program) {
	const others = 100
	seen := map[*worker.Step]bool{}
	add := func(p worker.Program) {
		if p != nil && !seen[&p[0]] {
			seen[&p[0]] = true
			programs = append(programs, p)
		}
	}
	for _, s := range slices.Concat(c.hotShelves, c.shelves) {
		add(s.least)
		add(s.leastFailed)
	}
	for _, p := range c.warm[:min(len(c.warm), others)] {
		add(p)
	}
	return programs
}
