package prog

import (
	"encoding/binary"
	"encoding/json"
	"go/ast"
	"go/parser"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

func seededGenerator(near ...uint64) *Generator {
	s := NewSeeds()
	s.near.numbers = near
	return &Generator{Dice: Dice{rand.New(rand.NewPCG(1, 1))}, seeds: s}
}

func TestEditsReachADuplicateBeyondALimit(t *testing.T) {
	g := seededGenerator(128)
	for range 2000 {
		lines := strings.Split(g.edit("a = 1"), "\n")
		last := len(lines) - 1
		if last > 128 && lines[last] == "a = 1" && len(slices.Compact(slices.Sorted(slices.Values(lines)))) == last {
			return
		}
	}
	t.Error("no edit has 128 other keys between two that are the same")
}

func TestMinimizingKeepsWhatMatters(t *testing.T) {
	text := &Type{Type: &worker.Type{Kind: reflect.String}}
	a := &API{Functions: []*Function{{Func: &worker.Func{}, Params: []*Type{text}}}}
	step := func(s string) worker.Step { return worker.Step{Args: []worker.Value{{S: s}}} }
	long := worker.Program{step("noise"), step("a\n[[[[[[[x]]]]]]]\nb"), step("more")}
	holds := func(p worker.Program) bool {
		return slices.ContainsFunc(p, func(step worker.Step) bool {
			s := step.Args[0].S
			return strings.Contains(s, "[x]") && strings.Count(s, "[") == strings.Count(s, "]")
		})
	}
	if got := a.Minimize(long, holds); len(got) != 1 || got[0].Args[0].S != "[x]" {
		t.Errorf("got %v", got)
	}
}

// evaluate knows the expressions that source.text writes.
func evaluate(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return evaluate(e.X) + evaluate(e.Y)
	case *ast.CallExpr:
		count, _ := strconv.Atoi(e.Args[1].(*ast.BasicLit).Value)
		return strings.Repeat(evaluate(e.Args[0]), count)
	}
	text, _ := strconv.Unquote(e.(*ast.BasicLit).Value)
	return text
}

func TestATextIsWrittenAsItself(t *testing.T) {
	g := seededGenerator(100)
	for range 500 {
		text := g.stretch(g.edit(`"+" + ""`), 0)
		text = text[:min(len(text), 2000)]
		code := new(Printer).text(text)
		if e, err := parser.ParseExpr(code); err != nil || evaluate(e) != text {
			t.Fatalf("%q is written as %s (%v)", text, code, err)
		}
	}
}

func TestAKeyOfJSONGetsAValueOfAnotherKind(t *testing.T) {
	g, seen := seededGenerator(), map[string]bool{}
	for range 200 {
		text := g.retype(`{"time" : "a,\"b", "list":[1,[2]]}`, 0)
		if seen[text] = true; !json.Valid([]byte(text)) {
			t.Fatalf("%s is no JSON", text)
		}
	}
	if !seen[`{"time" : 0, "list":[1,[2]]}`] || !seen[`{"time" : "a,\"b", "list":null}`] {
		t.Errorf("got only %v", seen)
	}
}

func TestAWordMayBeALengthThatOverflows(t *testing.T) {
	seeds := NewSeeds()
	seeds.Finish()
	g := &Generator{Dice: Dice{rand.New(rand.NewPCG(1, 0))}, seeds: seeds}
	for range 5000 {
		if n, size := binary.Uvarint([]byte(g.word())); size > 0 && n > math.MaxInt64 {
			return
		}
	}
	t.Error("no word is a varint of 64 bits")
}

func TestACallIsSetBesideItsLikeWithAWordOfTheChange(t *testing.T) {
	g := seededGenerator()
	g.seeds.near.words = []string{"or"}
	wanted := regexp.MustCompile(`^not all\(list, 2\) or all\(list, \d\)$`)
	for range 20_000 {
		if wanted.MatchString(g.edit("not all(list, 2)")) {
			return
		}
	}
	t.Error("no edit has done so")
}

func TestANumberInATextTakesOtherNotations(t *testing.T) {
	g, seen := seededGenerator(), map[string]bool{}
	for range 500 {
		seen[g.digits("17")] = true
	}
	if !seen["0x11"] || !seen["017"] || !seen["17e-9"] {
		t.Errorf("got only %v", seen)
	}
}
