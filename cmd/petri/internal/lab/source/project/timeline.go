package project

import (
	"context"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A Timeline is some packages along a line of commits. Each commit is checked out
// and built when it is first needed, and only once.
type Timeline struct {
	Commits []revision.Commit
	// Last is the project of the last commit, which says which packages there are.
	Last *Project

	repository revision.Repository
	sides      map[int]*Side
	broken     map[int]error
}

// OpenTimeline follows the first parents of a range.
func OpenTimeline(ctx context.Context, o Options, since revision.Spec, scratch *disk.Scratch, out string) (*Timeline, error) {
	p, err := newProject(o, scratch, out)
	if err != nil {
		return nil, err
	}
	t := &Timeline{Last: p, sides: map[int]*Side{}, broken: map[int]error{}}
	t.repository, err = p.builder.Repository(ctx)
	if err == nil {
		t.Commits, err = t.repository.History(ctx, since)
	}
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	err = t.checkOut(ctx, len(t.Commits)-1)
	p.Sides = []*Side{p.New}
	return t, err
}

func (t *Timeline) checkOut(ctx context.Context, commit int) error {
	if t.sides[commit] == nil && t.broken[commit] == nil {
		sides, err := t.Last.addSides(ctx, build.At(new(t.Commits[commit].Revision())))
		t.broken[commit] = err
		if err == nil {
			t.sides[commit] = sides[0]
		}
	}
	return t.broken[commit]
}

// Relevant lists the first commit, and each that changes what one of the packages may do.
func (t *Timeline) Relevant(ctx context.Context) []int {
	t.checkOut(ctx, 0) // it may use packages that the last commit does not
	var reaches []*change.Reach
	for _, side := range t.sides {
		for _, pkg := range side.packages {
			reaches = append(reaches, pkg.Reach())
		}
	}
	matters := func(file string) bool {
		return slices.ContainsFunc(reaches, func(r *change.Reach) bool { return r.MayEverReach(file) })
	}
	relevant := []int{0}
	for i, c := range t.Commits {
		if i > 0 && slices.ContainsFunc(c.Files, matters) {
			relevant = append(relevant, i)
		}
	}
	return relevant
}

// Build returns why a commit cannot be raced, or nil.
func (t *Timeline) Build(ctx context.Context, commit int) error {
	err := t.checkOut(ctx, commit)
	if err != nil {
		return err
	}
	own := t.Of(commit)
	for i := 0; i < len(own.Paths) && err == nil; i++ {
		err = own.Build(ctx, own.Paths[i])
	}
	t.Last.Warnings = own.Warnings
	t.broken[commit] = err
	return err
}

// Of is the project of some commits that have been built, from the oldest.
func (t *Timeline) Of(commits ...int) *Project {
	p := *t.Last
	p.Warnings = slices.Clone(p.Warnings)
	p.Sides = nil
	for _, commit := range commits {
		p.New = t.sides[commit]
		p.Sides = append(p.Sides, p.New)
	}
	return &p
}

// Between is the project of a gate on two of them.
func (t *Timeline) Between(old, new int) *Project {
	p := t.Of(new)
	p.compare(t.sides[old])
	p.Range = &revision.Range{Old: *p.Old.Revision, New: p.New.Revision}
	p.Against = p.Old.Name + ".." + p.New.Name
	return p
}

// Keep frees the disk of all but some commits. The last stays too, since its tests may be lent.
func (t *Timeline) Keep(commits []int) {
	for commit, side := range t.sides {
		if side != t.Last.New && !slices.Contains(commits, commit) {
			side.Remove()
			delete(t.sides, commit)
		}
	}
}

// TestsAt reads a folder's from git alone, so it costs no build.
func (t *Timeline) TestsAt(ctx context.Context, commit int, folder string) change.Tests {
	return change.ReadTests(t.repository.Files(ctx, t.Commits[commit].Hash, folder, "_test.go")...)
}
