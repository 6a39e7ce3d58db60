// Package revision copies commits of a git repository aside, and leaves the
// repository's tree, index, stash and refs as they were.
package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// A Repository is a working tree and its history.
type Repository struct {
	// Root is the top of the working tree.
	Root    string
	gitDir  string
	shallow bool
}

// A Revision is a commit, and what the user called it.
type Revision struct{ Name, Commit string }

// command is for plumbing, which few of the user's settings reach.
func command(dir string, env []string, args ...string) child.Command {
	// Each of these would write into the user's repository, or run the user's programs.
	argv := []string{
		"git", "--no-optional-locks", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false",
		"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
		// These would change what git says.
		"-c", "trailer.separators=:", "-c", "i18n.logOutputEncoding=UTF-8",
	}
	plainPaths := []string{"GIT_LITERAL_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0"}
	return child.Command{Argv: append(argv, args...), Dir: dir, Env: append(plainPaths, env...)}
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	return command(dir, env, args...).Output(ctx)
}

// feed gives a command some lines to read.
func feed(ctx context.Context, c child.Command, lines []string) (string, error) {
	c.Stdin = []byte(strings.Join(lines, "\n") + "\n")
	return c.Output(ctx)
}

func (r Repository) env() []string { return []string{"GIT_DIR=" + r.gitDir, "GIT_WORK_TREE=" + r.Root} }

func (r Repository) git(ctx context.Context, args ...string) (string, error) {
	return git(ctx, r.Root, r.env(), args...)
}

// Open finds the repository around dir.
func Open(ctx context.Context, dir string) (Repository, error) {
	ask := []string{"rev-parse", "--show-toplevel", "--absolute-git-dir", "--is-shallow-repository"}
	answer, err := git(ctx, dir, nil, ask...)
	// A hook's GIT_DIR is no use below the top, but some trees have no other way to their history.
	if gitDir := os.Getenv("GIT_DIR"); err != nil && gitDir != "" {
		gitDir, _ = filepath.Abs(gitDir)
		top, _ := filepath.Abs(os.Getenv("GIT_WORK_TREE"))
		answer, err = git(ctx, dir, []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + top}, ask...)
	}
	lines := strings.Split(answer, "\n")
	if err != nil || len(lines) < 3 {
		return Repository{}, fmt.Errorf("revisions need git, and petri has to run inside a checkout: %w", err)
	}
	return Repository{Root: filepath.Clean(lines[0]), gitDir: lines[1], shallow: lines[2] == "true"}, nil
}

// Spelling returns a folder's path as git has it, so that it lies within the Root. Where a file system
// ignores case, the working directory and go keep the letters that were typed, and git gives the disk's.
func Spelling(ctx context.Context, dir string) string {
	answer, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel", "--show-prefix")
	root, prefix, _ := strings.Cut(answer, "\n")
	spelt := filepath.Join(root, prefix)
	typed, _ := os.Stat(dir)
	found, _ := os.Stat(spelt)
	if err != nil || !os.SameFile(typed, found) {
		return dir
	}
	return spelt
}

// Find resolves a name.
func (r Repository) Find(ctx context.Context, name string) (Revision, error) {
	commit, err := r.resolve(ctx, name)
	if err != nil && ctx.Err() == nil {
		err = errors.New(r.explainMissing(ctx, name))
	}
	return Revision{name, commit}, err
}

func (r Repository) resolve(ctx context.Context, name string) (commit string, err error) {
	return r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

func (r Repository) explainMissing(ctx context.Context, name string) string {
	missing := fmt.Sprintf("%q is not a revision of this checkout", name)
	_, err := r.resolve(ctx, "origin/"+name)
	if err == nil {
		return fmt.Sprintf("%s; did you mean origin/%s?", missing, name)
	}
	if !r.shallow {
		return missing
	}
	branch := strings.TrimPrefix(name, "origin/")
	if strings.ContainsAny(branch, "~^ '\"$`;&|") {
		return missing + ", which is a shallow clone; run git fetch --unshallow"
	}
	return fmt.Sprintf("%s, which is a shallow clone; run git fetch --depth 1 origin %s, and use FETCH_HEAD", missing, branch)
}

// Describe returns the commit of the working tree around dir, with "-dirty" if
// it has changes, or "" outside git.
func Describe(ctx context.Context, dir string) string {
	commit, _ := git(ctx, dir, nil, "rev-parse", "HEAD")
	changes, _ := git(ctx, dir, nil, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none",
		"--", ":/*.go", ":/*.s", ":/*.c", ":/*.h", ":/*go.mod")
	if commit != "" && changes != "" {
		commit += "-dirty"
	}
	return commit
}

// Names are those of the branches and tags of the repository around dir, or nil.
func Names(ctx context.Context, dir string) []string {
	list, err := git(ctx, dir, nil, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return nil
	}
	return append([]string{"HEAD"}, strings.Fields(list)...)
}
