package search

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A searcher has a worker on each side. It shares the corpus and the findings, and keeps to itself all else that it learns.
type searcher struct {
	*findings
	*prog.Generator
	Result
	costs    costs
	old, new host.Runner
	starts   [2]func() host.Runner
	// limit is the CPU time of a program on the old side. patience is how often a program may still be given more.
	limit    time.Duration
	patience int
	// slow is the time that a call of some functions gets on top of that, by their places in the API.
	slow map[int]time.Duration
	// recent are the last programs that both workers ran. known are checked blocks that a worker has not been told of.
	recent []worker.Program
	known  [2][]uint32
	// hotFunctions were seen to run a changed statement, and warmFunctions to enter a changed function.
	hotFunctions, warmFunctions []*prog.Function
	// showsAddress has the functions that were found to differ in one. Another such is worth no triage.
	showsAddress map[*prog.Function]bool
	// outdated is set once the rest of a batch was run with a field that is now hidden, or by workers that had drifted apart.
	outdated bool
}

const (
	usualLimit  = 20 * time.Millisecond
	newSideGets = 4 // times the old side's limit
	mostRecent  = 12
)

// The shares of the functions that were seen to run a changed statement, to enter a changed function, that are nearest one, and that seem to lead to one. The rest is for all.
const hotTargetWeight, warmTargetWeight, nearestTargetWeight, likelyTargetWeight = 48, 22, 8, 11

// trustHintChance leaves room for the other functions while none has been seen to get to the change.
const trustHintChance = 65

// dropKnownChance is that of a program that calls a function which is known to differ.
const dropKnownChance = 80

func newSearcher(found *findings, index uint64) *searcher {
	dice := prog.Dice{Rand: rand.New(rand.NewPCG(found.Seed, index))}
	s := &searcher{
		findings: found, Generator: prog.NewGenerator(found.API, found.Seeds, dice),
		Result: found.newResult(),
		costs:  newCosts(found.API, dice, found.MostPrograms == 0),
		limit:  usualLimit, patience: 2, slow: map[int]time.Duration{}, showsAddress: map[*prog.Function]bool{},
	}
	for side, start := range found.Workers {
		s.starts[side] = func() host.Runner { return own{start(), s} }
	}
	s.old, s.new = s.starts[prog.Old](), s.starts[prog.New]()
	return s
}

// A searcher's own worker leaves out the fields that it has found to be unsteady.
type own struct {
	host.Runner
	searcher *searcher
}

func (o own) Run(ctx context.Context, r worker.Request) ([]host.Run, error) {
	r.Hidden, r.Patient = o.searcher.Hidden, o.searcher.MostPrograms > 0
	return o.Runner.Run(ctx, r)
}

func (s *searcher) search(ctx context.Context) (err error) {
	defer s.old.Stop()
	defer s.new.Stop()
	for i := 0; i < len(s.Data) && err == nil; i++ {
		err = s.try(ctx, []worker.Program{{{ID: worker.MostResults, Func: s.Data[i].Index}}})
	}
	for over := s.Targets == nil; !over && err == nil; {
		// Early batches are small, since each program may teach the next something.
		var batch []worker.Program
		for size := min(8+s.Programs/16, 96); int64(len(batch)) < size && err == nil; {
			p := s.next()
			if s.limitOf(p) == s.limit {
				batch = append(batch, p)
			} else {
				err = s.try(ctx, []worker.Program{p})
				break
			}
		}
		if err == nil && batch != nil {
			err = s.try(ctx, batch)
		}
		if err == nil && s.isOver(s.Programs) {
			err = s.probeFindings(ctx)
			over = s.isOver(s.Programs)
		}
	}
	return err
}

// next lowers its demands if it meets none, as when every function is slow.
func (s *searcher) next() worker.Program {
	const choosy = 200
	for tries := 0; ; tries++ {
		var p worker.Program
		if from := s.corpus.choose(s.Dice); from != nil {
			p = s.Mutate(from, s.target())
		} else {
			p = s.Generate(s.target())
		}
		if len(p) > 0 && s.API.RespectsTokens(p) && (tries > choosy || s.isWorthRunning(p)) {
			return p
		}
	}
}

func (s *searcher) target() *prog.Function {
	switch roll := s.Roll(); {
	case roll.Takes(hotTargetWeight) && len(s.hotFunctions) > 0:
		return prog.Pick(s.Dice, s.hotFunctions)
	case roll.Takes(warmTargetWeight) && len(s.warmFunctions) > 0:
		return prog.Pick(s.Dice, s.warmFunctions)
	case roll.Takes(nearestTargetWeight) && len(s.Nearest) > 0 && s.Chance(trustHintChance):
		return prog.Pick(s.Dice, s.Nearest)
	case roll.Takes(likelyTargetWeight) && len(s.Likely) > 0:
		return prog.Pick(s.Dice, s.Likely)
	}
	return prog.Pick(s.Dice, s.Targets)
}

func (s *searcher) isWorthRunning(p worker.Program) bool {
	for _, step := range p {
		if s.costs.isTroublesome(step) || s.differs(s.API.Functions[step.Func]) && s.Chance(dropKnownChance) {
			return false
		}
	}
	return len(p) <= 3*prog.LongProgram && !s.Doubts(p) && s.costs.affords(p)
}

