package race

import (
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A heat is contestants that will be compared, and so run next to each other:
// one benchmark in two revisions, or the rows of one table.
type heat struct {
	// running are those that still take samples, in the order of the last round.
	running []*Contestant
	// rows are all that entered, without any control.
	rows []*record.Row
	plan stats.Plan
	// doubtful returns the rows that need more samples.
	doubtful func() map[*record.Row]bool
	// leans reports whether a pair is likely to turn out changed.
	leans func() bool
	// pair is set if there is nothing to learn from one contestant alone.
	pair bool
	// oneLayout is set for a table that has nothing to link between blocks.
	oneLayout bool

	rounds int
	// spent counts its overhead too: sizing, and a share of the builds. It was
	// reviewed at the last review.
	spent, overhead, reviewed time.Duration
	// spared is set while the overhead does not count against the budget.
	spared bool
}

// fewestBlocks give a median its interval.
const fewestBlocks = 6

// ladderHeats makes a heat of each table.
func ladderHeats(f *Field) (heats []*heat) {
	judge := rank.NewJudge(&f.Run)
	for _, input := range f.Inputs {
		h := &heat{rows: f.Table(input), plan: judge.Plan, oneLayout: !f.Setup.Layouts}
		h.doubtful = func() map[*record.Row]bool { return judge.Doubtful(h.rows) }
		for _, c := range f.Contestants {
			if c.Row.On(input) {
				h.running = append(h.running, c)
			}
		}
		heats = append(heats, h)
	}
	return heats
}

// gateHeats makes a heat of each benchmark in the tree and its twin in the base.
func gateHeats(tree, base *Field) (heats []*heat) {
	setup := tree.Setup.Gate
	judge := gate.NewJudge(&base.Run, &tree.Run, gate.Rules{Threshold: setup.Threshold, Units: setup.Units})
	for _, c := range tree.Contestants {
		h := &heat{running: []*Contestant{c}, rows: []*record.Row{c.Row}}
		h.doubtful = func() map[*record.Row]bool {
			if !h.pair || judge.Decided(h.rows[1], h.rows[0]) {
				return nil
			}
			return map[*record.Row]bool{h.rows[0]: true, h.rows[1]: true}
		}
		h.leans = func() bool { return judge.Leans(h.rows[1], h.rows[0]) }
		for _, twin := range base.Contestants {
			if twin.Row.Package == c.Row.Package && twin.Row.Name == c.Row.Name {
				h.running, h.rows, h.pair = append(h.running, twin), append(h.rows, twin.Row), true
				setup.Tests += len(setup.Units)
			}
		}
		heats = append(heats, h)
	}
	for _, h := range heats {
		h.plan = stats.Plan{Tests: setup.Tests, Sequential: true}
	}
	return heats
}

// dropFailed takes out the contestants that have failed. A twin in the base has
// then nothing to run for, and one in the tree goes on alone.
func (h *heat) dropFailed() {
	failed := func(c *Contestant) bool { return c.Row.Failure != nil }
	if h.pair && slices.ContainsFunc(h.running, failed) {
		h.pair = false
		h.running = slices.DeleteFunc(h.running, func(c *Contestant) bool { return c.Row != h.rows[0] })
	}
	h.running = slices.DeleteFunc(h.running, failed)
}

// review stops the contestants that have had enough, after so many blocks. A
// pair is tested only at the plan's looks. A table gets one earlier look, at
// which only a twofold difference counts, so that a slow reference stops soon.
//
// A pair that leans to a change has its whole budget for samples. That cannot
// add false alarms: only rows that are far from raising one stop sooner.
func (h *heat) review(blocks int, budget time.Duration) {
	next := h.spent - h.reviewed // what another block would cost
	h.reviewed = h.spent
	h.spared = h.pair && h.spent+next > budget && h.leans()
	outOfTime := next > h.left(budget) && blocks >= h.plan.First() || blocks >= h.plan.Last()
	switch {
	case outOfTime && blocks >= fewestBlocks:
		h.running = nil
	case h.plan.Looks(blocks) || blocks == fewestBlocks && !h.pair:
		doubtful := h.doubtful()
		h.running = slices.DeleteFunc(h.running, func(c *Contestant) bool { return !doubtful[h.original(c.Row)] })
	}
}

func (h *heat) left(budget time.Duration) time.Duration {
	if h.spared {
		return budget - h.spent + min(h.overhead, budget) // a large program links slowly
	}
	return budget - h.spent
}

// original is the row that a control copies, or the row itself.
func (h *heat) original(row *record.Row) *record.Row {
	if row.Role != record.Control {
		return row
	}
	return h.rows[slices.IndexFunc(h.rows, func(other *record.Row) bool { return other.Name == row.Name })]
}

// blockTime is how long the heat spends on one layout. Early blocks are short,
// so that a clear row ends soon. Later ones are longer, to save on linking.
func (h *heat) blockTime(block int, budget time.Duration) time.Duration {
	const early, late = 150 * time.Millisecond, 300 * time.Millisecond
	if h.oneLayout {
		return 0 // a block of one round brings the next look soonest
	}
	first := h.plan.First()
	if block < first {
		return min(early, budget/time.Duration(first))
	}
	return max(min(late, budget/32), budget/time.Duration(h.plan.Last()-first))
}

// control returns a copy of the fastest contestant that asks for one, or nil.
func (h *heat) control() *Contestant {
	var fastest *Contestant
	time := func(c *Contestant) float64 { return c.Row.Values(record.Time)[0] }
	for _, c := range h.running {
		if c.Controlled && (fastest == nil || time(c) < time(fastest)) {
			fastest = c
		}
	}
	if fastest == nil {
		return nil
	}
	copied, row := *fastest, *fastest.Row
	row.Role, row.Samples, row.Blocks = record.Control, nil, nil
	copied.Row = &row
	return &copied
}
