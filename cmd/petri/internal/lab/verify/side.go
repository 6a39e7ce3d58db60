package verify

import (
	"bytes"
	"cmp"
	"go/ast"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/verify/extras"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A side is one of the two packages that are compared, with all that it imports and that can be edited.
type side struct {
	host.Subject
	which change.Side
	// packages have their files, the package's own first.
	packages [][]sourceFile
	// blocks are in the order of their counters, once it has been given those.
	blocks []block
	// words are those in the names on its changed lines, from then on too.
	words map[string]bool
}

// A sourceFile has its path, and its name from the root.
type sourceFile struct {
	*syntax.File
	path, name string
}

// readSide leaves out a file that petri cannot parse. It gets no counters, and so no evidence.
func readSide(pkg *project.Package, which change.Side, withTests bool) *side {
	s := &side{Subject: host.Subject{Source: pkg.Side.Source, Package: pkg.Package}, which: which, words: map[string]bool{}}
	if !withTests {
		s.Package = pkg.WithoutTests()
	}
	seen := map[string]bool{} // go lists a package again when it builds it for a test
	for _, paths := range s.Package.GoSources() {
		paths = slices.DeleteFunc(paths, func(path string) bool { return seen[path] || strings.HasSuffix(path, "_test.go") })
		for _, path := range paths {
			seen[path] = true
		}
		s.packages = append(s.packages, s.parse(paths))
	}
	return s
}

func (s *side) parse(paths []string) (files []sourceFile) {
	for _, path := range paths {
		text, _ := s.Source.ReadFile(path)
		if parsed, err := syntax.Parse(path, text); err == nil {
			files = append(files, sourceFile{parsed, path, cmp.Or(s.Source.Relative(path), filepath.ToSlash(s.Source.Original(path)))})
		}
	}
	return files
}

func (s *side) syntax() (own []*ast.File) {
	for _, file := range s.packages[0] {
		own = append(own, file.File.File)
	}
	return own
}

func (s *side) declarations() (own []ast.Decl) {
	for _, file := range s.packages[0] {
		own = append(own, file.Decls...)
	}
	return own
}

func (s *side) seeds() *prog.Seeds {
	seeds := prog.NewSeeds()
	s.addTests(seeds, s.Package.Dir, slices.Concat(s.Package.TestGoFiles, s.Package.XTestGoFiles))
	// An inner package is often tested only through those that use it.
	for dir := range extras.Users(s.Subject) {
		if !seeds.AreFew() {
			break
		}
		tests, _ := fs.Glob(os.DirFS(dir), "*_test.go")
		s.addTests(seeds, dir, tests)
	}
	for _, file := range slices.Concat(s.packages...) {
		seeds.AddCode(file.File.File, false)
	}
	return seeds
}

// addTests takes the seeds of some test files in a folder, and of its testdata.
func (s *side) addTests(seeds *prog.Seeds, dir string, names []string) {
	var files []sourceFile
	for _, name := range names {
		files = append(files, s.parse([]string{filepath.Join(dir, name)})...)
	}
	seeds.Hex = slices.ContainsFunc(files, func(f sourceFile) bool { return bytes.Contains(f.Text, []byte(`"encoding/hex"`)) })
	for _, file := range files {
		for _, d := range file.Decls {
			seeds.AddCode(d, true)
		}
	}
	seeds.AddTestdata(filepath.Join(dir, "testdata"))
}
