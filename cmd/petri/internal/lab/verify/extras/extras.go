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
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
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

// foldersOf are those in which a module may have packages, the root first.
func foldersOf(root string) (dirs []string) {
	filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		_, notAModule := os.Stat(filepath.Join(dir, "go.mod"))
		if name := entry.Name(); dir != root && (notAModule == nil || name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_') {
			return fs.SkipDir
		}
		dirs = append(dirs, dir)
		return nil
	})
	return dirs
}

// Users are the other folders of a package's module that import it.
func Users(s host.Subject) iter.Seq[string] {
	quoted := strconv.Quote(s.Package.ImportPath)
	return func(yield func(string) bool) {
		for _, dir := range foldersOf(s.Package.Root()) {
			if dir != s.Package.Dir && read(dir, false, quoted) != nil && !yield(dir) {
				return
			}
		}
	}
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
