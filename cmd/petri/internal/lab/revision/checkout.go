package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/mirror"
)

// A Checkout is a revision's files in a mirror of the repository's surroundings.
// So a replace, a go.work or a symlink that points out of the repository finds
// the same files from both sides.
type Checkout struct {
	Revision
	mirror.Mirror
}

// CheckOut writes the revision's files under scratch.
func (r Revision) CheckOut(ctx context.Context, scratch string) (Checkout, error) {
	c := Checkout{r, mirror.Mirror(filepath.Join(scratch, "base"))}
	err := os.MkdirAll(c.Path(r.Root), 0o755)
	if err != nil {
		return c, err
	}
	c.Link(filepath.Dir(r.Root))
	gitDir, err := git(ctx, r.Root, nil, "rev-parse", "--absolute-git-dir")
	if err == nil {
		err = extract(ctx, gitDir, r.Commit, r.Root, c.Path(r.Root), filepath.Join(scratch, "index"))
	}
	if err != nil {
		return c, fmt.Errorf("cannot check out %s: %w", r.Name, err)
	}
	return c, nil
}

// extract goes through an index of its own. git archive would obey
// export-ignore, and git worktree would write into the repository.
func extract(ctx context.Context, gitDir, commit, original, to, index string) error {
	env := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + to, "GIT_INDEX_FILE=" + index}
	os.Remove(index)
	_, err := git(ctx, to, env, "-c", "core.sparseCheckout=false", "read-tree", "--no-recurse-submodules", commit)
	if err != nil {
		return err
	}
	_, err = git(ctx, to, env, "checkout-index", "--all")
	if err != nil {
		return err
	}
	entries, err := git(ctx, to, env, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		const submodule = "160000 "
		fields, path, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(fields, submodule) {
			continue
		}
		inner := submoduleDir(ctx, gitDir, original, path)
		if inner == "" { // never cloned, so the working tree does without it too
			continue
		}
		err := extract(ctx, inner, strings.Fields(fields)[1], filepath.Join(original, path), filepath.Join(to, path), index)
		if err != nil {
			return fmt.Errorf("submodule %s: %w; fetch it with git submodule foreach git fetch", path, err)
		}
	}
	return nil
}

// submoduleDir finds a submodule's repository, also if the working tree has since dropped it.
func submoduleDir(ctx context.Context, gitDir, parent, path string) string {
	for _, candidate := range []string{filepath.Join(parent, path, ".git"), filepath.Join(gitDir, "modules", path)} {
		dir, err := git(ctx, parent, nil, "rev-parse", "--resolve-git-dir", candidate)
		if err == nil {
			return dir
		}
	}
	return ""
}
