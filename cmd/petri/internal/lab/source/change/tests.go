package change

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// Tests are the declarations in one package's test files.
type Tests struct{ code code }

// ReadTests takes their texts.
func ReadTests(texts ...string) Tests {
	var files []*file
	for _, text := range texts {
		files = append(files, newFile("any.go", []byte(text), guess))
	}
	return Tests{codeOf(files)}
}

// TestsOf reads those of a package.
func TestsOf(pkg *build.Package) Tests {
	var texts []string
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		text, _ := os.ReadFile(filepath.Join(pkg.Dir, name))
		texts = append(texts, string(text))
	}
	return ReadTests(texts...)
}

// Count is how many functions have a name. The package and its _test package may each have one.
func (t Tests) Count(name string) (count int) {
	for _, d := range t.code[symbol{".", name}] {
		if d.kind == token.FUNC && d.title == name {
			count++
		}
	}
	return count
}

// Functions lists those whose names start in some way.
func (t Tests) Functions(prefix string) (names []string) {
	for s := range t.code {
		if strings.HasPrefix(s.name, prefix) && t.Count(s.name) > 0 {
			names = append(names, s.name)
		}
	}
	slices.Sort(names)
	return names
}

// Source is the tokens of a function, and of all the test code that may run with it.
func (t Tests) Source(function string) string {
	var sources []string
	for s := range t.code.closure(mayUse, symbol{".", function}, symbol{".", "TestMain"}, symbol{".", "init"}) {
		for _, d := range t.code[s] {
			if s.name != "_" {
				sources = append(sources, syntax.Tokens(d.source()))
			}
		}
	}
	slices.Sort(sources)
	return " " + strings.Join(sources, " \n ") + " "
}
