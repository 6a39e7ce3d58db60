package sample

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// Serve answers one request.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var request Request
	err := json.NewDecoder(in).Decode(&request)
	if err != nil {
		return err
	}
	r, err := answer(ctx, request)
	if errors.Is(err, errors.ErrUnsupported) {
		r.Refusal = err.Error()
	} else if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(r)
}

func answer(ctx context.Context, request Request) (reply, error) {
	job, err := request.Workload.Job(request.Engine)
	if err != nil {
		return reply{}, err
	}
	take := measure
	if request.WarmUp > 0 {
		take = measureWarm
	}
	check, m, err := take(ctx, job, request)
	if err != nil {
		return reply{}, err
	}
	return reply{Answer: check(), Sample: m}, nil
}

func measure(ctx context.Context, job bench.Job, request Request) (func() bench.Answer, means, error) {
	stopProfile := startProfile(request)
	load := func() harness.Load { return harness.Load{} }
	if request.Profile == "" { // or the reading would be in it
		load = harness.StartLoad()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	meet()
	check, runs, elapsed, err := repeat(ctx, job, request.AtLeast, max(request.Runs, 1))
	meet()
	runtime.ReadMemStats(&after)
	stopProfile()
	mean := func(total uint64) float64 { return math.Round(float64(total) / float64(runs)) }
	return check, means{
		Runs: runs, Load: load(), Ns: max(1, mean(uint64(elapsed))),
		Bytes: mean(after.TotalAlloc - before.TotalAlloc), Allocs: mean(after.Mallocs - before.Mallocs),
	}, err
}

var places uint32

// meet waits for the other processes, if this one is in a duet.
func meet() {
	places++
	harness.Wait(places)
}

// Root is the function under which a profile has the work, in every release.
const Root = "sample.repeat"

// repeat is Root, so it has to stay a frame.
//
//go:noinline
func repeat(ctx context.Context, job bench.Job, atLeast time.Duration, count int) (
	check func() bench.Answer, runs int, elapsed time.Duration, err error,
) {
	for start := child.StartStopwatch(); err == nil && (runs < count || elapsed < atLeast); runs++ {
		check, err = job(ctx)
		elapsed = start.Elapsed()
	}
	return check, runs, elapsed, err
}
