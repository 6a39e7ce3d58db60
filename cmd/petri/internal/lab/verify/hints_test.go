package verify

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

func TestTheCallersOfAChangeAreFoundThroughAPrivateTypeAndStayFew(t *testing.T) {
	source := `package lib
func (v *ipValue) Set(text string) {}
func newIP() Value { return &ipValue{} }
func (f *Flags) IP() { f.Var(newIP()) }
func (f *Flags) Int() { f.Var(nil) }
func IP() { line.IP() }
func Other(v Value) { v.Set("") }
`
	for i := range 30 {
		source += fmt.Sprintf("func Far%d() { far() }\n", i)
	}
	file, err := syntax.Parse("lib.go", []byte(source+"func far() { IP() }"))
	if err != nil {
		t.Fatal(err)
	}
	s := &side{packages: [][]sourceFile{{{File: file}}}}
	callers := s.callersOfChange(func(name string) bool { return name == "ipValue.Set" })
	if got := strings.Join(slices.Sorted(maps.Keys(callers)), " "); got != "Flags.IP IP" {
		t.Errorf("the callers are %s", got)
	}
}

func TestAMakerIsFavouredForARareWordOfTheChangedLines(t *testing.T) {
	file, _ := syntax.Parse("lib.go", []byte("package lib\nfunc f() { if value.IsNull() { later() } }"))
	s := &side{words: map[string]bool{}}
	statement := file.Decls[0].(*ast.FuncDecl).Body.List[0]
	s.noteWords(statement, func(at token.Pos) bool { return at <= count.OwnEnd(statement) })
	names := append(slices.Repeat([]string{"SomeValue"}, 9), "NullOf", "Later")
	var functions []*prog.Function
	for _, name := range names {
		functions = append(functions, &prog.Function{Func: &worker.Func{Role: worker.Maker, Name: name}, Callable: true})
	}
	if got := namesakes(functions, [2]*side{s, s}); len(got) != 1 || got[0].Name != "NullOf" {
		t.Errorf("%d are favoured", len(got))
	}
}

func TestTheEditedRowsOfATableAreNearAndSoIsWhatFewTestsName(t *testing.T) {
	const before = "package lib\nvar table = []row{\n{Parse(`a`)},\n}\n"
	after := strings.Replace(before, "},\n", "},\n{Format(\n`b`)},\n", 1)
	file, _ := syntax.Parse("lib_test.go", []byte(after))
	edited := editedIn(sourceFile{File: file}, linediff.Match(linediff.Split([]byte(before)), linediff.Split([]byte(after))))
	var functions []*prog.Function
	for _, name := range strings.Fields("Format Parse Load Save") {
		functions = append(functions, &prog.Function{Func: &worker.Func{Name: name}})
	}
	if named := namedIn(edited, functions); len(edited) != 1 || len(named) != 1 || named[0].Name != "Format" {
		t.Errorf("%d nodes are edited, and name %d functions", len(edited), len(named))
	}
	if named := namedIn([]ast.Node{file.File}, functions); named != nil {
		t.Error("half of the API is a hint")
	}
}
