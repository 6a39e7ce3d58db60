package prog

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, code string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package lib\n"+code, 0)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestSeedsAreTheInputsOfTestsAndNotTheirMessages(t *testing.T) {
	for code, want := range map[string][]string{
		`Parse("a\n" + "b\n" + "c")`:           {"a\nb\nc"},
		`Parse("[" + n + "]")`:                 {"[1]", "[1", "[", "]"},
		`Parse(fmt.Sprintf("--size=%d", n))`:   {"--size=1"},
		`t.Fatal("it fails"); log.Error("in")`: {"in"},
	} {
		s := NewSeeds()
		if s.AddCode(parse(t, "func TestX() {"+code+"}"), true); !slices.Equal(s.texts, want) {
			t.Errorf("%s gives %q", code, s.texts)
		}
	}
	s := NewSeeds()
	if s.AddCode(parse(t, `var a, b, c = errors.New("it fails"), "%d rows", "key"`), false); !slices.Equal(s.texts, []string{"key"}) {
		t.Errorf("the code gives %q", s.texts)
	}
}

func TestWhatLiesNearTheChangeIsNotLostAmongOtherSeeds(t *testing.T) {
	g := seededGenerator()
	for i := range 1000 {
		g.seeds.AddCode(parse(t, fmt.Sprintf(`const c%d = "far%[1]d"`, i)), false)
	}
	g.seeds.AddChangedFile(parse(t, "var key = c7"))
	g.seeds.AddNearTests([]ast.Node{parse(t, `var input = "near"`)})
	g.seeds.Finish()
	var texts, keys int
	for range 1000 {
		g.begin()
		texts += strings.Count(g.text(), "near")
		keys += strings.Count(g.member(), `"far7"`)
	}
	if texts < 100 || keys < 300 {
		t.Errorf("the near test has given %d texts, and the changed file %d keys", texts, keys)
	}
}
