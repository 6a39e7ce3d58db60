package race

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// Short samples may differ from a long run by these factors. Slower ones are
// cold, and faster ones miss something rare.
const colder, quicker = 1.10, 0.93

// A fit is the sample that gives one contestant the time that go test would.
type fit struct {
	pace
	// needs is the runs in such a sample.
	needs int
	// start is what the first runs in a process take beyond later ones, counted in runs.
	start float64
	// staysCold is set if a long run is faster than even a WarmSample.
	staysCold bool
}

// chill is the factor by which the start raises the time of so many runs.
func (f fit) chill(runs int) float64 { return 1 + f.start/float64(runs) }

func (f fit) coldAt(runs int) bool { return f.allStart || f.staysCold || f.chill(runs) > colder }

// A probe times runs of one contestant. After an error it takes no more.
type probe struct {
	take func(runs int) (record.Sample, error)
	err  error
}

// logTimes takes samples, and returns the logarithms of their ns/op. Their mean
// compares with a long run better than a median would, since a long run takes in
// the machine's slow moments too.
func (p *probe) logTimes(samples, runs int) []float64 {
	logs := make([]float64, samples)
	for i := 0; i < samples && p.err == nil; i++ {
		var sample record.Sample
		sample, p.err = p.take(runs)
		ns, _ := sample.Value(record.Time)
		logs[i] = math.Log(ns)
	}
	return logs
}

func (s sizer) fit(ctx context.Context, c *Contestant, p pace) (fit, error) {
	f := fit{pace: p, needs: p.shortRuns()}
	if p.reported <= 0 {
		return f, nil
	}
	probe := &probe{take: func(runs int) (record.Sample, error) {
		sample, _, err := s.race.take(ctx, s.heat, c, runs)
		return sample, err
	}}
	f.outlastStart(probe)
	f.matchLongRun(probe)
	return f, probe.err
}

// outlastStart makes a cold start a small part of a sample. It measures the start
// in the shortest samples, where it stands out even on a noisy machine.
func (f *fit) outlastStart(p *probe) {
	const tries, longer, outlast = 3, 8, 14
	short := f.runsFor(ShortestSample)
	if f.timeOf(f.needs) > WarmSample/2 || f.timeOf(longer*short) > WarmSample {
		return
	}
	var shorts, longs []float64
	for range tries {
		longs = append(longs, p.logTimes(1, longer*short)...)
		shorts = append(shorts, p.logTimes(3, short)...)
	}
	ratio := min(math.Exp(stat.Mean(shorts, nil)-stat.Mean(longs, nil)), longer-1)
	if ratio > 1 {
		f.start = float64(short) * (ratio - 1) / (1 - ratio/longer) // the longer runs have the start in them too
		f.needs = max(f.needs, min(int(outlast*f.start), f.runsFor(WarmSample)))
	}
}

// matchLongRun lengthens samples that do not take what the long run did.
func (f *fit) matchLongRun(p *probe) {
	for known := f.reported; 2*f.needs <= f.runs; known = 0 {
		switch ratio := f.bias(p, known); {
		case ratio < quicker:
			f.needs = f.runs
		case ratio > colder && f.needs < f.runsFor(WarmSample):
			f.needs = min(3*f.needs, f.runsFor(WarmSample))
		default:
			f.staysCold = ratio > colder
			return
		}
	}
}

// bias is a sample's time over a long run's, apart from the start, or 1 if they
// agree. A difference could be the machine's, so it has to last through several
// checks, and stand out from the samples' own scatter. A long run's time that is
// already known saves the first.
func (f *fit) bias(p *probe, known float64) (ratio float64) {
	const checks, scatters = 4, 0.75
	beside := min(max(f.runs/f.needs/8, 1), 4) // samples on each side of a long run
	var shorts, longs []float64
	for check := range checks {
		shorts = append(shorts, p.logTimes(beside, f.needs)...)
		if check == 0 && known > 0 {
			longs = append(longs, math.Log(known))
		} else {
			longs = append(longs, p.logTimes(1, f.runs)...)
		}
		shorts = append(shorts, p.logTimes(beside, f.needs)...)

		short, scatter := stat.MeanStdDev(shorts, nil)
		ratio = math.Exp(short-stat.Mean(longs, nil)) * f.chill(f.runs) / f.chill(f.needs)
		matters := ratio < quicker || ratio > colder
		standsOut := math.Abs(math.Log(ratio)) > scatters*scatter
		if !matters || !standsOut {
			return 1
		}
	}
	return ratio
}
