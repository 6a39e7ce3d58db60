package disk

import (
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// A Scratch is the temporary folders of one run. Their paths have no symlink, as go reports paths.
type Scratch struct {
	// Dir is in the system's place for temporary files.
	Dir    string
	others []string
}

// NewScratch makes the first folder.
func NewScratch() (*Scratch, error) {
	// A reader that quits early, as head does, must not end petri before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	madeScratch.Store(true)
	dir, err := tempDir("", "petri-")
	return &Scratch{Dir: dir}, err
}

var madeScratch atomic.Bool

// HasMadeScratch reports whether this process ever has.
func HasMadeScratch() bool { return madeScratch.Load() }

func tempDir(parent, prefix string) (string, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Beside returns a folder on the file system of a path, if it finds a place there.
// Otherwise it returns Dir. A file is as slow as its disk, and TMPDIR may be in memory.
func (s *Scratch) Beside(path string, lastResort string) (dir string, same bool) {
	for _, dir := range append([]string{s.Dir}, s.others...) {
		if sameDevice(dir, path) {
			return dir, true
		}
	}
	cache, _ := os.UserCacheDir()
	for _, parent := range []string{"/var/tmp", cache, lastResort} {
		if !sameDevice(parent, path) {
			continue
		}
		if dir, err := tempDir(parent, ".petri-"); err == nil { // go passes over a folder of such a name
			s.others = append(s.others, dir)
			return dir, true
		}
	}
	return s.Dir, false
}

// Holds reports whether a path lies in one of the folders.
func (s *Scratch) Holds(path string) bool {
	return Within(s.Dir, path) || slices.ContainsFunc(s.others, func(dir string) bool { return Within(dir, path) })
}

// Remove deletes them all.
func (s *Scratch) Remove() {
	for _, dir := range append(s.others, s.Dir) {
		// The children of a process that was killed may write for a moment more.
		for tries := 0; os.RemoveAll(dir) != nil && tries < 10; tries++ {
			time.Sleep(50 * time.Millisecond)
		}
	}
}
