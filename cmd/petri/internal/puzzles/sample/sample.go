// Package sample takes one measurement of an engine in a fresh petri process.
//
// The request and the reply are JSON on standard input and output. bench
// --against speaks this to builds of other revisions, so fields may be added
// but never changed.
package sample

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Command is the hidden subcommand that calls Serve.
const Command = "sample"

// A Request asks for one sample.
type Request struct {
	Workload bench.Workload `json:"workload"`
	Engine   string         `json:"engine"`
	// The job is repeated for AtLeast and for Runs. It runs once in any case.
	AtLeast time.Duration `json:"at_least_ns"`
	Runs    int           `json:"runs,omitempty"`
	// WarmUp is how long to repeat it before the timer starts.
	WarmUp time.Duration `json:"warm_up_ns,omitempty"`
	// Profile is "cpu" or "mem" to write that profile into ProfileDir.
	Profile    string `json:"profile,omitempty"`
	ProfileDir string `json:"profile_dir,omitempty"`
}

type reply struct {
	Sample  means        `json:"sample"`
	Answer  bench.Answer `json:"answer"`
	Refusal string       `json:"refusal,omitempty"`
}

type means struct {
	Runs   int          `json:"runs"`
	Ns     float64      `json:"ns"`
	Bytes  float64      `json:"bytes"`
	Allocs float64      `json:"allocs"`
	Load   harness.Load `json:"load"`
}

// A Server is a petri binary that takes samples.
type Server struct {
	Binary string
	Cores  int
	// Limit is the longest that one run of a job may take; 0 is no limit.
	Limit time.Duration
}

func (s Server) ask(ctx context.Context, request Request) (r reply, usage child.Usage, err error) {
	var out bytes.Buffer
	command := child.Command{Argv: []string{s.Binary, Command}, Env: []string{fmt.Sprint("GOMAXPROCS=", s.Cores)},
		Stdout: &out}
	command.Stdin, _ = json.Marshal(request) // plain data cannot fail
	if s.Limit > 0 {
		command.Limit = s.Limit + request.AtLeast + request.WarmUp
	}
	if s.Limit > 0 && request.Runs > 1 {
		command.Limit += 3 * time.Second // several runs are meant to take at most one
	}
	usage, err = command.Run(ctx)
	if err == nil {
		err = json.Unmarshal(out.Bytes(), &r)
	}
	return r, usage, err
}

// Take has the binary serve a request, and checks its answer. Whatever is the
// engine's fault is a *record.Failure.
func (s Server) Take(ctx context.Context, request Request, want bench.Answer) (race.Taken, error) {
	r, usage, err := s.ask(ctx, request)
	switch {
	case err != nil:
		return race.Taken{}, record.Blame(ctx, err)
	case r.Refusal != "":
		return race.Taken{}, &record.Failure{Status: record.Refused, Detail: r.Refusal}
	case r.Sample.Runs < request.Runs:
		return race.Taken{}, errors.New("the revision is too old to race: it cannot be told how often to run")
	case r.Answer != want:
		return race.Taken{}, WrongAnswer(r.Answer, want)
	}
	return race.Taken{Usage: usage, Load: r.Sample.Load, Sample: record.Sample{Runs: r.Sample.Runs, Values: []record.Value{
		{Amount: r.Sample.Ns, Unit: record.Time},
		{Amount: r.Sample.Bytes, Unit: record.Bytes},
		{Amount: r.Sample.Allocs, Unit: record.Allocs},
	}}}, nil
}

// WrongAnswer describes two answers that differ.
func WrongAnswer(got, want bench.Answer) *record.Failure {
	parts := func(a bench.Answer) string {
		if a.Part1 != "" && a.Part2 != "" {
			return a.Part1 + " and " + a.Part2
		} else if a.Part1+a.Part2 != "" {
			return a.Part1 + a.Part2
		}
		return "no winner"
	}
	detail := "got " + parts(got) + ", want " + parts(want)
	if parts(got) == parts(want) {
		detail = "the final state differs from the reference's; petri verify shows where"
	}
	return &record.Failure{Status: record.Wrong, Detail: detail}
}
