package race

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// How many runs a group's arms get, in their samples and in the long runs that check those.

// longRuns are those of an arm in a long round.
func (g *Group) longRuns(a *Arm) int {
	own := func(a *Arm) int {
		if a.Kind != Unknown {
			return a.runs
		}
		return a.pace.longRuns(a.runs, g.touched())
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
		g.long.finding = stats.Pending
	}
}

// lengthen starts again with longer samples. A rare path may need all of a long
// run, while a cold start fades with any length.
func (g *Group) lengthen(cold bool) {
	longest := g.long.other[len(g.long.other)-1]
	g.rewind(0)
	runs := map[*Arm]int{}
	for _, a := range g.running {
		runs[a] = g.longRuns(a)
		if cold {
			runs[a] = min(runs[a], 3*a.runs)
		}
	}
	for a, long := range runs {
		// A pace that was mostly a first call's would make every long run too short.
		if ns, ok := longest[a].Value(record.Time); ok && cold && ns < a.pace.perRun/2 {
			a.pace = a.pace.after(longest[a], longest[a].Runs)
			long = max(long, a.pace.runsFor(ShortestSample))
		}
		a.runs = long
	}
	if g.SameWork {
		g.shareWork()
	}
	g.spent = 0
	g.startLongCheck()
	for _, a := range g.running { // there may be no longer run to check these against
		a.Row.Cold = a.Row.Cold || cold && g.long.finding != stats.Pending
	}
}

func (g *Group) shareWork() {
	runs := g.shared(usualRuns)
	for _, a := range g.running {
		a.runs = runs
	}
}
