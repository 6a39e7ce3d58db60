package race

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Group is arms that are measured together, and the contrasts wanted among
// them: a benchmark in two revisions, the rows of a ladder, or a stretch of history.
type Group struct {
	Arms []*Arm
	// SameWork gives every arm the same number of runs, as suits variants of one
	// benchmark. Otherwise each gets the same time.
	SameWork bool
	// CheckEnds holds only the first arm and the last against long runs and runs alone.
	// That suits a line of commits, where a check of each would fail some by chance.
	CheckEnds bool
	Plan      stats.Plan
	// Open returns the rows whose contrasts need more than so many blocks. It is
	// asked at the plan's looks, and once before them, after Early blocks.
	Open  func(blocks int) []*record.Row
	Early int

	// running are the arms that still take samples.
	running []*Arm
	random  *rand.Rand
	// order is that of the last round.
	order []*Arm
	// rounds are the first of each block that counts.
	rounds []round
	// taken counts all the rounds of those blocks, and spent their time and that of the checks.
	taken int
	spent time.Duration
	// spentBefore is that at the start of the last block, and lastRound the time of the latest round.
	spentBefore, lastRound time.Duration

	inDuets bool
	// noDuet is why the group has pairs. If it is final, duets are not tried again.
	noDuet      string
	final       bool
	alone, long check
}

func (g *Group) blocks() int { return len(g.rounds) }

func (g *Group) checking() bool {
	return g.long.finding == pending || g.inDuets && g.alone.finding == pending
}

// shuffled draws the order of a round. Every second one is the last in reverse,
// so that going first is shared evenly.
func (g *Group) shuffled() []*Arm {
	if len(g.order) == len(g.running) && g.taken%2 == 1 {
		slices.Reverse(g.order)
		return g.order
	}
	g.order = slices.Clone(g.running)
	g.random.Shuffle(len(g.order), func(i, j int) { g.order[i], g.order[j] = g.order[j], g.order[i] })
	return g.order
}

// checked are the running arms that the checks look at.
func (g *Group) checked() []*Arm {
	if g.CheckEnds && len(g.running) > 2 {
		return []*Arm{g.running[0], g.running[len(g.running)-1]}
	}
	return g.running
}

func usualRuns(a *Arm) int { return a.runs }

// errBeside reports an arm that failed in a duet, which may be the duet's fault.
var errBeside = errors.New("an arm failed beside another")

// take returns one round of some arms. One that fails alone is left out of it, for good.
func (g *Group) take(ctx context.Context, s Sampler, among []*Arm, runs func(*Arm) int) (round, error) {
	arms := slices.DeleteFunc(slices.Clone(g.shuffled()), func(a *Arm) bool { return !slices.Contains(among, a) })
	samples := make([]Taken, len(arms))
	errs := make([]error, len(arms))
	var takes []func(context.Context)
	var each time.Duration
	for i, a := range arms {
		each = max(each, a.pace.setUp+a.pace.timeOf(runs(a)))
		takes = append(takes, func(ctx context.Context) { samples[i], errs[i] = a.Take(ctx, runs(a)) })
	}
	err := s.Round(ctx, takes, each)
	if err != nil {
		return nil, err
	}
	_, alone := s.(pairs)
	taken := round{}
	var sum, longest time.Duration
	for i, a := range arms {
		failure, failed := errors.AsType[*record.Failure](errs[i])
		switch {
		case failed && !alone:
			return nil, errBeside
		case failed:
			g.fail(a, failure)
		case errs[i] != nil:
			return nil, errs[i]
		default:
			taken[a] = samples[i]
		}
		sum += samples[i].Wall
		longest = max(longest, samples[i].Wall)
	}
	if alone {
		longest = sum
	}
	g.spent += longest
	g.lastRound = longest
	return taken, nil
}

// startBlock takes the first round on a layout, and a long one if that check is due.
func (g *Group) startBlock(ctx context.Context, s Sampler) error {
	g.spentBefore = g.spent
	taken, err := g.take(ctx, s, g.running, usualRuns)
	if err != nil {
		return err
	}
	g.keep(taken, true)
	// The check needs a few blocks to know the noise by.
	if g.long.finding != pending || g.blocks() < 3 || len(g.running) == 0 {
		return nil
	}
	if len(g.checked()) < len(g.running) { // in a duet, a time depends on how many share the core
		taken, err = g.take(ctx, s, g.checked(), usualRuns)
	}
	if err != nil {
		return err
	}
	long, err := g.take(ctx, s, g.checked(), g.longRuns)
	if err == nil {
		g.long.add(taken, long)
	}
	return err
}

func (g *Group) extendBlock(ctx context.Context, s Sampler) error {
	taken, err := g.take(ctx, s, g.running, usualRuns)
	if err == nil {
		g.keep(taken, false)
	}
	return err
}

// checkAlone repeats the block's first duet with each arm alone.
func (g *Group) checkAlone(ctx context.Context) error {
	alone, err := g.take(ctx, pairs{}, g.running, usualRuns)
	if err != nil {
		return err
	}
	g.alone.add(g.rounds[g.blocks()-1], alone)
	for a, t := range alone {
		a.alone = append(a.alone, t)
	}
	return nil
}

