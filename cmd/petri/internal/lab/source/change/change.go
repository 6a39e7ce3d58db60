// Package change works out what differs between two sides, once, for every command.
//
// Go code is compared declaration by declaration, wherever in its package each stands. So a comment
// is no change, and neither is code that has only moved, unless an import then means another package
// or things are initialized in another order.
//
//	code, compare   the declarations of a side, and which of them differ
//	parts, files    what of that needs evidence, and which statements would give it
//	account         what has been checked so far
//	edit, reach     whether the change can reach one package, or one function of it
//	patch, hunks    undoing it, a few lines at a time; together finds what else has to go
package change

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A Side is the old or the new one.
type Side uint8

// The sides.
const (
	Old Side = iota
	New
)

// A Tree is one side's files, and the packages that were asked for there.
type Tree struct {
	*build.Source
	Listed []*build.Package
}

// A Change is how two trees differ. It is not safe for concurrent use.
type Change struct {
	// Files differ. Like every name here, they are given from the root, with slashes.
	Files []string

	old, new *tree
	// arguments are those of the test binaries, and may name files.
	arguments []string
	parts     func() []*Part
	diffs     map[string]*linediff.Map
}

// Between compares two trees. It has to be called before any code has run in them.
func Between(old, new Tree, arguments []string) *Change {
	c := &Change{Files: new.Changes(old.Source), old: newTree(old), new: newTree(new), arguments: arguments, diffs: map[string]*linediff.Map{}}
	c.parts = sync.OnceValue(c.findParts)
	return c
}

func (c *Change) tree(side Side) *tree {
	if side == Old {
		return c.old
	}
	return c.new
}

// Lines follows a file from the old side to the new.
func (c *Change) Lines(file string) *linediff.Map {
	if c.diffs[file] == nil {
		c.diffs[file] = linediff.Match(linediff.Split(c.old.read(file)), linediff.Split(c.new.read(file)))
	}
	return c.diffs[file]
}

// Under reports whether a file differs in a folder, or below it.
func (c *Change) Under(folder string) bool {
	return slices.ContainsFunc(c.Files, func(file string) bool { return strings.HasPrefix(file, folder+"/") })
}

// A tree is a Tree with what has been read of it.
type tree struct {
	Tree
	files map[string]*file
	// packages are all that the listed ones are made of, but for the standard library, by import path.
	packages map[string]*build.Package
	// names are those of the standard packages too.
	names map[string]string
	// compiled has the files that are built into any of those, by their folder.
	compiled map[string][]string
}

func newTree(t Tree) *tree {
	own := &tree{Tree: t, files: map[string]*file{}, packages: map[string]*build.Package{}, names: map[string]string{}, compiled: map[string][]string{}}
	for _, pkg := range t.Listed {
		maps.Copy(own.names, pkg.Names())
		for _, part := range pkg.Parts {
			if own.packages[part.PlainPath()] == nil {
				own.packages[part.PlainPath()] = part
			}
		}
	}
	for _, pkg := range own.packages {
		if folder := own.nameOf(pkg.Dir); own.isOwn(pkg) {
			own.compiled[folder] = human.Union(own.compiled[folder], own.filesOf(pkg)...)
		}
	}
	return own
}

// nameOf is a path from the root or, for one outside, its original.
func (t *tree) nameOf(path string) string {
	return cmp.Or(t.Relative(path), filepath.ToSlash(t.Original(path)))
}

// isOwn holds for a package that can be edited, and is not a vendored library.
func (t *tree) isOwn(pkg *build.Package) bool {
	return pkg.Editable() && !isVendored(t.Relative(pkg.Dir))
}

func isVendored(name string) bool { return strings.Contains("/"+name+"/", "/vendor/") }

func (t *tree) filesOf(pkg *build.Package) (names []string) {
	for _, path := range pkg.Files() {
		names = append(names, t.nameOf(path))
	}
	return names
}

// read gives nil for a file that the side lacks.
func (t *tree) read(name string) []byte {
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.Root(), name)
	}
	text, _ := t.ReadFile(name)
	return text
}

// parse leaves out the files that are not Go, or not there.
func (t *tree) parse(names ...string) (files []*file) {
	for _, name := range names {
		if _, known := t.files[name]; !known && path.Ext(name) == ".go" {
			t.files[name] = newFile(name, t.read(name), t.resolve)
		}
		if f := t.files[name]; f != nil {
			files = append(files, f)
		}
	}
	return files
}

// resolve knows the user's own packages by their folders, so that a module can be renamed.
func (t *tree) resolve(importPath string) (pkg, name string) {
	pkg, name = guess(importPath)
	if known := t.packages[importPath]; known != nil && t.isOwn(known) {
		pkg = t.nameOf(known.Dir)
	}
	return pkg, cmp.Or(t.names[importPath], name)
}

var majorVersion = lazy.Compile(`[./]v\d+$`)

// guess is resolve for a package of which nothing is known. Its quotes tell it from a folder.
func guess(importPath string) (pkg, name string) {
	return strconv.Quote(importPath), path.Base(majorVersion.ReplaceAllString(importPath, ""))
}
