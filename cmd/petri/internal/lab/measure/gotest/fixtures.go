package gotest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A benchmark may write files, which land in its side's copy. Two kinds make the sides meet different inputs:
//
//	a data set that it builds on first use    each side builds its own, and if chance has a part, they differ
//	a fixture that it changes as it goes      each sample has another input

// madeFiles are what the benchmarks have added to the sides.
type madeFiles struct {
	// before is each side as it was when its first benchmark started.
	before map[*project.Side]disk.Snapshot
	// byChance says of a path from the root whether the same code makes it differently each time.
	byChance map[string]bool
}

func (m *madeFiles) watch(side *project.Side) {
	if m.before == nil {
		m.before, m.byChance = map[*project.Side]disk.Snapshot{}, map[string]bool{}
	}
	if m.before[side] == nil {
		m.before[side] = side.Snap()
	}
}

// on lists them from a side's root. A new folder stands for all that is in it.
func (m *madeFiles) on(side *project.Side) (made []string) {
	before := m.before[side]
	for path := range side.Snap() {
		if before[path] == nil && before[filepath.Dir(path)] != nil {
			made = append(made, side.Relative(path))
		}
	}
	slices.Sort(made)
	return made
}

func sameData(one, other string) bool {
	if info, err := os.Stat(one); err != nil || !info.IsDir() {
		return disk.SameContent(one, other)
	}
	return disk.Differences(one, other, func(string) bool { return false }) == nil
}

// shareData gives all the sides the first one's data sets, as go test would in one clone. It does so only for what
// comes out differently when it is made again. Anything else differs because of the change, as a program that was built may.
func (s *Suite) shareData(ctx context.Context, binaries []binary) error {
	if len(binaries) < 2 || !binaries[0].Pkg.Reach().MayWrite() {
		return nil
	}
	first := binaries[0].Side
	made := s.made.on(first)
	for _, b := range binaries[1:] {
		differing := slices.DeleteFunc(s.made.on(b.Side), func(name string) bool {
			return !slices.Contains(made, name) || sameData(filepath.Join(first.Root(), name), filepath.Join(b.Side.Root(), name))
		})
		err := s.makeAgain(ctx, b, differing)
		for _, name := range differing {
			if !s.made.byChance[name] {
				s.Warn("each side's benchmarks have written their own %s, and those differ, so a change may be the input's", name)
				continue
			}
			s.Warn("the benchmarks write %s differently each time, so all sides use that of %s", name, first.Name)
			own := filepath.Join(b.Side.Root(), name)
			disk.RemoveAll(own)
			err = cmp.Or(err, disk.Copy(filepath.Join(first.Root(), name), own))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeAgain finds out which of some paths are made by chance, unless that is known.
func (s *Suite) makeAgain(ctx context.Context, b binary, names []string) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, known := s.made.byChance[name]
		return known
	})
	if len(names) == 0 {
		return nil
	}
	aside, err := os.MkdirTemp(b.Side.Aside, "made-")
	defer disk.RemoveAll(aside)
	for i, name := range names {
		err = cmp.Or(err, os.Rename(filepath.Join(b.Side.Root(), name), filepath.Join(aside, strconv.Itoa(i))))
	}
	if err == nil {
		_, err = b.runEach(ctx, s.pattern(b.Pkg), s.found[b.key()].failed(), &discovery{})
	}
	for i, name := range names {
		s.made.byChance[name] = !sameData(filepath.Join(aside, strconv.Itoa(i)), filepath.Join(b.Side.Root(), name))
	}
	return err
}

// guardFiles comes before a side's first benchmarks. It returns the function that fails if one has changed a file of the user's, which the side has only a link to.
func (s *Suite) guardFiles(side *project.Side) (check func() error) {
	s.made.watch(side)
	before := disk.Snap(nil, side.Shared()...)
	return func() error {
		if written := before.Written(disk.Snap(nil, side.Shared()...)); written != nil {
			return fmt.Errorf("a benchmark has changed %s, which is too large to copy or lies outside the project. "+
				"petri runs it hundreds of times, and two at once, so it stops here", human.Names(written))
		}
		return nil
	}
}

// watchFixtures returns the function that names the files which the benchmarks have written since.
// One that grows gives each sample another input, so it clears no row.
func (s *Subject) watchFixtures() (inspect func()) {
	before := map[*project.Side]disk.Snapshot{}
	for _, b := range s.benchmarks {
		if before[b.Side] == nil && b.whole == nil && b.Pkg.Reach().MayWrite() {
			before[b.Side] = b.Side.Snap()
		}
	}
	return func() {
		resized := map[string]bool{}
		for side, then := range before {
			now := side.Snap()
			for _, path := range then.Written(now) {
				// What was not there at the start may be a log of this very run.
				if file := side.Relative(path); build.InTestdata(file) || s.made.before[side][path] != nil {
					resized[file] = resized[file] || then[path] == nil || now[path] == nil || then[path].Size() != now[path].Size()
				}
			}
		}
		if len(resized) > 0 {
			s.entry.Newest().Warn("%s changed during the race, so its samples may not have had the same input; "+
				"a benchmark should write only to b.TempDir()", human.Names(slices.Sorted(maps.Keys(resized))))
		}
		for row, b := range s.benchmarks {
			for file, grew := range resized {
				if grew && s.Range != nil && b.Pkg.Reach().Needs(file) {
					row.Doubt = "its input changed during the race"
				}
			}
		}
	}
}
