package gotest

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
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

// compareTests warns of benchmarks that are not the same on the two sides.
func (s *Subject) compareTests(set *packageSet, codes []testCode, entered map[string]bool) {
	if set.bySide[1].restore != nil {
		return
	}
	var differing []string
	for _, name := range codes[0].functions() {
		shared := entered[name] && codes[1]["Benchmark"+name] != nil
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
	if slices.ContainsFunc(s.changes, func(file string) bool { return strings.HasPrefix(file, testdata) }) {
		s.warn("%s differs between the sides, so a change may be the input's%s", testdata, advice)
	}
}

func (s *Subject) suggestSameTests() {
	var added []string
	for _, pair := range gate.Match(&s.entry.Base.Run, &s.entry.Tree.Run) {
		if pair.Old == nil && pair.New.Failure == nil && s.hasOldCode(pair.New) {
			added = append(added, pair.Name)
		}
	}
	if added != nil && !s.Options.SameTests {
		s.warn("the old side lacks %s; --same-tests would run the new tests on the old code", human.Names(added))
	}
	if s.needed != nil {
		s.warn("git ignores %s, so both sides have the working tree's", human.Names(s.needed))
	}
}

func (s *Subject) hasOldCode(row *record.Row) bool {
	relative := s.Sides[0].Relative(s.benchmarks[row].pkg.Dir)
	return relative != "" && isFolder(filepath.Join(s.Sides[1].Root(), relative))
}

// comparePolicies keeps a change from loosening its own gate unseen.
func (s *Subject) comparePolicies() {
	var texts [2][]byte
	name := ""
	for i, side := range s.Sides {
		file := s.policyFile(side.Source)
		text, err := os.ReadFile(file)
		if err == nil && side.Relative(file) != "" {
			texts[i] = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
			name = side.Relative(file)
		}
	}
	if !bytes.Equal(texts[0], texts[1]) {
		s.warn("the policy file %s differs between the two sides; the working tree's applies", name)
	}
}
