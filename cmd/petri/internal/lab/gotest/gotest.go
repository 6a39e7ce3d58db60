// Package gotest makes contestants of the benchmarks of any Go package.
package gotest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Options say which benchmarks to run, and how.
type Options struct {
	Patterns []string
	// Against is the revision to compare with, if any.
	Against string
	// Bench and Tags are as in go test. Cores is one value of its -cpu.
	Bench, Tags string
	Cores       int
	// Limit is the longest that one process may take.
	Limit    time.Duration
	Progress func(race.Progress)
}

// A Project is the packages that the options name, on one side or two.
type Project struct {
	options Options
	// Base is nil without a revision.
	Tree, Base *Side
}

// A Side is the packages with benchmarks in the working tree, or in a revision.
type Side struct {
	*build.Source
	packages []*build.Package
}

func (s *Side) find(importPath string) *build.Package {
	i := slices.IndexFunc(s.packages, func(p *build.Package) bool { return p.ImportPath == importPath })
	if i < 0 {
		return nil
	}
	return s.packages[i]
}

// Open finds the packages. All that it makes goes into scratch.
func Open(ctx context.Context, o Options, scratch string) (*Project, error) {
	var queries []query
	for _, arg := range o.Patterns {
		q, err := queryOf(arg)
		if err != nil {
			return nil, err
		}
		queries = append(queries, q)
	}
	var flags []string
	if o.Tags != "" {
		flags = []string{"-tags=" + o.Tags}
	}
	tree, err := build.Tree(ctx, queries[0].dir, scratch, flags...)
	if err != nil {
		return nil, err
	}
	p := &Project{options: o, Tree: &Side{Source: tree}}
	p.Tree.packages, err = list(ctx, tree, queries, false)
	if err != nil || o.Against == "" {
		return p, err
	}
	base, err := tree.At(ctx, queries[0].dir, o.Against)
	if err != nil {
		return nil, err
	}
	p.Base = &Side{Source: base}
	p.Base.packages, err = list(ctx, base, queries, true)
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages of %s: %w", o.Against, err)
	}
	return p, nil
}

func (p *Project) noMatch() error {
	return fmt.Errorf("no benchmark in %s matches --bench %s", strings.Join(p.options.Patterns, " "), p.options.Bench)
}

// An Entry says how benchmarks enter a race.
type Entry struct {
	// Key is the name part that makes ladders.
	Key string
	// MeasureIdentical also enters packages that are the same on both sides.
	MeasureIdentical bool
	// Out is the folder of the results, which is no change to a package.
	Out string
}

// Enter builds the packages and adds their benchmarks to the fields. The base
// is nil without a revision.
func (p *Project) Enter(ctx context.Context, e Entry, tree, base *race.Field) error {
	out, _ := queryOf(e.Out) // for its full path
	var identical []*build.Package
	for i, pkg := range p.Tree.packages {
		p.options.Progress(race.Progress{Phase: "building", Done: i, Total: len(p.Tree.packages), Detail: pkg.ImportPath})
		var old *build.Package
		if p.Base != nil {
			old = p.Base.find(pkg.ImportPath)
		}
		if old != nil && !e.MeasureIdentical && p.Tree.Fingerprint(pkg, out.dir) == p.Base.Fingerprint(old, out.dir) {
			identical, tree.Identical = append(identical, pkg), append(tree.Identical, pkg.ImportPath)
			continue
		}
		err := p.enter(ctx, p.Tree, pkg, e.Key, tree)
		if err != nil {
			return err
		}
	}
	for _, old := range p.basePackages() {
		if slices.Contains(tree.Identical, old.ImportPath) {
			continue
		}
		p.options.Progress(race.Progress{Phase: "building " + p.Base.Name, Detail: old.ImportPath})
		err := p.enter(ctx, p.Base, old, e.Key, base)
		if err != nil {
			return err
		}
	}
	if len(tree.Rows) > 0 {
		return nil
	}
	for _, pkg := range identical { // a mistyped pattern must not pass for want of a change
		var unused race.Field
		err := p.enter(ctx, p.Tree, pkg, e.Key, &unused)
		if err != nil || len(unused.Rows) > 0 {
			return unusable(&unused.Run, err)
		}
	}
	return p.noMatch()
}

func unusable(run *record.Run, err error) error {
	if faults := run.Faults(); err == nil && faults != nil {
		return errors.New(strings.Join(faults, "\n"))
	}
	return err
}

func (p *Project) basePackages() []*build.Package {
	if p.Base == nil {
		return nil
	}
	return p.Base.packages
}

func (p *Project) build(ctx context.Context, s *Side, pkg *build.Package) (binary, error) {
	program, err := s.Tests(ctx, pkg)
	if err != nil {
		return binary{}, fmt.Errorf("cannot build %s in %s:\n%w", pkg.ImportPath, s.Name, err)
	}
	return binary{program, pkg, p.options}, nil
}

func (p *Project) enter(ctx context.Context, s *Side, pkg *build.Package, key string, field *race.Field) error {
	b, err := p.build(ctx, s, pkg)
	if err != nil {
		return err
	}
	found, units, err := b.discover(ctx)
	addTraits(&field.Run, units)
	for _, o := range found {
		row := &record.Row{Package: pkg.ImportPath, Role: record.Benchmark, Failure: o.failure}
		row.Name = record.WithCores(o.name, p.options.Cores)
		row.Input, row.Engine, _ = record.Place(o.name, key)
		if o.name == "" {
			row.Name, row.Input, row.Engine = wholePackage, wholePackage, wholePackage
		}
		if o.failure != nil {
			field.Add(row)
			continue
		}
		take := func(ctx context.Context, runs int) (record.Sample, error) { return b.sample(ctx, o.name, runs) }
		field.Enter(&race.Contestant{Row: row, Take: take, Counted: true, Program: b.Program})
	}
	return err
}

// wholePackage names the row of a failure that belongs to no benchmark.
const wholePackage = "(package)"
