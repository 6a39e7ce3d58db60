// Package oracle has what all oracles share. An oracle judges what the two sides did with a program: each package below
// this one is for one question. Whatever it holds against the new side, it gives as a Finding, with a plain Go test.
package oracle

import (
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Finding is one thing that the new side does otherwise.
type Finding struct {
	// Kind says what, in words that follow the Function's label.
	Function, Kind string
	// Shown is the function in whose call it shows, which may be a later one.
	Shown string
	// Ran are the new side's blocks that its program runs, as far as that is known.
	Ran []uint32
	// Call is Go code, whose last line has the Old and the New value.
	Call, Old, New string
	// A Minor one fails nothing, and has no tests. Those of a Race need the race detector.
	Minor, Race bool
	// Tests are to pass on the old side and fail on the new. Each is in its side's names.
	Tests [2]Test
	// Disproved, if it is set, is the minor Kind that is left if the test passes on the new side.
	Disproved string
}

// A Test is the body of one, and the printer that knows what that needs.
type Test struct {
	Printer *prog.Printer
	Body    string
	// Hidden are more fields that its observer is not to show.
	Hidden []string
}

// File has the test as Test and a name. That name is in all that it declares, so that several such files can stand in one package.
func (t Test) File(name, comment string) []byte {
	return t.file("Test"+name+"(t *testing.T)", name, comment)
}

// Benchmark is File for a body that uses b.
func (t Test) Benchmark(name, comment string) []byte {
	return t.file("Benchmark"+name+"(b *testing.B)", name, comment)
}

func (t Test) file(signature, name, comment string) []byte {
	p := t.Printer
	body, rest := strings.Join(append(slices.Clip(p.Locals), t.Body), "\n"), strings.Join(p.Declarations, "\n\n")+"\n"
	if p.UsesObserver {
		hidden := p.API.Hidden(p.Side)
		for _, field := range t.Hidden {
			hidden[field] = true
		}
		body = fmt.Sprintf("see := &petriObserver{hidden: %#v, sealed: %t, patience: time.Second / 4}\n", hidden, p.API.Sealed) + body
		rest += observerSource(p)
	}
	p.Use("testing")
	pkg, imports := p.Name, ""
	if !p.Inside {
		pkg += "_test"
	}
	for _, imported := range slices.Sorted(maps.Keys(p.Imports)) {
		if p.Imports[imported] != path.Base(imported) {
			imports += p.Imports[imported]
		}
		imports += fmt.Sprintf(" %q\n", imported)
	}
	code := fmt.Appendf(nil, "%s\n\npackage %s\n\nimport (\n%s)\n\nfunc %s {\n%s\n}\n\n%s", comment, pkg, imports, signature, body, rest)
	code = ownName.ReplaceAll(code, []byte("${0}"+strings.TrimPrefix(name, "Petri")))
	if formatted, err := format.Source(code); err == nil { // or the compiler will say why not
		return formatted
	}
	return code
}

var ownName = lazy.Compile(`\b(petri(Observer|Shape|Say|Request|Recorder|Files|From|Into|Capture)|` + worker.StubPrefix + `\w+)\b`)

// observerSource is the worker's own way of showing values.
func observerSource(p *prog.Printer) string {
	text, _ := worker.Source.ReadFile("show.go")
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.ImportsOnly)
	for _, spec := range file.Imports {
		p.Use(strings.Trim(spec.Path.Value, `"`))
	}
	return string(text[files.Position(file.Decls[0].End()).Offset:])
}
