package change

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A Part is a piece of the change that needs evidence: a declaration, or a file that has none.
//
// A function needs each of its changed statements to be run. Where it has lost some, those have to be
// run on the old side, since only that shows an input for which they mattered. Whatever has
// no statements is run by the code that uses it.
type Part struct {
	// File and Line are the new side's, unless the part is gone.
	File string
	Line int
	// Name is as Parse or Decimal.Add, or else that of a file.
	Name string
	// Function is set for a function or a method.
	Function bool
	// Statements all have to be run.
	Statements []Statement

	// One of the symbols has to be used, or else one of the readers be run, on some side.
	symbols []symbol
	readers []*declaration
	side    Side
	// hopeless says why no evidence can be had.
	hopeless string
}

// A Statement is one of a side's, by where it starts.
type Statement struct {
	Side Side
	File string
	count.Position
}

// Parts leave out prose, comments, tests, dead unexported code, and types that no code uses.
func (c *Change) Parts() []*Part { return c.parts() }

func (c *Change) findParts() (parts []*Part) {
	byFolder := map[string][]string{}
	for _, name := range c.Files {
		switch {
		case isVendored(name) || strings.HasSuffix(name, "_test.go"):
		case path.Ext(name) == ".go" && c.isCode(name):
			byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
		default:
			parts = append(parts, c.partsOfFile(name)...)
		}
	}
	for folder, names := range byFolder {
		parts = append(parts, c.partsOfFolder(folder, names)...)
	}
	parts = append(parts, c.partsOfModules()...)
	slices.SortStableFunc(parts, func(a, b *Part) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return parts
}

// isCode tells a Go file from one that is only some test's data, or that go passes over.
func (c *Change) isCode(name string) bool {
	folder := path.Dir(name)
	if c.old.compiled[folder] != nil || c.new.compiled[folder] != nil {
		return true
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), build.PassesOver)
}

// partsOfFolder compares what is compiled apart from what is not, since a build constraint may have moved a file between the two.
func (c *Change) partsOfFolder(folder string, changed []string) (parts []*Part) {
	compiledOn := func(t, other *tree) (names []string) {
		names = t.compiled[folder]
		if names == nil { // only the other side imports it
			names = other.compiled[folder]
		}
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	}
	old, new := compiledOn(c.old, c.new), compiledOn(c.new, c.old)
	parts = c.partsOfCode(folder, c.old.parse(old...), c.new.parse(new...))
	others := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return slices.Contains(old, name) || slices.Contains(new, name) })
	for _, p := range c.partsOfCode(folder, c.old.parse(others...), c.new.parse(others...)) {
		p.hopeless = c.whyNotBuilt(p.File)
		parts = append(parts, p)
	}
	return parts
}

func (c *Change) partsOfCode(folder string, oldFiles, newFiles []*file) (parts []*Part) {
	unread := map[string]bool{}
	for _, f := range slices.Concat(newFiles, oldFiles) {
		if f.unparsed != nil && !unread[f.name] && slices.Contains(c.Files, f.name) {
			reason := fmt.Sprintf("petri cannot parse it: %v%s", f.unparsed, syntax.Advice(c.new.Release()))
			parts = append(parts, &Part{File: f.name, Line: 1, Name: path.Base(f.name), hopeless: reason})
			unread[f.name] = true
		}
	}
	isUnread := func(d *declaration) bool { return unread[d.file.name] }
	old := slices.DeleteFunc(declarationsOf(oldFiles), isUnread)
	pairs := pairUp(old, slices.DeleteFunc(declarationsOf(newFiles), isUnread))
	isLiveOld, isLiveNew := c.old.liveness(folder), c.new.liveness(folder)
	for _, p := range pairs {
		if p.differs() && (p.old != nil && isLiveOld(p.old) || p.new != nil && isLiveNew(p.new)) {
			parts = append(parts, partOf(p))
		}
	}
	whole := []symbol{{folder, ""}}
	for _, d := range reordered(old, pairs) {
		parts = append(parts, &Part{File: d.file.name, Line: d.Line(d.node.Pos()), Name: "the order of initialization", symbols: whole, side: New})
	}
	for _, f := range newFiles {
		if before := c.old.parse(f.name); before != nil && before[0].unparsed == nil && f.unparsed == nil && before[0].head() != f.head() {
			parts = append(parts, &Part{File: f.name, Line: 1, Name: "the directives of " + path.Base(f.name), symbols: whole, side: New})
		}
	}
	return parts
}

