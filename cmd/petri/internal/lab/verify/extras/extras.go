// Package extras finds what a worker needs from outside its package: the errors that its imports export, the types
// that it takes out of an empty interface, and ways to make the values for which it has no maker itself.
//
// It reads source and no types, so it may offer what does not compile. The worker's build drops that.
package extras

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/build"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Finder looks around one side's package. Folders has that of each package that it imports, at any depth.
type Finder struct {
	host.Subject
	Side    int
	Folders map[string]string
}

// read parses the files of a folder that mention something: its tests, or else the others.
func read(dir string, tests bool, mentions ...string) (files []*syntax.File) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") != tests {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, name))
		if !slices.ContainsFunc(mentions, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			continue
		}
		built, _ := build.Default.MatchFile(dir, name)
		if file, err := syntax.Parse(name, text); err == nil && built && file.Name.Name != "main" {
			files = append(files, file)
		}
	}
	return files
}

// extra names something of a package. The format has its place in Go code.
func extra(role worker.Role, importPath, packageName, name, format string) host.Extra {
	return host.Extra{
		Func:  worker.Func{Role: role, Name: name, Package: packageName, Import: []string{importPath}},
		Value: strings.Replace(format, "%s", "other."+name, 1), Imports: map[string]string{importPath: "other"},
	}
}

var errorName = lazy.Compile(`^(Err[A-Z]\w*|EOF|Canceled|DeadlineExceeded|Skip(Dir|All))$`)

// Errors are the variables that the package's imports export, and that are named as errors are.
func (f Finder) Errors() (found []host.Extra) {
	for _, imported := range f.Package.Imports {
		for _, file := range read(f.Folders[imported], false, "errors.New(", "Errorf(", "= errors.", "= fs.Err", "= errNotExist") {
			for name, object := range file.Scope.Objects {
				if object.Kind == ast.Var && errorName.MatchString(name) {
					found = append(found, extra(worker.Variable, imported, file.Name.Name, name, "&%s"))
				}
			}
		}
	}
	return sorted(found)
}

func sorted(all []host.Extra) []host.Extra {
	compare := func(a, b host.Extra) int {
		return cmp.Or(slices.Compare(a.Import, b.Import), cmp.Compare(a.Value, b.Value))
	}
	slices.SortFunc(all, compare)
	return slices.CompactFunc(all, func(a, b host.Extra) bool { return compare(a, b) == 0 })
}

// importOf is the path that a name stands for in a file, or "".
func importOf(file *ast.File, name string) string {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil && spec.Name.Name == name || spec.Name == nil && path.Base(majorVersion.ReplaceAllString(imported, "")) == name {
			return imported
		}
	}
	return ""
}

var majorVersion = lazy.Compile(`[./]v\d+$`)

// named is the package and the name of a type, behind any pointer. The package is "" for one of the file's own.
func named(file *ast.File, e ast.Expr) (importPath, name string) {
	switch e := e.(type) {
	case *ast.StarExpr:
		return named(file, e.X)
	case *ast.Ident:
		return "", e.Name
	case *ast.SelectorExpr:
		if qualifier, ok := e.X.(*ast.Ident); ok {
			return importOf(file, qualifier.Name), e.Sel.Name
		}
	}
	return "", ""
}

// Switched are the types of other packages that some files have a case for.
func Switched(files []*ast.File) (found []host.Extra) {
	for _, file := range files {
		for n := range ast.Preorder(file) {
			choice, _ := n.(*ast.TypeSwitchStmt)
			for i := 0; choice != nil && i < len(choice.Body.List); i++ {
				for _, e := range choice.Body.List[i].(*ast.CaseClause).List {
					format := "(*%s)(nil)"
					if _, isPointer := e.(*ast.StarExpr); isPointer {
						format = "(**%s)(nil)"
					}
					if imported, name := named(file, e); imported != "" && imported != "C" && !actsOutside.MatchString(imported) {
						found = append(found, extra(worker.Identity, imported, "other", name, format))
					}
				}
			}
		}
	}
	return sorted(found)
}

