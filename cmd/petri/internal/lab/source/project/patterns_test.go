package project

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// As on macOS, two spellings open one folder here, and git gives the one that was not typed.
func TestAFolderIsSpeltAsGitSpellsIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a file system that tells cases apart")
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	os.MkdirAll(filepath.Join(dir, "repo", "pkg"), 0o755)
	os.Symlink("repo", filepath.Join(dir, "Repo"))
	os.Symlink("pkg", filepath.Join(dir, "repo", "Pkg"))
	os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho \"$ROOT\"\necho Pkg/\n"), 0o755)
	t.Setenv("PATH", dir)
	t.Setenv("ROOT", filepath.Join(dir, "Repo"))
	for typed, want := range map[string]string{"repo/pkg": "Repo/Pkg", "repo": "repo"} {
		q, err := queryOf(filepath.Join(dir, typed))
		if err != nil || q.dir != filepath.Join(dir, want) {
			t.Errorf("%s: got %s, %v", typed, q.dir, err)
		}
	}
}
