package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/gotest"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/revision"
	"example.com/petri/cmd/petri/internal/puzzles"
)

// An entry puts the contestants that bench's flags name into its race. It may
// build in scratch, and out is the folder of the results.
type entry func(ctx context.Context, scratch, out string) error

func (f *benchFlags) packageEntry(r *race.Race, patterns []string) entry {
	return func(ctx context.Context, scratch, out string) error {
		project, err := gotest.Open(ctx, f.options(patterns, f.timeout, r.Progress), scratch)
		if err != nil {
			return err
		}
		project.Tree.Describe(&r.Tree.Run)
		if r.Base != nil {
			project.Base.Describe(&r.Base.Run)
		}
		err = project.Enter(ctx, gotest.Entry{Key: f.by, MeasureIdentical: f.rounds > 0, Out: out}, r.Tree, r.Base)
		if err == nil && f.changed("by") && len(r.Tree.Inputs) == len(r.Tree.Rows) && len(r.Tree.Rows) > 0 {
			r.Tree.Warnings = append(r.Tree.Warnings,
				fmt.Sprintf("--by %s: no two benchmarks differ only in that part of their names", f.by))
		}
		return err
	}
}

func (f *benchFlags) engineEntry(r *race.Race, paths []string, progress *meter) (entry, error) {
	contest, err := f.contest(progress)
	if err != nil {
		return nil, err
	}
	files, err := contest.ReadFiles(paths)
	if err != nil {
		return nil, err
	}
	if files == nil {
		notef("no files given; racing on the examples and on generated inputs")
	}
	workloads := contest.Workloads(files, f.all)
	if r.Base == nil {
		return func(ctx context.Context, _, _ string) error {
			r.Tree.Setup.Commit = ownCommit(ctx)
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return contest.Enter(ctx, workloads, puzzles.Side{Field: r.Tree, Binary: self})
		}, nil
	}
	return func(ctx context.Context, scratch, _ string) error {
		r.Progress(race.Progress{Phase: "building " + f.against + " and the working tree"})
		tree, base, err := puzzles.BuildPair(ctx, f.against, scratch)
		if err != nil {
			return err
		}
		return contest.Enter(ctx, workloads, tree.Side(r.Tree), base.Side(r.Base))
	}, nil
}

// ownCommit is the one that this binary knows of, or else that of the checkout it runs in.
func ownCommit(ctx context.Context) string {
	commit := builtCommit()
	if commit != "" {
		return commit
	}
	if root := puzzles.Checkout(ctx); root != "" {
		commit = revision.Describe(ctx, root)
	}
	return cmp.Or(commit, "unknown")
}

// newScratch makes a temporary folder whose path has no symlink, as go reports paths.
func newScratch() (string, error) {
	dir, err := os.MkdirTemp("", "petri-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
