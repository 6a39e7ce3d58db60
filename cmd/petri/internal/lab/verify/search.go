package verify

import (
	"context"
	"maps"
	"math/rand/v2"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A searcher has a worker on each side, and keeps to itself all that it learns. So
// searchers need no turns, and each goes the same way from the same seed, as far as the
// speed of the machine lets it.
type searcher struct {
	*hunt
	generator
	corpus
	costs   costs
	workers [2]*process
	// limit is the CPU time of a program on the old side. The new side gets more.
	limit time.Duration
	// patience is how often a program may still be given more time, in case a first call is slow.
	patience int
	// recent are the last programs that both workers ran.
	recent []worker.Program
	// trials are by a maker and a method, or by a maker alone for all methods.
	trials map[[2]*function]trial
	tally
}

const (
	usualLimit  = 20 * time.Millisecond
	newSideGets = 4
)

// A tally is what a search has covered.
type tally struct {
	programs, calls int64
	// reached has the new side's counters. entered is set once a compared call has entered changed code.
	reached map[int]bool
	entered bool
	// These count, for each function, the calls that were compared, and those that were not.
	compared, walled, died, unstable map[*function]int
}

func newTally() tally {
	return tally{
		reached: map[int]bool{}, compared: map[*function]int{}, walled: map[*function]int{}, died: map[*function]int{},
		unstable: map[*function]int{},
	}
}

func (t *tally) add(other tally) {
	t.programs += other.programs
	t.calls += other.calls
	t.entered = t.entered || other.entered
	maps.Copy(t.reached, other.reached)
	for i, counts := range []map[*function]int{other.compared, other.walled, other.died, other.unstable} {
		for f, count := range counts {
			[]map[*function]int{t.compared, t.walled, t.died, t.unstable}[i][f] += count
		}
	}
}

func (h *hunt) newSearcher(seed, index uint64) *searcher {
	s := &searcher{hunt: h, limit: usualLimit, patience: 2, tally: newTally(), corpus: newCorpus(), costs: newCosts(h.api)}
	s.trials = map[[2]*function]trial{}
	s.generator = generator{
		dice: dice{rand.New(rand.NewPCG(seed, index))}, api: h.api, seeds: h.seeds,
		pool: map[*goType][]origin{}, distrusted: map[*function]bool{},
	}
	for side := range s.workers {
		s.workers[side] = &process{launcher: h.launchers[side]}
	}
	return s
}

func (s *searcher) search(ctx context.Context) error {
	defer s.workers[oldSide].close()
	defer s.workers[newSide].close()
	for over := false; !over; {
		// Early batches are small, since each program may teach the next something.
		batch := make([]worker.Program, min(8+s.programs/16, 96))
		for i := range batch {
			batch[i] = s.next()
		}
		err := s.try(ctx, batch)
		if err == nil && s.isOver(s.programs) {
			err = s.audit(ctx)
			over = s.isOver(s.programs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// next gives slow functions equal time, and not equal calls.
func (s *searcher) next() worker.Program {
	for tries := 0; ; tries++ {
		f := s.target()
		var p worker.Program
		if from := s.promising(s.dice); from != nil {
			p = s.mutant(from, f)
		} else {
			p = s.fresh(f)
		}
		if len(p) > 0 && s.hunt.api.respectsTokens(p) && (tries > 200 || len(p) <= 3*longProgram && s.isWanted(p)) {
			return p
		}
	}
}

// target leans toward the functions that have been seen to lead to the change.
func (s *searcher) target() *function {
	switch roll := s.IntN(100); {
	case roll < 50 && len(s.hotFunctions) > 0:
		return pick(s.dice, s.hotFunctions)
	case roll < 75 && len(s.warmFunctions) > 0:
		return pick(s.dice, s.warmFunctions)
	case roll < 88 && len(s.likely) > 0:
		return pick(s.dice, s.likely)
	}
	return pick(s.dice, s.targets)
}

func (s *searcher) isWanted(p worker.Program) bool {
	for _, step := range p {
		f := s.hunt.api.functions[step.Func]
		// Each costs a worker, or a second look.
		trouble := s.walled[f] + s.unstable[f]
		if trouble > 2+s.compared[f]/500 && s.chance(99) || s.isExplained(f) && s.chance(80) || s.distrusted[f] {
			return false
		}
	}
	return s.costs.affords(s.dice, p)
}

func (s *searcher) try(ctx context.Context, batch []worker.Program) error {
	s.programs += int64(len(batch))
	olds, err := s.workers[oldSide].runAll(ctx, worker.Request{Programs: batch, Limit: s.limit})
	if err != nil {
		return err
	}
	var survivors []worker.Program
	for i, old := range olds {
		s.costs.note(batch[i], old, s.limit)
		if old.death == alive {
			olds[len(survivors)] = old
			survivors = append(survivors, batch[i])
		} else {
			s.mourn(ctx, batch[i], old)
		}
	}
	news, err := s.workers[newSide].runAll(ctx, worker.Request{Programs: survivors, Limit: newSideGets * s.limit})
	if err != nil {
		return err
	}
	for i, p := range survivors {
		s.recent = append(s.recent[max(0, len(s.recent)-mostRecent):], p)
		if news[i].death != alive {
			s.costs.note(p, news[i], newSideGets*s.limit)
			s.mourn(ctx, p, news[i])
		}
		m := s.hunt.api.compare(p, olds[i], news[i])
		s.learn(p, olds[i], news[i], m)
		if m.kind != "" && err == nil {
			err = s.examine(ctx, p, m, olds[i])
		}
	}
	return err
}

const mostRecent = 12

// mourn notes a death. A table that is built on first use would kill every new worker, so a
// few programs get more time, and the limit follows if they need it only once.
func (s *searcher) mourn(ctx context.Context, p worker.Program, r run) {
	f := s.hunt.api.functions[p[r.at].Func]
	if r.death == walled {
		s.walled[f]++
		return
	}
	s.died[f]++
	if r.death != hung || s.patience == 0 || s.compared[f] > 0 || s.died[f] < 3 {
		return
	}
	s.patience--
	const generous = time.Second
	start := time.Now()
	first, _ := s.workers[oldSide].ask(ctx, p, generous, false)
	took := time.Since(start)
	if second, _ := s.workers[oldSide].ask(ctx, p, s.limit, false); first.death == alive && second.death == alive {
		s.limit = max(s.limit, min(2*took, generous))
	}
}

// learn counts what was compared, and keeps what may lead further.
func (s *searcher) learn(p worker.Program, old, new run, m mismatch) {
	if new.death != alive {
		return
	}
	warm := false
	for i := range min(len(old.Steps), len(new.Steps)) {
		f, x, y := s.hunt.api.functions[p[i].Func], &old.Steps[i], &new.Steps[i]
		if x.Status == worker.Omitted || !f.isLibrary() {
			continue
		}
		s.calls++
		s.compared[f]++
		warm = warm || x.Warm || y.Warm || x.WarmShown || y.WarmShown
		if (x.Warm || y.Warm) && s.isTarget[f] {
			s.noteHeat(f, x.Hot || y.Hot)
		}
	}
	s.entered = s.entered || warm
	for _, feature := range new.Features {
		s.reached[int(feature>>worker.FeatureBits)] = true
	}
	s.weighMakers(p, old)
	if m.kind != "" && !m.kind.isMinor() || old.took() > s.limit/8 {
		return
	}
	novel := s.keep(s.dice, p, [2]run{old, new}, s.aim, warm)
	if novel {
		s.learnTexts(old.Samples)
	}
	if novel || s.chance(4) {
		s.fillPool(p, old, novel)
	}
}

func (r run) took() (sum time.Duration) {
	for i := range r.Steps {
		sum += r.Steps[i].Took
	}
	return sum
}
