package project

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
)

// A Package is one on one side.
type Package struct {
	*build.Package
	Side *Side
	// Twin is the import path by which results know it. A module may have been renamed.
	Twin string
	// Program is set once it has been built.
	Program *build.Program
	Overlay Overlay
	// RunsIn is the folder of its tests, if that is not its own.
	RunsIn string

	options Options
	// restore gives it back its own tests, if it has been given another side's.
	restore func() error
	// counters, by whether they are deep, and plain are built when they are first needed.
	counters map[bool]*build.Program
	plain    string
}

func (p *Project) newPackage(side *Side, listed *build.Package, twin string) *Package {
	if p.Programs {
		listed = listed.WithoutTests()
	}
	return &Package{Package: listed, Side: side, Twin: twin, options: p.Options, counters: map[bool]*build.Program{}}
}

// Reach is what the package's binary could read.
func (pkg *Package) Reach() *change.Reach {
	return change.ReachOf(pkg.Side.Source, pkg.Package, pkg.options.Arguments)
}

// unlinkFolders gives the side a copy of each linked folder that the package may enter. A program is not run there.
func (pkg *Package) unlinkFolders() error {
	if pkg.options.Programs {
		return nil
	}
	for _, original := range pkg.Side.Linked() {
		if !pkg.Reach().Enters(pkg.Side.Path(original)) {
			continue
		}
		err := pkg.Side.Unlink(original)
		if err != nil {
			return err
		}
	}
	return nil
}

// Build gives a package its Program on every side that has it.
func (p *Project) Build(ctx context.Context, path string) error {
	errs := make([]error, len(p.Sides))
	var builds errgroup.Group
	builds.SetLimit(2) // go uses all cores for most of a build
	for i, side := range p.Sides {
		if pkg := side.Package(path); pkg != nil && pkg.Program == nil {
			builds.Go(func() error {
				errs[i] = pkg.build(ctx)
				return nil
			})
		}
	}
	builds.Wait()
	if new := slices.Index(p.Sides, p.New); errs[new] != nil { // its complaint is the one that the user can mend
		return cannotBuild(path, p.New, errs[new])
	}
	for i, err := range errs {
		if pkg := p.Sides[i].Package(path); err != nil && pkg.HasNewTests() && ctx.Err() == nil {
			err = p.buildOwnTests(ctx, pkg, err)
		}
		if err != nil {
			return cannotBuild(path, p.Sides[i], err)
		}
	}
	return nil
}

func cannotBuild(path string, side *Side, cause error) error {
	return fmt.Errorf("cannot build %s in %s:\n%w", path, side.Name, cause)
}

// Build is that of the project, for this side alone.
func (pkg *Package) Build(ctx context.Context) error {
	if err := pkg.build(ctx); err != nil {
		return cannotBuild(pkg.Twin, pkg.Side, err)
	}
	return nil
}

func (pkg *Package) build(ctx context.Context) error {
	compile := pkg.Side.Tests
	if pkg.options.Programs {
		compile = pkg.Side.Main
	}
	program, err := compile(ctx, pkg.Package, pkg.extra())
	if err == nil {
		pkg.Program = program
	}
	return err
}

// Counting returns a binary that counts statements, in the libraries too if deep is set. It is built once.
func (pkg *Package) Counting(ctx context.Context, deep bool) (*build.Program, error) {
	deep = deep || pkg.counters[true] != nil
	if pkg.counters[deep] == nil {
		program, err := pkg.Side.Counting(ctx, pkg.Package, pkg.extra(), deep)
		if err != nil {
			return nil, fmt.Errorf("cannot build %s in %s to count its statements:\n%w", pkg.Twin, pkg.Side.Name, err)
		}
		pkg.counters[deep] = program
	}
	return pkg.counters[deep], nil
}

// Plain returns the binary of a program that a user would get, and its size. Those that are timed lack the debugger's tables.
func (pkg *Package) Plain(ctx context.Context) (path string, size int64, err error) {
	if pkg.plain == "" {
		pkg.plain, err = pkg.Side.Plainly(ctx, pkg.Package)
	}
	if err != nil {
		return "", 0, cannotBuild(pkg.Twin, pkg.Side, err)
	}
	info, err := os.Stat(pkg.plain)
	if err != nil {
		return "", 0, err
	}
	return pkg.plain, info.Size(), nil
}

// Statements are those of a count that lie in the repository.
func (pkg *Package) Statements(side change.Side, c count.Count) (own []change.Statement) {
	folders := pkg.Folders()
	folders["main"] = pkg.Dir // which is all that the compiler calls a program
	for site := range c.Times {
		if file := pkg.Side.Relative(filepath.Join(folders[site.Package], site.File)); file != "" {
			own = append(own, change.Statement{Side: side, File: file, Position: site.Position})
		}
	}
	return own
}

// Testdata is the package's folder of that name, from the root.
func (pkg *Package) Testdata() string { return path.Join(pkg.Side.Relative(pkg.Dir), "testdata") }
