package race

// In a large suite, the groups that are likeliest to hold a regression go first, so that its news comes early.
// That changes when a group's samples are taken, and not how many it needs.

import (
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// fewestToWait is the number of groups that makes it worth the extra layouts to let others go ahead.
const fewestToWait = 8

// waves are two only if the first is much the smaller, since each needs layouts of its own.
func (r *Race) waves() [][]*Group {
	urgent := slices.DeleteFunc(slices.Clone(r.Groups), func(g *Group) bool { return !g.urgent() })
	rest := slices.DeleteFunc(slices.Clone(r.Groups), (*Group).urgent)
	if len(rest) < max(fewestToWait, len(urgent)/2) {
		return [][]*Group{append(urgent, rest...)}
	}
	return [][]*Group{urgent, rest}
}

// mostSuspects bounds the layouts that are linked for one group alone.
const mostSuspects = 4

// due are the live groups, unless one goes ahead by itself: the one whose first blocks all show the largest loss.
// If it has to start again, its samples become dear, so it gives way to the next.
func (r *Race) due() []*Group {
	live := r.live()
	vacant := r.suspect == nil || r.suspect.rewound && slices.Contains(live, r.suspect) && r.suspects < mostSuspects
	if vacant && r.Rounds == 0 && r.Way != record.Counts && len(r.Groups) > 4*fewestToWait {
		if g := worstOf(live); g != nil {
			r.suspect = g
			r.suspects++
		}
	}
	if slices.Contains(live, r.suspect) {
		return []*Group{r.suspect}
	}
	return live
}

// worstOf is nil if no group is 10% slower in all its rounds.
func worstOf(groups []*Group) (worst *Group) {
	most := math.Log(1.1)
	for _, g := range groups {
		if loss := g.leastLoss(); loss > most {
			most, worst = loss, g
		}
	}
	return worst
}

// leastLoss is a logarithm. It is 0 for a group that cannot be a suspect yet.
func (g *Group) leastLoss() float64 {
	if !g.SameWork || !g.touched() || len(g.running) != 2 || g.blocks() < 2 || g.rewound {
		return 0
	}
	losses := logRatios(g.rounds, g.running[1], g.running[0], record.Time)
	if len(losses) == 0 {
		return 0
	}
	return slices.Min(losses)
}
