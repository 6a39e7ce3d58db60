package verify

import (
	"fmt"
	"go/ast"
	"go/token"
	"hash/crc32"
	"path"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
)

// The search has to know when a program has got to the change, and the account which statements have run.
// So each side is compiled with a counter before every block of statements, on the line that it starts on:
//
//	func f() { petriHits[7]++; petriHeat[0] = true; x := g()             a changed function is warm
//		if x > 0 { petriHits[8]++; petriHeat = [2]bool{true, true}; x-- }   a changed block is hot
//
// A constant or a type has no statements. Its change heats those that name it.

// A block is statements that run together, unless one panics.
type block struct {
	statements []change.Statement
	heat       search.Heat
}

// addCounters returns files that stand in for the sources or join them. Each package's counters are numbered from 0.
// declare gives the code that they need, from their number, and the place of the first among all blocks.
func (s *side) addCounters(counter func(int, sourceFile, ast.Decl, []ast.Stmt) string, declare func(first, size int) string) map[string][]byte {
	counted := map[string][]byte{}
	for _, files := range s.packages {
		first := len(s.blocks)
		for _, f := range files {
			inserts := count.Inserts{}
			for _, d := range f.Decls {
				inserts.Count(d, f.Offset, func(statements ...ast.Stmt) string {
					var b block
					for _, statement := range statements {
						at := f.Positions.PositionFor(statement.Pos(), false)
						b.statements = append(b.statements, change.Statement{Side: s.which, File: f.name, Position: count.Position{Line: at.Line, Column: at.Column}})
					}
					s.blocks = append(s.blocks, b)
					return counter(len(s.blocks)-1-first, f, d, statements)
				})
			}
			counted[f.path] = inserts.Into(f.Text)
		}
		if size := len(s.blocks) - first; size > 0 {
			counted[filepath.Join(filepath.Dir(files[0].path), "petri_counters.go")] = []byte("package " + files[0].Name.Name + declare(first, size))
		}
	}
	return counted
}

// The packages share these by the linker, since not all may import each other.
const workerCounters = `

import _ "unsafe"

//go:linkname petriHits petri.hits%d
var petriHits [%d]uint8

//go:linkname petriHeat petri.heat
var petriHeat [2]bool
`

var heatCode = []string{search.Warm: "petriHeat[0] = true;", search.Hot: "petriHeat = [2]bool{true, true};"}

// countForWorker also gives the seeds the literals that are near the change. sizes count the blocks of each package.
func (s *side) countForWorker(c *change.Change, seeds *prog.Seeds) (files map[string][]byte, sizes []int) {
	parts := c.Parts()
	changed, data := map[change.Statement]bool{}, map[string]bool{}
	for _, p := range parts {
		for _, statement := range p.Statements {
			changed[statement] = true
		}
		data[p.Name] = data[p.Name] || !p.Function || p.Statements == nil
	}
	hasNative := slices.ContainsFunc(parts, func(p *change.Part) bool { return path.Ext(p.File) == ".s" })
	for _, f := range slices.Concat(s.packages...) {
		if slices.Contains(c.Files, f.name) {
			seeds.AddChangedFile(f.File.File)
		}
		for _, d := range f.Decls {
			if function, ok := d.(*ast.FuncDecl); ok && function.Body == nil && hasNative {
				data[function.Name.Name] = true // it is in assembly, which has no counters
			}
		}
	}
	var current ast.Decl
	warm := false
	files = s.addCounters(func(i int, file sourceFile, d ast.Decl, statements []ast.Stmt) string {
		b := &s.blocks[len(s.blocks)-1]
		if d != current {
			current = d
			f, isFunction := d.(*ast.FuncDecl)
			warm = mentions(d, d.End(), data) || isFunction && partOf(parts, syntax.NameOf(f), path.Dir(b.statements[0].File)) != nil
			if warm {
				seeds.AddChanged(d)
			}
		}
		if warm {
			b.heat = search.Warm
		} else if slices.Contains(c.Files, file.name) {
			b.heat = search.Near
		}
		for j, statement := range statements {
			if changed[b.statements[j]] || warm && mentions(statement, count.OwnEnd(statement), data) {
				b.heat = search.Hot
				isNear := s.changedIn(c, file, statement)
				seeds.AddChangedStatement(statement, isNear)
				s.noteWords(statement, isNear)
			}
		}
		return fmt.Sprintf("petriHits[%d]++;", i) + heatCode[b.heat]
	}, func(_, size int) string {
		sizes = append(sizes, size)
		return fmt.Sprintf(workerCounters, len(sizes)-1, size)
	})
	return files, sizes
}

// changedIn gives the places of a hot statement that are nearest the change. Of a long one, such as a table, those are its edited lines.
func (s *side) changedIn(c *change.Change, file sourceFile, statement ast.Stmt) func(token.Pos) bool {
	const long = 8
	end := count.OwnEnd(statement)
	isTable := file.Line(end)-file.Line(statement.Pos()) > long && slices.Contains(c.Files, file.name)
	return func(at token.Pos) bool {
		if !isTable || at > end {
			return at <= end
		}
		return s.which == change.New && c.Lines(file.name).Changed(file.Line(at))
	}
}

// partOf is nil unless a declaration of some folder has changed.
func partOf(parts []*change.Part, name, folder string) *change.Part {
	for _, p := range parts {
		if p.Name == name && path.Dir(p.File) == folder {
			return p
		}
	}
	return nil
}

// weightsOf gives a block that both sides have the same on each, and any other 0.
func weightsOf(sides [2]*side, c *change.Change) (weights [2][]uint32) {
	old := map[change.Statement]int{}
	for i, b := range sides[prog.Old].blocks {
		old[b.statements[0]] = i
	}
	weights = [2][]uint32{make([]uint32, len(sides[prog.Old].blocks)), make([]uint32, len(sides[prog.New].blocks))}
	for i, b := range sides[prog.New].blocks {
		was := b.statements[0]
		was.Side = sides[prog.Old].which
		if slices.Contains(c.Files, was.File) {
			was.Line = c.Lines(was.File).Old(was.Line)
		}
		if twin, ok := old[was]; ok {
			weights[prog.New][i] = crc32.ChecksumIEEE(fmt.Append(nil, was))
			weights[prog.Old][twin] = weights[prog.New][i]
		}
	}
	return weights
}
