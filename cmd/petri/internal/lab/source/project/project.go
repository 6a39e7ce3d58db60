// Package project lays out the sides that a command compares, each in a private copy, and sets their packages side by side.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// Options say which packages to take, and on which sides.
type Options struct {
	Patterns []string
	// Against is the revision or range to compare, if any. With are variants to
	// set against the working tree instead.
	Against string
	With    []build.Variant
	// Wants chooses among the packages. If it is nil, all that have Go files are taken.
	Wants func(*build.Package) bool
	// Programs builds them as go build does, in place of their tests.
	Programs bool
	// SameTests gives the old side the new one's tests.
	SameTests bool
	// Tags are as go test's. Arguments go to every test binary.
	Tags      string
	Arguments []string
}

// A Project is the packages that the options name, on each side.
type Project struct {
	Options
	// Sides start with the oldest, or with the base of some variants.
	Sides []*Side
	// New is the working tree, or the last revision.
	New *Side
	// Old, Range and Change are set if two revisions are compared.
	Old    *Side
	Range  *revision.Range
	Change *change.Change
	// Paths are the import paths by which results know the packages: those of the new side, where it has them.
	Paths []string
	// Warnings are what a reader has to know of how the sides were made.
	Warnings []string

	builder *build.Builder
	queries []query
}

// A Side is one variant's code.
type Side struct {
	*build.Source
	// listed are all that the patterns match, and packages those that are wanted, by the project's Paths.
	listed   []*build.Package
	packages map[string]*Package
}

// Package is nil if the side lacks it.
func (s *Side) Package(path string) *Package { return s.packages[path] }

// Snap notes the state of the side's files.
func (s *Side) Snap() disk.Snapshot {
	return disk.Snap(func(path string) bool { return filepath.Base(path) == ".git" }, s.Root())
}

// A Twin is one package on two sides. A side that lacks it has nil.
type Twin struct {
	Path     string
	Old, New *Package
}

// Twins sets the packages of two sides against each other.
func (p *Project) Twins(old, new *Side) (twins []Twin) {
	for _, path := range p.Paths {
		if t := (Twin{path, old.Package(path), new.Package(path)}); t.Old != nil || t.New != nil {
			twins = append(twins, t)
		}
	}
	return twins
}

// newProject has no sides yet. All that it makes goes into scratch, and out holds the results.
func newProject(o Options, scratch *disk.Scratch, out string) (*Project, error) {
	p := &Project{Options: o, builder: &build.Builder{Scratch: scratch, Out: out, Tags: o.Tags, OnlyBuilds: o.Programs}}
	for _, arg := range o.Patterns {
		q, err := queryOf(arg)
		if err != nil {
			return nil, err
		}
		p.queries = append(p.queries, q)
		p.builder.Dirs = human.Union(p.builder.Dirs, q.dir)
	}
	return p, nil
}

// Open makes the sides that the options name. All that it makes goes into scratch, and out holds the results.
func Open(ctx context.Context, o Options, scratch *disk.Scratch, out string) (*Project, error) {
	p, err := newProject(o, scratch, out)
	if err != nil {
		return nil, err
	}
	variants := append([]build.Variant{build.WorkingTree}, o.With...)
	if o.Against != "" {
		rng, err := p.builder.Range(ctx, o.Against)
		if err != nil {
			return nil, err
		}
		p.Range = &rng
		variants = []build.Variant{build.At(rng.New), build.At(&rng.Old)}
	}
	p.Sides, err = p.addSides(ctx, variants...)
	if err == nil && p.Range != nil {
		p.compare(p.Sides[1])
	}
	return p, err
}

// compare sets the new side against an old one.
func (p *Project) compare(old *Side) {
	p.Old = old
	p.Sides = []*Side{old, p.New}
	p.Change = change.Between(change.Tree{Source: old.Source, Listed: old.listed}, change.Tree{Source: p.New.Source, Listed: p.New.listed}, p.Arguments)
}

// addSides takes the very first for the new one.
func (p *Project) addSides(ctx context.Context, variants ...build.Variant) (sides []*Side, err error) {
	sources, err := p.builder.Sources(ctx, variants...)
	for i := 0; i < len(sources) && err == nil; i++ {
		side := &Side{Source: sources[i], packages: map[string]*Package{}}
		p.New = cmp.Or(p.New, side)
		sides = append(sides, side)
		err = p.findPackages(ctx, side)
	}
	return sides, err
}

// findPackages sets each beside its twins.
func (p *Project) findPackages(ctx context.Context, side *Side) (err error) {
	restores := map[string]func() error{}
	for _, path := range p.Paths {
		if p.SameTests && p.New.Package(path) != nil && err == nil {
			restores[path], err = p.lendTests(p.New.Package(path), side)
		}
	}
	if err == nil {
		side.listed, err = list(ctx, side.Source, p.queries, side != p.New)
	}
	if err != nil && side != p.New {
		return fmt.Errorf("cannot list the packages of %s: %w", side.Name, err)
	}
	var wanted []*build.Package
	for _, pkg := range side.listed {
		if p.wants(pkg) {
			wanted = append(wanted, pkg)
		} else if pkg.Error != nil && side == p.New {
			return errors.New(pkg.Error.Err)
		}
	}
	for _, path := range p.Paths {
		if twin := p.twinOf(ctx, path, side, wanted); twin != nil {
			side.packages[path] = p.newPackage(side, twin, path)
			side.packages[path].restore = restores[path]
			wanted = slices.DeleteFunc(wanted, func(pkg *build.Package) bool { return pkg.Dir == twin.Dir })
		}
	}
	for _, pkg := range wanted {
		p.Paths = append(p.Paths, pkg.ImportPath)
		side.packages[pkg.ImportPath] = p.newPackage(side, pkg, pkg.ImportPath)
	}
	for _, pkg := range side.packages {
		err = cmp.Or(err, pkg.unlinkFolders())
	}
	return cmp.Or(ctx.Err(), err)
}

func (p *Project) wants(pkg *build.Package) bool {
	if p.Wants != nil {
		return p.Wants(pkg)
	}
	return len(pkg.GoFiles)+len(pkg.CgoFiles)+len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0
}

// twinOf finds a package on another side: by its import path, or else by the new side's folder,
// as after a module has gained a /v2.
func (p *Project) twinOf(ctx context.Context, path string, side *Side, wanted []*build.Package) *build.Package {
	if i := slices.IndexFunc(wanted, func(pkg *build.Package) bool { return pkg.ImportPath == path }); i >= 0 {
		return wanted[i]
	}
	new := p.New.Package(path)
	if new == nil || p.New.Relative(new.Dir) == "" {
		return nil
	}
	dir := filepath.Join(side.Root(), p.New.Relative(new.Dir))
	at := slices.IndexFunc(side.listed, func(pkg *build.Package) bool { return pkg.Dir == dir && pkg.Error == nil })
	if at < 0 && isFolder(dir) { // the pattern may have been the new import path
		matched, _ := side.List(ctx, dir, ".")
		at = len(side.listed)
		side.listed = append(side.listed, matched...)
	}
	if at < 0 || at >= len(side.listed) || !p.wants(side.listed[at]) {
		return nil
	}
	return side.listed[at]
}

// Warn adds a warning, unless the project has it.
func (p *Project) Warn(format string, args ...any) {
	p.Warnings = human.Union(p.Warnings, fmt.Sprintf(format, args...))
}
