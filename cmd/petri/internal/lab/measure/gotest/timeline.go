package gotest

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Timeline is some packages' benchmarks along a line of commits.
type Timeline struct {
	*project.Timeline
	// Suite is that of the last commit.
	*Suite
	// Counting is as in a Subject.
	Counting bool
}

// OpenTimeline follows the first parents of a range. Its last commit says which packages there are.
func OpenTimeline(ctx context.Context, o Options, since revision.Spec, scratch *disk.Scratch, out string) (*Timeline, error) {
	stage, wait := openStage(ctx, o.Runs, scratch, out)
	line, err := project.OpenTimeline(ctx, o.forProject(), since, scratch, out)
	if err = cmp.Or(err, wait()); err != nil {
		return nil, err
	}
	suite, err := newSuite(line.Last, o, scratch, stage)
	if err == nil && len(suite.Paths) == 0 {
		err = suite.NoMatch()
	}
	return &Timeline{Timeline: line, Suite: suite}, err
}

// Describe notes in a run what builds the commits.
func (t *Timeline) Describe(run *record.Run) { t.New.Describe(run) }

// Build returns why a commit cannot be raced, or nil.
func (t *Timeline) Build(ctx context.Context, i int) error {
	t.Progress(race.Progress{Phase: "building", Detail: t.Commits[i].Revision().Name + " " + t.Commits[i].Subject})
	return t.Timeline.Build(ctx, i)
}

func (t *Timeline) subject(p *project.Project, wanted func(record.ID) bool) *Subject {
	return &Subject{Suite: t.of(p), Counting: t.Counting, MeasureIdentical: true, wanted: wanted}
}

// Enter gives each of some commits that have been built a field of an entry, with its wanted rows.
func (t *Timeline) Enter(ctx context.Context, commits []int, e race.Entry, wanted func(record.ID) bool) error {
	s := t.subject(t.Of(commits...), wanted)
	s.begin(e)
	err := s.enterAll(ctx)
	e.Newest().Warnings = append(e.Newest().Warnings, s.Warnings...)
	return err
}

// Between is the subject of a gate on two commits that have been built.
func (t *Timeline) Between(old, new int, wanted func(record.ID) bool) *Subject {
	return t.subject(t.Timeline.Between(old, new), wanted)
}

// SameTest reports whether two commits that have been built have the same code and data for a row's benchmark.
func (t *Timeline) SameTest(old, new int, id record.ID) bool {
	before, now := t.Of(old).New.Package(id.Package), t.Of(new).New.Package(id.Package)
	if t.Runs != nil || before == nil || now == nil {
		return true
	}
	name := goName(FunctionOf(id))
	return change.TestsOf(before.Package).Source(name) == change.TestsOf(now.Package).Source(name) &&
		!t.Timeline.Between(old, new).Change.Under(now.Testdata())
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
	for _, importPath := range t.Paths {
		pkg := t.New.Package(importPath)
		if pkg == nil || t.SameTests || t.Runs != nil {
			continue
		}
		folder := t.New.Relative(pkg.Dir)
		isTest := func(file string) bool { return path.Dir(file) == folder && strings.HasSuffix(file, "_test.go") }
		var before change.Tests
		for i, c := range t.Commits {
			if i > 0 && !slices.ContainsFunc(c.Files, isTest) {
				continue
			}
			after := t.TestsAt(ctx, i, folder)
			for _, name := range human.Union(before.Functions("Benchmark"), after.Functions("Benchmark")...) {
				if i > 0 && before.Source(name) != after.Source(name) {
					edits = append(edits, Edit{i, importPath, ownName(name), before.Count(name) > 0, after.Count(name) > 0})
				}
			}
			before = after
		}
	}
	return edits
}
