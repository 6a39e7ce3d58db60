// Package revision copies a commit of a git repository aside, and leaves the
// repository's tree, index, stash and refs as they were.
package revision

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/child"
)

// A Revision is a commit of the repository around some folder.
type Revision struct {
	// Name is what the user called it.
	Name, Commit string
	// Root is the top of the working tree.
	Root string
	// Note is set if the commit has changes that the working tree lacks.
	Note string
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// Each of these would write into the user's repository.
	argv := []string{"git", "--no-optional-locks", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"}
	return child.Command{Argv: append(argv, args...), Dir: dir, Env: env}.Output(ctx)
}

// Find resolves a name in the repository around dir.
func Find(ctx context.Context, dir, name string) (Revision, error) {
	root, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return Revision{}, fmt.Errorf("--against needs git, and has to run inside a checkout: %w", err)
	}
	r := Revision{Name: name, Root: root}
	r.Commit, err = r.resolve(ctx, name)
	if err != nil {
		return r, errors.New("--against: " + r.explainMissing(ctx))
	}
	ahead, err := git(ctx, root, nil, "rev-list", "--count", "HEAD.."+r.Commit)
	if err == nil && ahead != "0" {
		r.Note = fmt.Sprintf("%s has commits that the working tree lacks (%s), and their effect is in the comparison; "+
			"to leave them out, use --against \"$(git merge-base HEAD %.12s)\"", name, ahead, r.Commit)
	}
	return r, ctx.Err()
}

func (r Revision) resolve(ctx context.Context, name string) (commit string, err error) {
	return git(ctx, r.Root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

func (r Revision) explainMissing(ctx context.Context) string {
	missing := fmt.Sprintf("%q is not a revision of this checkout", r.Name)
	_, err := r.resolve(ctx, "origin/"+r.Name)
	if err == nil {
		return fmt.Sprintf("%s; did you mean origin/%s?", missing, r.Name)
	}
	shallow, _ := git(ctx, r.Root, nil, "rev-parse", "--is-shallow-repository")
	if shallow != "true" {
		return missing
	}
	branch := strings.TrimPrefix(r.Name, "origin/")
	if strings.ContainsAny(branch, "~^ '\"$`;&|") {
		return missing + ", which is a shallow clone; run git fetch --unshallow"
	}
	return fmt.Sprintf("%s, which is a shallow clone; run git fetch --depth 1 origin %s, and use --against FETCH_HEAD", missing, branch)
}

// Describe returns the commit of the working tree around dir, with "-dirty" if
// it has changes, or "" outside git.
func Describe(ctx context.Context, dir string) string {
	commit, _ := git(ctx, dir, nil, "rev-parse", "HEAD")
	changes, _ := git(ctx, dir, nil, "status", "--porcelain", "--", ":/*.go", ":/*.s", ":/*go.mod")
	if commit != "" && changes != "" {
		commit += "-dirty"
	}
	return commit
}
