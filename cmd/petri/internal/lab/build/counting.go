package build

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/harness"
)

// CountingTests builds a test binary that counts statements: in all that the
// package imports if deep is set, and else only in what can be edited. A deep one
// compiles the standard library anew, the first time.
func (s *Source) CountingTests(ctx context.Context, pkg *Package, deep bool) (*Program, error) {
	if harness.Files(s.GoRoot) == nil || !s.canShuffle() {
		return nil, errors.New("counting statements needs the testing package of Go 1.23 or later")
	}
	var counted []string
	for _, part := range pkg.linked {
		path := part.plainPath()
		if (deep || part.Editable()) && !slices.Contains(pkg.runtime, path) && !isHarness(path) && !strings.HasSuffix(path, ".test") &&
			(part.ForTest == "" || !strings.HasSuffix(path, "_test")) {
			counted = append(counted, path)
		}
	}
	// Atomic counters are right for benchmarks that run in parallel.
	flags := []string{"-cover", "-covermode=atomic", "-coverpkg=" + strings.Join(counted, ",")}
	return s.Tests(ctx, pkg, Extra{Flags: flags, Files: harness.CountingFiles(s.GoRoot), counting: true})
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
