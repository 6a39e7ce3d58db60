package build

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Code is the top-level declarations of some Go files, by name. Names stand for whatever
// they may mean, in whichever package, which can only make a function seem to use more.
// A method goes by its receiver's type, since whoever has a value may call it.
type Code map[string][]declaration

type declaration struct {
	kind token.Token
	// own is its name, also for a method.
	own string
	// text has its tokens and its directives, so it does not change with comments or layout.
	text string
	// uses are the names in it.
	uses []string
	// calls is set for a variable whose value comes of a call.
	calls bool
}

// CodeOf reads all the Go files in a package's tests that can be edited.
func (s *Source) CodeOf(p *Package) Code {
	code, seen := Code{}, map[string]bool{}
	for _, part := range p.Parts {
		for _, file := range part.Files() {
			if filepath.Ext(file) == ".go" && !seen[file] {
				seen[file] = true
				text, _ := s.ReadFile(file)
				code.Add(string(text))
			}
		}
	}
	return code
}

// Add takes what it can of a file. The compiler will say what is wrong with it.
func (c Code) Add(text string) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.SkipObjectResolution|parser.ParseComments)
	add := func(name, own string, kind token.Token, node ast.Node, doc *ast.CommentGroup) {
		d := declaration{kind: kind, own: own}
		start := node.Pos()
		if doc != nil {
			start = min(start, doc.Pos())
		}
		offset := func(pos token.Pos) int { return min(files.File(file.Pos()).Offset(pos), len(text)) }
		d.text = tokensOf(text[offset(start):max(offset(start), offset(node.End()))], kind == token.IMPORT)
		ast.Inspect(node, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok {
				d.uses = append(d.uses, name.Name)
			}
			_, isCall := n.(*ast.CallExpr)
			d.calls = d.calls || isCall && kind == token.VAR
			return true
		})
		c[name] = append(c[name], d)
	}
	for _, node := range file.Decls {
		if f, ok := node.(*ast.FuncDecl); ok {
			add(cmp.Or(ReceiverOf(f), f.Name.Name), f.Name.Name, token.FUNC, f, f.Doc)
		}
		group, _ := node.(*ast.GenDecl)
		for i := 0; group != nil && i < len(group.Specs); i++ {
			var part ast.Node = group.Specs[i]
			doc := group.Doc
			if group.Lparen.IsValid() {
				doc = nil
			}
			if group.Tok == token.CONST && strings.Contains(text, "iota") || isImplicit(group.Specs[i], group.Tok) {
				part = group // its value may depend on its place among the others
			}
			for _, name := range namesOf(group.Specs[i]) {
				add(name, name, group.Tok, part, doc)
			}
		}
	}
}

func isImplicit(spec ast.Spec, kind token.Token) bool {
	values, ok := spec.(*ast.ValueSpec)
	return ok && kind == token.CONST && values.Values == nil
}

func namesOf(spec ast.Spec) (names []string) {
	switch s := spec.(type) {
	case *ast.TypeSpec:
		names = append(names, s.Name.Name)
	case *ast.ValueSpec:
		for _, name := range s.Names {
			names = append(names, name.Name)
		}
	case *ast.ImportSpec:
		if s.Name != nil {
			return []string{s.Name.Name}
		}
		names = append(names, path.Base(majorVersion.ReplaceAllString(strings.Trim(s.Path.Value, "\"`"), "")))
	}
	return names
}

var majorVersion = lazy.Compile(`[./]v\d+$`)

// ReceiverOf is "" for a function that is no method.
func ReceiverOf(f *ast.FuncDecl) (name string) {
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return ""
	}
	ast.Inspect(f.Recv.List[0].Type, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && name == "" {
			name = id.Name
		}
		return true
	})
	return name
}

// Tokens are the same for some source, whatever its layout and its comments.
func Tokens(source string) string { return tokensOf(source, false) }

// tokensOf keeps every comment if it may be C, as the one above an import may.
func tokensOf(source string, mayHoldC bool) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, scanner.ScanComments)
	var text strings.Builder
	for {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.NewReplacer(", }", "}", ", )", ")").Replace(text.String())
		case kind == token.SEMICOLON && literal == "\n":
		case kind == token.COMMENT && !mayHoldC && !strings.HasPrefix(literal, "//go:"):
		case kind == token.STRING || kind == token.CHAR: // so that nothing in it is taken for layout
			fmt.Fprintf(&text, "%x ", literal)
		default:
			text.WriteString(cmp.Or(literal, kind.String()) + " ")
		}
	}
}

// Functions counts those of a name that are no methods.
func (c Code) Functions(name string) (count int) {
	for _, d := range c[name] {
		if d.kind == token.FUNC && d.own == name {
			count++
		}
	}
	return count
}

// Uses returns some names, and all that their declarations lead to.
func (c Code) Uses(names ...string) map[string]bool {
	uses := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if uses[queue[0]] {
			continue
		}
		uses[queue[0]] = true
		for _, d := range c[queue[0]] {
			queue = append(queue, d.uses...)
		}
	}
	return uses
}

// Text is that of the declarations of a name that are of some kinds, in an order that their files do not change.
func (c Code) Text(name string, kinds ...token.Token) string {
	var texts []string
	for _, d := range c[name] {
		if slices.Contains(kinds, d.kind) {
			texts = append(texts, d.text)
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), "\n")
}
