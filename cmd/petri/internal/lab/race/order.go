package race

// In a large suite, the groups that are likeliest to hold a regression go first, so that its news comes early.
// That changes when a group's samples are taken, and not how many it needs.

import (
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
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

// due are the live groups, unless one goes ahead by itself. That happens once in a race, for
// the group whose first blocks all show the largest loss.
func (r *Race) due() []*Group {
	live := r.live()
	if r.suspect == nil && r.Rounds == 0 && r.Sampler != Counts && len(r.Groups) > 4*fewestToWait {
		worst := math.Log(1.1)
		for _, g := range live {
			if loss := g.leastLoss(); loss > worst {
				worst, r.suspect = loss, g
			}
		}
	}
	if slices.Contains(live, r.suspect) {
		return []*Group{r.suspect}
	}
	return live
}

// leastLoss is a logarithm. It is 0 for a group that cannot be a suspect yet.
func (g *Group) leastLoss() float64 {
	if !g.SameWork || !g.touched() || len(g.running) != 2 || g.blocks() < 2 {
		return 0
	}
	losses := logRatios(g.rounds, g.running[1], g.running[0], record.Time)
	if len(losses) == 0 {
		return 0
	}
	return slices.Min(losses)
}
