package project

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// An Overlay makes another test binary of a package.
type Overlay struct {
	// Files stand in for others or are added, by their names from the package's folder. A nil one is taken away.
	Files map[string][]byte
	// Wall has the variables by which the binary confines itself, if it runs made-up arguments.
	Wall []string
}

// With returns the package with one more overlay. It has not been built.
func (pkg *Package) With(o Overlay) *Package {
	other := *pkg
	other.Program, other.counters = nil, map[bool]*build.Program{}
	other.Overlay = Overlay{Files: map[string][]byte{}, Wall: o.Wall}
	maps.Copy(other.Overlay.Files, pkg.Overlay.Files)
	maps.Copy(other.Overlay.Files, o.Files)
	return &other
}

// WithTestsOf returns the package with another side's tests, which run in that side's folder to find its testdata.
// If those are the same as its own, it is the package itself.
func (pkg *Package) WithTestsOf(other *Package) *Package {
	files := map[string][]byte{}
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles, other.TestGoFiles, other.XTestGoFiles) {
		if !disk.SameContent(filepath.Join(pkg.Dir, name), filepath.Join(other.Dir, name)) {
			files[name], _ = os.ReadFile(filepath.Join(other.Dir, name))
		}
	}
	all := func(string) bool { return false }
	if len(files) == 0 && len(disk.Differences(filepath.Join(pkg.Dir, "testdata"), filepath.Join(other.Dir, "testdata"), all)) == 0 {
		return pkg
	}
	lent := pkg.With(Overlay{Files: files})
	lent.RunsIn = other.Dir
	return lent
}

func (pkg *Package) extra() build.Extra {
	extra := build.Extra{Files: map[string][]byte{}}
	for name, text := range pkg.Overlay.Files {
		extra.Files[filepath.Join(pkg.Dir, name)] = text
	}
	return extra
}
