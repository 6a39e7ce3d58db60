package race

import (
	"context"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// Short samples pair best, since the machine has less time to drift between
// them. But a sample has to hold what the benchmark really does.
const (
	// ShortestSample is the least time of a sample that is fitted to its row.
	ShortestSample = 5 * time.Millisecond
	// WarmSample is long enough for a cold start not to matter.
	WarmSample = 100 * time.Millisecond
	longestRun = 600 * time.Millisecond

	// manyRuns meet a slow path that is taken once in thousands.
	manyRuns = 5000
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
}

func (p pace) runsFor(d time.Duration) int { return int(max(1, min(float64(d)/p.perRun, mostRuns))) }
func (p pace) timeOf(runs int) time.Duration {
	return time.Duration(p.perRun * float64(runs))
}

// longRun is the time of a run that sees what go test would see.
func (p pace) longRun() time.Duration {
	if p.timeOf(manyRuns) > 5*longestRun { // rare paths are out of reach anyway
		return WarmSample
	}
	return max(WarmSample, min(p.timeOf(2*manyRuns), longestRun))
}

// shortRuns is the fewest runs that make an honest sample, by all that is known.
func (p pace) shortRuns() int {
	runs := p.runsFor(max(ShortestSample, min(p.setUp, longestRun)/2))
	if p.timeOf(manyRuns) <= 3*ShortestSample {
		runs = max(runs, manyRuns)
	}
	if warm := p.runsFor(WarmSample); p.bytes*float64(warm) >= collection {
		runs = max(runs, min(warm, int(collections*collection/p.bytes)))
	}
	return runs
}

// size decides the runs in a sample. The two sides of a pair get the same.
func (r *Race) size(ctx context.Context, h *heat) error {
	groups := [][]*Contestant{slices.Clone(h.running)}
	if !h.pair {
		groups = slices.Collect(slices.Chunk(groups[0], 1))
	}
	for _, group := range groups {
		if !group[0].Counted {
			continue
		}
		err := sizer{r, h, group}.size(ctx)
		failed := slices.ContainsFunc(group, func(c *Contestant) bool { return c.Row.Failure != nil })
		if err != nil && !failed {
			return err
		}
		if failed && h.pair {
			h.dropFailed()
			return r.size(ctx, h)
		}
	}
	h.dropFailed()
	return nil
}

type sizer struct {
	race  *Race
	heat  *heat
	group []*Contestant
}

func (s sizer) set(runs int, cold bool) {
	for _, c := range s.group {
		c.runs, c.Row.Cold = runs, cold
	}
}

func (s sizer) size(ctx context.Context) error {
	setup := s.race.Tree.Setup
	if !setup.Fitted && setup.SampleTime == 0 {
		s.set(1, true)
		return nil
	}
	var paces []pace
	for _, c := range s.group {
		p, err := s.measurePace(ctx, c)
		if err != nil {
			return err
		}
		paces = append(paces, p)
	}
	slowest, runs := paces[0], 1
	for _, p := range paces {
		runs = max(runs, p.shortRuns())
		if p.perRun > slowest.perRun {
			slowest = p
		}
	}
	if !setup.Fitted {
		runs = slowest.runsFor(setup.SampleTime)
		s.set(runs, setup.SampleTime < WarmSample && slowest.timeOf(runs) < WarmSample)
		return nil
	}
	// What suits a fast side must not keep a much slower one running for ever.
	return s.lengthen(ctx, min(runs, max(slowest.shortRuns(), slowest.runsFor(WarmSample))), paces, slowest)
}

// measurePace raises the count until a run is long.
func (s sizer) measurePace(ctx context.Context, c *Contestant) (pace, error) {
	setup := s.race.Tree.Setup
	var p pace
	var firstWall time.Duration
	for runs := 1; ; {
		sample, wall, err := s.race.take(ctx, s.heat, c, runs)
		if err != nil {
			return p, err
		}
		before := p.perRun
		p.runs = runs
		p.reported, _ = sample.Value(record.Time)
		p.bytes, _ = sample.Value(record.Bytes)
		p.perRun = max(p.reported, 1e-3)
		if runs == 1 {
			firstWall, p.setUp = wall, max(0, wall-p.timeOf(1))
		}
		if extra := wall - 2*firstWall; extra > 4*p.timeOf(runs)+WarmSample/2 { // b.N benchmarks set up twice
			p.perRun = float64(extra) / float64(runs)
		}

		wanted := setup.SampleTime
		if setup.Fitted {
			wanted = p.longRun()
		}
		next := p.runsFor(wanted)
		// A time that is still falling fast is mostly a first call's cost.
		falling := setup.Fitted && p.perRun < before*0.6 && p.timeOf(runs) < longestRun/2
		if runs >= mostRuns || next < 2*runs && !falling {
			return p, nil
		}
		runs = min(max(next, 2*runs), 100*runs, mostRuns)
	}
}

// lengthen raises the count until short samples take what long runs do. Slower
// ones are cold, and faster ones miss something rare.
func (s sizer) lengthen(ctx context.Context, runs int, paces []pace, slowest pace) error {
	for i, c := range s.group {
		known, most := paces[i].reported, min(paces[i].runs, slowest.runs)
		for 2*runs <= most && paces[i].reported > 0 {
			bias, err := s.bias(ctx, c, runs, paces[i].runs, known)
			if err != nil {
				return err
			}
			if bias == 0 {
				break
			}
			if bias > 0 && slowest.timeOf(runs) >= WarmSample {
				s.set(runs, true)
				return nil
			}
			runs, known = 3*runs, 0
			if 2*runs > most {
				runs = most
			}
		}
	}
	s.set(runs, false)
	return nil
}

// bias is 1 if short samples are slower than long runs three times running, -1
// if they are faster, and otherwise 0. Once could be the machine. A long run's
// time that is already known saves the first.
func (s sizer) bias(ctx context.Context, c *Contestant, short, long int, known float64) (bias int, err error) {
	const checks, colder, quicker = 3, 1.10, 0.93
	timeOf := func(runs int) float64 {
		var sample record.Sample
		if err == nil {
			sample, _, err = s.race.take(ctx, s.heat, c, runs)
		}
		ns, _ := sample.Value(record.Time)
		return ns
	}
	for check := range checks {
		shorts := []float64{timeOf(short)}
		if check > 0 || known == 0 {
			known = timeOf(long)
		}
		ratio := stats.Median(append(shorts, timeOf(short), timeOf(short))) / known
		switch {
		case err != nil:
			return 0, err
		case ratio > colder && bias >= 0:
			bias = 1
		case ratio < quicker && bias <= 0:
			bias = -1
		default:
			return 0, nil
		}
	}
	return bias, nil
}

// RunsFor counts the runs of a job that take about so long, outside any race.
func RunsFor(ctx context.Context, take func(context.Context, int) (record.Sample, error),
	d time.Duration) (int, error) {
	r := &Race{Tree: &Field{}, Now: time.Now}
	r.Tree.Setup.SampleTime = min(d, WarmSample)
	p, err := sizer{race: r, heat: &heat{}}.measurePace(ctx, &Contestant{Row: &record.Row{}, Take: take})
	return p.runsFor(d), err
}