// try takes programs that have the same limit.
func (s *searcher) try(ctx context.Context, batch []worker.Program) error {
	limit := s.limitOf(batch[0])
	s.Programs += int64(len(batch))
	olds, err := s.old.Run(ctx, worker.Request{Programs: batch, Limit: limit, Known: s.known[prog.Old]})
	if err != nil {
		return err
	}
	var survivors []worker.Program
	for i, old := range olds {
		s.costs.note(batch[i], old, limit)
		if old.Death == host.Alive {
			olds[len(survivors)] = old
			survivors = append(survivors, batch[i])
		} else {
			s.noteDeath(ctx, prog.Old, batch[i], old)
		}
	}
	news, err := s.new.Run(ctx, worker.Request{Programs: survivors, Limit: newSideGets * limit, Known: s.known[prog.New]})
	s.known = [2][]uint32{}
	s.outdated = false
	for i := 0; i < len(news) && err == nil && !s.outdated; i++ {
		d := results.Difference{Program: survivors[i], Runs: [2]host.Run{olds[i], news[i]}}
		s.recent = append(s.recent[max(0, len(s.recent)-mostRecent):], d.Program)
		var whole bool
		d.Mismatch, whole = results.Compare(s.API, d.Program, olds[i], news[i])
		if news[i].Death == host.Alive {
			s.learn(d)
		} else {
			s.costs.note(d.Program, news[i], newSideGets*limit)
			s.noteDeath(ctx, prog.New, d.Program, news[i])
		}
		if d.Kind != "" {
			err = s.triage(ctx, d)
		}
		if whole || d.Kind != "" && s.differs(d.Blamed) {
			s.check(d.Runs)
		}
	}
	return err
}

func (s *searcher) check(runs [2]host.Run) {
	for side, r := range runs {
		whole := !slices.ContainsFunc(r.Steps, func(o worker.Outcome) bool { return o.Status >= worker.Panicked })
		for _, block := range r.Ran {
			s.Checked[side][block] = s.Checked[side][block] || whole
		}
		if whole {
			s.known[side] = append(s.known[side], r.Ran...)
		}
	}
}

// noteDeath also finds out whether a function that has never returned is only slow. If it is slow just once, it builds a
// table on first use, and so would kill every new worker: then all programs get more time.
func (s *searcher) noteDeath(ctx context.Context, side int, p worker.Program, r host.Run) {
	f := p[r.At].Func
	t := &s.Tallies[f]
	if r.Death == host.Walled {
		t.Walled[side]++
		s.costs.noteTrouble(p[:r.At+1])
		return
	}
	t.Died[side]++
	if r.Death != host.Hung || side != prog.Old || s.patience == 0 || t.Compared > 0 || t.Died[side] != 3 && t.Died[side] != 8 {
		return
	}
	const generous = time.Second
	first, _ := host.Ask(ctx, s.old, p[:r.At+1], generous)
	if first.Death != host.Alive {
		s.patience--
		return
	}
	// Steps of a power of two keep the machine's noise out of the limits.
	needed := usualLimit << bits.Len64(uint64(2*first.Took()/usualLimit))
	if second, _ := host.Ask(ctx, s.old, p[:r.At+1], s.limit); second.Death == host.Alive {
		s.limit = max(s.limit, min(needed, generous))
	} else {
		s.slow[f] = needed
	}
	t.Died[side] = 0
}

// limitOf is the CPU time of a program on the old side.
func (s *searcher) limitOf(p worker.Program) time.Duration {
	limit := s.limit
	for _, step := range p {
		limit += s.slow[step.Func]
	}
	return limit
}

// learn counts what was compared, and keeps what may lead further.
func (s *searcher) learn(d results.Difference) {
	old, new, warm := d.Runs[prog.Old], d.Runs[prog.New], false
	for i := range min(len(old.Steps), len(new.Steps)) {
		f, x, y := s.API.Functions[d.Program[i].Func], &old.Steps[i], &new.Steps[i]
		if x.Status == worker.Omitted || !f.IsLibrary() && !slices.Contains(s.Data, f) {
			continue
		}
		s.Calls++
		s.Tallies[f.Index].Compared++
		warm = warm || x.Warm || y.Warm || x.WarmShown || y.WarmShown
		if x.Warm || y.Warm {
			s.Tallies[f.Index].Warm++
			s.noteHeat(f, x.Hot || y.Hot)
		}
	}
	s.Weigh(d.Program, old.Reply)
	if (d.Kind == "" || d.Kind.IsMinor()) && (s.MostPrograms > 0 || old.Took() <= s.limitOf(d.Program)-s.limit*7/8) {
		s.Learn(d.Program, old.Reply, s.corpus.add(s.Dice, d.Program, d.Runs, warm))
	}
}

func (s *searcher) noteHeat(f *prog.Function, hot bool) {
	if !slices.Contains(s.warmFunctions, f) && slices.Contains(s.Targets, f) {
		s.warmFunctions = append(s.warmFunctions, f)
	}
	if hot && !slices.Contains(s.hotFunctions, f) && slices.Contains(s.Targets, f) {
		s.hotFunctions = append(s.hotFunctions, f)
	}
}
