package gotest

import (
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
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
func Twins(p *project.Project) (twins []Twin) {
	pairs := [][2]*project.Side{{p.Sides[0], p.New}}
	if p.With != nil {
		pairs = nil
		for _, variant := range p.Sides[1:] {
			pairs = append(pairs, [2]*project.Side{p.New, variant})
		}
	}
	for _, pair := range pairs {
		for _, twin := range p.Twins(pair[0], pair[1]) {
			t := Twin{Path: twin.Path, Sources: [2]*build.Source{pair[0].Source, pair[1].Source}, Reached: true, TestsReached: true}
			for i, pkg := range []*project.Package{twin.Old, twin.New} {
				if pkg != nil {
					t.Packages[i] = pkg.Package
				}
			}
			if old, new := t.Packages[0], t.Packages[1]; p.Range != nil && old != nil && new != nil {
				t.TestsReached = p.Change.Reaches(old, new)
				t.Reached = t.TestsReached && !p.Change.EditOf(old.WithoutTests(), new.WithoutTests()).Identical
			}
			twins = append(twins, t)
		}
	}
	return twins
}
