package race

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// review weighs a group's checks, and then its results. The group ends once it has all
// its samples, and every check has ended or is past hope.
func (g *Group) review() {
	if len(g.running) == 0 || g.blocks() == 0 || !g.duets.review() || !g.reviewLength() {
		return
	}
	switch {
	case g.sampled:
	case g.race.Rounds == 0:
		g.dropSettled()
	default:
		g.sampled = g.taken >= g.race.Rounds
	}
	if g.duets.prove() && g.sampled && !g.checking() {
		g.running = g.duets.unproved()
	}
}

// dropSettled stops the arms that have had enough. A group that is out of time still
// gets the blocks without which no change could be sure.
func (g *Group) dropSettled() {
	blocks := g.blocks()
	// Two counts show whether they vary, and six times give a median its interval.
	early := min(6, g.Plan.First())
	if g.race.Way == record.Counts {
		early = 2
	}
	if g.checking() || blocks < early {
		return
	}
	outOfTime := g.spent >= g.race.Budget && blocks >= g.Plan.Enough()
	switch {
	case outOfTime || blocks >= g.Plan.Last():
		g.sampled = true
	case blocks == early || g.Plan.Next(blocks).Blocks == blocks || len(g.running) == 1:
		g.publish()
		open := g.Rule.Open(blocks)
		stillOpen := slices.DeleteFunc(slices.Clone(g.running), func(a *Arm) bool {
			// A control has the ID of the row that it copies.
			return !slices.ContainsFunc(open, func(row *record.Row) bool {
				return row == a.Row || a.Row.Role == record.Control && row.ID == a.Row.ID
			})
		})
		g.sampled = len(stillOpen) == 0
		g.settled = g.sampled
		if !g.sampled {
			g.running = stillOpen
		}
		if !g.sampled && blocks > g.Plan.First() {
			g.outgrowBriefSamples()
		}
	}
}

// abandon stops a group wherever it has got to, unless it may be a regression. A check that is pending has not passed.
func (g *Group) abandon() {
	if len(g.running) < 2 {
		return
	}
	losses := logRatios(g.rounds, g.running[len(g.running)-1], g.running[0], record.Time)
	if len(losses) > 0 && stats.Median(losses) > 2*ratioTolerance {
		return
	}
	g.abandoned = true
	g.settled = false
	g.running = nil
}

// resume wakes the groups that had enough samples, until another's end made them the news.
func (r *Race) resume() (woken bool) {
	for _, g := range r.Groups {
		if !g.settled || g.spent >= r.Budget {
			continue
		}
		open := g.Rule.Open(g.blocks())
		g.running = slices.DeleteFunc(g.survivors(), func(a *Arm) bool { return !slices.Contains(open, a.Row) })
		g.sampled = len(g.running) == 0
		g.settled = g.sampled
		woken = woken || !g.sampled
	}
	return woken
}
