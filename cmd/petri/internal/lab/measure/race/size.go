package race

// Sizing finds how many runs make a sample.
//
// Short samples are cheap and pair well, so a sample is as short as the race
// allows. The only trouble is to learn a benchmark's pace. A first call may fill
// a cache, the machine may stall, and the clock may be stopped for most of a run.
// So the count grows until a probe is long enough and agrees with the one before.
//
// Whether so short a sample holds all that the benchmark does is not settled
// here. The race finds out, by holding samples against long runs; see check.go.

import (
	"context"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

const (
	// ShortestSample is the time of a fitted sample, unless its row needs more. A gate may start with half of it.
	ShortestSample = 20 * time.Millisecond
	// WarmSample is long enough for a cold start not to matter.
	WarmSample = 100 * time.Millisecond
	// goTestRun is what a plain go test asks of a benchmark, in at most mostRuns.
	goTestRun = time.Second
	mostRuns  = 1_000_000_000
)

// A pace is what the probes have told of an arm.
type pace struct {
	// last is the latest probe, which asked for so many runs.
	last Taken
	runs int
	// perRun is in nanoseconds.
	perRun float64
	// setUp is the least time that any probe's process spent off the clock.
	setUp time.Duration
	// least is the fewest runs that are known to give this pace.
	least int
	// falling is set if the time of a run still falls as their number grows.
	falling bool
}

func (p pace) runsFor(d time.Duration) int   { return int(max(1, min(float64(d)/p.perRun, mostRuns))) }
func (p pace) timeOf(runs int) time.Duration { return time.Duration(p.perRun * float64(runs)) }

// ignoresCount reports whether a billion runs took no longer than a few.
func (p pace) ignoresCount() bool { return p.falling && p.runs == mostRuns }

// after adds a probe of so many runs.
func (p pace) after(probe Taken, runs int) pace {
	next := pace{last: probe, runs: runs, least: p.runs, setUp: max(0, probe.Wall-probe.timed())}
	if p.runs > 0 {
		next.setUp = min(next.setUp, p.setUp)
	}
	reported, _ := probe.Value(record.Time)
	// A benchmark that stops its timer may cost far more than it reports. One that
	// loops on b.N sets up twice.
	const offClock = 4
	spent := float64(probe.Wall-2*next.setUp) / offClock / float64(runs)
	next.perRun = max(reported, spent, 1e-9)
	fallen := 0.6
	if runs < 3*p.runs { // twice the runs can at best halve the time of each, and noise takes back some of that
		fallen = 0.75
	}
	// On a busy machine, the time off the clock could hide a fall. The last step to mostRuns may be too small to tell.
	before, _ := p.last.Value(record.Time)
	next.falling = next.perRun < fallen*p.perRun || p.falling && reported < fallen*before || p.falling && runs == mostRuns && runs < 4*p.runs
	return next
}

// measurePace probes until a run of about the wanted time can be believed.
func measurePace(ctx context.Context, a *Arm, wanted time.Duration) (pace, error) {
	var before pace
	p, err := knownPace(ctx, a)
	if err != nil {
		return p, err
	}
	for {
		runs := p.nextProbe(before, wanted)
		if runs == 0 || a.Kind == Steady && p.runs > 0 {
			return p, nil
		}
		probe, err := a.Take(ctx, runs)
		if err != nil {
			return p, err
		}
		before = p
		p = before.after(probe, runs)
		// One stall would end the fall of a benchmark that ignores its count, and give it a time that is far too short.
		if before.falling && !p.falling && p.timeOf(runs) < WarmSample {
			again, err := a.Take(ctx, runs)
			if second := before.after(again, runs); err == nil && second.falling {
				p = second
			}
		}
	}
}

// knownPace is where the probes start.
func knownPace(ctx context.Context, a *Arm) (pace, error) {
	if a.Known == nil || a.Known.Runs >= mostRuns { // it could not be seen to ignore its count
		return pace{}, nil
	}
	known := pace{}.after(*a.Known, a.Known.Runs)
	const manyRuns = 100
	if known.runs < manyRuns || known.setUp < max(WarmSample, 4*a.Known.timed()) {
		return known, nil
	}
	// So much time off the clock is a set-up, or a timer that is stopped in every run. One run tells which.
	probe, err := a.Take(ctx, 1)
	if single := (pace{}).after(probe, 1); single.setUp < known.setUp/2 {
		return single, err
	}
	return known, err
}

// nextProbe returns 0 if there is no need for another.
func (p pace) nextProbe(before pace, wanted time.Duration) int {
	took := p.timeOf(p.runs)
	switch {
	case p.runs == 0:
		return 1
	case p.runs == mostRuns || took >= max(goTestRun, wanted/2):
		return 0
	case took >= WarmSample && before.runs == 0:
		return 2 * p.runs
	case took < wanted/2 || before.runs == 0:
		// A smaller step could not be told from noise.
		return min(max(p.runsFor(wanted), 3*p.runs), 100*p.runs, mostRuns)
	case p.falling: // most of that was a first call's cost
		return min(8*p.runs, mostRuns)
	case p.perRun > 2*before.perRun && p.runs > before.runs:
		return p.runs // a slow path will be back, and a stall will not
	}
	return 0
}

// fitted is the runs of a sample that lasts at least so long.
func (p pace) fitted(least time.Duration) int {
	// A process that takes long to set up is dear whatever it runs.
	worthwhile := min(p.setUp/2, goTestRun/2)
	return max(p.runsFor(max(least, worthwhile)), p.least)
}

// longRuns make a run that meets what go test would meet, or most of it. Code that is the same on all
// sides has the same rare paths, so there it need only outlast a cold start.
func (p pace) longRuns(sample int, mayDiffer bool) int {
	const manyRuns, longest = 10_000, 600 * time.Millisecond
	if !mayDiffer {
		return max(p.runsFor(WarmSample), sample)
	}
	long := max(WarmSample, min(p.timeOf(manyRuns), longest))
	return max(p.runsFor(long), min(4*sample, p.runsFor(goTestRun)), sample)
}

// A Pace is how fast a job runs, outside any race.
type Pace struct{ pace }

// FindPace starts from a known sample, unless that is nil.
func FindPace(ctx context.Context, take func(context.Context, int) (Taken, error), known *Taken) (Pace, error) {
	p, err := measurePace(ctx, &Arm{Take: take, Known: known}, ShortestSample)
	return Pace{p}, err
}

// Nanoseconds are those of one run.
func (p Pace) Nanoseconds() float64 {
	if p.ignoresCount() {
		return float64(goTestRun) // so that nobody asks for more
	}
	return p.perRun
}

// Sample is the one that has shown the pace.
func (p Pace) Sample() Taken { return p.last }

// RunsFor are no fewer than that sample had.
func (p Pace) RunsFor(d time.Duration) int { return max(p.runsFor(d), p.runs) }

// RunsFor counts the runs of a job that take about so long, outside any race.
func RunsFor(ctx context.Context, take func(context.Context, int) (Taken, error), d time.Duration) (int, error) {
	p, err := measurePace(ctx, &Arm{Take: take}, min(d, WarmSample))
	if err != nil || p.ignoresCount() {
		return 1, err
	}
	return p.runsFor(d), nil
}

// size decides the runs of an arm's samples, which are to last about so long.
func (r *Race) size(ctx context.Context, a *Arm, length time.Duration) error {
	a.runs = 1
	if a.Kind == Uncounted {
		return nil
	}
	if r.SampleTime == 0 {
		a.Row.Cold = true
		return nil
	}
	var err error
	a.pace, err = measurePace(ctx, a, length)
	switch p := a.pace; {
	case err != nil:
	case p.ignoresCount():
		a.Kind = Uncounted
		a.Row.Cold = true
		r.warn("%s takes no longer for more operations, so it seems to ignore b.N and b.Loop; its time is that of one call",
			a.Row.Title())
	case r.Fitted:
		a.runs = p.fitted(length)
		a.Row.Cold = p.falling
	default:
		a.runs = p.runsFor(r.SampleTime)
		a.Row.Cold = p.timeOf(a.runs) < WarmSample && r.SampleTime < WarmSample
	}
	return err
}
