package build

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
)

// Counting builds a binary that counts statements: a package's tests or, if it has been given without them, its program.
// The counters are in all that it imports if deep is set, and else only in what can be edited. A deep one
// compiles the standard library anew, the first time.
func (s *Source) Counting(ctx context.Context, pkg *Package, extra Extra, deep bool) (*Program, error) {
	isProgram := pkg.plain == pkg
	if pkg.Go.hooks() == nil && !isProgram {
		return nil, fmt.Errorf("petri cannot hook the testing package of %s", pkg.Go.Version)
	}
	petri, err := os.Executable()
	if err != nil {
		return nil, err
	}
	extra.Flags = append(extra.Flags, toolexecFlag(append([]string{petri, count.ToolCommand}, s.toolexec...)))
	if isProgram {
		extra.Files = count.Tracer(pkg.Dir, pkg.ImportPath)
	}
	gcflags := strings.TrimSpace(s.gcflags + " " + count.Mark())
	for _, part := range pkg.linked {
		if path := part.PlainPath(); part.Editable() || deep && !isHarness(path) && !pkg.isRuntime(path) {
			extra.Flags = append(extra.Flags, "-gcflags="+path+"="+gcflags)
		}
	}
	if isProgram {
		return s.Main(ctx, pkg, extra)
	}
	return s.Tests(ctx, pkg, extra)
}

// borrowedByTheRuntime are packages that it imports, but that do the work of strconv, strings and others.
var borrowedByTheRuntime = []string{"internal/strconv", "internal/stringslite", "internal/bytealg", "math/bits"}

func (p *Package) isRuntime(path string) bool {
	return slices.Contains(p.runtime, path) && !slices.Contains(borrowedByTheRuntime, path)
}

func isHarness(path string) bool {
	return slices.ContainsFunc([]string{"testing", "runtime", "internal/coverage", "internal/fuzz", "sync/atomic"}, func(root string) bool {
		return path == root || strings.HasPrefix(path, root+"/") && !strings.HasPrefix(path, "testing/") ||
			strings.HasPrefix(path, "testing/internal/")
	})
}

// PlainPath leaves out the tests that go names after a package that it has compiled for them.
func (p *Package) PlainPath() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// Folders gives that of every package in the tests' binary, by import path.
func (p *Package) Folders() map[string]string {
	folders := map[string]string{}
	for _, part := range p.linked {
		folders[part.PlainPath()] = part.Dir
	}
	return folders
}

// Names gives that of every package in the tests' binary, by import path.
func (p *Package) Names() map[string]string {
	names := map[string]string{}
	for _, part := range p.linked {
		names[part.PlainPath()] = part.Name
	}
	return names
}
