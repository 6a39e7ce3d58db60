package change

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// clause is the file up to the end of its package clause.
func (f *file) clause() string { return string(f.text[:f.Offset(f.Name.End())]) }

// addSource reports whether a file can be split. A side that lacks it gets one without declarations.
func (c *Patch) addSource(name string, oldText, newText []byte) bool {
	old, new := newFile(name, oldText, c.old.resolve), newFile(name, newText, c.new.resolve)
	for _, f := range []*file{old, new} {
		if f != nil && (f.unparsed != nil || f.dotted != nil || f.imports["C"] != "") {
			return false
		}
	}
	emptied := func(f *file) *file { return newFile(name, []byte(f.clause()+"\n"), guess) }
	switch {
	case old == nil && new == nil:
		return false
	case old == nil:
		old = emptied(new)
	case new == nil:
		new = emptied(old)
	case syntax.Tokens(old.clause()) != syntax.Tokens(new.clause()):
		return false
	}
	c.oldFiles[name], c.newFiles[name] = old, new
	c.addImports(old, new)
	return true
}

// groupsOf is declarationsOf with each group as one, by its first name. A line of a group cannot stand elsewhere.
func groupsOf(files map[string]*file) (groups []*declaration) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		for _, node := range f.Decls {
			first := slices.IndexFunc(f.declarations, func(d *declaration) bool { return node.Pos() <= d.node.Pos() && d.node.End() <= node.End() })
			switch group, isGroup := node.(*ast.GenDecl); {
			case first < 0 || f.declarations[first].kind == token.IMPORT:
			case isGroup:
				groups = append(groups, f.declare(f.declarations[first].title, group.Tok, group, group.Doc))
			default:
				groups = append(groups, f.declarations[first])
			}
		}
	}
	return groups
}

// hunk is all of a declaration, with the comments above it.
func (d *declaration) hunk() Hunk {
	h := Hunk{Kind: Data, File: d.file.name, Function: d.title, Line: d.Line(d.node.Pos())}
	if d.kind == token.FUNC {
		h.Kind = Code
	}
	h.start, h.end = d.Offset(d.start), d.Offset(d.node.End())
	h.first, h.last = d.Line(d.start), d.Line(d.node.End())
	return h
}

func (c *Patch) addDeclarations() {
	for _, p := range pairUp(groupsOf(c.oldFiles), groupsOf(c.newFiles)) {
		d := p.latest()
		h := d.hunk()
		lines := trimmed(slices.Collect(strings.Lines(d.source())))[h.Line-h.first:]
		switch {
		case p.old == nil:
			h.New = lines
		case p.new == nil:
			h.Old = lines
			h.old = "\n" + d.source() + "\n"
			f := c.newFiles[h.File]
			h.start, h.end = len(f.text), len(f.text)
			h.first, h.last, h.Line = 0, 0, min(h.Line, f.Positions.LineCount())
		default:
			c.addHunks(h, p.old.source(), p.new.source())
			continue
		}
		// Some may do something merely by being there. A method may be found through an interface.
		h.Kind = Support
		if d.kind == token.VAR || strings.Contains(d.title, ".") || d.title == "init" || d.title == "TestMain" || types.Universe.Lookup(d.title) != nil {
			h.Kind = Data
		}
		c.Hunks = append(c.Hunks, &h)
	}
}

func (c *Patch) nameOf(spec *ast.ImportSpec) (name, importPath string) {
	importPath, _ = strconv.Unquote(spec.Path.Value)
	if spec.Name != nil {
		return spec.Name.Name, importPath
	}
	return cmp.Or(c.new.names[importPath], c.old.names[importPath], path.Base(importPath)), importPath
}

// importsOf gives the path for each name. Blank imports go by "_" and their path.
func (c *Patch) importsOf(sources ...*file) map[string]string {
	imports := map[string]string{}
	for _, s := range sources {
		for _, spec := range s.Imports {
			name, importPath := c.nameOf(spec)
			if name == "_" {
				name += importPath
			}
			imports[name] = importPath
		}
	}
	return imports
}

// addImports makes hunks of those that matter by themselves: a name that now means another package, and one
// that is only there for what its package does when it starts.
func (c *Patch) addImports(old, new *file) {
	before, now := c.importsOf(old), c.importsOf(new)
	isIdle := func(spec *ast.ImportSpec) bool { return idleImports[spec.Path.Value] }
	for _, spec := range new.Imports {
		name, importPath := c.nameOf(spec)
		h := &Hunk{Kind: Data, File: new.name, Line: new.Line(spec.Pos()), start: new.Offset(spec.Pos()), end: new.Offset(spec.End())}
		h.New = []string{new.Between(spec.Pos(), spec.End())}
		switch {
		case name == "_" && before[name+importPath] == "" && !isIdle(spec):
			h.old = noImport
		case name != "_" && before[name] != "" && old.imports[name] != new.imports[name]:
			h.old = fmt.Sprintf("%s %q", name, before[name])
			h.Old = []string{strconv.Quote(before[name])}
		default:
			continue
		}
		c.Hunks = append(c.Hunks, h)
	}
	for _, spec := range old.Imports {
		if name, importPath := c.nameOf(spec); name == "_" && now[name+importPath] == "" && !isIdle(spec) {
			h := &Hunk{Kind: Data, File: new.name, Line: min(old.Line(spec.Pos()), new.Positions.LineCount())}
			h.start, h.end = len(new.clause()), len(new.clause())
			h.Old = []string{old.Between(spec.Pos(), spec.End())}
			h.old = "; import " + h.Old[0]
			c.Hunks = append(c.Hunks, h)
		}
	}
}

// mendImports empties those that a text no longer uses, and adds the old side's that it uses again.
func (c *Patch) mendImports(name string, text []byte) []byte {
	s := newFile(name, text, guess)
	if s.unparsed != nil {
		return text // the compiler will say where
	}
	used := map[string]bool{} // the names before a dot that nothing in the file declares
	for n := range ast.Preorder(s.File.File) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				used[name.Name] = true
			}
		}
	}
	for _, spec := range slices.Backward(s.Imports) {
		if name, _ := c.nameOf(spec); name != "_" && !used[name] {
			text = slices.Concat(text[:s.Offset(spec.Pos())], []byte(noImport), text[s.Offset(spec.End()):])
		}
	}
	// A declaration may have come from another file of the package. The file's own imports have the last word.
	var before []*file
	for _, other := range slices.Sorted(maps.Keys(c.oldFiles)) {
		if path.Dir(other) == path.Dir(name) {
			before = append(before, c.oldFiles[other])
		}
	}
	old, own := c.importsOf(append(before, c.oldFiles[name])...), c.importsOf(s)
	added := ""
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if old[name] != "" && own[name] == "" {
			added += fmt.Sprintf("; import %s %q", name, old[name])
		}
	}
	return slices.Insert(text, len(s.clause()), []byte(added)...)
}

// noImport can stand in the place of any.
const noImport = `_ "unsafe"`
