package gotest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// What a reader has to know of how two sides differ, beside their speed.

// compareTests warns of benchmarks that are not the same on the two sides.
func (s *Subject) compareTests(old, new *project.Package, entered []string) {
	if old.HasNewTests() {
		return
	}
	before, now := change.TestsOf(old.Package), change.TestsOf(new.Package)
	var differing []string
	for _, name := range functionsOf(now) {
		shared := slices.Contains(entered, name) && before.Count(goName(name)) > 0
		if shared && before.Source(goName(name)) != now.Source(goName(name)) {
			differing = append(differing, name)
		}
	}
	advice := "; bench --same-tests gives both sides the new tests"
	if s.SameTests {
		advice = ""
	}
	if differing != nil {
		s.Warn("the test code of %s in %s differs between the sides, so a change may be the benchmark's own%s",
			human.Names(differing), new.Twin, advice)
	}
	if s.Change.Under(new.Testdata()) {
		s.Warn("%s/ differs between the sides, so a change may be the input's%s", new.Testdata(), advice)
	}
}

// compareToolchains warns of a toolchain line that has changed without effect. go never steps down to an older one.
func (s *Subject) compareToolchains(old, new *build.Toolchain) {
	if old.Asked != new.Asked && old.Version == new.Version {
		s.Warn("the toolchain line went from %s to %s, but %s built both sides; to race two releases, use --with GOTOOLCHAIN=%s",
			cmp.Or(old.Asked, "none"), cmp.Or(new.Asked, "none"), new.Version, cmp.Or(old.Asked, new.Asked))
	}
}

func (s *Subject) suggestSameTests() {
	var added []string
	for _, series := range record.Match(s.entry.Runs()...) {
		if old, new := series.Rows[0], series.Rows[1]; old == nil && new.Ran() && s.hasOldCode(s.benchmarks[new].Pkg) {
			added = append(added, series.Name)
		}
	}
	if added != nil && !s.SameTests && s.Runs == nil {
		s.Warn("the old side lacks %s; bench --same-tests would run the new tests on the old code", human.Names(added))
	}
}

func (s *Subject) hasOldCode(pkg *project.Package) bool {
	relative := s.New.Relative(pkg.Dir)
	_, err := os.Stat(filepath.Join(s.Old.Root(), relative))
	return relative != "" && err == nil
}

// warnOfBorrowedFiles names the ignored paths that a revision has been given, and likely uses.
func (s *Subject) warnOfBorrowedFiles() {
	var needed []string
	for _, path := range s.Old.Borrowed {
		needs := func(t project.Twin) bool {
			return t.Old != nil && t.New != nil && t.Old.Reach().Needs(filepath.ToSlash(path))
		}
		own := slices.Contains(strings.Split(filepath.ToSlash(path), "/"), disk.RunsFolder)
		if !own && slices.ContainsFunc(s.Twins(s.Old, s.New), needs) {
			needed = append(needed, filepath.ToSlash(path))
		}
	}
	if needed != nil {
		s.Warn("git ignores %s, so both sides have the working tree's", human.Names(needed))
	}
}
