package race

import (
	"cmp"
	"context"
	"time"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// Short samples pair best, since the machine has less time to drift between
// them. But a sample has to hold what the benchmark really does.
const (
	// ShortestSample is the least time of a sample that is fitted to its row.
	ShortestSample = 5 * time.Millisecond
	// WarmSample is long enough for a cold start not to matter.
	WarmSample = 100 * time.Millisecond
	longestRun = 600 * time.Millisecond
	// goTestRun is what a plain go test asks of a benchmark.
	goTestRun = time.Second

	// A slow path is rare if it is taken once in fewRuns to manyRuns. A sample
	// grows up to rareSample to meet one that may not be there.
	fewRuns, manyRuns = 1000, 10_000
	rareSample        = 30 * time.Millisecond

	// collection is what a small Go program allocates between two collections.
	collection  = 4 << 20
	collections = 8
	mostRuns    = 1_000_000_000
)

// A pace is what a long run tells of a contestant.
type pace struct {
	runs int
	// reported is the contestant's own ns/op. PerRun is that, or the time on
	// the clock if that is far more, as when a benchmark stops its timer.
	reported, perRun float64
	bytes            float64
	setUp            time.Duration
	// firstWall is the time on the clock of a process that does one run.
	firstWall time.Duration
	// allStart is set if these runs took hardly longer than half as many, or fewer.
	allStart bool
}

func (p pace) runsFor(d time.Duration) int { return int(max(1, min(float64(d)/p.perRun, mostRuns))) }
func (p pace) timeOf(runs int) time.Duration {
	return time.Duration(p.perRun * float64(runs))
}

// longRun is the time of a run that sees what go test would see.
func (p pace) longRun() time.Duration {
	if p.runsFor(longestRun) < fewRuns { // rare paths are out of reach anyway
		return WarmSample
	}
	return max(WarmSample, min(p.timeOf(manyRuns), longestRun))
}

// shortRuns is the fewest runs that make an honest sample, by all that is known.
func (p pace) shortRuns() int {
	runs := p.runsFor(max(ShortestSample, min(p.setUp, longestRun)/2))
	if within := p.runsFor(rareSample); within >= fewRuns {
		runs = max(runs, min(within, manyRuns))
	}
	if warm := p.runsFor(WarmSample); p.bytes*float64(warm) >= collection {
		runs = max(runs, min(warm, int(collections*collection/p.bytes)))
	}
	return runs
}

// measurePace raises the count until a run is long. The first run to seem so may
// owe that to a stall of the machine, or to what only a first call does.
func (s sizer) measurePace(ctx context.Context, c *Contestant) (pace, error) {
	setup := s.race.Tree.Setup
	var before pace
	for runs := 1; ; {
		p, err := s.paceAfter(ctx, c, before, runs)
		if err != nil {
			return p, err
		}
		wanted := setup.SampleTime
		if setup.Fitted {
			wanted = p.longRun()
		}
		next := p.runsFor(wanted)
		// A time that is still falling fast is mostly a first call's cost.
		falling := setup.Fitted && p.perRun < 0.6*before.perRun
		switch {
		case runs >= mostRuns:
			return p, nil
		case next >= 2*runs:
			runs = min(next, 100*runs)
		case runs == 1 && setup.Fitted && p.timeOf(1) < goTestRun:
			runs = 2
		case runs > before.runs && before.runs > 0 && p.perRun > 2*before.perRun:
			// The same count again: a slow path will be back, and a stall will not.
		case falling && p.timeOf(runs) < longestRun/2:
			runs = min(2*runs, mostRuns)
		case runs == 2 && !falling:
			return before, nil // one run will do, and longer checks would be dear
		default:
			return p, nil
		}
		before = p
	}
}

// paceAfter times so many runs, and adds what they tell to the pace before.
func (s sizer) paceAfter(ctx context.Context, c *Contestant, before pace, runs int) (pace, error) {
	sample, wall, err := s.race.take(ctx, s.heat, c, runs)
	p := pace{runs: runs, firstWall: cmp.Or(before.firstWall, wall)}
	p.reported, _ = sample.Value(record.Time)
	p.bytes, _ = sample.Value(record.Bytes)
	p.perRun = max(p.reported, 1e-3)
	p.setUp = max(0, wall-p.timeOf(runs))
	if before.runs > 0 {
		p.setUp = min(p.setUp, before.setUp)
	}
	if extra := wall - 2*p.firstWall; extra > 4*p.timeOf(runs)+WarmSample/2 { // b.N benchmarks set up twice
		p.perRun = float64(extra) / float64(runs)
	}
	p.allStart = runs > before.runs && p.timeOf(runs) < before.timeOf(before.runs)*6/5
	return p, err
}

// RunsFor counts the runs of a job that take about so long, outside any race.
func RunsFor(ctx context.Context, take func(context.Context, int) (record.Sample, error),
	d time.Duration) (int, error) {
	r := &Race{Tree: &Field{}, Now: time.Now}
	r.Tree.Setup.Fitted = true
	p, err := sizer{race: r, heat: &heat{}}.measurePace(ctx, &Contestant{Row: &record.Row{}, Take: take})
	return p.runsFor(d), err
}
