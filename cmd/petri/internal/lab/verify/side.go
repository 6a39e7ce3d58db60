package verify

import (
	"cmp"
	"go/ast"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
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
}

// A sourceFile has its path, and its name from the root.
type sourceFile struct {
	*syntax.File
	path, name string
}

// readSide leaves out a file that petri cannot parse. It gets no counters, and so no evidence.
func readSide(pkg *project.Package, which change.Side, withTests bool) *side {
	s := &side{Subject: host.Subject{Source: pkg.Side.Source, Package: pkg.Package}, which: which}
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
	for _, name := range slices.Concat(s.Package.TestGoFiles, s.Package.XTestGoFiles) {
		for _, file := range s.parse([]string{filepath.Join(s.Package.Dir, name)}) {
			for _, d := range file.Decls {
				seeds.AddCode(d, true)
			}
		}
	}
	for _, file := range slices.Concat(s.packages...) {
		seeds.AddCode(file.File.File, false)
	}
	seeds.AddTestdata(filepath.Join(s.Package.Dir, "testdata"))
	return seeds
}
