package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAScratchFolderIsFoundOnAnotherFileSystem(t *testing.T) {
	here := t.TempDir()
	if _, err := os.Stat("/dev/shm"); err != nil || sameDevice(here, "/dev/shm") {
		t.Skip("needs a second file system")
	}
	t.Setenv("TMPDIR", "/dev/shm")
	s, err := NewScratch()
	if err != nil {
		t.Skip(err)
	}
	dir, same := s.Beside(here, here)
	held := same && sameDevice(dir, here) && s.Holds(filepath.Join(dir, "file"))
	s.Remove()
	if _, err := os.Stat(dir); !held || err == nil {
		t.Errorf("got %s, and %v after it was removed", dir, err)
	}
}
