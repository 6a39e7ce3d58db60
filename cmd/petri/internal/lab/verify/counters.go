package verify

import (
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
)

// An instrumenter puts counters into one side's code; aim.go shows how.
type instrumenter struct {
	*aim
	own   *instrumented
	isNew bool
	// theirs are the other side's declarations, and hotNames those of data that differ.
	theirs, hotNames map[string]bool
	named            []string
	near             *prog.Seeds

	// first is the package's first block. The rest is of the file and the declaration at hand.
	first   int
	file    *sourceFile
	lines   *linediff.Map
	inserts count.Inserts
	// differs is set if the declaration does, and whole if all of it counts as changed.
	differs, whole, warm bool
}

// The packages share these by the linker, since not all may import each other.
const counterDeclarations = `package %s

import _ "unsafe"

//go:linkname petriHits petri.hits%d
var petriHits [%d]uint8

//go:linkname petriHeat petri.heat
var petriHeat [2]uint32
`

func (in *instrumenter) addPackage(files []*sourceFile, otherTexts map[string][]byte) {
	if len(files) == 0 {
		return
	}
	in.first = len(in.own.blocks)
	for _, f := range files {
		in.file = f
		in.lines = linediff.Match(linediff.Split(otherTexts[f.name]), linediff.Split(f.text))
		in.inserts = count.Inserts{}
		for _, d := range f.syntax.Decls {
			in.addDeclaration(d)
		}
		in.own.files[f.path] = in.inserts.Into(f.text)
	}
	size := len(in.own.blocks) - in.first
	declarations := fmt.Appendf(nil, counterDeclarations, files[0].syntax.Name.Name, len(in.own.sizes), size)
	in.own.files[filepath.Join(filepath.Dir(files[0].path), "petri_counters.go")] = declarations
	in.own.sizes = append(in.own.sizes, size)
}

func (in *instrumenter) addDeclaration(d ast.Decl) {
	name := declaredName(d)
	in.whole = name != "" && slices.Contains(in.named, name)
	in.differs = in.whole || !in.theirs[in.file.tokens(d)]
	in.warm = in.differs || in.namesHot(d, d.End())
	if in.differs && name != "" {
		in.changed[name] = true
	}
	if in.warm {
		in.near.AddChanged(d)
	}
	ast.Inspect(d, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			in.enter(n.Body)
		case *ast.FuncLit:
			in.enter(n.Body)
		}
		return true
	})
	for _, statements := range count.Blocks(d) {
		in.addBlock(statements)
	}
}

func (in *instrumenter) enter(body *ast.BlockStmt) {
	if body != nil && in.warm {
		in.inserts[in.file.offset(body.Lbrace)+1] += "petriHeat[0]++;"
	}
}

// namesHot looks at a node up to some place.
func (in *instrumenter) namesHot(node ast.Node, end token.Pos) (found bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && name.Pos() < end && in.hotNames[name.Name] {
			found = true
		}
		return !found && n != nil && n.Pos() < end
	})
	return found
}

func (in *instrumenter) addBlock(statements []ast.Stmt) {
	in.inserts[in.file.offset(statements[0].Pos())] += fmt.Sprintf("petriHits[%d]++;", len(in.own.blocks)-in.first)
	b := block{twin: in.twinOf(statements[0]), file: in.file.name}
	if in.warm {
		b.heat = search.Warm
	}
	for _, s := range statements {
		changed := in.changedLines(s)
		b.changed = append(b.changed, changed...)
		if changed != nil || in.warm && in.namesHot(s, count.OwnEnd(s)) {
			in.inserts[in.file.offset(s.Pos())] += "petriHeat[1]++;"
			b.heat = search.Hot
			in.near.AddChangedStatement(s, count.OwnEnd(s))
		}
	}
	in.own.blocks = append(in.own.blocks, b)
}

// changedLines are among the statement's own: those before its body, and those of its
// cases and of the conditions after its else.
func (in *instrumenter) changedLines(s ast.Stmt) (changed []int) {
	if !in.differs {
		return nil
	}
	add := func(from, to token.Pos) {
		for line := in.file.line(from); line <= in.file.line(to); line++ {
			if (in.whole || in.lines.Changed(line)) && !strings.HasPrefix(in.lines.Text(line)+"//", "//") {
				changed = append(changed, line)
			}
		}
	}
	add(s.Pos(), count.OwnEnd(s))
	var body *ast.BlockStmt
	switch s := s.(type) {
	case *ast.IfStmt:
		for next, ok := s.Else.(*ast.IfStmt); ok; next, ok = next.Else.(*ast.IfStmt) {
			add(next.Pos(), next.Body.Pos())
		}
	case *ast.SwitchStmt:
		body = s.Body
	case *ast.TypeSwitchStmt:
		body = s.Body
	}
	for i := 0; body != nil && i < len(body.List); i++ {
		add(body.List[i].Pos(), body.List[i].(*ast.CaseClause).Colon)
	}
	return changed
}

// twinOf names a statement by its line on the new side.
func (in *instrumenter) twinOf(s ast.Stmt) string {
	place := in.file.positions.PositionFor(s.Pos(), false)
	line := place.Line
	if !in.isNew {
		line = in.lines.Old(line) // which is the other side's
	}
	if line == 0 {
		return ""
	}
	return fmt.Sprint(in.file.name, ":", line, ":", place.Column)
}
