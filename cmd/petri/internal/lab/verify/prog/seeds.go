package prog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Seeds are the literals of a package, of its tests and of its testdata. Whatever its
// parsers accept is among them, and so are the numbers at which its behaviour turns.
type Seeds struct {
	// texts are in the order of the source, where neighbours tend to belong together.
	texts []string
	// words are the short texts of the code itself, from which documents are likely made.
	words   []string
	numbers []uint64
	floats  []float64
	// around are those of the changed files, near those of the changed functions, and its own near those of the changed statements.
	around, near *Seeds
	// constants has the value of each name, as the source writes it.
	constants map[string]ast.Expr
	// Hex is set if the tests write bytes in hexadecimal.
	Hex bool
	// byName has the places among texts of those that a test holds, for each name that it mentions.
	byName map[string][]int
	// nearTests has the places of the texts of the tests that are nearest the change.
	nearTests []int
	// byMaker has texts for the makers of other packages, by their names, and byPattern those that match each.
	byMaker, byPattern map[string][]string
	matching           sync.Mutex
}

const longestSeed = 32 << 10

// NewSeeds has none yet.
func NewSeeds() *Seeds {
	return &Seeds{around: &Seeds{}, near: &Seeds{near: &Seeds{}}, constants: map[string]ast.Expr{}, byName: map[string][]int{},
		byMaker: map[string][]string{}, byPattern: map[string][]string{}}
}

// AddForMaker takes the texts of a test that names a maker, for that maker alone.
func (s *Seeds) AddForMaker(name string, test ast.Node) {
	own := NewSeeds()
	own.AddCode(test, false)
	s.byMaker[name] = append(s.byMaker[name], own.texts...)
}

// likedBy has the texts that suit one parameter, if anything is known of those. The alternatives of a pattern are such texts themselves.
func (s *Seeds) likedBy(f *Function, parameter int) []string {
	if f.Role == worker.Maker {
		return s.byMaker[f.Name]
	}
	pattern := f.Likes[parameter]
	if pattern == "" {
		return nil
	}
	s.matching.Lock()
	defer s.matching.Unlock()
	if s.byPattern[pattern] == nil {
		suits := regexp.MustCompile("^(" + pattern + ")$")
		s.byPattern[pattern] = slices.DeleteFunc(slices.Concat(s.texts, strings.Split(pattern, "|")), func(text string) bool { return !suits.MatchString(text) })
	}
	return s.byPattern[pattern]
}

// AddChanged takes the literals of a declaration that has changed.
func (s *Seeds) AddChanged(d ast.Decl) { s.near.AddCode(d, false) }

// AddChangedStatement takes those of a statement, and of the constants that it names, in the places that count.
func (s *Seeds) AddChangedStatement(statement ast.Stmt, counts func(token.Pos) bool) {
	s.near.near.addNamed(statement, s.constants, counts)
}

// AddChangedFile does so for all of a file.
func (s *Seeds) AddChangedFile(file *ast.File) {
	s.around.addNamed(file, s.constants, token.Pos.IsValid)
}

func (s *Seeds) addNamed(node ast.Node, constants map[string]ast.Expr, counts func(token.Pos) bool) {
	for n := range ast.Preorder(node) {
		if l, ok := n.(*ast.BasicLit); ok && counts(n.Pos()) {
			s.addLiteral(l, false)
		} else if name, ok := n.(*ast.Ident); ok && constants[name.Name] != nil && counts(n.Pos()) {
			s.AddCode(constants[name.Name], false)
		}
	}
}

// AddNearTests takes some parts of tests that are likely to be about the change. All such lists get the same share.
func (s *Seeds) AddNearTests(parts []ast.Node) {
	first := len(s.texts)
	for _, part := range parts {
		s.AddCode(part, true)
	}
	var places []int
	for i := first; i < len(s.texts); i++ {
		places = append(places, i)
	}
	s.nearTests = halfAndHalf(s.nearTests, places)
}

// NearWords are the short texts of the changed functions.
func (s *Seeds) NearWords() []string { return s.near.words }

// AreFew reports whether more are worth looking for.
func (s *Seeds) AreFew() bool { return len(s.texts) < 200 }

// AddTestdata reads the small files of a folder, and the values in those of go's fuzzer.
func (s *Seeds) AddTestdata(dir string) {
	const mostFiles = 2000
	files := 0
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if files++; files > mostFiles {
			return fs.SkipAll
		}
		data, err := disk.Read(path, longestSeed)
		values, fuzzed := strings.CutPrefix(string(data), "go test fuzz v1\n")
		if err == nil && !fuzzed {
			s.texts = append(s.texts, values)
			return nil
		}
		for line := range strings.Lines(values) {
			if value, err := parser.ParseExpr(line); err == nil {
				s.AddCode(value, true)
			}
		}
		return nil
	})
}

// Finish keeps each number once, so that a table of zeros does not crowd out the rest.
func (s *Seeds) Finish() {
	for _, each := range []*Seeds{s, s.around, s.near, s.near.near} {
		each.numbers = slices.Compact(slices.Sorted(slices.Values(each.numbers)))
		each.words = slices.Compact(slices.Sorted(slices.Values(each.words)))
	}
	s.words = halfAndHalf(s.words, s.around.words)
	s.near.numbers = halfAndHalf(s.near.numbers, s.near.near.numbers)
	s.near.words = halfAndHalf(s.near.words, s.near.near.words)
}

// halfAndHalf joins two lists so that a choice falls on each about as often.
func halfAndHalf[T any](many, few []T) []T {
	return slices.Concat(many, slices.Repeat(few, 1+len(many)/max(len(few), 1)))
}
