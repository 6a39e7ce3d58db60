package extras

import (
	"cmp"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// For has ways to make some types: a helper in memory if there is one, or else the makers of the type's own package
// and of this module, and for an interface a stub. The seeds are given what the makers' tests pass them.
// The tests in the new side's folder choose among many makers, for both sides.
func (f Finder) For(newDir string, api *prog.API, lacking []*prog.Type, seeds *prog.Seeds) (found []host.Extra) {
	var others []host.Extra
	used := selected(read(newDir, true, ""))
	for _, t := range lacking {
		own := t.On(f.Side)
		if helper, ok := inMemory[own.Path+"."+own.Name]; ok {
			others = append(others, helper.extra())
			continue
		}
		before := len(found)
		for importPath, dir := range f.placesOf(own) {
			makers := makersIn(importPath, dir, own.Path, own.Name, used)
			found = append(found, makers...)
			if f.Side == prog.New {
				addSeeds(seeds, dir, makers)
			}
		}
		if len(found) > before && slices.Contains(own.Methods, "Read") { // a stub gives no data, and may never end
			continue
		}
		printer := prog.Printer{API: api, Side: f.Side}
		if name, declaration := printer.Stub(t); name != "" {
			stub := host.Extra{Value: "(*" + name + ")(nil)", Declarations: declaration, Imports: printer.Imports}
			stub.Role = worker.New
			others = append(others, stub)
		}
	}
	return append(sorted(found), others...)
}

// placesOf has the folder of each package that may make a type. One that is internal makes nothing for a public one,
// since no caller could have that.
func (f Finder) placesOf(t *worker.Type) map[string]string {
	places := map[string]string{}
	isInternal := func(importPath string) bool { return slices.Contains(strings.Split(importPath, "/"), "internal") }
	add := func(importPath, dir string) {
		if importPath != f.Package.ImportPath && !actsOutside.MatchString(importPath) && (!isInternal(importPath) || t.Own && isInternal(f.Package.ImportPath)) {
			places[importPath] = dir
		}
	}
	if !t.Own {
		add(t.Path, f.Folders[t.Path])
		return places
	}
	root := f.Package.Root()
	for _, dir := range foldersOf(root) {
		add(f.Package.ModulePath()+filepath.ToSlash(strings.TrimPrefix(dir, root)), dir)
	}
	return places
}

// The wall would stop a maker that reaches out of its process. It is not even offered: by its package, its name, or what it calls.
var (
	actsOutside = lazy.Compile(`^(os|syscall|plugin|runtime|testing|database/sql|log/syslog|net/(http|rpc|smtp)|golang.org/x/sys)(/|$)`)
	outsideName = lazy.Compile(`Dial|Listen|Open|Creat|Lookup|Load|Resolve|File|Dir|Glob|Connect|Serve|Interface|Exec|Command|Remove|Now|Generate|Rand|Time[rd]|Tick|Notify|Pipe`)
	outsideCall = lazy.Compile(`\b(os|exec|syscall|unix|ioutil)\.[A-Z]\w*\(|\b(Dial|Listen)\w*\(`)
)

const mostMakers = 12 // of one type in one package

// makersIn are the functions and variables of a package that give a type, and those that give the package's types which these take.
// Of each type it takes the first few, and all that are used.
func makersIn(importPath, dir, typePath, typeName string, used map[string]bool) (makers []host.Extra) {
	wanted := [][2]string{{typePath, typeName}}
	for i := 0; i < len(wanted) && i < 4; i++ {
		unused := 0
		takes := func(name string) bool {
			if !used[name] {
				unused++
			}
			return used[name] || unused <= mostMakers
		}
		for _, file := range read(dir, false, wanted[i][1]) {
			typeOf := func(e ast.Expr) [2]string {
				from, name := named(file.File, e)
				return [2]string{cmp.Or(from, importPath), name}
			}
			for name, t := range variablesOf(file) {
				if typeOf(t) == wanted[i] && used[name] {
					makers = append(makers, extra(worker.Variable, importPath, file.Name.Name, name, "&%s"))
				}
			}
			for _, d := range file.Decls {
				f, ok := d.(*ast.FuncDecl)
				if !ok || !isMaker(file, f) || typeOf(f.Type.Results.List[0].Type) != wanted[i] || !takes(f.Name.Name) {
					continue
				}
				makers = append(makers, extra(worker.Maker, importPath, file.Name.Name, f.Name.Name, "%s"))
				for _, parameter := range f.Type.Params.List {
					if t := typeOf(parameter.Type); t[0] == importPath && token.IsExported(t[1]) && !slices.Contains(wanted, t) {
						wanted = append(wanted, t)
					}
				}
			}
		}
	}
	return makers
}

// variablesOf has the type of each exported variable that states one, or that starts as a literal.
func variablesOf(file *syntax.File) map[string]ast.Expr {
	types := map[string]ast.Expr{}
	for name, object := range file.Scope.Objects {
		spec, _ := object.Decl.(*ast.ValueSpec)
		if object.Kind != ast.Var || spec == nil || !token.IsExported(name) {
			continue
		}
		types[name] = spec.Type
		if len(spec.Values) == 1 && spec.Type == nil {
			if literal, ok := spec.Values[0].(*ast.CompositeLit); ok {
				types[name] = literal.Type
			}
		}
	}
	return types
}

// selected has each name that some files put after a dot.
func selected(files []*syntax.File) map[string]bool {
	names := map[string]bool{}
	for _, file := range files {
		for n := range ast.Preorder(file.File) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				names[selector.Sel.Name] = true
			}
		}
	}
	return names
}

func isMaker(file *syntax.File, f *ast.FuncDecl) bool {
	return f.Recv == nil && f.Name.IsExported() && f.Type.TypeParams == nil && f.Type.Results.NumFields() > 0 &&
		!outsideName.MatchString(f.Name.Name) && !outsideCall.MatchString(file.Between(f.Pos(), f.End()))
}

// addSeeds takes the tests of a parser for those of its Must form too.
func addSeeds(seeds *prog.Seeds, dir string, makers []host.Extra) {
	for _, maker := range makers {
		if maker.Role != worker.Maker {
			continue
		}
		name := strings.TrimPrefix(maker.Name, "Must") + "("
		for _, file := range read(dir, true, name) {
			for _, d := range file.Decls {
				if strings.Contains(file.Between(d.Pos(), d.End()), name) {
					seeds.AddForMaker(maker.Name, d)
				}
			}
		}
	}
}
