package prog

import (
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// How seeds are read from source. Not every text there is an input: a message is left out, and
// a text that a test joins or formats is taken whole.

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
		case *ast.CallExpr:
			return !isMessage(n, inTest)
		case *ast.BasicLit:
			s.addLiteral(n, inTest)
		case *ast.BinaryExpr:
			return !s.addOperation(n, inTest)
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

var (
	testMessage = lazy.Compile(`^(t|b|tb)\.(Error|Fatal|Log|Skip)f?$`)
	codeMessage = lazy.Compile(`^(errors\.New|fmt\.Errorf)$`)
)

func isMessage(call *ast.CallExpr, inTest bool) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	name := fmt.Sprint(method.X, ".", method.Sel)
	return inTest && testMessage.MatchString(name) || !inTest && codeMessage.MatchString(name)
}

// addOperation takes a number such as 1 << 16, or a text that is joined. It reports whether its operands are of no more use.
func (s *Seeds) addOperation(e *ast.BinaryExpr, inTest bool) (isWhole bool) {
	if text, literals, others := joined(e); literals > 0 {
		s.addText(text, inTest)
		return others == 0
	}
	_, left := e.X.(*ast.BasicLit)
	_, right := e.Y.(*ast.BasicLit)
	if left && right {
		s.addValueOf(e)
	}
	return false
}

// blank fills a place whose value only a run of the test would give. It suits a number as well as a word.
const blank = "1"

// joined is the text of a sum, and the number of its terms that are texts, and that are not.
func joined(e ast.Expr) (text string, literals, others int) {
	if l, ok := e.(*ast.BasicLit); ok && l.Kind == token.STRING {
		text, _ = strconv.Unquote(l.Value)
		return text, 1, 0
	}
	sum, ok := e.(*ast.BinaryExpr)
	if !ok || sum.Op != token.ADD {
		return blank, 0, 1
	}
	text, literals, others = joined(sum.X)
	rest, moreLiterals, moreOthers := joined(sum.Y)
	return text + rest, literals + moreLiterals, others + moreOthers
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
		s.addText(text, inTest)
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

func (s *Seeds) addText(text string, inTest bool) {
	const longestWord = 12
	if len(text) > longestSeed || !inTest && formatVerb.MatchString(text) {
		return
	}
	s.texts = append(s.texts, formatVerb.ReplaceAllString(text, blank))
	if inTest && s.Hex {
		if data, err := hex.DecodeString(strings.ReplaceAll(text, " ", "")); err == nil {
			s.texts = append(s.texts, string(data))
		}
	}
	if !inTest && len(text) <= longestWord {
		s.words = append(s.words, text)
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
