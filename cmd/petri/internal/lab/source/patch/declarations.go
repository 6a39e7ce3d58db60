package patch

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

const oldSide, newSide = 0, 1

// A source is a Go file.
type source struct {
	text      []byte
	syntax    *ast.File
	positions *token.File
}

func parse(text []byte) *source {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return &source{text, syntax, files.File(syntax.Pos())}
}

func (s *source) offset(pos token.Pos) int { return s.positions.Offset(pos) }
func (s *source) line(pos token.Pos) int   { return s.positions.PositionFor(pos, false).Line }

// head is the file up to the end of its package clause.
func (s *source) head() string { return string(s.text[:s.offset(s.syntax.Name.End())]) }

// addSource reports whether a file can be split. A side that lacks it gets one without declarations.
func (c *Change) addSource(file string, old, new []byte) bool {
	sides := [2]*source{parse(old), parse(new)}
	for i, text := range [][]byte{old, new} {
		if text == nil && sides[1-i] != nil {
			sides[i] = parse([]byte(sides[1-i].head() + "\n"))
		}
	}
	if sides[oldSide] == nil || sides[newSide] == nil || build.Tokens(sides[oldSide].head()) != build.Tokens(sides[newSide].head()) {
		return false
	}
	if imports := c.importsOf(sides[oldSide], sides[newSide]); imports["C"] != "" || imports["."] != "" {
		return false
	}
	c.sources[oldSide][file] = sides[oldSide]
	c.sources[newSide][file] = sides[newSide]
	c.addImports(file, sides)
	return true
}

// A declaration is one at the top of a file, with the comments above it.
type declaration struct {
	Part
	text string
	// effective is set if it may do something merely by being there.
	effective bool
}

// declarations are by their package and their name.
func (c *Change) declarations(side int) (keys []string, byKey map[string]declaration) {
	byKey = map[string]declaration{}
	for _, file := range slices.Sorted(maps.Keys(c.sources[side])) {
		s := c.sources[side][file]
		for _, node := range s.syntax.Decls {
			d, ok := s.declaration(node)
			if !ok {
				continue
			}
			d.File = file
			key := path.Dir(file) + " " + s.syntax.Name.Name + " " + d.Function
			for _, taken := byKey[key]; taken; _, taken = byKey[key] { // as init may be
				key += "'"
			}
			keys = append(keys, key)
			byKey[key] = d
		}
	}
	return keys, byKey
}

func (s *source) declaration(node ast.Decl) (d declaration, ok bool) {
	var doc *ast.CommentGroup
	switch node := node.(type) {
	case *ast.FuncDecl:
		doc = node.Doc
		d.Kind = Code
		d.Function = strings.TrimPrefix(build.ReceiverOf(node)+"."+node.Name.Name, ".")
		// A method may be found through an interface.
		d.effective = node.Recv != nil || node.Name.Name == "init" || node.Name.Name == "TestMain"
	case *ast.GenDecl:
		if node.Tok == token.IMPORT || len(node.Specs) == 0 {
			return d, false
		}
		doc = node.Doc
		d.Kind = Data
		d.effective = node.Tok == token.VAR
		if named, isType := node.Specs[0].(*ast.TypeSpec); isType {
			d.Function = named.Name.Name
		} else {
			d.Function = node.Specs[0].(*ast.ValueSpec).Names[0].Name
		}
	}
	start := node.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	d.start, d.end = s.offset(start), s.offset(node.End())
	d.first, d.last, d.Line = s.line(start), s.line(node.End()), s.line(node.Pos())
	d.text = string(s.text[d.start:d.end])
	return d, true
}

func (d declaration) lines() []string {
	return trimmed(slices.Collect(strings.Lines(d.text)))[d.Line-d.first:]
}

