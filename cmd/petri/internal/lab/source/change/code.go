package change

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// A symbol is a name at the top level of a package, which goes by its folder or else its quoted import path.
// A method goes by its receiver's type, since whoever has a value may call it. The name "" is the package as a whole.
type symbol struct{ pkg, name string }

// A file is one of Go. It has no syntax and no declarations if it cannot be parsed.
type file struct {
	*syntax.File
	name, pkg string
	text      []byte
	unparsed  error
	// imports are packages by the names that they have here, and dotted are those that need none.
	imports      map[string]string
	dotted       []string
	declarations []*declaration
}

// A declaration is of one name. An import is one only if it does something that no use of it shows.
type declaration struct {
	*file
	symbol
	// title is as Parse or Decimal.Add.
	title string
	kind  token.Token
	node  ast.Node
	// start takes in the comments above it.
	start token.Pos
	// meaning does not change with comments or layout, and does with the package that a name stands for.
	meaning string
	// repeats is the constant whose value this one takes, if it has none of its own.
	repeats *ast.ValueSpec
	// value is set if it shares its line with others, as in var a, b = 1, 2.
	value ast.Expr
	// named is what mayUse has found.
	named []symbol
}

// newFile is nil for a nil text.
func newFile(name string, text []byte, resolve func(importPath string) (pkg, name string)) *file {
	if text == nil {
		return nil
	}
	f := &file{name: name, pkg: path.Dir(name), text: text, imports: map[string]string{}}
	f.File, f.unparsed = syntax.Parse(name, text)
	if f.unparsed != nil {
		return f
	}
	if f.isTest() && strings.HasSuffix(f.Name.Name, "_test") {
		f.pkg += externalTests
	}
	for _, spec := range f.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		pkg, name := resolve(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		f.imports[name] = pkg
		if name == "." {
			f.dotted = append(f.dotted, pkg)
		}
	}
	for _, node := range f.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			d := f.declare(syntax.NameOf(node), token.FUNC, node, node.Doc)
			d.symbol.name = cmp.Or(syntax.ReceiverOf(node), d.title)
			f.declarations = append(f.declarations, d)
		case *ast.GenDecl:
			f.addGroup(node)
		}
	}
	return f
}

// externalTests follows the folder of a package that ends in _test.
const externalTests = " tests"

func (f *file) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

func (f *file) declare(title string, kind token.Token, node ast.Node, doc *ast.CommentGroup) *declaration {
	d := &declaration{file: f, symbol: symbol{f.pkg, title}, title: title, kind: kind, node: node, start: node.Pos()}
	if doc != nil {
		d.start = doc.Pos()
	}
	d.meaning = f.meaningOf(d.source())
	return d
}

func (d *declaration) source() string { return d.Between(d.start, d.node.End()) }

// meaningOf is the tokens of some source, with each package's own name in place of the one it has here.
func (f *file) meaningOf(source string) string {
	words := strings.Split(syntax.Tokens(source), " ")
	for i := range len(words) - 1 {
		if pkg := f.imports[words[i]]; pkg != "" && words[i+1] == "." && (i == 0 || words[i-1] != ".") {
			words[i] = "<" + pkg + ">"
		}
	}
	return strings.Join(words, " ")
}

func (f *file) addGroup(group *ast.GenDecl) {
	var repeated *ast.ValueSpec // a constant without a value repeats the last one
	for place, spec := range group.Specs {
		add := func(title string, doc *ast.CommentGroup) *declaration {
			d := f.declare(title, group.Tok, spec, doc)
			if !group.Lparen.IsValid() {
				d = f.declare(title, group.Tok, group, group.Doc)
				d.meaning = strings.Replace(d.meaning, group.Tok.String()+" ", "", 1)
			}
			f.declarations = append(f.declarations, d)
			return d
		}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			add(spec.Name.Name, spec.Doc)
		case *ast.ImportSpec:
			if spec.Path.Value == `"C"` {
				d := add(`import "C"`, spec.Doc)
				d.symbol.name = "_"
				d.meaning = d.source() // its comment is C
			} else if spec.Name != nil && (spec.Name.Name == "_" || spec.Name.Name == ".") && !idleImports[spec.Path.Value] {
				add("import "+spec.Name.Name+" "+spec.Path.Value, nil).symbol.name = "_"
			}
		case *ast.ValueSpec:
			if spec.Values != nil || group.Tok != token.CONST || repeated == nil {
				repeated = spec
			}
			for i, name := range spec.Names {
				d := add(name.Name, spec.Doc)
				if len(spec.Values) > 1 && len(spec.Values) == len(spec.Names) { // each has a value of its own
					kind := f.Between(spec.Names[len(spec.Names)-1].End(), spec.Values[0].Pos())
					d.value = spec.Values[i]
					d.meaning = f.meaningOf(name.Name + kind + f.Between(spec.Values[i].Pos(), spec.Values[i].End()))
				}
				if repeated != spec {
					d.meaning += " like " + f.meaningOf(f.Between(repeated.Names[len(repeated.Names)-1].End(), repeated.End()))
					d.repeats = repeated
				}
				if strings.Contains(d.meaning+" ", " iota ") {
					d.meaning += fmt.Sprint(" at ", place)
				}
			}
		}
	}
}