// For has ways to make some types: a helper in memory if there is one, or else the makers of the type's own package
// and of this module, and for an interface a stub. The seeds are given what the makers' tests pass them.
func (f Finder) For(api *prog.API, lacking []*prog.Type, seeds *prog.Seeds) (found []host.Extra) {
	var others []host.Extra
	for _, t := range lacking {
		own := t.On(f.Side)
		if helper, ok := inMemory[own.Path+"."+own.Name]; ok {
			others = append(others, helper.extra())
			continue
		}
		printer := prog.Printer{API: api, Side: f.Side}
		if name, declaration := printer.Stub(t); name != "" {
			stub := host.Extra{Value: "(*" + name + ")(nil)", Declarations: declaration, Imports: printer.Imports}
			stub.Role = worker.New
			others = append(others, stub)
		}
		for importPath, dir := range f.placesOf(own) {
			makers := makersIn(importPath, dir, own.Path, own.Name)
			found = append(found, makers...)
			if f.Side == prog.New {
				addSeeds(seeds, dir, makers)
			}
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
	filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		_, notAModule := os.Stat(filepath.Join(dir, "go.mod"))
		if name := entry.Name(); dir != root && (notAModule == nil || name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_') {
			return fs.SkipDir
		}
		add(f.Package.ModulePath()+filepath.ToSlash(strings.TrimPrefix(dir, root)), dir)
		return nil
	})
	return places
}

// The wall would stop a maker that reaches out of its process. It is not even offered: by its package, its name, or what it calls.
var (
	actsOutside = lazy.Compile(`^(os|syscall|plugin|runtime|testing|database/sql|log/syslog|net/(http|rpc|smtp)|golang.org/x/sys)(/|$)`)
	outsideName = lazy.Compile(`Dial|Listen|Open|Creat|Lookup|Load|Resolve|File|Dir|Glob|Connect|Serve|Interface|Exec|Command|Remove|Now|Generate|Rand|Time[rd]|Tick|Notify|Pipe`)
	outsideCall = lazy.Compile(`\b(os|exec|syscall|unix|ioutil)\.[A-Z]\w*\(|\b(Dial|Listen)\w*\(`)
)

const mostMakers = 12 // of one type in one package

// makersIn are the functions of a package that give a type, and those that give the package's types which these take.
func makersIn(importPath, dir, typePath, typeName string) (makers []host.Extra) {
	wanted := [][2]string{{typePath, typeName}}
	for i := 0; i < len(wanted) && i < 4; i++ {
		before := len(makers)
		for _, file := range read(dir, false, wanted[i][1]) {
			typeOf := func(field *ast.Field) [2]string {
				from, name := named(file.File, field.Type)
				return [2]string{cmp.Or(from, importPath), name}
			}
			for _, d := range file.Decls {
				f, ok := d.(*ast.FuncDecl)
				if !ok || !isMaker(file, f) || typeOf(f.Type.Results.List[0]) != wanted[i] || len(makers)-before == mostMakers {
					continue
				}
				makers = append(makers, extra(worker.Maker, importPath, file.Name.Name, f.Name.Name, "%s"))
				for _, parameter := range f.Type.Params.List {
					if t := typeOf(parameter); t[0] == importPath && token.IsExported(t[1]) && !slices.Contains(wanted, t) {
						wanted = append(wanted, t)
					}
				}
			}
		}
	}
	return makers
}

func isMaker(file *syntax.File, f *ast.FuncDecl) bool {
	return f.Recv == nil && f.Name.IsExported() && f.Type.TypeParams == nil && f.Type.Results.NumFields() > 0 &&
		!outsideName.MatchString(f.Name.Name) && !outsideCall.MatchString(file.Between(f.Pos(), f.End()))
}

// addSeeds takes the tests of a parser for those of its Must form too.
func addSeeds(seeds *prog.Seeds, dir string, makers []host.Extra) {
	for _, maker := range makers {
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
