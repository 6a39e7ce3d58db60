package gotest

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Timeline is some packages along a line of commits. Each commit is checked out
// and built when it is first needed, and only once.
type Timeline struct {
	Commits []revision.Commit
	// Counting is as in a Subject.
	Counting bool

	project    *Project
	repository revision.Repository
	sides      map[int]*Side
	broken     map[int]error
}

// OpenTimeline follows the first parents of a range. Its last commit says which packages there are.
func OpenTimeline(ctx context.Context, o Options, since revision.Spec, scratch *disk.Scratch, out string) (*Timeline, error) {
	p, err := NewProject(o, scratch, out)
	if err != nil {
		return nil, err
	}
	t := &Timeline{project: p, sides: map[int]*Side{}, broken: map[int]error{}}
	t.repository, err = p.builder.Repository(ctx)
	if err == nil {
		t.Commits, err = t.repository.History(ctx, since)
	}
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	_, err = t.side(ctx, len(t.Commits)-1)
	if err == nil && len(p.packages) == 0 {
		err = p.noMatch()
	}
	return t, err
}

// Describe notes in a run what builds the commits.
func (t *Timeline) Describe(run *record.Run) { t.project.Sides[0].Describe(run) }

// NoMatch is the error for a history without any row.
func (t *Timeline) NoMatch() error { return t.project.noMatch() }

func (t *Timeline) side(ctx context.Context, i int) (*Side, error) {
	if t.sides[i] == nil && t.broken[i] == nil {
		t.sides[i], t.broken[i] = t.project.AddSide(ctx, build.At(new(t.Commits[i].Revision())))
	}
	return t.sides[i], t.broken[i]
}

// Relevant lists the first commit, and each that changes what a benchmark may do.
func (t *Timeline) Relevant(ctx context.Context) []int {
	t.side(ctx, 0) // it may use packages that the last commit does not
	var reaches []*build.Reach
	for _, set := range t.project.packages {
		for i, pkg := range set.bySide {
			if pkg != nil {
				reaches = append(reaches, t.project.Sides[i].ReachOf(pkg.Package, t.project.Arguments))
			}
		}
	}
	relevant := []int{0}
	for i, c := range t.Commits {
		matters := func(file string) bool {
			return slices.ContainsFunc(reaches, func(r *build.Reach) bool { return r.MayEverReach(file) })
		}
		if i > 0 && slices.ContainsFunc(c.Files, matters) {
			relevant = append(relevant, i)
		}
	}
	return relevant
}

// Build returns why a commit cannot be raced, or nil.
func (t *Timeline) Build(ctx context.Context, i int) error {
	t.project.Progress(race.Progress{Phase: "building", Detail: t.Commits[i].Revision().Name + " " + t.Commits[i].Subject})
	side, err := t.side(ctx, i)
	if err != nil {
		return err
	}
	view := t.project.view(side)
	defer func() { t.project.Warnings = append(t.project.Warnings, view.Warnings...) }()
	for _, set := range view.packages {
		_, err = view.buildAll(ctx, set)
		if err != nil {
			t.broken[i] = err
			break
		}
	}
	return err
}

// view is the project with only some of its sides.
func (p *Project) view(sides ...*Side) *Project {
	v := &Project{Options: p.Options, Sides: sides, builder: p.builder, queries: p.queries}
	for _, set := range p.packages {
		own := &packageSet{path: set.path}
		for _, side := range sides {
			pkg := set.bySide[slices.Index(p.Sides, side)]
			if pkg != nil && pkg.Package == nil { // its own tests have no benchmarks
				pkg = nil
			}
			own.bySide = append(own.bySide, pkg)
		}
		v.packages = append(v.packages, own)
	}
	return v
}

