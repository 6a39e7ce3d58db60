package gotest

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

// A testCode is the declarations in a package's test files.
type testCode struct{ build.Code }

func readTests(pkg *Package) testCode {
	code := testCode{build.Code{}}
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		text, _ := os.ReadFile(filepath.Join(pkg.Dir, name))
		code.Add(string(text))
	}
	return code
}

// functions are the top-level benchmarks, less "Benchmark".
func (c testCode) functions() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Code)) {
		if strings.HasPrefix(name, "Benchmark") && c.Functions(name) > 0 {
			names = append(names, ownName(name))
		}
	}
	return names
}

// A benchmarkSource is a benchmark's function, and all the test code that it may use.
type benchmarkSource struct {
	// digest does not change with comments or layout.
	digest string
	uses   map[string]bool
	// touched is set if it may run code that the sides differ in.
	touched bool
}

func (c testCode) sourceOf(function string) benchmarkSource {
	uses := c.Uses(goName(function), "TestMain", "init")
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if name != "_" {
			io.WriteString(h, c.Text(name, token.FUNC, token.CONST, token.VAR, token.TYPE))
		}
	}
	return benchmarkSource{digest: fmt.Sprintf("%x", h.Sum(nil)), uses: uses}
}
