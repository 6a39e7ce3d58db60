package prog

import (
	"encoding/hex"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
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
	// near are those of the changed functions, and its own near those of the changed statements.
	near *Seeds
	// constants has the value of each name, as the source writes it.
	constants map[string]ast.Expr
	// Hex is set if the tests write bytes in hexadecimal.
	Hex bool
	// byName has the places among texts of those that a test holds, for each name that it mentions.
	byName map[string][]int
	// byMaker has texts for the makers of other packages, by their names, and byPattern those that match each.
	byMaker, byPattern map[string][]string
	matching           sync.Mutex
}

const longestSeed = 32 << 10

// NewSeeds has none yet.
func NewSeeds() *Seeds {
	return &Seeds{near: &Seeds{near: &Seeds{}}, constants: map[string]ast.Expr{}, byName: map[string][]int{},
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
	for n := range ast.Preorder(statement) {
		if l, ok := n.(*ast.BasicLit); ok && counts(n.Pos()) {
			s.near.near.addLiteral(l, false)
		} else if name, ok := n.(*ast.Ident); ok && s.constants[name.Name] != nil && counts(n.Pos()) {
			s.near.near.AddCode(s.constants[name.Name], false)
		}
	}
}

// NearWords are the short texts of the changed functions.
func (s *Seeds) NearWords() []string { return s.near.words }

// AreFew reports whether more are worth looking for.
func (s *Seeds) AreFew() bool { return len(s.texts) < 200 }

// AddCode takes the literals of one declaration.
func (s *Seeds) AddCode(node ast.Node, inTest bool) {
	first := len(s.texts)
	names := map[string]bool{}
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec, *ast.Field:
			return false
		case *ast.Ident:
			names[n.Name] = true
		case *ast.ValueSpec:
			if len(n.Names) == 1 && len(n.Values) == 1 && !inTest && s.constants != nil {
				s.constants[n.Names[0].Name] = n.Values[0]
			}
		case *ast.BasicLit:
			s.addLiteral(n, inTest)
		case *ast.BinaryExpr: // as 1 << 16
			_, left := n.X.(*ast.BasicLit)
			_, right := n.Y.(*ast.BasicLit)
			if left && right {
				s.addValueOf(n)
			}
		case *ast.CompositeLit:
			s.addBytes(n)
		}
		return true
	})
	for name := range names {
		for i := first; i < len(s.texts) && inTest && token.IsExported(name); i++ {
			s.byName[name] = append(s.byName[name], i)
		}
	}
}

func (s *Seeds) addValueOf(e ast.Expr) {
	if result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(e)); err == nil && result.Value.Kind() == constant.Int {
		n, _ := constant.Uint64Val(result.Value)
		s.numbers = append(s.numbers, n)
	}
}

var formatVerb = lazy.Compile(`%[+#]?[vsqdw]`)

func (s *Seeds) addLiteral(l *ast.BasicLit, inTest bool) {
	switch text, _ := strconv.Unquote(l.Value); l.Kind {
	case token.STRING, token.CHAR:
		if l.Kind == token.CHAR && text != "" {
			s.numbers = append(s.numbers, uint64([]rune(text)[0]))
		}
		if formatVerb.MatchString(text) || len(text) > longestSeed {
			return
		}
		s.texts = append(s.texts, text)
		if inTest && s.Hex {
			if data, err := hex.DecodeString(strings.ReplaceAll(text, " ", "")); err == nil {
				s.texts = append(s.texts, string(data))
			}
		}
		if !inTest && len(text) <= 12 {
			s.words = append(s.words, text)
		}
	case token.INT:
		if n, err := strconv.ParseUint(l.Value, 0, 64); err == nil {
			s.numbers = append(s.numbers, n)
		}
	case token.FLOAT:
		if f, err := strconv.ParseFloat(l.Value, 64); err == nil {
			s.floats = append(s.floats, f)
		}
	}
}

// addBytes takes a literal such as []byte{0x3a, 0x30}.
func (s *Seeds) addBytes(l *ast.CompositeLit) {
	var data []byte
	for _, element := range l.Elts {
		number, _ := element.(*ast.BasicLit)
		if number == nil {
			return
		}
		n, err := strconv.ParseUint(number.Value, 0, 8)
		if err != nil {
			return
		}
		data = append(data, byte(n))
	}
	if len(data) > 3 {
		s.texts = append(s.texts, string(data))
	}
}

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
	for _, each := range []*Seeds{s, s.near, s.near.near} {
		each.numbers = slices.Compact(slices.Sorted(slices.Values(each.numbers)))
		each.words = slices.Compact(slices.Sorted(slices.Values(each.words)))
	}
	s.near.numbers = halfAndHalf(s.near.numbers, s.near.near.numbers)
	s.near.words = halfAndHalf(s.near.words, s.near.near.words)
}

// halfAndHalf joins two lists so that a choice falls on each about as often.
func halfAndHalf[T any](many, few []T) []T {
	return slices.Concat(many, slices.Repeat(few, 1+len(many)/max(len(few), 1)))
}