// Enter gives each of some commits that have been built a field of an entry, with its wanted rows.
func (t *Timeline) Enter(ctx context.Context, commits []int, e race.Entry, wanted func(record.ID) bool) error {
	var sides []*Side
	for _, commit := range slices.Backward(commits) {
		sides = append(sides, t.sides[commit])
	}
	s := &Subject{Project: t.project.view(sides...), Options: t.project.Options, Counting: t.Counting, MeasureIdentical: true, wanted: wanted}
	s.begin(e)
	err := s.enterAll(ctx)
	e.Newest().Warnings = slices.Concat(e.Newest().Warnings, t.project.Warnings, s.Warnings)
	return err
}

// Keep frees the disk of all but some commits. The last stays too, since its tests may be lent.
func (t *Timeline) Keep(commits []int) {
	for commit, side := range t.sides {
		if side != nil && commit != len(t.Commits)-1 && !slices.Contains(commits, commit) {
			side.Remove()
			delete(t.sides, commit)
		}
	}
}

// Between is the subject of a gate on two commits that have been built.
func (t *Timeline) Between(old, new int, wanted func(record.ID) bool) *Subject {
	s := &Subject{
		Project: t.project.view(t.sides[new], t.sides[old]), Counting: t.Counting, MeasureIdentical: true, wanted: wanted,
	}
	s.Range = &revision.Range{Old: *t.sides[old].Revision, New: t.sides[new].Revision}
	s.Project.Against = s.Range.Old.Name + ".." + s.Range.New.Name
	s.Changes = t.sides[new].Changes(t.sides[old].Source)
	s.Options = s.Project.Options
	return s
}

// SameTest reports whether two commits that have been built have the same code and data for a row's benchmark.
func (t *Timeline) SameTest(old, new int, id record.ID) bool {
	view := t.project.view(t.sides[new], t.sides[old])
	for _, set := range view.packages {
		ours, theirs := set.bySide[0], set.bySide[1]
		if t.project.Runs != nil || set.path != id.Package || ours == nil || theirs == nil {
			continue
		}
		name := FunctionOf(id)
		testdata := path.Join(view.Sides[0].Relative(ours.Dir), "testdata") + "/"
		inData := func(file string) bool { return strings.HasPrefix(file, testdata) }
		return readTests(ours).sourceOf(name).digest == readTests(theirs).sourceOf(name).digest &&
			!slices.ContainsFunc(view.Sides[0].Changes(view.Sides[1].Source), inData)
	}
	return true
}

// FunctionOf is a row's top-level benchmark, less "Benchmark".
func FunctionOf(id record.ID) string {
	name, _, _ := strings.Cut(function(id.Name), "-")
	return name
}

// An Edit is a commit that adds, removes or changes the code of a top-level benchmark.
type Edit struct {
	Commit            int
	Package, Function string
	Before, After     bool
}

// Edits come from git alone, so they cost no build.
func (t *Timeline) Edits(ctx context.Context) (edits []Edit) {
	for _, set := range t.project.packages {
		folder := t.project.Sides[0].Relative(t.project.folderOn(set, t.project.Sides[0]))
		if folder == "" || t.project.SameTests || t.project.Runs != nil {
			continue
		}
		isTest := func(file string) bool { return path.Dir(file) == folder && strings.HasSuffix(file, "_test.go") }
		var before map[string]string
		for i, c := range t.Commits {
			if i > 0 && !slices.ContainsFunc(c.Files, isTest) {
				continue
			}
			after := t.digests(ctx, c, folder)
			for _, name := range slices.Sorted(maps.Keys(union(before, after))) {
				if i > 0 && before[name] != after[name] {
					edits = append(edits, Edit{i, set.path, name, before[name] != "", after[name] != ""})
				}
			}
			before = after
		}
	}
	return edits
}

func (t *Timeline) digests(ctx context.Context, c revision.Commit, folder string) map[string]string {
	code := testCode{build.Code{}}
	for _, text := range t.repository.Files(ctx, c.Hash, folder, "_test.go") {
		code.Add(text)
	}
	digests := map[string]string{}
	for _, name := range code.functions() {
		digests[name] = code.sourceOf(name).digest
	}
	return digests
}

func union(a, b map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}
