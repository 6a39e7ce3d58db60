package gotest

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/harness"
	"example.com/petri/cmd/petri/internal/lab/race"
)

// A recording is a raw profile, and the operations that it covers.
type recording struct {
	raw  *profile.Profile
	runs int
}

// read shows paths from a folder.
func (b *benchmark) read(r recording, mode, dir string) (*flame.Profile, error) {
	reading := flame.Reading{Name: b.side.Name, Mode: mode, Runs: r.runs, Dir: dir, GoRoot: b.side.GoRoot, Modules: b.pkg.Modules()}
	return flame.Read(r.raw, reading)
}

func (b *benchmark) profiled(mode string, runs int) (in invocation, file string) {
	in = b.invocation(runs)
	file = b.Path + ".pprof"
	in.flags = []string{"-test.cpuprofile=" + file}
	if mode != "cpu" {
		in.flags = []string{"-test.memprofilerate=1", "-test.memprofile=" + file}
		in.env = []string{harness.MemoryProfile}
	}
	return in, file
}

func (b *benchmark) record(ctx context.Context, mode string, runs int) (recording, error) {
	in, file := b.profiled(mode, runs)
	taken, err := b.takeBy(ctx, in)
	if err != nil {
		return recording{}, b.blame(err)
	}
	raw, err := flame.Parse(file)
	if err != nil {
		return recording{}, b.blame(err)
	}
	raw.FilterSamplesByName(nil, regexp.MustCompile(regexp.QuoteMeta(harness.OwnFunction)), nil, nil)
	return recording{raw, taken.Runs}, nil
}

func (b *benchmark) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s in %s: %w", b.name, b.side.Name, err)
	}
	return nil
}

// runsFor counts the operations that fill a duration. Recording allocations slows
// them, so it is on already.
func (b *benchmark) runsFor(ctx context.Context, mode string, d time.Duration) (int, error) {
	take := b.take
	if mode != "cpu" {
		take = func(ctx context.Context, runs int) (race.Taken, error) {
			in, _ := b.profiled(mode, runs)
			return b.takeBy(ctx, in)
		}
	}
	runs, err := race.RunsFor(ctx, take, d)
	return runs, b.blame(err)
}

// recordTime adds the first call of a b.N benchmark to its operations. One with b.Loop has none.
func (b *benchmark) recordTime(ctx context.Context, runs int) (recording, error) {
	r, err := b.record(ctx, "cpu", runs)
	if err != nil {
		return r, err
	}
	for _, f := range r.raw.Function {
		if f.Name == "testing.(*B).launch" && runs > 1 {
			r.runs++
			break
		}
	}
	return r, nil
}

// recordMemory takes a short run from a long one. That leaves what B/op counts,
// on whichever goroutine, without the process's start and the benchmark's set-up.
func (b *benchmark) recordMemory(ctx context.Context, runs int) (recording, error) {
	const few = 2
	short, err := b.record(ctx, "mem", few)
	if err != nil {
		return short, err
	}
	long, err := b.record(ctx, "mem", few+runs)
	if err != nil || long.runs <= short.runs {
		return long, err
	}
	short.raw.Scale(-1)
	raw, err := profile.Merge([]*profile.Profile{long.raw, short.raw})
	return recording{raw, long.runs - short.runs}, b.blame(err)
}

func (b *benchmark) recordWork(ctx context.Context, runs int) (recording, error) {
	c, _, err := b.count(ctx, runs)
	if err != nil {
		return recording{}, b.blame(err)
	}
	return recording{c.Profile(b.pkg.Folders()), c.Operations}, nil
}

// add joins another recording of the same binary.
func (r *recording) add(other recording) (err error) {
	if r.raw == nil {
		*r = other
		return nil
	}
	r.runs += other.runs
	r.raw, err = profile.Merge([]*profile.Profile{r.raw, other.raw})
	return err
}
