package gotest

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A testCode is the declarations in a package's test files, by name. A method
// goes by its own name alone, which can only make a benchmark seem to use more.
type testCode map[string][]ast.Node

func readTests(pkg *Package) testCode {
	code := testCode{}
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		text, _ := os.ReadFile(filepath.Join(pkg.Dir, name))
		code.parse(string(text))
	}
	return code
}

// parse takes what it can of a file. The compiler will say what is wrong with it.
func (c testCode) parse(text string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	for _, declaration := range file.Decls {
		c.add(declaration)
	}
}

func (c testCode) add(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		c[d.Name.Name] = append(c[d.Name.Name], d)
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				c[s.Name.Name] = append(c[s.Name.Name], s)
			case *ast.ValueSpec:
				for _, name := range s.Names {
					c[name.Name] = append(c[name.Name], s)
				}
			}
		}
	}
}

// functions are the top-level benchmarks, less "Benchmark".
func (c testCode) functions() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		_, isFunction := c[name][0].(*ast.FuncDecl)
		if rest, ok := strings.CutPrefix(name, "Benchmark"); ok && isFunction {
			names = append(names, rest)
		}
	}
	return names
}

// A benchmarkSource is a benchmark's function, and all the test code that it may use.
type benchmarkSource struct {
	// digest does not change with comments or layout.
	digest string
	uses   map[string]bool
}

func (c testCode) sourceOf(function string) benchmarkSource {
	h := sha256.New()
	uses := map[string]bool{"_": true}
	queue := []string{"Benchmark" + function, "TestMain", "init"}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, node := range c[queue[0]] {
			ast.Inspect(node, func(n ast.Node) bool {
				describe(h, n)
				if name, ok := n.(*ast.Ident); ok && !uses[name.Name] {
					uses[name.Name] = true
					queue = append(queue, name.Name)
				}
				return true
			})
		}
	}
	return benchmarkSource{fmt.Sprintf("%x", h.Sum(nil)), uses}
}

// describe writes all of a node but its place and its children.
func describe(w io.Writer, node ast.Node) {
	fmt.Fprintf(w, "%T ", node)
	switch n := node.(type) {
	case *ast.Ident:
		io.WriteString(w, n.Name)
	case *ast.BasicLit:
		io.WriteString(w, n.Value)
	case *ast.BinaryExpr:
		fmt.Fprint(w, n.Op)
	case *ast.UnaryExpr:
		fmt.Fprint(w, n.Op)
	case *ast.AssignStmt:
		fmt.Fprint(w, n.Tok)
	case *ast.IncDecStmt:
		fmt.Fprint(w, n.Tok)
	case *ast.BranchStmt:
		fmt.Fprint(w, n.Tok)
	}
}
