package revision

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

// Base is the range that holds what the current branch has changed: from its merge base with the
// default branch or, on that branch, from HEAD. The default branch is that of origin, or else main or master.
func (r Repository) Base(ctx context.Context) string {
	current, _ := r.git(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	origin, _ := r.git(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	for _, name := range []string{origin, "main", "master", "origin/main", "origin/master"} {
		_, err := r.resolve(ctx, name)
		switch {
		case err != nil:
		case strings.TrimPrefix(name, "origin/") == current:
			return "HEAD"
		default:
			return name + "..."
		}
	}
	return "HEAD"
}

// Touched lists the files that git says a range has changed, and the modules' go.mod files, from the root.
func (r Repository) Touched(ctx context.Context, rng Range) (files, modules []string, err error) {
	list := func(args ...string) []string {
		names, failure := r.git(ctx, args...)
		err = cmp.Or(err, failure)
		return strings.FieldsFunc(names, func(c rune) bool { return c == 0 })
	}
	diff := []string{"diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", rng.Old.Commit}
	if rng.New != nil {
		files = list(append(diff, rng.New.Commit, "--")...)
		modules = list("ls-tree", "-z", "-r", "--name-only", rng.New.Commit)
	} else {
		untracked := list("ls-files", "-z", "--others", "--exclude-standard")
		files = append(list(append(diff, "--")...), untracked...)
		modules = append(list("ls-files", "-z", "--", "*go.mod"), untracked...)
	}
	return files, slices.DeleteFunc(modules, func(name string) bool { return path.Base(name) != "go.mod" }), err
}
