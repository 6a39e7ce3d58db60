package project

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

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
	// laid is the copy before any code ran in it.
	laid disk.Snapshot
}

// NewWorkbench checks the old revision out once more, and lays the change over it.
func (p *Project) NewWorkbench(ctx context.Context) (*Workbench, error) {
	variant := p.Old.Variant
	variant.Name = "an experiment"
	sources, err := p.builder.Sources(ctx, variant)
	if err != nil {
		return nil, err
	}
	w := &Workbench{project: p, side: &Side{Source: sources[0]}, altered: sources[0].Changes(p.New.Source)}
	w.root, err = os.OpenRoot(w.side.Root())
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
		os.Remove(pkg.Program.Path)
	}
	w.built = map[*Package]*Package{}
	if w.laid != nil { // half a change may have ruined a file
		for _, path := range w.laid.Written(w.side.Snap()) {
			w.altered = append(w.altered, w.side.Relative(path))
		}
	}
	for _, file := range w.altered {
		errs = append(errs, w.take(w.project.New, file))
	}
	w.altered = slices.Clone(old)
	for _, file := range old {
		errs = append(errs, w.take(w.project.Old, file))
	}
	for file, text := range texts {
		w.altered = append(w.altered, file)
		errs = append(errs, w.clear(file), w.root.WriteFile(file, text, 0o644))
	}
	w.laid = w.side.Snap()
	return errors.Join(errs...)
}

// clear makes room for a file. One that is there may be a link to the user's.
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

// Build returns one of the new side's packages as the workbench has it. An error is the compiler's complaint.
func (w *Workbench) Build(ctx context.Context, like *Package) (*Package, error) {
	if w.built[like] != nil {
		return w.built[like], nil
	}
	matched, err := w.side.List(ctx, filepath.Join(w.side.Root(), like.Side.Relative(like.Dir)), ".")
	if err != nil || len(matched) == 0 {
		return nil, cmp.Or(err, errors.New("the package is gone"))
	}
	pkg := w.project.newPackage(w.side, matched[0], like.Twin)
	pkg.Overlay = like.Overlay
	err = cmp.Or(pkg.unlinkFolders(), pkg.build(ctx))
	if err != nil {
		return nil, err
	}
	w.built[like] = pkg
	return pkg, nil
}