func partOf(p pair) *Part {
	d := p.latest()
	part := &Part{File: d.file.name, Line: d.Line(d.node.Pos()), Name: d.title, Function: d.kind == token.FUNC, side: New}
	if p.new == nil {
		part.side = Old
	}
	outside := part.addChangedStatements(p)
	switch all := d.statements(); {
	case d.kind == token.IMPORT || d.symbol.name == "_":
		part.symbols = []symbol{{d.file.pkg, ""}}
	case d.kind != token.FUNC && (outside || part.Statements == nil):
		part.symbols = []symbol{d.symbol}
	case len(all) > 0 && (outside || part.Statements == nil): // its signature, or all of it, is run with its first statement
		part.Statements = human.Union(part.Statements, d.statement(part.side, all[0]))
	case part.Statements == nil:
		part.symbols = []symbol{d.symbol}
	}
	return part
}

// addChangedStatements also reports whether a line has changed that is in no statement.
func (part *Part) addChangedStatements(p pair) (outside bool) {
	if p.new == nil {
		return true
	}
	oldLines, newLines := p.old.lines(), p.new.lines()
	for _, diff := range lcs.DiffLines(oldLines, newLines) {
		old, _ := p.old.statementsOn(Old, oldLines, diff.Start, diff.End)
		new, stray := p.new.statementsOn(New, newLines, diff.ReplStart, diff.ReplEnd)
		outside = outside || stray
		part.Statements = human.Union(part.Statements, new...)
		if len(old) > len(new) {
			part.Statements = human.Union(part.Statements, old...)
		}
	}
	return outside
}

// lines has the meaning of each of a declaration's, if there is one.
func (d *declaration) lines() (meanings []string) {
	if d == nil {
		return nil
	}
	for line := range strings.Lines(d.source()) {
		meanings = append(meanings, d.meaningOf(line))
	}
	for n := range ast.Preorder(d.node) { // in a raw string, even what looks like a comment counts
		if text, ok := n.(*ast.BasicLit); ok && strings.Contains(text.Value, "\n") {
			for i, line := range strings.Split(text.Value, "\n") {
				meanings[d.Line(text.Pos())-d.Line(d.start)+i] += "`" + line
			}
		}
	}
	return meanings
}

// statements are in the order of the text.
func (d *declaration) statements() []ast.Stmt { return count.Below(d.node) }

func (f *file) statement(side Side, s ast.Stmt) Statement {
	at := f.Positions.PositionFor(s.Pos(), false)
	return Statement{side, f.name, count.Position{Line: at.Line, Column: at.Column}}
}

// statementsOn returns those that run some of the declaration's lines, counted from 0, and whether a line with code has none.
func (d *declaration) statementsOn(side Side, meanings []string, from, to int) (found []Statement, stray bool) {
	if from == to {
		return nil, false
	}
	all := d.statements()
	for i := from; i < to; i++ {
		if isPunctuation.MatchString(meanings[i]) {
			continue
		}
		carriers := d.carriersOf(d.Line(d.start)+i, all)
		stray = stray || carriers == nil
		for _, s := range carriers {
			found = human.Union(found, d.statement(side, s))
		}
	}
	return found, stray
}

var isPunctuation = lazy.Compile(`^([ (){}]|else)*$`)

// carriersOf returns the statements that start on a line. If none does, it is the first one of a case
// that starts there, or else the innermost one around the line.
func (d *declaration) carriersOf(line int, all []ast.Stmt) (carriers []ast.Stmt) {
	var around ast.Stmt
	for _, s := range all {
		if d.Line(s.Pos()) == line {
			carriers = append(carriers, s)
		} else if d.Line(s.Pos()) < line && line <= d.Line(s.End()) {
			around = s
		}
	}
	if carriers != nil || around == nil {
		return carriers
	}
	for n := range ast.Preorder(around) {
		if clause, ok := n.(*ast.CaseClause); ok && d.Line(clause.Pos()) <= line && line <= d.Line(clause.Colon) && clause.Body != nil {
			around = clause.Body[0]
		}
	}
	return []ast.Stmt{around}
}
