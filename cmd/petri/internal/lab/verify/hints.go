package verify

import (
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Coverage steers a search only once it has entered the change. In an API of hundreds of
// functions it may never get there by chance. So the source gives it some hints.

// settersOfGuards are the functions that assign to a field on which it depends whether a changed statement runs.
// An option or a setter is often the only way there, and coverage gives no hint of it.
func (s *side) settersOfGuards() map[string]bool {
	hot := map[string][]int{}
	for _, b := range s.blocks {
		if b.heat == search.Hot {
			hot[b.statements[0].File] = append(hot[b.statements[0].File], b.statements[0].Line)
		}
	}
	guards, setters := map[string]bool{}, map[string]bool{}
	for _, f := range slices.Concat(s.packages...) {
		for n := range ast.Preorder(f.File.File) {
			guard, ok := n.(*ast.IfStmt)
			if !ok || !slices.ContainsFunc(hot[f.name], func(line int) bool { return f.Line(n.Pos()) <= line && line <= f.Line(n.End()) }) {
				continue
			}
			for n := range ast.Preorder(guard.Cond) {
				if field, ok := n.(*ast.SelectorExpr); ok {
					guards[field.Sel.Name] = true
				}
			}
		}
	}
	for _, d := range s.declarations() {
		function, _ := d.(*ast.FuncDecl)
		for n := range ast.Preorder(d) {
			if assignment, ok := n.(*ast.AssignStmt); ok && function != nil {
				field, ok := assignment.Lhs[0].(*ast.SelectorExpr)
				setters[syntax.NameOf(function)] = setters[syntax.NameOf(function)] || ok && guards[field.Sel.Name]
			}
		}
	}
	return setters
}

// callersOfChange are the exported functions that are fewest calls away from a changed one. It goes by names. A private
// type stands for its methods, since those are called through an interface, and by whoever has made the value.
func (s *side) callersOfChange(isChanged func(name string) bool) map[string]bool {
	const farthest, most = 4, 24
	var functions []*ast.FuncDecl
	for _, d := range s.declarations() {
		if f, ok := d.(*ast.FuncDecl); ok && f.Body != nil {
			functions = append(functions, f)
		}
	}
	callers, names := map[string]bool{}, map[string]bool{}
	isNext := func(f *ast.FuncDecl) bool { return isChanged(syntax.NameOf(f)) }
	for range farthest + 1 {
		wider, found := maps.Clone(callers), map[string]bool{}
		for _, f := range functions {
			switch receiver := syntax.ReceiverOf(f); {
			case !isNext(f):
			case receiver != "" && !token.IsExported(receiver):
				found[receiver] = true
			case f.Name.IsExported():
				wider[syntax.NameOf(f)] = true
				fallthrough
			default:
				found[f.Name.Name] = true
			}
		}
		if len(wider) > most { // a hint at everything is none
			break
		}
		callers = wider
		maps.Copy(names, found)
		isNext = func(f *ast.FuncDecl) bool { return mentions(f.Body, f.End(), names) }
	}
	return callers
}

// mentions reports whether a node has one of some names before a place.
func mentions(node ast.Node, end token.Pos, names map[string]bool) bool {
	for n := range ast.Preorder(node) {
		if name, ok := n.(*ast.Ident); ok && names[name.Name] && name.Pos() < end {
			return true
		}
	}
	return false
}

// wordOfName finds Null in IsNull. Short words say nothing.
var wordOfName = lazy.Compile(`[A-Z][a-z]{3,}|^[a-z]{4,}`)

func wordsOf(name string) []string {
	words := wordOfName.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func (s *side) noteWords(statement ast.Stmt, counts func(token.Pos) bool) {
	for n := range ast.Preorder(statement) {
		if name, ok := n.(*ast.Ident); ok && counts(n.Pos()) {
			for _, word := range wordsOf(name.Name) {
				s.words[word] = true
			}
		}
	}
}

// namesakes are the functions and constants that share a rare word with the changed lines. A line that asks IsNull wants what NullVal makes.
func namesakes(functions []*prog.Function, sides [2]*side) (found []*prog.Function) {
	const rare = 8
	byWord := map[string][]*prog.Function{}
	for _, f := range functions {
		if f.Callable && (f.IsOwn() && f.Receiver() == nil || f.Role == worker.Maker || f.Role == worker.Constant) {
			for _, word := range wordsOf(f.Name) {
				byWord[word] = append(byWord[word], f)
			}
		}
	}
	for word, sharing := range byWord {
		if len(sharing) <= rare && (sides[prog.Old].words[word] || sides[prog.New].words[word]) {
			found = append(found, sharing...)
		}
	}
	return found
}

// nearTests are the parts of tests that are likely to be about the change: those that it has edited, and the files that are named for a changed one.
func (s *side) nearTests(c *change.Change) (edited, siblings []ast.Node) {
	read := func(name string) []sourceFile { return s.parse([]string{filepath.Join(s.Source.Root(), name)}) }
	for _, name := range c.Files {
		stem, isGo := strings.CutSuffix(name, ".go")
		if strings.HasSuffix(name, "_test.go") {
			for _, file := range read(name) {
				edited = append(edited, editedIn(file, c.Lines(name))...)
			}
		} else if isGo {
			for _, file := range read(stem + "_test.go") {
				for _, d := range file.Decls {
					siblings = append(siblings, d)
				}
			}
		}
	}
	return edited, siblings
}

// editedIn gives the largest nodes that begin and end on changed lines.
func editedIn(file sourceFile, lines *linediff.Map) (nodes []ast.Node) {
	for _, d := range file.Decls {
		ast.Inspect(d, func(n ast.Node) bool {
			isEdited := n != nil && lines.Changed(file.Line(n.Pos())) && lines.Changed(file.Line(n.End()-1))
			if isEdited {
				nodes = append(nodes, n)
			}
			return !isEdited
		})
	}
	return nodes
}

// namedIn are the functions that some code names, unless that is much of the API.
func namedIn(code []ast.Node, functions []*prog.Function) (named []*prog.Function) {
	const fewOneIn = 4
	names := map[string]bool{}
	for _, node := range code {
		for n := range ast.Preorder(node) {
			if name, ok := n.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
	}
	for _, f := range functions {
		if names[prog.PlainName(f.Name)] {
			named = append(named, f)
		}
	}
	if fewOneIn*len(named) > len(functions) {
		return nil
	}
	return named
}
