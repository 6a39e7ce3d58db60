// Package revision builds petri from a checkout and from one of its revisions,
// without touching the checkout.
package revision

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Build is a petri binary and the commit that it came from.
type Build struct{ Binary, Commit string }

// BuildPair builds the working tree around the current folder, and rev, the same
// way. The binaries go into dir. The running petri will not do for the first:
// it may be older than the tree, or built with other flags.
func BuildPair(ctx context.Context, rev, dir string) (tree, base Build, err error) {
	root, err := moduleRoot(ctx)
	if err != nil {
		return tree, base, err
	}
	if base.Commit, err = line(ctx, root, "git", "rev-parse", "--verify", "--end-of-options", rev+"^{commit}"); err != nil {
		return tree, base, fmt.Errorf("--against: %q is not a revision of this checkout: %w", rev, err)
	}
	archive, err := output(ctx, root, "git", "archive", "--format=zip", base.Commit)
	if err != nil {
		return tree, base, err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return tree, base, err
	}
	source := filepath.Join(dir, "source")
	if err := os.CopyFS(source, files); err != nil {
		return tree, base, err
	}
	// Paths of one length keep the two processes' stacks aligned alike.
	base.Binary, tree = filepath.Join(dir, "base.exe"), Build{filepath.Join(dir, "tree.exe"), describe(ctx, root)}
	if err := build(ctx, source, base.Binary); err != nil {
		return tree, base, fmt.Errorf("cannot build %s: %w", rev, err)
	}
	if err := build(ctx, root, tree.Binary); err != nil {
		return tree, base, fmt.Errorf("cannot build the working tree: %w", err)
	}
	if _, err := output(ctx, dir, base.Binary, "help", "sample"); err != nil {
		return tree, base, fmt.Errorf("%s is too old to race: %w", rev, err)
	}
	return tree, base, nil
}

// Current describes the petri checkout around the current folder, or returns "".
func Current(ctx context.Context) string {
	root, err := moduleRoot(ctx)
	if err != nil {
		return ""
	}
	return describe(ctx, root)
}

func describe(ctx context.Context, root string) string {
	commit, _ := line(ctx, root, "git", "rev-parse", "HEAD")
	// Without --no-optional-locks, status would rewrite the user's index.
	if changes, _ := line(ctx, root, "git", "--no-optional-locks", "status", "--porcelain", "--", "*.go", "*.s", "go.mod"); commit != "" && changes != "" {
		commit += "-dirty"
	}
	return commit
}

func moduleRoot(ctx context.Context) (string, error) {
	root, err := line(ctx, "", "go", "list", "-m", "-f", "{{if .Main}}{{.Dir}}{{end}}", "example.com/petri")
	if err != nil || root == "" {
		return "", errors.New("--against needs Go and git, and has to run inside a checkout of petri")
	}
	return root, nil
}

func build(ctx context.Context, module, binary string) error {
	_, err := output(ctx, module, "go", "build", "-trimpath", "-buildvcs=false", "-o", binary, "./cmd/petri")
	return err
}

func line(ctx context.Context, dir string, argv ...string) (string, error) {
	out, err := output(ctx, dir, argv...)
	return strings.TrimSpace(string(out)), err
}

func output(ctx context.Context, dir string, argv ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}
