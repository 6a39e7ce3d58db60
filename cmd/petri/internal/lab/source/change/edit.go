package change

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
)

// Runs alone are dear, so a row that runs no changed code is spared most of them. As in
// reach.go, the burden of proof is on that claim. It is made by names alone:
//
//	a function or a method that differs      touches the code that leads to its name
//	a constant, variable or type that does   touches all code, as do a dependency, data, and what cannot be parsed
//	a new or a removed one                   touches only what names it, unless its value comes
//	                                         of code that could change anything else

// An Edit is the change as one binary meets it: a package's tests or, without those, the package.
type Edit struct {
	// Identical is set if the two sides are proved to be the same code, and to read the same data.
	Identical bool

	folders  []string
	old, new code
	differs  map[symbol]bool
	// everything is set if all code is touched. roots run in every process.
	everything bool
	roots      []symbol
}

// Reaches reports whether a package may behave differently on the two sides. Even a comment
// counts, since it moves the lines that a stack trace gives.
func (c *Change) Reaches(old, new *build.Package) bool {
	return c.old.Fingerprint(old) != c.new.Fingerprint(new) || c.anyFile(old, new, (*Reach).Reaches)
}

func (c *Change) anyFile(old, new *build.Package, holds func(*Reach, string) bool) bool {
	reaches := []*Reach{ReachOf(c.old.Source, old, c.arguments), ReachOf(c.new.Source, new, c.arguments)}
	return slices.ContainsFunc(c.Files, func(file string) bool { return holds(reaches[0], file) || holds(reaches[1], file) })
}

// EditOf compares a package's code on the two sides.
func (c *Change) EditOf(old, new *build.Package) *Edit {
	oldFiles, newFiles := c.old.sourcesOf(old), c.new.sourcesOf(new)
	e := editBetween(oldFiles, newFiles)
	e.folders = []string{c.old.nameOf(old.Dir), c.new.nameOf(new.Dir)}
	otherwise := c.old.Surroundings(old) != c.new.Surroundings(new)
	isRead := func(r *Reach, file string) bool {
		return isVendored(file) && r.Compiles(file) || r.ReachesAsData(file) && readersOf(file, slices.Concat(oldFiles, newFiles)) != nil
	}
	e.Identical = !otherwise && sameTokens(oldFiles, newFiles) && !c.anyFile(old, new, isRead)
	e.everything = e.everything || otherwise || c.anyFile(old, new, (*Reach).ReachesAsData)
	e.everything = e.everything || len(e.differs) > 0 && c.new.isCalledByALibrary(new)
	return e
}

// sourcesOf has the user's own Go files in a package's binary. Those of each package are in the compiler's order.
func (t *tree) sourcesOf(pkg *build.Package) []*file {
	var names []string
	for _, part := range slices.Backward(pkg.Parts) { // the form that has the tests comes last
		if t.isOwn(part) {
			names = human.Union(names, t.filesOf(part)...)
		}
	}
	return t.parse(names...)
}

// isCalledByALibrary reports whether code that is not read here imports some that is.
func (t *tree) isCalledByALibrary(pkg *build.Package) bool {
	isOwn := func(importPath string) bool { return t.packages[importPath] != nil && t.isOwn(t.packages[importPath]) }
	return slices.ContainsFunc(pkg.Parts, func(part *build.Package) bool { return !t.isOwn(part) && slices.ContainsFunc(part.Imports, isOwn) })
}

func editBetween(oldFiles, newFiles []*file) *Edit {
	e := &Edit{old: codeOf(oldFiles), new: codeOf(newFiles), differs: map[symbol]bool{}}
	old := declarationsOf(oldFiles)
	pairs := pairUp(old, declarationsOf(newFiles))
	for _, p := range pairs {
		d := p.latest()
		if d.initializes() && !p.differs() || d.title == "init" || d.title == "TestMain" || d.symbol.name == "_" {
			e.roots = append(e.roots, d.symbol)
		}
		if !p.differs() {
			continue
		}
		e.differs[d.symbol] = true
		switch {
		case p.old != nil && p.new != nil:
			e.everything = e.everything || d.kind != token.FUNC || p.old.kind != token.FUNC
		case d.kind == token.VAR && p.new != nil:
			e.everything = e.everything || !isInert(d, e.new, e.old)
		case d.kind == token.VAR:
			e.everything = e.everything || !isInert(d, e.old, e.new)
		}
	}
	// Names say nothing of a file that has none, nor of one that another package is linked to.
	isObscure := func(f *file) bool { return f.unparsed != nil || bytes.Contains(f.text, []byte("//go:linkname")) }
	obscure := slices.ContainsFunc(slices.Concat(oldFiles, newFiles), isObscure)
	e.everything = e.everything || reordered(old, pairs) != nil || obscure && !sameTokens(oldFiles, newFiles)
	return e
}

// isInert reports whether a variable that the other side lacks gets its value without
// any other package, any variable of that side, or any memory to speak of.
func isInert(variable *declaration, own, other code) bool {
	for s := range own.closure(mayUse, variable.symbol) {
		shared := slices.ContainsFunc(other[s], func(d *declaration) bool { return d.kind == token.VAR })
		allocates := s.name == "make" || s.name == "new" || s.name == "append"
		if s.pkg != variable.symbol.pkg || shared || allocates || slices.ContainsFunc(own[s], has[*ast.GoStmt]) {
			return false
		}
	}
	return true
}

// Touches reports whether a function or a type of the package, or of its tests, may run or use anything that differs.
func (e *Edit) Touches(name string) bool {
	if e.everything {
		return true
	}
	roots := slices.Clone(e.roots)
	for _, folder := range e.folders {
		roots = append(roots, symbol{folder, name}, symbol{folder + externalTests, name})
	}
	for _, side := range []code{e.old, e.new} {
		for s := range side.closure(mayUse, roots...) {
			if e.differs[s] {
				return true
			}
		}
	}
	return false
}
