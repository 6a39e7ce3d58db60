package gotest

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// watchFixtures returns the function that names the files which the benchmarks have written.
// One that grows gives each sample another input, so it clears no row.
func (s *Subject) watchFixtures() (inspect func()) {
	watches := map[string]disk.Watch{}
	owners := map[string]*Side{}
	for i, side := range s.Sides {
		dirs := []string{side.Root()}
		if s.Range == nil {
			dirs = nil
			for _, set := range s.packages {
				if pkg := set.bySide[i]; pkg != nil {
					dirs = append(dirs, filepath.Join(pkg.Dir, "testdata"))
				}
			}
		}
		for _, dir := range dirs {
			watches[dir] = side.Watch(dir)
			owners[dir] = side
		}
	}
	return func() {
		written := map[string]bool{}
		for dir, watch := range watches {
			for path, resized := range watch.Written() {
				if file := owners[dir].Relative(filepath.Join(dir, path)); s.isFixture(file) {
					written[file] = written[file] || resized
				}
			}
		}
		if len(written) > 0 {
			s.entry.Newest().Warn("%s changed during the race, so its samples may not have had the same input; "+
				"a benchmark should write only to b.TempDir()", human.Names(slices.Sorted(maps.Keys(written))))
		}
		for row, b := range s.benchmarks {
			for file, resized := range written {
				if resized && s.Range != nil && b.Side.ReachOf(b.Pkg.Package, s.Arguments).Needs(file) {
					row.Doubt = "its input changed during the race"
				}
			}
		}
	}
}

// isFixture leaves out what only one side has, as a log of this very run may be.
func (s *Subject) isFixture(file string) bool {
	everywhere := !slices.ContainsFunc(s.Sides, func(side *Side) bool {
		_, err := os.Lstat(filepath.Join(side.Root(), file))
		return err != nil
	})
	return build.InTestdata(file) || s.Range != nil && everywhere
}
