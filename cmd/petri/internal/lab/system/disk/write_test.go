package disk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesThatBelongTogetherChangeTogether(t *testing.T) {
	kept := filepath.Join(t.TempDir(), "kept")
	Write(kept, []byte("old"))
	err := WriteAll(map[string][]byte{kept: []byte("new"), filepath.Join(kept, "impossible"): nil})
	text, _ := os.ReadFile(kept)
	entries, _ := os.ReadDir(filepath.Dir(kept))
	if err == nil || string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %q among %d files, and %v", text, len(entries), err)
	}
}

func TestTwoRunsCannotTakeOneFolder(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Lock(dir)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Lock(dir)
	if err == nil || !strings.Contains(err.Error(), "another run is using") {
		t.Errorf("the second lock gave %v", err)
	}
	unlock()
	unlock, err = Lock(dir)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
}

func TestNewFoldersAreDistinctAndHiddenFromGit(t *testing.T) {
	t.Chdir(t.TempDir())
	first, _ := Folder("")
	second, err := Folder("")
	ignored, _ := os.ReadFile(filepath.Join(RunsFolder, ".gitignore"))
	if err != nil || first == second || string(ignored) != "*\n" {
		t.Errorf("got %s and %s, ignoring %q, with %v", first, second, ignored, err)
	}
}
