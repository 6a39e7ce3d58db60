package verify

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"hash/crc32"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// The search has to know where the change is, and when a program has got there. So each side
// is compiled with a counter before every block of statements, on the line that it starts on:
//
//	func f() { petriHeat[0]++; petriHits[7]++; x := g()       a changed function is warm
//		if x > 0 { petriHits[8]++; petriHeat[1]++; x-- }     a changed block is hot
//
// A constant or a type has no statements. Its change heats those that name it.

// An aim is what has changed, in terms of each side's counters.
type aim struct {
	sides [2]instrumented
	// changed has the functions that differ, as Parse or Decimal.Add.
	changed map[string]bool
}

// instrumented is one side's code, with counters.
type instrumented struct {
	// files stand in for the sources, or are added to their packages.
	files  map[string][]byte
	blocks []block
	// sizes count the blocks of each package.
	sizes []int
}

// A block is statements that run together, unless one panics.
type block struct {
	// twin is the same on both sides for a block that has not changed, and otherwise "".
	twin    string
	heat    search.Heat
	file    string
	changed []int
}

// A sourceFile is one of the Go files that a side compiles.
type sourceFile struct {
	// path is the side's own, and name is from its root.
	path, name string
	text       []byte
	syntax     *ast.File
	positions  *token.File
}

func (f *sourceFile) offset(pos token.Pos) int { return f.positions.Offset(pos) }
func (f *sourceFile) line(pos token.Pos) int   { return f.positions.PositionFor(pos, false).Line }

// tokens are the same for a declaration wherever it stands in its package, and however it is laid out.
func (f *sourceFile) tokens(d ast.Node) string {
	return path.Dir(f.name) + " " + build.Tokens(string(f.text[f.offset(d.Pos()):f.offset(d.End())]))
}

// A side is one of the two things that are compared, with its package.
type side struct {
	host.Subject
	// packages have the files of all that can be edited, the package's own first.
	packages [][]*sourceFile
	code     build.Code
}

func readSide(source *build.Source, pkg *build.Package) (*side, error) {
	s := &side{Subject: host.Subject{Source: source, Package: pkg}, code: source.CodeOf(pkg)}
	for _, paths := range pkg.GoSources() {
		var files []*sourceFile
		for _, path := range paths {
			f, err := s.readFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, f)
		}
		s.packages = append(s.packages, files)
	}
	return s, nil
}

func (s *side) readFile(path string) (f *sourceFile, err error) {
	f = &sourceFile{path: path, name: cmp.Or(s.Source.Relative(path), filepath.ToSlash(path))}
	f.text, err = s.Source.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	f.syntax, err = parser.ParseFile(files, path, f.text, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil {
		return nil, err
	}
	f.positions = files.File(f.syntax.Pos())
	return f, nil
}

func (s *side) files() []*sourceFile { return slices.Concat(s.packages...) }

// declaredName is as a function's name, or "" for any other declaration.
func declaredName(d ast.Decl) string {
	f, ok := d.(*ast.FuncDecl)
	if !ok {
		return ""
	}
	return strings.TrimPrefix(build.ReceiverOf(f)+"."+f.Name.Name, ".")
}

// takeAim counts the functions that are named as changed too, as those of a pair are.
func takeAim(sides [2]*side, named []string, near *prog.Seeds) *aim {
	a := &aim{changed: map[string]bool{}}
	otherFiles := sides[prog.Old].Source.Surroundings(sides[prog.Old].Package) != sides[prog.New].Source.Surroundings(sides[prog.New].Package)
	for i, s := range sides {
		other := sides[1-i]
		in := instrumenter{aim: a, own: &a.sides[i], isNew: i == prog.New, named: named, near: near, theirs: map[string]bool{}, hotNames: map[string]bool{}}
		in.own.files = map[string][]byte{}
		texts := map[string][]byte{}
		for _, f := range other.files() {
			texts[f.name] = f.text
			for _, d := range f.syntax.Decls {
				in.theirs[f.tokens(d)] = true
			}
		}
		for name := range s.code {
			data := []token.Token{token.CONST, token.VAR, token.TYPE}
			in.hotNames[name] = s.code.Text(name, data...) != other.code.Text(name, data...)
		}
		for _, f := range s.files() {
			for _, d := range f.syntax.Decls {
				if function, ok := d.(*ast.FuncDecl); ok && function.Body == nil && (otherFiles || !in.theirs[f.tokens(d)]) {
					in.hotNames[function.Name.Name] = true // it is in assembly, which has no counters
				}
			}
		}
		for _, files := range s.packages {
			in.addPackage(files, texts)
		}
	}
	return a
}

// weights are the same on both sides for a block that both have.
func (a *aim) weights(side int) []uint32 {
	theirs := map[string]bool{}
	for _, b := range a.sides[1-side].blocks {
		theirs[b.twin] = b.twin != ""
	}
	weights := make([]uint32, len(a.sides[side].blocks))
	for i, b := range a.sides[side].blocks {
		if theirs[b.twin] {
			weights[i] = crc32.ChecksumIEEE([]byte(b.twin))
		}
	}
	return weights
}

// unreached lists the new side's changed lines, but for those of some blocks.
func (a *aim) unreached(reached map[uint32]bool) (lines []record.Line) {
	for i, b := range a.sides[prog.New].blocks {
		for _, line := range b.changed {
			if !reached[uint32(i)] {
				lines = append(lines, record.Line{File: b.file, Line: line})
			}
		}
	}
	return lines
}
