package build

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
)

// CountingTests builds a test binary that counts statements: in all that the
// package imports if deep is set, and else only in what can be edited. A deep one
// compiles the standard library anew, the first time.
func (s *Source) CountingTests(ctx context.Context, pkg *Package, deep bool) (*Program, error) {
	if pkg.Go.hooks() == nil {
		return nil, fmt.Errorf("petri cannot hook the testing package of %s", pkg.Go.Version)
	}
	petri, err := os.Executable()
	if err != nil {
		return nil, err
	}
	flags := []string{toolexecFlag(append([]string{petri, count.ToolCommand}, s.toolexec...))}
	gcflags := strings.TrimSpace(s.gcflags + " " + count.Mark())
	for _, part := range pkg.linked {
		if path := part.plainPath(); part.Editable() || deep && !isHarness(path) && !pkg.isRuntime(path) {
			flags = append(flags, "-gcflags="+path+"="+gcflags)
		}
	}
	return s.Tests(ctx, pkg, Extra{Flags: flags})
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

// plainPath leaves out the tests that go names after a package that it has compiled for them.
func (p *Package) plainPath() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// Folders gives that of every package in the tests' binary, by import path.
func (p *Package) Folders() map[string]string {
	folders := map[string]string{}
	for _, part := range p.linked {
		folders[part.plainPath()] = part.Dir
	}
	return folders
}

// Names gives that of every package in the tests' binary, by import path.
func (p *Package) Names() map[string]string {
	names := map[string]string{}
	for _, part := range p.linked {
		names[part.plainPath()] = part.Name
	}
	return names
}
