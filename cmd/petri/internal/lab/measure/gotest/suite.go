// Package gotest finds the benchmarks of a project's packages, and makes arms of them.
package gotest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/program"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Options say which benchmarks to run, and how.
type Options struct {
	project.Options
	// Runs, if there are any, make the one package a program, and take the place of its benchmarks.
	Runs []program.Run
	// Test, if it is set, is profiled in their place.
	Test string
	// Bench and Cores are as go test's -bench and -cpu.
	Bench string
	Cores []int
	// Limit is the longest that one process may take.
	Limit    time.Duration
	Progress func(race.Progress)
}

// forProject takes the packages that have something to race.
func (o Options) forProject() project.Options {
	if o.Test == "" {
		o.Wants = hasBenchmarks
	}
	if o.Runs != nil {
		o.Programs = true
		o.Wants = func(pkg *build.Package) bool { return pkg.Name == "main" }
	}
	return o.Options
}

// A Suite is the benchmarks of a project.
type Suite struct {
	*project.Project
	Runs     []program.Run
	Bench    string
	Cores    []int
	Limit    time.Duration
	Progress func(race.Progress)

	*memory
}

// memory is what all the suites along a timeline share, since a side may race again.
type memory struct {
	scratch *disk.Scratch
	found   map[discoveryKey]discovery
	made    madeFiles
	stage   *stage
	// idle are the functions of each package that are not to be tried.
	idle map[string][]string
}

// Open makes the sides that the options name. All that it makes goes into scratch, and out holds the results.
func Open(ctx context.Context, o Options, scratch *disk.Scratch, out string) (*Suite, error) {
	stage, wait := openStage(ctx, o.Runs, scratch, out)
	p, err := project.Open(ctx, o.forProject(), scratch, out)
	if err = cmp.Or(err, wait()); err != nil {
		return nil, err
	}
	return newSuite(p, o, scratch, stage)
}

// On is the suite of a project that is open already, and may have packages without benchmarks.
func On(p *project.Project, o Options, scratch *disk.Scratch) *Suite {
	s, _ := newSuite(p, o, scratch, nil) // only a program can be refused
	return s
}

func newSuite(p *project.Project, o Options, scratch *disk.Scratch, stage *stage) (*Suite, error) {
	s := &Suite{Project: p, Runs: o.Runs, Bench: o.Bench, Cores: o.Cores, Limit: o.Limit, Progress: o.Progress}
	s.memory = &memory{scratch: scratch, stage: stage, found: map[discoveryKey]discovery{}, idle: map[string][]string{}}
	if s.Runs != nil {
		return s, s.checkProgram()
	}
	return s, nil
}

// of is the same suite on other sides.
func (s Suite) of(p *project.Project) *Suite {
	s.Project = p
	return &s
}

// NoMatch is the error for a run without any row.
func (s *Suite) NoMatch() error {
	return fmt.Errorf("no benchmark in %s matches --bench %s", strings.Join(s.Patterns, " "), s.Bench)
}

func (s *Suite) binaryOf(pkg *project.Package, cores int) binary {
	return binary{Program: pkg.Program, Side: pkg.Side, Pkg: pkg, Cores: cores, suite: s}
}

// functionsOf are the top-level benchmarks, less "Benchmark".
func functionsOf(tests change.Tests) (names []string) {
	for _, name := range tests.Functions("Benchmark") {
		names = append(names, ownName(name))
	}
	return names
}

// binaries are those of the sides that have a package, which has been built.
func (s *Suite) binaries(path string, cores int) (all []binary) {
	for _, side := range s.Sides {
		if pkg := side.Package(path); pkg != nil && (s.Runs != nil || hasBenchmarks(pkg.Package)) {
			all = append(all, s.binaryOf(pkg, cores))
		}
	}
	return all
}

// A discovery is what a binary was found to have: benchmarks, and Unit lines.
type discovery struct {
	benchmarks []*Benchmark
	units      []string
	// startUp is the time before its first benchmark began.
	startUp time.Duration
}

type discoveryKey struct {
	pkg   *project.Package
	cores int
}

func (b binary) key() discoveryKey { return discoveryKey{b.Pkg, b.Cores} }

// failed names those that cannot run, or are not to.
func (d discovery) failed() (names []string) {
	for _, b := range d.benchmarks {
		if b.failure != nil {
			names = append(names, b.Name)
		}
	}
	return names
}

// discoverAll finds the benchmarks of one package on each side, while nothing else runs there.
func (s *Suite) discoverAll(ctx context.Context, binaries []binary, rules policy.Policy) error {
	for _, b := range binaries {
		if _, known := s.found[b.key()]; known {
			continue
		}
		checkSharedFiles := s.guardFiles(b.Side)
		found, err := b.discoverUnder(ctx, rules)
		err = cmp.Or(checkSharedFiles(), err)
		if err != nil {
			return err
		}
		s.found[b.key()] = found
	}
	return s.shareData(ctx, binaries)
}

// discoverUnder does not even start a function that the policy skips whole, or that cannot be chosen.
func (b binary) discoverUnder(ctx context.Context, rules policy.Policy) (d discovery, err error) {
	tests := change.TestsOf(b.Pkg.Package)
	hasExceptions := slices.ContainsFunc(rules.Rules, func(r record.Rule) bool { return r.Skip != nil && !*r.Skip })
	var names []string
	var skipped []*Benchmark
	for _, name := range functionsOf(tests) {
		whole := &Benchmark{binary: b, Name: name}
		child := record.ID{Package: b.Pkg.Twin, Name: name + "/"}
		twice := tests.Count(goName(name)) > 1
		if twice { // no pattern tells them apart, and go test prints both under one name
			whole.failure = &record.Failure{Status: record.Failed,
				Detail: "the package and its _test package have two benchmarks of this same name; rename one"}
		}
		if twice || rules.For(whole.ID()).Skip && rules.For(child).Skip && !hasExceptions {
			names = append(names, name)
			if mayMatch(b.suite.pattern(b.Pkg), name) {
				skipped = append(skipped, whole)
			}
		}
	}
	d, err = b.discover(ctx, slices.Concat(names, b.suite.idle[b.Pkg.Twin]))
	d.benchmarks = append(d.benchmarks, skipped...)
	for _, b := range d.benchmarks {
		if terms := rules.For(b.ID()); terms.Skip {
			b.failure = terms.SkipFailure()
		}
	}
	return d, err
}
