package gotest

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

// A Twin is one package on an old and a new side. A side that lacks it has nil.
type Twin struct {
	Path     string
	Sources  [2]*build.Source
	Packages [2]*build.Package
	// Reached is set unless its code does the same on both, and TestsReached unless its tests do too.
	Reached, TestsReached bool
}

// Twins sets the new side against the old, or each variant against the base. A project of one side
// sets that against itself.
func (p *Project) Twins() (twins []Twin) {
	pairs := [][2]int{{len(p.Sides) - 1, 0}}
	if p.With != nil {
		pairs = nil
		for i := range p.With {
			pairs = append(pairs, [2]int{0, i + 1})
		}
	}
	for _, pair := range pairs {
		for _, set := range p.packages {
			t := Twin{Path: set.path, Reached: true, TestsReached: true}
			for i, side := range pair {
				t.Sources[i] = p.Sides[side].Source
				if pkg := set.bySide[side]; pkg != nil {
					t.Packages[i] = pkg.Package
				}
			}
			if p.Range != nil && t.Packages[0] != nil && t.Packages[1] != nil {
				t.TestsReached = p.reachedBetween(set, 0, 1, p.Changes)
				t.Reached = t.TestsReached && p.codeDiffers(t)
			}
			if t.Packages != [2]*build.Package{} {
				twins = append(twins, t)
			}
		}
	}
	return twins
}

// codeDiffers leaves out the tests, comments, and data that the code does not name.
func (p *Project) codeDiffers(t Twin) bool {
	var codes [2]build.Code
	var surroundings [2]string
	for i, source := range t.Sources {
		pkg := t.Packages[i].WithoutTests()
		if slices.ContainsFunc(p.Changes, source.ReachOf(pkg, nil).NamesData) {
			return true
		}
		codes[i] = source.CodeOf(pkg)
		surroundings[i] = source.Surroundings(pkg)
	}
	return surroundings[0] != surroundings[1] || !build.EditBetween(codes[0], codes[1]).Empty()
}
