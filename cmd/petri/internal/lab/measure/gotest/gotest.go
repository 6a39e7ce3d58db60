// Package gotest makes arms of the benchmarks of any Go package.
package gotest

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/program"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// Options say which benchmarks to run, and how.
type Options struct {
	Patterns []string
	// Against is the revision or range to compare, if any. With are variants to
	// rank against the working tree instead.
	Against string
	With    []build.Variant
	// EveryPackage also takes those that have no benchmarks.
	EveryPackage bool
	// Runs, if there are any, make the one package a program, and take the place of its benchmarks.
	Runs []program.Run
	// SameTests gives the old side the new one's tests.
	SameTests bool
	// Bench, Tags and Cores are as go test's -bench, -tags and -cpu.
	Bench, Tags string
	Cores       []int
	// Arguments go to every test binary.
	Arguments []string
	// Limit is the longest that one process may take.
	Limit    time.Duration
	Progress func(race.Progress)
}

// A Project is the packages that the options name, on each side.
type Project struct {
	Options
	// Sides start with the new one, or with the base of some variants.
	Sides []*Side
	// Range is set if there are two revisions.
	Range *revision.Range
	// Changes are the files that differ between those, from the root.
	Changes []string
	// Warnings are what a reader has to know of how the sides were made.
	Warnings []string

	builder  *build.Builder
	queries  []query
	packages []*packageSet
	// needed are the ignored paths that a revision has borrowed, and likely uses.
	needed []string
	diffs  map[string]*linediff.Map
}

// A Side is one variant's code.
type Side struct{ *build.Source }

// A Package is one on one side.
type Package struct {
	*build.Package
	// Twin is the import path by which results know it. A module may have been renamed.
	Twin string
	// restore gives it back its own tests, if it has been given another side's.
	restore func() error
	// program and found, by the number of CPUs, are kept for a side that races again.
	program *build.Program
	found   map[int]suite
	// counters, by whether they are deep, are made when they are first needed.
	counters map[bool]*build.Program
	// PlainBinary is the file that go build makes of a program, and has a size.
	PlainBinary string
	size        int64
}

// A packageSet is one package on every side. A side that has no benchmarks in it has nil.
type packageSet struct {
	path   string
	bySide []*Package
}

// NewProject has no sides yet. All that it makes goes into scratch, and out holds the results.
func NewProject(o Options, scratch *disk.Scratch, out string) (*Project, error) {
	p := &Project{Options: o}
	for _, arg := range o.Patterns {
		q, err := queryOf(arg)
		if err != nil {
			return nil, err
		}
		p.queries = append(p.queries, q)
	}
	p.builder = &build.Builder{Dir: p.queries[0].dir, Scratch: scratch, Tags: o.Tags}
	if results, err := queryOf(out); err == nil && out != "" { // for its full path
		p.builder.Out = results.dir
	}
	return p, nil
}

// Open makes the sides that the options name.
func Open(ctx context.Context, o Options, scratch *disk.Scratch, out string) (*Project, error) {
	p, err := NewProject(o, scratch, out)
	if err != nil {
		return nil, err
	}
	variants := append([]build.Variant{build.WorkingTree}, o.With...)
	if o.Against != "" {
		p.Range = &revision.Range{}
		*p.Range, variants, err = p.builder.Sides(ctx, o.Against)
	}
	for i := 0; i < len(variants) && err == nil; i++ {
		_, err = p.AddSide(ctx, variants[i])
	}
	if err == nil && p.Range != nil {
		p.Changes = p.Sides[0].Changes(p.Sides[1].Source)
	}
	return p, err
}

