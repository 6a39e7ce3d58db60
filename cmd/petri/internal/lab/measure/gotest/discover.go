package gotest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// discover returns the benchmarks that match, but for the functions to skip.
func (b binary) discover(ctx context.Context, skip []string) (d discovery, err error) {
	pattern := b.suite.pattern(b.Pkg)
	if pattern == "" {
		return d, nil
	}
	outcomes, err := b.runEach(ctx, pattern, skip, &d)
	if err != nil {
		return discovery{}, err
	}
	failsWhole := false
	for _, o := range outcomes {
		d.benchmarks = append(d.benchmarks, &Benchmark{binary: b, Name: o.name, failure: o.failure})
		failsWhole = failsWhole || o.name == ""
		if o.failure.Fatal() {
			skip = append(skip, o.name)
		}
	}
	if len(outcomes) == 0 || failsWhole {
		return d, nil
	}
	s := &survey{binary: b, in: invocation{bench: pattern, skip: patterns(skip), time: briefly, limit: len(outcomes)}}
	d.benchmarks = s.take(ctx, d.benchmarks)
	return d, ctx.Err()
}

// briefly is the -benchtime of a run that only has to show what a benchmark does.
const briefly = "2ms"

// A survey is a brief run of a suite, as go test would make it.
type survey struct {
	binary
	in invocation
	// found are all that it has given a time. repeats counts the runs after the first.
	found   []*Benchmark
	repeats int
}

// slowOperation is too dear to be run just for a hint.
const slowOperation = 500 * time.Millisecond

// repeat keeps each benchmark's better time. A busy moment can make a whole suite look slow,
// and then every benchmark in it would seem to need all those before it.
func (s *survey) repeat(ctx context.Context) {
	const most = 2
	if s.repeats == most {
		return
	}
	s.repeats++
	r, _, _ := s.plainly(ctx, s.in)
	for _, b := range s.found {
		before, _ := b.InSuite.Value(record.Time)
		if now, timed := r.samples[b.Name].Value(record.Time); timed && now < before {
			b.InSuite = r.samples[b.Name]
		}
	}
}

// take gives each benchmark a time to be held to, and corrects for those that skip by testing.Verbose.
func (s *survey) take(ctx context.Context, found []*Benchmark) []*Benchmark {
	b, in := s.binary, s.in
	in.began = func(begun int, name string) {
		b.suite.Progress(race.Progress{Phase: "trying the benchmarks of " + b.Side.Name, Done: min(begun, len(found)), Total: len(found), Detail: name})
	}
	r, _, err := b.plainly(ctx, in)
	byName := map[string]*Benchmark{}
	// These are by function, since the names below one may differ from run to run.
	ranVerbosely, ranPlainly := map[string]bool{}, map[string]bool{}
	for _, known := range found {
		byName[known.Name] = known
		ranVerbosely[function(known.Name)] = ranVerbosely[function(known.Name)] || known.failure == nil
	}
	for i, name := range r.names {
		ranPlainly[function(name)] = true
		if r.samples[name].Runs == 0 {
			continue
		}
		if byName[name] == nil && !ranVerbosely[function(name)] {
			byName[name] = &Benchmark{binary: b, Name: name}
			found = append(found, byName[name])
		}
		if known := byName[name]; known != nil && !known.failure.Fatal() {
			known.failure = nil
			known.InSuite = r.samples[name]
			known.earlier = r.names[:i]
			known.survey = s
			s.found = append(s.found, known)
		}
	}
	for _, known := range found {
		if err == nil && known.failure == nil && !ranPlainly[function(known.Name)] {
			known.failure = &record.Failure{Status: record.Skipped, Detail: "it runs only under -v"}
		}
	}
	return found
}

func patterns(names []string) (exact []string) {
	for _, name := range names {
		exact = append(exact, exactly(name))
	}
	return exact
}

// runEach runs every matching benchmark once, since only running them reveals
// their sub-benchmarks. After one that ends the process, it starts again
// without those that it has seen. The discovery gets their units and the time of a start.
func (b binary) runEach(ctx context.Context, pattern string, skip []string, d *discovery) (found []*outcome, err error) {
	seen := map[string]bool{}
	functions := functionsOf(change.TestsOf(b.Pkg.Package))
	functions = slices.DeleteFunc(functions, func(name string) bool { return !mayMatch(pattern, name) || slices.Contains(skip, name) })
	begun := map[string]bool{}
	start := time.Now()
	began := func(_ int, name string) {
		d.startUp = cmp.Or(d.startUp, time.Since(start))
		begun[function(name)] = true
		b.suite.Progress(race.Progress{Phase: "finding the benchmarks of " + b.Side.Name, Done: len(begun) - 1, Total: len(functions), Detail: name})
	}
	for {
		t, err := b.verbosely(ctx, invocation{bench: pattern, skip: patterns(skip), time: times(1), began: began})
		d.units = append(d.units, t.units...)
		fresh := slices.DeleteFunc(slices.Clone(t.outcomes), func(o *outcome) bool { return seen[o.name] })
		failed := slices.ContainsFunc(fresh, func(o *outcome) bool { return o.failure.Fatal() })
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil || t.finished && failed:
			return append(found, ended(fresh)...), nil
		case errors.Is(err, child.ErrTimeout) && len(ended(fresh)) > 0:
			// The limit is for one benchmark, and the last had only a part of it.
		case len(fresh) == 0 || t.finished && !panicked(t):
			// TestMain, or an init function.
			return append(append(found, ended(fresh)...), &outcome{failure: failure(err, t.lastWords())}), nil
		default:
			fresh = b.blame(ctx, fresh, t, err)
		}
		for _, o := range ended(fresh) {
			found = append(found, o)
			seen[o.name] = true
			skip = append(slices.Clip(skip), o.name)
		}
	}
}

// ended keeps the benchmarks that have a result or a failure.
func ended(outcomes []*outcome) []*outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return o.result == "" && o.failure == nil })
}

func panicked(t *transcript) bool { return strings.Contains(t.lastWords(), "panic: ") }

// blame gives a failure to the benchmark that ended the process, and drops those
// after it. The testing package goes on for a moment after a panic, so that need
// not be the last one: the suspects run again, alone.
func (b binary) blame(ctx context.Context, suspects []*outcome, t *transcript, cause error) []*outcome {
	if !errors.Is(cause, child.ErrTimeout) {
		for i, o := range slices.Backward(suspects) {
			if o.failure != nil {
				continue
			}
			alone, err := b.verbosely(ctx, invocation{bench: exactly(o.name), time: times(2)})
			if err != nil && (!alone.finished || panicked(alone)) {
				o.failure = failure(err, alone.lastWords())
				return suspects[:i+1]
			}
		}
	}
	suspects[len(suspects)-1].failure = failure(cause, t.lastWords())
	return suspects
}