// fail takes an arm's earlier times too: one that can fail has no speed.
func (g *Group) fail(a *Arm, failure *record.Failure) {
	a.Row.Failure = failure
	a.blocks = nil
	a.alone = nil
	g.running = slices.DeleteFunc(g.running, func(other *Arm) bool { return other == a })
}

// keep adds a round to the last block, or starts a new one with it.
func (g *Group) keep(r round, newBlock bool) {
	if newBlock {
		g.rounds = append(g.rounds, r)
	}
	g.taken++
	company := 0
	if g.inDuets {
		company = len(r)
	}
	for _, a := range g.running {
		if newBlock {
			a.blocks = append(a.blocks, block{company: company})
		}
		last := &a.blocks[len(a.blocks)-1]
		last.samples = append(last.samples, r[a].Sample)
	}
}

// rewind forgets all but the first so many blocks.
func (g *Group) rewind(blocks int) {
	g.rounds = g.rounds[:blocks]
	g.taken = 0
	for _, a := range g.Arms {
		a.blocks = a.blocks[:min(blocks, len(a.blocks))]
		a.alone = nil
		taken := 0
		for _, b := range a.blocks {
			taken += len(b.samples)
		}
		g.taken = max(g.taken, taken)
	}
	g.alone = check{finding: pending}
	g.long = check{finding: g.long.finding}
}

// leaveDuets drops the group's duets, and gives it pairs from now on.
func (g *Group) leaveDuets(reason string) {
	kept := g.blocks()
	for _, a := range g.Arms {
		if first := slices.IndexFunc(a.blocks, block.inDuet); first >= 0 {
			kept = min(kept, first)
		}
	}
	g.rewind(kept)
	g.inDuets = false
	g.noDuet = reason
	g.final = true
}

// longRuns are those of an arm in a long round.
func (g *Group) longRuns(a *Arm) int {
	own := func(a *Arm) int {
		if a.Kind != Unknown {
			return a.runs
		}
		return a.pace.longRuns(a.runs)
	}
	if g.SameWork {
		return g.shared(own)
	}
	return own(a)
}

// shared is the most runs that any arm wants, unless another would then run for far
// longer than it wants to. An arm that cannot count runs once, and so then do all.
func (g *Group) shared(wanted func(*Arm) int) int {
	runs, most := 0, mostRuns
	for _, a := range g.running {
		runs = max(runs, wanted(a))
		most = min(most, wanted(a)*3/2)
	}
	return min(runs, most)
}

// startLongCheck asks for one if a long run would hold more than a sample does.
func (g *Group) startLongCheck() {
	g.long = check{}
	if slices.ContainsFunc(g.running, func(a *Arm) bool { return g.longRuns(a) >= 2*a.runs }) {
		g.long.finding = pending
	}
}

// lengthen starts again with longer samples. A rare path may need all of a long
// run, while a cold start fades with any length.
func (g *Group) lengthen(cold bool) {
	runs := map[*Arm]int{}
	for _, a := range g.running {
		runs[a] = g.longRuns(a)
		if cold {
			runs[a] = min(runs[a], 3*a.runs)
		}
	}
	for a, long := range runs {
		a.runs = long
	}
	g.rewind(0)
	g.spent = 0
	g.startLongCheck()
	for _, a := range g.running { // there may be no longer run to check these against
		a.Row.Cold = a.Row.Cold || cold && g.long.finding != pending
	}
}

func (g *Group) shareWork() {
	runs := g.shared(usualRuns)
	for _, a := range g.running {
		a.runs = runs
	}
}

// control returns a copy of the fastest arm that asks for one, or nil.
func (g *Group) control() *Arm {
	var fastest *Arm
	speed := func(a *Arm) float64 {
		ns, _ := g.rounds[0][a].Value(record.Time)
		return ns
	}
	for _, a := range g.running {
		if a.Controlled && (fastest == nil || speed(a) < speed(fastest)) {
			fastest = a
		}
	}
	if fastest == nil {
		return nil
	}
	control, row := *fastest, *fastest.Row
	row.Role = record.Control
	control.Row = &row
	return &control
}

// review stops the arms that have had enough. A group that is out of time still
// gets the blocks without which no change could be sure.
func (g *Group) review(budget time.Duration) {
	blocks := g.blocks()
	if g.checking() || blocks < g.Early {
		return
	}
	outOfTime := g.spent >= budget && blocks >= g.Plan.Enough()
	switch {
	case outOfTime || blocks >= g.Plan.Last():
		g.running = nil
	case blocks == g.Early || g.Plan.Next(blocks).Blocks == blocks || len(g.running) == 1:
		g.publish()
		open := g.Open(blocks)
		g.running = slices.DeleteFunc(g.running, func(a *Arm) bool {
			// A control has the ID of the row that it copies.
			return !slices.ContainsFunc(open, func(row *record.Row) bool {
				return row == a.Row || a.Row.Role == record.Control && row.ID == a.Row.ID
			})
		})
	}
}
