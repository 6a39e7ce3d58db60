package gotest

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// reachedBetween reports whether a package may behave differently on two sides, given
// the files that differ between them.
func (p *Project) reachedBetween(set *packageSet, a, b int, changes []string) bool {
	if set.bySide[a] == nil || set.bySide[b] == nil {
		return true
	}
	reached := p.Sides[a].Fingerprint(set.bySide[a].Package) != p.Sides[b].Fingerprint(set.bySide[b].Package)
	for _, i := range []int{a, b} {
		side := p.Sides[i]
		if reached && len(side.Borrowed) == 0 {
			continue
		}
		reach := side.ReachOf(set.bySide[i].Package, p.Arguments)
		reached = reached || slices.ContainsFunc(changes, reach.Reaches)
		for _, borrowed := range side.Borrowed {
			if borrowed = filepath.ToSlash(borrowed); reach.Needs(borrowed) && !slices.Contains(p.needed, borrowed) {
				p.needed = append(p.needed, borrowed)
			}
		}
	}
	return reached
}

// touching returns whether a top-level benchmark of a package may run changed code.
func (p *Project) touching(set *packageSet) func(function string) bool {
	always := func(string) bool { return true }
	if p.Range == nil || set.bySide[0] == nil || set.bySide[1] == nil {
		return always
	}
	var codes [2]build.Code
	var surroundings [2]string
	for i, side := range p.Sides {
		pkg := set.bySide[i].Package
		if slices.ContainsFunc(p.Changes, side.ReachOf(pkg, p.Arguments).ReachesAsData) {
			return always
		}
		codes[i] = side.CodeOf(pkg)
		surroundings[i] = side.Surroundings(pkg)
	}
	if surroundings[0] != surroundings[1] {
		return always
	}
	edit := build.EditBetween(codes[1], codes[0])
	return func(function string) bool { return edit.Touches(goName(function)) }
}

// compareTests warns of benchmarks that are not the same on the two sides.
func (s *Subject) compareTests(set *packageSet, codes []testCode, entered map[string]bool) {
	if set.bySide[1].restore != nil {
		return
	}
	var differing []string
	for _, name := range codes[0].functions() {
		shared := entered[name] && codes[1].Functions(goName(name)) > 0
		if shared && codes[0].sourceOf(name).digest != codes[1].sourceOf(name).digest {
			differing = append(differing, name)
		}
	}
	advice := "; --same-tests gives both sides the new tests"
	if s.Options.SameTests {
		advice = ""
	}
	if differing != nil {
		s.warn("the test code of %s in %s differs between the sides, so a change may be the benchmark's own%s",
			human.Names(differing), set.path, advice)
	}
	testdata := path.Join(s.Sides[0].Relative(set.bySide[0].Dir), "testdata") + "/"
	if slices.ContainsFunc(s.Changes, func(file string) bool { return strings.HasPrefix(file, testdata) }) {
		s.warn("%s differs between the sides, so a change may be the input's%s", testdata, advice)
	}
}

// compareToolchains warns of a toolchain line that has changed without effect. go never steps down to an older one.
func (s *Subject) compareToolchains(set *packageSet) {
	new, old := set.bySide[0].Go, set.bySide[1].Go
	if old.Asked != new.Asked && old.Version == new.Version {
		s.warn("the toolchain line went from %s to %s, but %s built both sides; to race two releases, use --with GOTOOLCHAIN=%s",
			cmp.Or(old.Asked, "none"), cmp.Or(new.Asked, "none"), new.Version, cmp.Or(old.Asked, new.Asked))
	}
}

func (s *Subject) suggestSameTests() {
	var added []string
	for _, series := range record.Match(s.entry.Runs()...) {
		if old, new := series.Rows[0], series.Rows[1]; old == nil && new.Ran() && s.hasOldCode(new) {
			added = append(added, series.Name)
		}
	}
	if added != nil && !s.Options.SameTests && s.Runs == nil {
		s.warn("the old side lacks %s; --same-tests would run the new tests on the old code", human.Names(added))
	}
	if s.needed != nil {
		s.warn("git ignores %s, so both sides have the working tree's", human.Names(s.needed))
	}
}

func (s *Subject) hasOldCode(row *record.Row) bool {
	relative := s.Sides[0].Relative(s.benchmarks[row].Pkg.Dir)
	return relative != "" && isFolder(filepath.Join(s.Sides[1].Root(), relative))
}

// Lines follows a file from the old side to the new.
func (p *Project) Lines(file string) *linediff.Map {
	if p.diffs == nil {
		p.diffs = map[string]*linediff.Map{}
	}
	if p.diffs[file] == nil {
		read := func(side *Side) []string {
			text, _ := side.ReadFile(filepath.Join(side.Root(), file))
			return linediff.Split(text)
		}
		p.diffs[file] = linediff.Match(read(p.Sides[1]), read(p.Sides[0]))
	}
	return p.diffs[file]
}