// AddSide finds a variant's packages, and sets each beside its twins.
func (p *Project) AddSide(ctx context.Context, v build.Variant) (*Side, error) {
	source, err := p.builder.Source(ctx, v)
	if err != nil {
		return nil, err
	}
	side := &Side{source}
	restores := map[*packageSet]func() error{}
	for _, set := range p.packages {
		if p.SameTests && set.bySide[0] != nil && err == nil {
			restores[set], err = p.lendTests(set.bySide[0], side)
		}
	}
	var listed []*build.Package
	if err == nil {
		listed, err = list(ctx, source, p.queries, len(p.Sides) > 0, p.wants)
	}
	if err == nil && p.Runs != nil && len(p.Sides) == 0 {
		err = p.checkProgram(listed)
	}
	if err != nil && len(p.Sides) > 0 {
		err = fmt.Errorf("cannot list the packages of %s: %w", v.Name, err)
	}
	if err != nil {
		return nil, err
	}
	p.Sides = append(p.Sides, side)
	for _, set := range p.packages {
		twin, err := p.twin(ctx, set, side, listed)
		if err != nil {
			return nil, err
		}
		set.bySide = append(set.bySide, nil)
		if twin != nil {
			set.bySide[len(p.Sides)-1] = &Package{Package: p.raced(twin), Twin: set.path, restore: restores[set]}
			listed = slices.DeleteFunc(listed, func(pkg *build.Package) bool { return pkg.Dir == twin.Dir })
		}
	}
	for _, pkg := range listed {
		set := &packageSet{pkg.ImportPath, make([]*Package, len(p.Sides))}
		set.bySide[len(p.Sides)-1] = &Package{Package: p.raced(pkg), Twin: pkg.ImportPath}
		p.packages = append(p.packages, set)
	}
	return side, nil
}

// raced leaves out a program's tests.
func (p *Project) raced(pkg *build.Package) *build.Package {
	if p.Runs != nil {
		return pkg.WithoutTests()
	}
	return pkg
}

// twin finds a package on another side: by its import path, or else by its folder,
// as after a module has gained a /v2.
func (p *Project) twin(ctx context.Context, set *packageSet, side *Side, listed []*build.Package) (*build.Package, error) {
	if i := slices.IndexFunc(listed, func(pkg *build.Package) bool { return pkg.ImportPath == set.path }); i >= 0 {
		return listed[i], nil
	}
	dir := p.folderOn(set, side)
	if i := slices.IndexFunc(listed, func(pkg *build.Package) bool { return pkg.Dir == dir }); i >= 0 {
		return listed[i], nil
	}
	if !isFolder(dir) {
		return nil, nil
	}
	// The pattern may have been the new import path.
	matched, err := side.List(ctx, dir, ".")
	if err != nil || len(matched) == 0 || !p.wants(matched[0]) {
		return nil, ctx.Err()
	}
	return matched[0], nil
}

// folderOn is where a side would have a package, or "" for one outside the repository.
func (p *Project) folderOn(set *packageSet, side *Side) string {
	for i, pkg := range set.bySide {
		if pkg == nil || pkg.Package == nil {
			continue
		}
		if relative := p.Sides[i].Relative(pkg.Dir); relative != "" {
			return filepath.Join(side.Root(), relative)
		}
	}
	return ""
}

func (p *Project) warn(format string, args ...any) {
	p.Warnings = human.Union(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *Project) noMatch() error {
	return fmt.Errorf("no benchmark in %s matches --bench %s", strings.Join(p.Patterns, " "), p.Bench)
}

// build makes what is raced.
func (p *Project) build(ctx context.Context, side *Side, pkg *build.Package, extra build.Extra) (*build.Program, error) {
	if p.Runs != nil {
		return side.Main(ctx, pkg, extra)
	}
	return side.Tests(ctx, pkg, extra)
}

// buildAll builds a package's tests on every side at once. A side that lacks it gets nil.
func (p *Project) buildAll(ctx context.Context, set *packageSet) ([]*build.Program, error) {
	programs := make([]*build.Program, len(p.Sides))
	errs := make([]error, len(p.Sides))
	var builds errgroup.Group
	builds.SetLimit(2) // go uses all cores for most of a build
	for i, pkg := range set.bySide {
		if pkg != nil && pkg.program != nil {
			programs[i] = pkg.program
		} else if pkg != nil {
			builds.Go(func() error {
				side := p.Sides[i]
				errs[i] = side.Furnish(side.ReachOf(pkg.Package, p.Arguments))
				if errs[i] == nil {
					programs[i], errs[i] = p.build(ctx, side, pkg.Package, build.Extra{})
				}
				if errs[i] == nil && p.Runs != nil {
					errs[i] = pkg.weigh(ctx, side)
				}
				return nil
			})
		}
	}
	builds.Wait()
	for i, err := range errs {
		if err != nil && set.bySide[i].restore != nil && ctx.Err() == nil {
			programs[i], err = p.buildOwnTests(ctx, set, i, err)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot build %s in %s:\n%w", set.path, p.Sides[i].Name, err)
		}
		if programs[i] != nil {
			set.bySide[i].program = programs[i]
		}
	}
	return programs, nil
}
