package revision

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/disk"
)

// A Checkout is a revision's files in a mirror of the repository's surroundings.
// So a replace, a go.work or a symlink that points out of the repository finds
// the same files from both sides.
type Checkout struct {
	Revision
	disk.Mirror
	// Root is that of the working tree, and not its place in the mirror.
	Root string
	// Sparse is set if it has only the part of the repository that the working tree has.
	Sparse bool
}

// CheckOut writes a revision's files under a new folder.
func (r Repository) CheckOut(ctx context.Context, rev Revision, dir string) (Checkout, error) {
	c := Checkout{Revision: rev, Mirror: disk.Mirror(dir), Root: r.Root}
	top := c.Path(r.Root)
	err := os.MkdirAll(top, 0o755)
	if err != nil {
		return c, err
	}
	c.Link(filepath.Dir(r.Root))
	c.Sparse, err = extract(ctx, r.gitDir, rev.Commit, r.Root, top)
	if err != nil {
		return c, fmt.Errorf("cannot check out %s: %w", rev.Name, err)
	}
	return c, nil
}

// extract goes through an index of its own. git archive would obey export-ignore,
// and git worktree would write into the repository. In a partial clone, read-tree
// fetches all that it lacks at once.
func extract(ctx context.Context, gitDir, commit, original, to string) (sparse bool, err error) {
	err = standIn(ctx, gitDir, commit, to)
	if err != nil {
		return false, err
	}
	env := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + to, "GIT_INDEX_FILE=" + filepath.Join(to, ".git", "index")}
	_, err = git(ctx, to, env, "-c", "index.sparse=false", "read-tree", "-u", "--reset", "--no-recurse-submodules", commit)
	if err != nil {
		return false, err
	}
	entries, err := git(ctx, to, env, "ls-files", "-t", "--stage", "-z")
	if err != nil {
		return false, err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		const submodule, leftOut = "H 160000 ", "S "
		fields, path, _ := strings.Cut(entry, "\t")
		sparse = sparse || strings.HasPrefix(fields, leftOut)
		if !strings.HasPrefix(fields, submodule) {
			continue
		}
		inner := submoduleDir(ctx, gitDir, original, path)
		if inner == "" { // never cloned, so the working tree does without it too
			continue
		}
		_, err := extract(ctx, inner, strings.Fields(fields)[2], filepath.Join(original, path), filepath.Join(to, path))
		if err != nil {
			return false, fmt.Errorf("submodule %s: %w; fetch it with git submodule foreach git fetch", path, err)
		}
	}
	return sparse, nil
}

// standIn makes a folder a repository of its own at a commit, for benchmarks that
// ask git where they are. It borrows the objects, and can change nothing of theirs.
func standIn(ctx context.Context, gitDir, commit, top string) error {
	env := []string{"GIT_DIR=" + gitDir}
	answer, err := git(ctx, gitDir, env, "rev-parse", "--show-object-format", "--git-common-dir")
	if err != nil {
		return err
	}
	format, common, _ := strings.Cut(answer, "\n")
	if !filepath.IsAbs(common) {
		common = filepath.Join(gitDir, common)
	}
	tags, _ := git(ctx, gitDir, env, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	shallow, _ := os.ReadFile(filepath.Join(common, "shallow"))
	config := "[core]\nrepositoryformatversion = 0\n"
	if format == "sha256" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string]string{
		"HEAD": commit + "\n", "config": config, "packed-refs": strings.TrimPrefix(tags+"\n", "\n"),
		"objects/info/alternates": filepath.ToSlash(filepath.Join(common, "objects")) + "\n",
	}
	if len(shallow) > 0 {
		files["shallow"] = string(shallow)
	}
	own := filepath.Join(top, ".git")
	err = cmp.Or(os.MkdirAll(filepath.Join(own, "refs"), 0o755), os.MkdirAll(filepath.Join(own, "objects", "info"), 0o755))
	for name, text := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(own, name), []byte(text), 0o644))
	}
	return err
}

// submoduleDir finds a submodule's repository, also if the working tree has since dropped it.
func submoduleDir(ctx context.Context, gitDir, parent, path string) string {
	for _, candidate := range []string{filepath.Join(parent, path, ".git"), filepath.Join(gitDir, "modules", path)} {
		dir, err := git(ctx, gitDir, nil, "rev-parse", "--resolve-git-dir", candidate)
		if err == nil {
			return dir
		}
	}
	return ""
}
