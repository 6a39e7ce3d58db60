package race

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Group is rows that are measured together, and the contrasts wanted among
// them: a benchmark in two revisions, the rows of a ladder, or a stretch of history.
type Group struct {
	Rows []*record.Row
	// SameWork gives every arm the same number of runs, as suits variants of one
	// benchmark. Otherwise each gets the same time.
	SameWork bool
	Plan     stats.Plan
	Rule     Rule

	// rough is set if only the rough size of its ratios is wanted, from a few layouts. large is as in a Rematch.
	rough, large bool

	arms []*Arm
	// running are the arms that still take samples. Once the group is sampled,
	// they only run for the checks.
	running []*Arm
	// settled is set if it is sampled because no contrast was open.
	prepared, sampled, settled bool
	random                     *rand.Rand
	// rewound is set once it has had to start again, and abandoned if the race has had no more time for it.
	rewound, abandoned bool
	// announced is set once the user has been told of its change.
	announced bool
	// order is that of the last round, and draws counts them.
	order []*Arm
	draws int
	// rounds are the first of each block that counts, and latest is the first on this layout.
	rounds []round
	latest round
	// taken counts all the rounds of those blocks, and spent their time and that of the checks.
	taken int
	spent time.Duration
	// spentBefore is that at the start of the last block, and lastRound the time of the latest round.
	spentBefore, lastRound time.Duration

	race  *Race
	duets duetSampler
	// long holds its samples against long runs.
	long check
}

func (g *Group) blocks() int { return len(g.rounds) }

func (g *Group) checking() bool { return g.long.finding == stats.Pending || g.duets.pending() }

// checked are the running arms that the checks look at.
func (g *Group) checked() []*Arm {
	if g.gate() != nil && len(g.running) > 2 {
		return []*Arm{g.running[0], g.running[len(g.running)-1]}
	}
	return g.running
}

// touched reports whether the arms may run code in which they differ.
func (g *Group) touched() bool {
	return slices.ContainsFunc(g.arms, func(a *Arm) bool { return !a.Untouched })
}

func (g *Group) urgent() bool {
	return slices.ContainsFunc(g.arms, func(a *Arm) bool { return a.Urgent })
}

// survivors are the arms that have not failed.
func (g *Group) survivors() []*Arm {
	return slices.DeleteFunc(slices.Clone(g.arms), func(a *Arm) bool { return !a.Row.Ran() })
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
	for _, a := range g.running {
		if newBlock {
			a.blocks = append(a.blocks, block{company: g.duets.company(r)})
		}
		last := &a.blocks[len(a.blocks)-1]
		last.samples = append(last.samples, r[a].Sample)
	}
}

// rewind forgets all but the first so many blocks. An arm that had stopped on the
// strength of one of the others runs again.
func (g *Group) rewind(blocks int) {
	g.running = slices.DeleteFunc(g.survivors(), func(a *Arm) bool {
		return len(a.blocks) <= blocks && !slices.Contains(g.running, a)
	})
	g.rounds = g.rounds[:blocks]
	g.rewound = true
	g.sampled = false
	g.settled = false
	g.taken = 0
	for _, a := range g.arms {
		a.blocks = a.blocks[:min(blocks, len(a.blocks))]
		taken := 0
		for _, b := range a.blocks {
			taken += len(b.samples)
		}
		g.taken = max(g.taken, taken)
	}
	g.long = check{finding: g.long.finding}
	g.duets.reset()
}

// publish writes the arms' samples into their rows, after those of any earlier race.
func (g *Group) publish() {
	scales := g.duets.scales()
	for _, a := range g.arms {
		row := a.Row
		row.Samples, row.Blocks = nil, nil
		row.Sampler, row.NoDuet, row.Scale, row.Alone, row.Exposed = "", "", nil, nil, false
		row.Unchecked = g.checking() && (g.abandoned || slices.Contains(g.running, a))
		if row.Ran() {
			row.Samples = slices.Clip(a.earlier.Samples)
			row.Blocks = slices.Clip(a.earlier.Blocks)
			row.Sampler = g.race.Way
			g.duets.fill(a, scales)
		}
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
	control.blocks = nil // or the two would append to one array
	return &control
}
