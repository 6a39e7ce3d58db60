package harness

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// A Statement is one that go counts. Its End is that of its own part, so that of
// an if or a for leaves out the body.
type Statement struct{ Start, End Position }

// Statements lists those of a file, in order.
func Statements(path string) (all []Statement) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
	if file == nil {
		return nil
	}
	position := func(pos token.Pos) Position {
		p := files.PositionFor(pos, false)
		return Position{p.Line, p.Column}
	}
	add := func(list ...ast.Stmt) {
		for _, s := range list {
			switch s.(type) {
			case *ast.CaseClause, *ast.CommClause:
			default:
				all = append(all, Statement{position(s.Pos()), position(OwnEnd(s))})
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			add(n.List...)
		case *ast.CaseClause:
			add(n.Body...)
		case *ast.CommClause:
			add(n.Body...)
		case *ast.IfStmt:
			if next, ok := n.Else.(*ast.IfStmt); ok {
				add(next)
			}
		}
		return true
	})
	slices.SortFunc(all, func(a, b Statement) int {
		return cmp.Or(cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column))
	})
	return all
}

// OwnEnd is where a statement's first body starts, or else its end.
func OwnEnd(s ast.Stmt) token.Pos {
	end := s.End()
	ast.Inspect(s, func(n ast.Node) bool {
		if body, ok := n.(*ast.BlockStmt); ok {
			end = min(end, body.Pos())
		}
		return end == s.End()
	})
	return end
}

// Holds reports whether a statement is one of the block's.
func (b Block) Holds(s Statement) bool { return !s.Start.before(b.Start) && s.Start.before(b.End) }

// Profile gives each line its statements. Counts have no callers, so each stack is
// one function. The folders are by import path.
func (c Count) Profile(folders map[string]string) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "work", Unit: "statements"}}}
	statements := map[string][]Statement{}
	functions := map[[2]string]*profile.Function{}
	blocks := slices.SortedFunc(maps.Keys(c.Blocks), func(a, b Block) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.File, b.File), cmp.Compare(a.Start.Line, b.Start.Line))
	})
	for _, b := range blocks {
		path := filepath.ToSlash(filepath.Join(folders[b.Package], b.File))
		if _, known := statements[path]; !known {
			statements[path] = Statements(path)
		}
		key := [2]string{path, b.Function}
		if functions[key] == nil {
			functions[key] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: b.symbol(), Filename: path}
			p.Function = append(p.Function, functions[key])
		}
		for _, line := range b.lines(statements[path]) {
			place := &profile.Location{ID: uint64(len(p.Location) + 1)}
			place.Line = []profile.Line{{Function: functions[key], Line: int64(line)}}
			p.Location = append(p.Location, place)
			p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{place}, Value: []int64{c.Blocks[b]}})
		}
	}
	return p
}

// lines has one for each of the block's statements.
func (b Block) lines(file []Statement) (lines []int) {
	for _, s := range file {
		if b.Holds(s) && len(lines) < b.Statements {
			lines = append(lines, s.Start.Line)
		}
	}
	for len(lines) < b.Statements { // its source is not as it was compiled
		lines = append(lines, b.Start.Line)
	}
	return lines
}

// symbol names the function as a CPU profile does.
func (b Block) symbol() string {
	if receiver, method, isMethod := strings.Cut(b.Function, "."); isMethod && strings.HasPrefix(receiver, "*") {
		return fmt.Sprintf("%s.(%s).%s", b.Package, receiver, method)
	}
	return b.Package + "." + b.Function
}
