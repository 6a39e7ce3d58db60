package gotest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A Workbench is a copy of a gate's new side, in which parts of the change can be undone.
type Workbench struct {
	project *Project
	side    *Side
	// root refuses a path that leads out of the copy, as a link to the working tree would.
	root *os.Root
	// altered are the files that are not the new side's, and built the programs made since.
	altered []string
	built   map[*Package]*Package
}

// NewWorkbench checks the old revision out once more, and lays the change over it.
func (p *Project) NewWorkbench(ctx context.Context) (*Workbench, error) {
	variant := p.Sides[1].Variant
	variant.Name = "an experiment"
	source, err := p.builder.Source(ctx, variant)
	if err != nil {
		return nil, err
	}
	w := &Workbench{project: p, side: &Side{source}, altered: source.Changes(p.Sides[0].Source)}
	w.root, err = os.OpenRoot(source.Root())
	return w, err
}

// Remove frees its disk.
func (w *Workbench) Remove() {
	w.root.Close()
	w.side.Remove()
}

// Set makes it the new side, but for some files that have other texts, and some that are the old side's.
// All are given from the root.
func (w *Workbench) Set(texts map[string][]byte, old []string) error {
	var errs []error
	for _, pkg := range w.built {
		os.Remove(pkg.program.Path)
	}
	w.built = map[*Package]*Package{}
	for _, file := range w.altered {
		errs = append(errs, w.take(w.project.Sides[0], file))
	}
	w.altered = old
	for _, file := range old {
		errs = append(errs, w.take(w.project.Sides[1], file))
	}
	for file, text := range texts {
		w.altered = append(slices.Clip(w.altered), file)
		errs = append(errs, w.clear(file), w.root.WriteFile(file, text, 0o644))
	}
	return errors.Join(errs...)
}

// clear makes room for a file. One that is there may be a hard link to the user's.
func (w *Workbench) clear(file string) error {
	w.root.RemoveAll(file)
	return w.root.MkdirAll(filepath.Dir(file), 0o755)
}

func (w *Workbench) take(from *Side, file string) error {
	original := filepath.Join(from.Root(), file)
	if info, err := os.Lstat(original); err != nil || info.IsDir() {
		w.root.Remove(file)
		return nil
	}
	err := w.clear(file)
	if err != nil {
		return err
	}
	return disk.Copy(original, filepath.Join(w.side.Root(), file))
}

// Build returns one of the new side's benchmarks as the workbench has it. An error is the compiler's complaint.
func (w *Workbench) Build(ctx context.Context, like *Benchmark) (*Benchmark, error) {
	if w.built[like.Pkg] == nil {
		pkg, err := w.buildPackage(ctx, like)
		if err != nil {
			return nil, err
		}
		w.built[like.Pkg] = pkg
	}
	b := *like
	b.Side = w.side
	b.Pkg = w.built[like.Pkg]
	b.Program = b.Pkg.program
	if like.whole != nil {
		b.whole = &wholeRun{Run: like.whole.Run, launcher: like.whole.launcher}
	}
	return &b, nil
}

func (w *Workbench) buildPackage(ctx context.Context, like *Benchmark) (*Package, error) {
	matched, err := w.side.List(ctx, filepath.Join(w.side.Root(), like.Side.Relative(like.Pkg.Dir)), ".")
	if err != nil || len(matched) == 0 {
		return nil, cmp.Or(err, errors.New("the package is gone"))
	}
	pkg := &Package{Package: w.project.raced(matched[0]), Twin: like.Pkg.Twin, size: like.Pkg.size}
	err = w.side.Furnish(w.side.ReachOf(pkg.Package, w.project.Arguments))
	if err == nil {
		pkg.program, err = w.project.build(ctx, w.side, pkg.Package, build.Extra{})
	}
	return pkg, err
}

// Size is that of a program's binary, as go build makes it.
func (b *Benchmark) Size(ctx context.Context) (int64, error) {
	err := b.Pkg.weigh(ctx, b.Side)
	return b.Pkg.size, err
}
