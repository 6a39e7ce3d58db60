// Package sample takes one measurement in a fresh petri process.
//
// The request and the reply are JSON on standard input and output. bench
// --against speaks this to builds of other revisions, so fields may be added
// but never changed.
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
	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Command is the hidden subcommand that calls Serve.
const Command = "sample"

// A Request asks for one sample.
type Request struct {
	Workload bench.Workload `json:"workload"`
	Engine   string         `json:"engine"`
	// AtLeast is how long to repeat the job. It runs once in any case.
	AtLeast time.Duration `json:"at_least_ns"`
	// Profile is "cpu" or "mem" to write that profile into ProfileDir.
	Profile    string `json:"profile,omitempty"`
	ProfileDir string `json:"profile_dir,omitempty"`
}

type reply struct {
	Sample  record.Sample `json:"sample"`
	Answer  bench.Answer  `json:"answer"`
	Refusal string        `json:"refusal,omitempty"`
}

// Take has the petri binary serve a request, and checks its answer. Whatever is
// the engine's fault is a *record.Failure.
func Take(ctx context.Context, binary string, request Request, want bench.Answer, limit time.Duration) (record.Sample, error) {
	encoded, _ := json.Marshal(request) // plain data cannot fail
	if limit > 0 {
		limit += request.AtLeast
	}
	out, _, err := child.Run(ctx, []string{binary, Command}, encoded, limit)
	var r reply
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	switch {
	case err != nil:
		return record.Sample{}, Blame(ctx, err)
	case r.Refusal != "":
		return record.Sample{}, &record.Failure{Status: record.Refused, Detail: r.Refusal}
	case r.Answer != want:
		return record.Sample{}, WrongAnswer(r.Answer, want)
	}
	return r.Sample, nil
}

// Blame turns the error of a contestant's process into its failure, unless the
// whole run was stopped.
func Blame(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, child.ErrTimeout):
		return &record.Failure{Status: record.TimedOut, Detail: err.Error()}
	}
	return &record.Failure{Status: record.Crashed, Detail: err.Error()}
}

// WrongAnswer describes two answers that differ.
func WrongAnswer(got, want bench.Answer) *record.Failure {
	parts := func(a bench.Answer) string {
		if a.Part2 != "" {
			return a.Part1 + " and " + a.Part2
		} else if a.Part1 != "" {
			return a.Part1
		}
		return "no winner"
	}
	if parts(got) == parts(want) {
		return &record.Failure{Status: record.Wrong, Detail: "the final state differs from the reference's; petri verify shows where"}
	}
	return &record.Failure{Status: record.Wrong, Detail: "got " + parts(got) + ", want " + parts(want)}
}

// Serve answers one request.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var request Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return err
	}
	r, err := measure(ctx, request)
	if errors.Is(err, errors.ErrUnsupported) {
		r.Refusal = err.Error()
	} else if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(r)
}

func measure(ctx context.Context, request Request) (reply, error) {
	job, err := request.Workload.Job(request.Engine)
	if err != nil {
		return reply{}, err
	}
	stopProfile := startProfile(request)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	answer, runs, elapsed, err := repeat(ctx, job, request.AtLeast)
	runtime.ReadMemStats(&after)
	stopProfile()
	if err != nil {
		return reply{}, err
	}
	mean := func(total uint64) float64 { return math.Round(float64(total) / float64(runs)) }
	return reply{Answer: answer(), Sample: record.Sample{
		Runs: runs, Ns: max(1, mean(uint64(elapsed))),
		Bytes: mean(after.TotalAlloc - before.TotalAlloc), Allocs: mean(after.Mallocs - before.Mallocs),
	}}, nil
}

// repeat is the root of the work in a profile, so it has to stay a frame.
//
//go:noinline
func repeat(ctx context.Context, job bench.Job, atLeast time.Duration) (answer func() bench.Answer, runs int, elapsed time.Duration, err error) {
	for start := time.Now(); err == nil && (runs == 0 || elapsed < atLeast); runs++ {
		answer, err = job(ctx)
		elapsed = time.Since(start)
	}
	return answer, runs, elapsed, err
}
