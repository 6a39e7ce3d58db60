package search

import (
	"slices"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// The corpus has a shelf for each block. A shelf keeps the smallest program that ran its block, since
// an edit of that is likely to land where it matters, and some that did something new on their way through it.
//
// Most blocks are run by nearly every program, and need no help. So each shelf counts how often its block turns up,
// and the rarest of a few is taken. The search then works at its frontier, and moves on once that has become common.
type corpus struct {
	heat [2][]Heat

	mu sync.Mutex
	// byBlock is for cold programs and then for warm ones, which entered a changed function, on each side.
	byBlock [2][2][]*shelf
	// byHeat has the shelves of warm programs, by their blocks. cold has those of the others.
	byHeat [Hot + 1][]*shelf
	cold   []*shelf
	// Strayed programs went another way through the unchanged code on each side. So something differed, though no caller has seen it yet.
	strayed   []entry
	strayedBy map[uint64]bool
	// shelves counts them all, and milestone is their number at the last advance of that kind.
	shelves, milestone int
	advanced           bool
}

type shelf struct {
	// least and leastFailed are for programs whose calls all returned, and for the others.
	least, leastFailed entry
	others             []entry
	// counts has a bit for each size of count that its block has had. uses is about how many programs have run it, or were made from it.
	counts uint8
	uses   int
}

type entry struct {
	program worker.Program
	size    int
}

// The shares of what is mutated. The rest of the programs are generated afresh.
const hotBlockWeight, warmBlockWeight, nearBlockWeight, farBlockWeight, strayedWeight, coldWeight = 26, 18, 6, 12, 8, 8

// The shares within a shelf. The rest is for its other programs.
const leastWeight, leastFailedWeight = 40, 20

// rivals is the number of shelves of which the rarest is taken.
const rivals = 3

func newCorpus(heat [2][]Heat) *corpus {
	c := &corpus{heat: heat, strayedBy: map[uint64]bool{}}
	for side, blocks := range heat {
		for warm := range c.byBlock {
			c.byBlock[warm][side] = make([]*shelf, len(blocks))
		}
	}
	return c
}

// choose gives a program to mutate, or nil.
func (c *corpus) choose(d prog.Dice) worker.Program {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch roll := d.Roll(); {
	case roll.Takes(hotBlockWeight) && len(c.byHeat[Hot]) > 0:
		return rarest(d, c.byHeat[Hot]).choose(d)
	case roll.Takes(warmBlockWeight) && len(c.byHeat[Warm]) > 0:
		return rarest(d, c.byHeat[Warm]).choose(d)
	case roll.Takes(nearBlockWeight) && len(c.byHeat[Near]) > 0:
		return rarest(d, c.byHeat[Near]).choose(d)
	case roll.Takes(farBlockWeight) && len(c.byHeat[Cold]) > 0:
		return rarest(d, c.byHeat[Cold]).choose(d)
	case roll.Takes(strayedWeight) && len(c.strayed) > 0:
		return smallerOfTwo(d, c.strayed)
	case roll.Takes(coldWeight) && len(c.cold) > 0:
		return rarest(d, c.cold).choose(d)
	}
	return nil
}

func rarest(d prog.Dice, among []*shelf) *shelf {
	chosen := prog.Pick(d, among)
	for range rivals - 1 {
		if s := prog.Pick(d, among); s.uses < chosen.uses {
			chosen = s
		}
	}
	return chosen
}

func (s *shelf) choose(d prog.Dice) worker.Program {
	s.uses++
	switch roll := d.Roll(); {
	case roll.Takes(leastWeight) && s.least.program != nil:
		return s.least.program
	case roll.Takes(leastFailedWeight) && s.leastFailed.program != nil:
		return s.leastFailed.program
	}
	return smallerOfTwo(d, s.others)
}

func smallerOfTwo(d prog.Dice, among []entry) worker.Program {
	a, b := prog.Pick(d, among), prog.Pick(d, among)
	if b.size < a.size {
		return b.program
	}
	return a.program
}

// add keeps a program for what it did, and reports whether any of that is new.
func (c *corpus) add(d prog.Dice, p worker.Program, runs [2]host.Run, warm bool) (novel bool) {
	const mostStrays, mostStrayed, mostOthers = 1 << 14, 200, 40
	e := entry{p, p.Size()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if by := runs[prog.Old].Path - runs[prog.New].Path; by != 0 && warm && !c.strayedBy[by] && len(c.strayedBy) < mostStrays {
		c.strayedBy[by] = true
		c.strayed = prog.Put(d, c.strayed, e, mostStrayed)
	}
	var nearby []*shelf
	for side, r := range runs {
		failed := slices.ContainsFunc(r.Steps, func(o worker.Outcome) bool { return o.Status != worker.Returned })
		for _, feature := range r.Features {
			block, count := feature>>worker.FeatureBits, uint8(1)<<(feature%(1<<worker.FeatureBits))
			heat := c.heat[side][block]
			if side == prog.Old && heat < Warm { // the new side has the same block
				continue
			}
			s := c.shelfOf(side, block, warm)
			s.put(e, failed)
			if s.counts&count == 0 || heat >= Warm {
				nearby = append(nearby, s)
			}
			novel = novel || s.counts&count == 0
			c.advanced = c.advanced || s.counts&count == 0 && heat >= Warm
			s.counts |= count
		}
	}
	for i := 0; i < len(nearby) && novel; i++ {
		nearby[i].others = prog.Put(d, nearby[i].others, e, mostOthers)
	}
	return novel
}

func (c *corpus) shelfOf(side int, block uint32, warm bool) *shelf {
	shelves, list := c.byBlock[0][side], &c.cold
	if warm {
		shelves, list = c.byBlock[1][side], &c.byHeat[c.heat[side][block]]
	}
	if shelves[block] == nil {
		shelves[block] = &shelf{}
		*list = append(*list, shelves[block])
		c.shelves++
	}
	return shelves[block]
}

func (s *shelf) put(e entry, failed bool) {
	s.uses += worker.CensusEvery
	least := &s.least
	if failed {
		least = &s.leastFailed
	}
	if least.program == nil || e.size < least.size {
		*least = e
	}
}

// hasAdvanced reports whether, since it was last asked, a changed function has run in a new way, or a hundredth more code has been reached.
func (c *corpus) hasAdvanced() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	advanced := c.advanced
	c.advanced = false
	if c.shelves > c.milestone+c.milestone/100 {
		c.milestone = c.shelves
		return true
	}
	return advanced
}

// nearest are the smallest programs of the changed blocks, then of the changed functions, and then some others that got there.
func (c *corpus) nearest() (programs []worker.Program) {
	const mostOthers = 100
	seen := map[*worker.Step]bool{}
	add := func(e entry) {
		if e.program != nil && !seen[&e.program[0]] {
			seen[&e.program[0]] = true
			programs = append(programs, e.program)
		}
	}
	for _, s := range slices.Concat(c.byHeat[Hot], c.byHeat[Warm]) {
		add(s.least)
		add(s.leastFailed)
	}
	most := len(programs) + mostOthers
	for _, s := range slices.Concat(c.byHeat[Hot], c.byHeat[Warm], c.byHeat[Near], c.byHeat[Cold]) {
		for _, e := range s.others[:min(len(s.others), most-len(programs))] {
			add(e)
		}
	}
	return programs
}