// idleImports only allow a directive.
var idleImports = map[string]bool{`"embed"`: true, `"unsafe"`: true}

// uses are the symbols that the declaration names. Unless whole is set, they leave out those in its statements.
func (d *declaration) uses(whole bool) []symbol {
	if d.value != nil && !whole {
		return d.symbolsIn(d.value, whole)
	}
	uses := d.symbolsIn(d.node, whole)
	if d.repeats != nil {
		uses = append(uses, d.symbolsIn(d.repeats, whole)...)
	}
	return uses
}

// symbolsIn does not go into the blocks below a node, unless whole is set. A switch has the values of its cases even so.
func (f *file) symbolsIn(root ast.Node, whole bool) (symbols []symbol) {
	notSymbols := map[ast.Node]bool{}
	var visit func(n ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			_, isSwitch := root.(*ast.SwitchStmt)
			_, isTypeSwitch := root.(*ast.TypeSwitchStmt)
			return whole || isSwitch || isTypeSwitch
		case *ast.CaseClause:
			for i := 0; i < len(n.List) && !whole; i++ {
				ast.Inspect(n.List[i], visit)
			}
			return whole
		case *ast.IfStmt: // one after an else is a statement of its own
			return whole || n == root
		case *ast.FuncDecl:
			if n.Recv != nil {
				notSymbols[n.Name] = true
			}
		case *ast.CompositeLit: // a bare key is taken for a field's name, unless all that may be used is wanted
			_, isMap := n.Type.(*ast.MapType)
			_, isArray := n.Type.(*ast.ArrayType)
			for _, element := range n.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && !whole && !isMap && !isArray {
					notSymbols[pair.Key] = true
				}
			}
		case *ast.SelectorExpr:
			if name, ok := n.X.(*ast.Ident); ok && name.Obj == nil && f.imports[name.Name] != "" {
				symbols = append(symbols, symbol{f.imports[name.Name], n.Sel.Name})
			} else {
				ast.Inspect(n.X, visit)
			}
			return false
		case *ast.Ident:
			if isLocal := n.Obj != nil && f.Scope.Lookup(n.Name) != n.Obj; isLocal || notSymbols[n] {
				break
			}
			for _, pkg := range append([]string{f.pkg}, f.dotted...) {
				symbols = append(symbols, symbol{pkg, n.Name})
			}
		}
		return true
	}
	ast.Inspect(root, visit)
	return symbols
}

// has reports whether any node of the declaration is of some kind.
func has[Kind ast.Node](d *declaration) bool {
	for n := range ast.Preorder(d.node) {
		if _, ok := n.(Kind); ok {
			return true
		}
	}
	return false
}

// initializes reports whether the declaration may run code before main does.
func (d *declaration) initializes() bool {
	return d.title == "init" || d.kind == token.IMPORT || d.kind == token.VAR && has[*ast.CallExpr](d)
}

// A code is the declarations of some files.
type code map[symbol][]*declaration

func codeOf(files []*file) code {
	c := code{}
	for _, f := range files {
		for _, d := range f.declarations {
			c[d.symbol] = append(c[d.symbol], d)
		}
	}
	return c
}

// closure returns some symbols, and all that they lead to by next.
func (c code) closure(next func(*declaration) []symbol, roots ...symbol) map[symbol]bool {
	reached := map[symbol]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if reached[queue[0]] {
			continue
		}
		reached[queue[0]] = true
		for _, d := range c[queue[0]] {
			queue = append(queue, next(d)...)
		}
	}
	return reached
}

// mayUse is all that a declaration names.
func mayUse(d *declaration) []symbol {
	if d.named == nil {
		d.named = slices.Compact(slices.SortedFunc(slices.Values(d.uses(true)), func(a, b symbol) int {
			return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.pkg, b.pkg))
		}))
	}
	return d.named
}
