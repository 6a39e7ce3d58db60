package revision

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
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
	// Shared are the working tree's own files and folders that it leads to, for want of room.
	Shared []string
	// Pointers are the files of Git LFS whose content neither side has.
	Pointers []string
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
	err = c.extract(ctx, r.gitDir, rev.Commit, r.Root)
	if err != nil {
		return c, fmt.Errorf("cannot check out %s: %w", rev.Name, err)
	}
	return c, nil
}

// An entry is a file or a submodule that has been checked out.
type entry struct{ mode, object, path string }

// An extraction is the checkout of one repository, which may be a submodule.
type extraction struct {
	// original is the working tree's folder, and top the checkout's.
	original, top string
	env           []string
	entries       []entry
}

func (x extraction) git(more []string, args ...string) child.Command {
	// Git LFS would otherwise store what it fetches in the user's repository.
	storage := "lfs.storage=" + filepath.Join(x.top, ".git", "lfs")
	return command(x.top, slices.Concat(x.env, more), append([]string{"-c", "index.sparse=false", "-c", "checkout.workers=0", "-c", storage}, args...)...)
}

// extract goes through an index of its own. git archive would obey export-ignore,
// and git worktree would write into the repository. In a partial clone, read-tree
// fetches all that it lacks at once.
func (c *Checkout) extract(ctx context.Context, gitDir, commit, original string) error {
	x := extraction{original: original, top: c.Path(original)}
	x.env = []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + x.top, "GIT_INDEX_FILE=" + filepath.Join(x.top, ".git", "index")}
	objects, err := standIn(ctx, gitDir, commit, x.top)
	if err != nil {
		return err
	}
	_, err = x.git([]string{"GIT_LFS_SKIP_SMUDGE=1"}, "read-tree", "-u", "--reset", "--no-recurse-submodules", commit).Output(ctx)
	if err != nil {
		return err
	}
	list, err := x.git(nil, "ls-files", "-t", "--stage", "-z").Output(ctx)
	for line := range strings.SplitSeq(list, "\x00") {
		const leftOut = "S"
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) > 2 && fields[0] == leftOut {
			c.Sparse = true
		} else if len(fields) > 2 {
			x.entries = append(x.entries, entry{fields[1], fields[2], path})
		}
	}
	if err == nil {
		err = x.undoConversions(ctx)
	}
	if err == nil {
		err = c.fillLargeFiles(ctx, x, objects)
	}
	if err != nil {
		return err
	}
	return c.extractSubmodules(ctx, gitDir, x)
}

func (c *Checkout) extractSubmodules(ctx context.Context, gitDir string, x extraction) error {
	const submodule = "160000"
	for _, e := range x.entries {
		if e.mode != submodule {
			continue
		}
		inner := submoduleDir(ctx, gitDir, x.original, e.path)
		if inner == "" { // never cloned, so the working tree does without it too
			continue
		}
		folder := filepath.Join(x.original, e.path)
		err := c.extract(ctx, inner, e.object, folder)
		if err == nil {
			continue
		}
		if _, missing := git(ctx, inner, []string{"GIT_DIR=" + inner}, "cat-file", "-e", e.object); missing != nil {
			return fmt.Errorf("submodule %s lacks its commit, as a shallow one may; run %s",
				e.path, shellquote.Join("git", "-C", folder, "fetch", "origin", e.object))
		}
		return fmt.Errorf("submodule %s: %w", e.path, err)
	}
	return nil
}

// standIn makes a folder a repository of its own at a commit, for benchmarks that
// ask git where they are. It borrows the objects, and can change nothing of theirs.
// It returns their folder.
func standIn(ctx context.Context, gitDir, commit, top string) (objects string, err error) {
	env := []string{"GIT_DIR=" + gitDir}
	answer, err := git(ctx, gitDir, env, "rev-parse", "--show-object-format", "--git-common-dir")
	if err != nil {
		return "", err
	}
	format, common, _ := strings.Cut(answer, "\n")
	if !filepath.IsAbs(common) {
		common = filepath.Join(gitDir, common)
	}
	objects = filepath.Join(common, "objects")
	tags, _ := git(ctx, gitDir, env, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	shallow, _ := os.ReadFile(filepath.Join(common, "shallow"))
	config := "[core]\nrepositoryformatversion = 0\n"
	if format == "sha256" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string]string{
		"HEAD": commit + "\n", "config": config, "packed-refs": strings.TrimPrefix(tags+"\n", "\n"),
		"objects/info/alternates": filepath.ToSlash(objects) + "\n",
	}
	if len(shallow) > 0 {
		files["shallow"] = string(shallow)
	}
	own := filepath.Join(top, ".git")
	err = cmp.Or(os.MkdirAll(filepath.Join(own, "refs"), 0o755), os.MkdirAll(filepath.Join(own, "objects", "info"), 0o755))
	for name, text := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(own, name), []byte(text), 0o644))
	}
	return objects, err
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

// CopyTree is CheckOut for the working tree, without the paths that skip chooses.
func (r Repository) CopyTree(ctx context.Context, dir string, skip func(path string) bool) (c Checkout, err error) {
	c, err = CopyFolders(dir, []string{r.Root}, func(path string) bool { return filepath.Base(path) == ".git" || skip(path) })
	commit, unborn := r.resolve(ctx, "HEAD")
	if err != nil || unborn != nil {
		return c, err
	}
	top := c.Path(r.Root)
	_, err = standIn(ctx, r.gitDir, commit, top)
	disk.Copy(filepath.Join(r.gitDir, "index"), filepath.Join(top, ".git", "index")) // there may be none
	return c, err
}

// CopyFolders is CopyTree for folders that need not be in a repository. The first is the Root.
func CopyFolders(dir string, folders []string, skip func(path string) bool) (Checkout, error) {
	c := Checkout{Mirror: disk.Mirror(dir), Root: folders[0]}
	for _, folder := range folders {
		shared, err := c.Copy(folder, disk.Copier{Skip: skip, Room: disk.UsualRoom})
		if err != nil {
			return c, fmt.Errorf("cannot copy the working tree: %w", err)
		}
		c.Shared = append(c.Shared, shared...)
	}
	for _, folder := range folders {
		c.Link(filepath.Dir(folder))
	}
	return c, nil
}
