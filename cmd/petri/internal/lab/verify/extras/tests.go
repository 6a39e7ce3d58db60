package extras

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A user can help with no new language: an exported function of a _test.go file is a maker of what it returns.
// The new side's serve both sides. Only they and what they use are compiled, since the rest of
// the tests may have an init or a TestMain that needs what the wall forbids.

var isTestName = lazy.Compile(`^(Test|Benchmark|Example|Fuzz)`)

// FromTests has the makers of some types among the tests of the new side's package, and their code.
func (f Finder) FromTests(new host.Subject, lacking []*prog.Type) (makers []host.Extra, code host.Borrowed) {
	for _, external := range []bool{false, true} {
		var files []*syntax.File
		for _, file := range read(new.Package.Dir, true, "") {
			if (file.Name.Name != new.Package.Name) == external {
				files = append(files, file)
			}
		}
		var names []string
		for _, file := range files {
			for _, d := range file.Decls {
				function, ok := d.(*ast.FuncDecl)
				if !ok || !isMaker(file, function) || isTestName.MatchString(function.Name.Name) {
					continue
				}
				from, name := named(file.File, function.Type.Results.List[0].Type)
				gives := func(t *prog.Type) bool {
					return t.Name == name && (t.Path == from || from == "" && t.Path == new.Package.ImportPath)
				}
				if slices.ContainsFunc(lacking, gives) {
					names = append(names, function.Name.Name)
					makers = append(makers, f.testMaker(function.Name.Name, external))
				}
			}
		}
		if names != nil && external {
			code.External = excerpt(files, names)
		} else if names != nil {
			code.Internal = excerpt(files, names)
		}
	}
	return makers, code
}

// testMaker is called as a test outside the package would: by its bare name if it stands there too.
func (f Finder) testMaker(name string, external bool) host.Extra {
	e := extra(worker.Maker, f.Package.ImportPath, f.Package.Name, name, "%s")
	if external {
		e.Package, e.Value, e.Imports = "", name, nil
	}
	return e
}

// excerpt has some declarations, all that they name among the files, and the imports of those. It lacks only its package clause.
func excerpt(files []*syntax.File, names []string) string {
	wanted, taken, imports := map[string]bool{}, map[ast.Decl]bool{}, map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	var text strings.Builder
	for before := -1; before < len(taken); {
		before = len(taken)
		for _, file := range files {
			for _, d := range file.Decls {
				if taken[d] || !slices.ContainsFunc(declaredBy(d), func(name string) bool { return wanted[name] }) {
					continue
				}
				taken[d] = true
				text.WriteString(file.Between(d.Pos(), d.End()) + "\n\n")
				for n := range ast.Preorder(d) {
					if name, ok := n.(*ast.Ident); ok && name.Name != "_" && name.Name != "init" {
						wanted[name.Name] = true
					} else if selector, ok := n.(*ast.SelectorExpr); ok {
						if imported, _ := named(file.File, selector); imported != "" {
							imports[fmt.Sprintf("import %s %q\n", selector.X, imported)] = true
						}
					}
				}
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(imports)), "") + text.String()
}

// declaredBy takes a method for a part of its type.
func declaredBy(d ast.Decl) (names []string) {
	if f, ok := d.(*ast.FuncDecl); ok {
		return strings.Split(syntax.NameOf(f), ".")[:1]
	}
	for _, spec := range d.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}
