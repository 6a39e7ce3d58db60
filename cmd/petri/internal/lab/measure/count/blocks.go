package count

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
)

// Blocks returns the statements below a node, in runs that start and end together unless one
// panics. A counter may stand before the first of each.
func Blocks(node ast.Node) (blocks [][]ast.Stmt) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			blocks = append(blocks, split(n.List)...)
		case *ast.CaseClause:
			blocks = append(blocks, split(n.Body)...)
		case *ast.CommClause:
			blocks = append(blocks, split(n.Body)...)
		}
		return true
	})
	return blocks
}

func split(list []ast.Stmt) (blocks [][]ast.Stmt) {
	starts := true
	var add func(s ast.Stmt)
	add = func(s ast.Stmt) {
		switch s.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			return
		}
		if starts {
			blocks = append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], s)
		starts = !goesOn(s)
		if label, ok := s.(*ast.LabeledStmt); ok && !needsItsLabel(label.Stmt) {
			add(label.Stmt) // a goto has to meet its counter
		}
	}
	for _, s := range list {
		add(s)
	}
	return blocks
}

// goesOn reports whether a statement always leads to the next.
func goesOn(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.IncDecStmt, *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
		return true
	}
	return false
}

// needsItsLabel holds for what break and continue may name. Nothing can come between the two.
func needsItsLabel(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

// elseIfs are the statements below a node that stand in no list.
func elseIfs(node ast.Node) (all []ast.Stmt) {
	for n := range ast.Preorder(node) {
		if first, ok := n.(*ast.IfStmt); ok {
			if next, ok := first.Else.(*ast.IfStmt); ok {
				all = append(all, next)
			}
		}
	}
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

// Inserts are pieces of code, by the offset before which each goes. None has a newline, so no line moves.
type Inserts map[int]string

// Into returns a text with them.
func (in Inserts) Into(text []byte) (longer []byte) {
	from := 0
	for _, at := range slices.Sorted(maps.Keys(in)) {
		longer = append(longer, text[from:at]...)
		longer = append(longer, in[at]...)
		from = at
	}
	return append(longer, text[from:]...)
}

// Below lists the statements below a node that are counted, in the order of the text.
func Below(node ast.Node) []ast.Stmt {
	all := append(slices.Concat(Blocks(node)...), elseIfs(node)...)
	slices.SortFunc(all, func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })
	return all
}

// Count puts a counter before each block below a node, and before each if that follows an else.
func (in Inserts) Count(node ast.Node, offset func(token.Pos) int, counter func(...ast.Stmt) string) {
	for _, block := range Blocks(node) {
		in[offset(block[0].Pos())] += counter(block...)
	}
	for _, next := range elseIfs(node) {
		in[offset(next.Pos())] += "{" + counter(next)
		in[offset(next.End()-1)+1] += "}"
	}
}
