// Package syntax reads Go source, which may be of a later release than the one that built petri.
package syntax

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/version"
	"runtime"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A File is one that has been parsed whole.
type File struct {
	*ast.File
	Text []byte
	// Positions know the file's own lines, and those that its //line comments give.
	Positions *token.File
}

// genericMethod is the parser's complaint at those of Go 1.27. It has read all but their type parameters.
const genericMethod = "method must have no type parameters"

// Parse keeps comments, and resolves names within the file.
func Parse(name string, text []byte) (*File, error) {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, name, text, parser.ParseComments|parser.AllErrors)
	if complaints, ok := err.(scanner.ErrorList); ok {
		complaints = slices.DeleteFunc(complaints, func(e *scanner.Error) bool { return e.Msg == genericMethod })
		err = complaints[:min(len(complaints), 1)].Err()
	}
	if err != nil {
		return nil, err
	}
	return &File{tree, text, files.File(tree.FileStart)}, nil
}

// Advice follows a complaint of Parse at a file that some release of Go may well take.
func Advice(release string) string {
	release, _, _ = strings.Cut(release, " ")
	if version.Compare(version.Lang(release), version.Lang(runtime.Version())) <= 0 {
		return ""
	}
	return fmt.Sprintf("; petri was built with %s, and building it with %s would help", runtime.Version(), release)
}

// Offset is in bytes.
func (f *File) Offset(pos token.Pos) int { return f.Positions.Offset(pos) }

// Line is the file's own, whatever //line says.
func (f *File) Line(pos token.Pos) int { return f.Positions.PositionFor(pos, false).Line }

// Between returns the text from one position up to another.
func (f *File) Between(from, to token.Pos) string { return string(f.Text[f.Offset(from):f.Offset(to)]) }

// ReceiverOf is "" for a function that is no method.
func ReceiverOf(f *ast.FuncDecl) string {
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return ""
	}
	for n := range ast.Preorder(f.Recv.List[0].Type) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// NameOf is a function's, as Parse or Decimal.Add.
func NameOf(f *ast.FuncDecl) string { return strings.TrimPrefix(ReceiverOf(f)+"."+f.Name.Name, ".") }

// Tokens are the same for some source, whatever its layout and its comments. Directives are kept.
func Tokens(source string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, scanner.ScanComments)
	var words []string
	for {
		_, kind, literal := s.Scan()
		closes := kind == token.RBRACE || kind == token.RPAREN || kind == token.EOF
		if last := len(words) - 1; closes && last >= 0 && (words[last] == ";" || words[last] == ",") {
			words = words[:last] // only a line break asks for it
		}
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind == token.SEMICOLON:
			words = append(words, ";")
		case kind == token.COMMENT && !directive.MatchString(literal):
		case kind == token.STRING || kind == token.CHAR: // so that nothing in it is taken for layout
			words = append(words, fmt.Sprintf("'%x", literal))
		default:
			words = append(words, cmp.Or(literal, kind.String()))
		}
	}
}

var directive = lazy.Compile(`^//(go:|export |line )`)

// Letters are those of a text, and its digits, which can stand in an identifier.
func Letters(text string) string { return notLetters.ReplaceAllString(text, "") }

var notLetters = lazy.Compile(`[^\pL\pN]+`)
