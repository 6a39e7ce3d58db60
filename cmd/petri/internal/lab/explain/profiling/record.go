package profiling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Recording is a raw profile, and the operations that it covers.
type Recording struct {
	raw  *profile.Profile
	runs int
}

// read shows paths from a folder. The working tree's become the user's own again, so that pprof finds the source of a saved profile.
func (r Recording) read(b *gotest.Benchmark, mode, dir string) (*flame.Profile, error) {
	reading := flame.Reading{Name: b.Side.Name, Mode: mode, Runs: r.runs, Dir: dir, GoRoot: b.Pkg.Go.Root, Modules: b.Pkg.Modules(), Benchmark: true}
	if mode == "cpu" {
		reading.Binary = b.Path
	}
	if b.Side.Revision == nil {
		reading.Dir = b.Side.Original(dir)
		for path, folder := range reading.Modules {
			reading.Modules[path] = b.Side.Original(folder)
		}
		for _, f := range r.raw.Function {
			f.Filename = filepath.ToSlash(b.Side.Original(filepath.FromSlash(f.Filename)))
		}
	}
	return flame.Read(r.raw, reading)
}

func takeProfiled(ctx context.Context, b *gotest.Benchmark, mode string, runs int) (race.Taken, error) {
	if mode == "cpu" {
		return b.TakeWith(ctx, runs, []string{"-test.cpuprofile=" + b.Path + ".pprof"})
	}
	return b.TakeWith(ctx, runs, []string{"-test.memprofilerate=1", "-test.memprofile=" + b.Path + ".pprof"}, harness.MemoryProfile)
}

func recordOnce(ctx context.Context, b *gotest.Benchmark, mode string, runs int) (Recording, error) {
	taken, err := takeProfiled(ctx, b, mode, runs)
	if err != nil {
		return Recording{}, blame(b, err)
	}
	raw, err := flame.Parse(b.Path + ".pprof")
	if err != nil {
		return Recording{}, blame(b, err)
	}
	raw.FilterSamplesByName(nil, regexp.MustCompile(regexp.QuoteMeta(harness.OwnFunction)), nil, nil)
	return Recording{raw, taken.Runs}, nil
}

func blame(b *gotest.Benchmark, err error) error {
	if failure, failed := errors.AsType[*record.Failure](err); failed {
		return fmt.Errorf("%s did not run in %s: %s", b.Name, b.Side.Name, cmp.Or(failure.Detail, "it gave no reason"))
	}
	if err != nil {
		return fmt.Errorf("%s in %s: %w", b.Name, b.Side.Name, err)
	}
	return nil
}

// runsFor counts the operations that fill a duration. Recording allocations slows
// them, so it is on already.
func runsFor(ctx context.Context, b *gotest.Benchmark, mode string, d time.Duration) (int, error) {
	take := b.Take
	if mode != "cpu" {
		take = func(ctx context.Context, runs int) (race.Taken, error) { return takeProfiled(ctx, b, mode, runs) }
	}
	runs, err := race.RunsFor(ctx, take, d)
	return runs, blame(b, err)
}

// Time adds the first call of a b.N benchmark to its operations. One with b.Loop has none.
func Time(ctx context.Context, b *gotest.Benchmark, runs int) (Recording, error) {
	r, err := recordOnce(ctx, b, "cpu", runs)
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

// Memory takes a short run from a long one. That leaves what B/op counts,
// on whichever goroutine, without the process's start and the benchmark's set-up.
func Memory(ctx context.Context, b *gotest.Benchmark, runs int) (Recording, error) {
	const few = 2
	short, err := recordOnce(ctx, b, "mem", few)
	if err != nil {
		return short, err
	}
	long, err := recordOnce(ctx, b, "mem", few+runs)
	if err != nil || long.runs <= short.runs {
		return long, err
	}
	short.raw.Scale(-1)
	raw, err := profile.Merge([]*profile.Profile{long.raw, short.raw})
	return Recording{raw, long.runs - short.runs}, blame(b, err)
}

// Work counts all sides in one window. Unless deep is set, it leaves out the libraries.
func Work(ctx context.Context, sides []*gotest.Benchmark, deep bool) ([]Recording, error) {
	counters := make([]*gotest.Benchmark, len(sides))
	var builds errgroup.Group
	for i, b := range sides {
		builds.Go(func() (err error) {
			counters[i], err = b.Counting(ctx, deep)
			return err
		})
	}
	err := builds.Wait()
	if err != nil {
		return nil, err
	}
	window := gotest.Window{Runs: math.MaxInt}
	for i, b := range sides {
		pace, err := race.FindPace(ctx, b.Take, nil)
		if err != nil {
			return nil, blame(b, err)
		}
		own, err := counters[i].WindowFor(ctx, pace.Nanoseconds())
		if err != nil {
			return nil, blame(b, err)
		}
		window = window.Shared(own)
	}
	var recordings []Recording
	for _, b := range counters {
		c, _, err := b.Count(ctx, window)
		if err != nil {
			return nil, blame(b, err)
		}
		recordings = append(recordings, Recording{c.Profile(b.Pkg.Folders()), c.Operations})
	}
	return recordings, nil
}

// add joins another recording of the same binary.
func (r *Recording) add(other Recording) (err error) {
	if r.raw == nil {
		*r = other
		return nil
	}
	r.runs += other.runs
	r.raw, err = profile.Merge([]*profile.Profile{r.raw, other.raw})
	return err
}
