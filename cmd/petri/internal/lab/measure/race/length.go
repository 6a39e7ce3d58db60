package race

import (
	"context"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// How many runs a group's arms get, in their samples and in the long runs that check those.

// firstLength is that of an arm's samples up to the second look. In a duet the luck of a layout outweighs a sample's own noise,
// and most rows end by then, so half the usual length will do. Changed code gets all of it if it is slow, or has to meet the collector.
func (g *Group) firstLength(a *Arm) time.Duration {
	r := g.race
	stopsEarly := r.Fitted && r.SampleTime == ShortestSample && r.Rounds == 0 && r.Precision == 0
	if !stopsEarly || r.Duets == nil || g.gate() == nil || a.NoDuet != "" || g.touched() && !a.isSmooth(r.SampleTime) {
		return r.SampleTime
	}
	return r.SampleTime / 2
}

// isSmooth reports whether a sample of some length is known to have many runs, and no collection.
func (a *Arm) isSmooth(length time.Duration) bool {
	const manyRuns = 100
	return a.Known != nil && a.Known.timed()*manyRuns < length*time.Duration(a.Known.Runs) && !collectsWithin(*a.Known, length)
}

// outgrowBriefSamples is for a group that has to go on. Less of its budget then goes to starting processes.
func (g *Group) outgrowBriefSamples() {
	if !g.race.Fitted || !g.SameWork || slices.ContainsFunc(g.running, func(a *Arm) bool { return a.Kind == Uncounted }) {
		return
	}
	runs := g.shared(func(a *Arm) int { return max(a.runs, a.pace.runsFor(g.race.SampleTime)) })
	for _, a := range g.running {
		a.runs = max(a.runs, runs)
	}
}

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

// lengthChecked are the arms that take long runs. Where all run the same code, one speaks for all.
func (g *Group) lengthChecked() []*Arm {
	if g.SameWork && !g.touched() {
		return g.running[:min(1, len(g.running))]
	}
	return g.checked()
}

// The check against long runs waits for so many blocks.
const blocksToKnowTheNoise = 3

// runLong takes a long round beside a block's first, if that check is due.
func (g *Group) runLong(ctx context.Context) (err error) {
	if g.long.finding != stats.Pending || g.blocks() < blocksToKnowTheNoise && !g.sampled {
		return nil
	}
	usual := g.latest
	if len(g.lengthChecked()) < len(g.running) { // in a duet, a time depends on how many share the core
		usual, err = g.take(ctx, g.lengthChecked(), usualRuns)
	}
	if err != nil {
		return err
	}
	long, err := g.take(ctx, g.lengthChecked(), g.longRuns)
	if err == nil {
		g.long.add(usual, long)
	}
	return err
}

// reviewLength reports whether the group's samples stand.
func (g *Group) reviewLength() bool {
	if g.long.finding != stats.Pending || len(g.long.other) == 0 {
		return true
	}
	var cold bool
	g.long.finding, cold = g.weighLongRuns()
	if g.long.finding == stats.Disagrees {
		g.lengthen(cold)
		return false
	}
	if g.long.finding == stats.Agrees && g.tooNoisyForLongRuns() {
		g.race.warn("short samples can miss a slow path that is seldom taken, and this machine is too noisy to check for one; " +
			"use --sample-time 500ms")
	}
	return true
}

// weighLongRuns also reports whether long runs were the faster.
func (g *Group) weighLongRuns() (f stats.Finding, cold bool) {
	const least, most = 1, 4
	for _, a := range g.lengthChecked() {
		gaps := g.long.gaps(a, nil, record.Time)
		noise := scatter(logRatios(g.rounds, a, nil, record.Time))
		own := g.long.weigh(gaps, max(timeTolerance, 1.25*noise), least, most)
		cold = cold || own == stats.Disagrees && stats.Median(gaps) < 0
		f = max(f, own)
		if !g.SameWork || !g.touched() { // the same code has the same rare paths
			continue
		}
		for _, unit := range g.units() {
			ratios := logRatios(g.rounds, a, g.running[0], unit)
			tolerance := max(ratioTolerance, scatter(ratios))
			if unit == record.Time && len(ratios) > 0 { // a loss that both show is one, whatever its exact size
				tolerance = max(tolerance, stats.Median(ratios)/3)
			}
			f = max(f, g.long.weigh(g.long.gaps(a, g.running[0], unit), tolerance, least, most))
		}
	}
	return f, cold
}

// tooNoisyForLongRuns reports whether a rare slow path of some size could have passed that check.
func (g *Group) tooNoisyForLongRuns() bool {
	last := g.running[len(g.running)-1]
	return g.SameWork && g.touched() && !g.duets.playing && stat.StdDev(logRatios(g.rounds, last, g.running[0], record.Time), nil) > ratioTolerance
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