func (c *Change) addDeclarations() {
	oldKeys, old := c.declarations(oldSide)
	newKeys, new := c.declarations(newSide)
	for _, key := range newKeys {
		d := new[key]
		if before, known := old[key]; known {
			c.addHunks(d.Part, before.text, d.text)
			continue
		}
		d.New = d.lines()
		c.addOneSided(d)
	}
	for _, key := range oldKeys {
		if _, stays := new[key]; stays {
			continue
		}
		d := old[key]
		d.Old = d.lines()
		d.old = "\n" + d.text + "\n"
		s := c.sources[newSide][d.File]
		d.start, d.end = len(s.text), len(s.text)
		d.first, d.last, d.Line = 0, 0, min(d.Line, s.positions.LineCount())
		c.addOneSided(d)
	}
}

func (c *Change) addOneSided(d declaration) {
	d.Kind = Support
	if d.effective {
		d.Kind = Data
	}
	c.Parts = append(c.Parts, &d.Part)
}

func (c *Change) nameOf(spec *ast.ImportSpec) (name, importPath string) {
	importPath, _ = strconv.Unquote(spec.Path.Value)
	if spec.Name != nil {
		return spec.Name.Name, importPath
	}
	return cmp.Or(c.Names[importPath], path.Base(importPath)), importPath
}

// importsOf gives the path for each name. Blank imports go by "_" and their path.
func (c *Change) importsOf(sources ...*source) map[string]string {
	imports := map[string]string{}
	for _, s := range sources {
		for _, spec := range s.syntax.Imports {
			name, importPath := c.nameOf(spec)
			if name == "_" {
				name += importPath
			}
			imports[name] = importPath
		}
	}
	return imports
}

// addImports makes parts of those that matter by themselves: a name that now means another package, and a new blank one.
func (c *Change) addImports(file string, sides [2]*source) {
	s, old := sides[newSide], c.importsOf(sides[oldSide])
	for _, spec := range s.syntax.Imports {
		name, importPath := c.nameOf(spec)
		p := &Part{Kind: Data, File: file, Line: s.line(spec.Pos()), start: s.offset(spec.Pos()), end: s.offset(spec.End())}
		p.New = []string{string(s.text[p.start:p.end])}
		switch {
		case name == "_" && old[name+importPath] == "" && importPath != "embed" && importPath != "unsafe":
			p.old = noImport
		case name != "_" && old[name] != "" && old[name] != importPath:
			p.old = fmt.Sprintf("%s %q", name, old[name])
			p.Old = []string{strconv.Quote(old[name])}
		default:
			continue
		}
		c.Parts = append(c.Parts, p)
	}
}

// mendImports empties those that a text no longer uses, and adds the old side's that it uses again.
func (c *Change) mendImports(file string, text []byte) []byte {
	s := parse(text)
	if s == nil {
		return text // the compiler will say where
	}
	used := packagesUsed(text)
	for _, spec := range slices.Backward(s.syntax.Imports) {
		if name, _ := c.nameOf(spec); name != "_" && !used[name] {
			text = slices.Concat(text[:s.offset(spec.Pos())], []byte(noImport), text[s.offset(spec.End()):])
		}
	}
	// A declaration may have come from another file of the package. The file's own imports have the last word.
	var before []*source
	for _, other := range slices.Sorted(maps.Keys(c.sources[oldSide])) {
		if path.Dir(other) == path.Dir(file) {
			before = append(before, c.sources[oldSide][other])
		}
	}
	old, own := c.importsOf(append(before, c.sources[oldSide][file])...), c.importsOf(s)
	added := ""
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if old[name] != "" && own[name] == "" {
			added += fmt.Sprintf("; import %s %q", name, old[name])
		}
	}
	return slices.Insert(text, len(s.head()), []byte(added)...)
}

// noImport can stand in the place of any.
const noImport = `_ "unsafe"`

// packagesUsed are the names before a dot that nothing in a file declares.
func packagesUsed(text []byte) map[string]bool {
	used := map[string]bool{}
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, 0)
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				used[name.Name] = true
			}
		}
	}
	return used
}
