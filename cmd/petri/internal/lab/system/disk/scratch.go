package disk

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Scratch is the temporary folders of one run. Their paths have no symlink, as go reports paths.
type Scratch struct {
	// Dir is in the system's place for temporary files.
	Dir string

	mu     sync.Mutex
	others []string
}

// NewScratch makes the first folder.
func NewScratch() (*Scratch, error) {
	// A reader that quits early, as head does, must not end petri before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	madeScratch.Store(true)
	dir, err := os.MkdirTemp("", "petri-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return &Scratch{Dir: dir}, err
}

var madeScratch atomic.Bool

// HasMadeScratch reports whether this process ever has.
func HasMadeScratch() bool { return madeScratch.Load() }

// Beside makes a folder for copies of a path, on its file system if it finds a place there. A file is
// as slow as its disk, and TMPDIR may be in memory.
//
// The folder has the same name in every run, unless another run holds that. go's cache goes by
// the path of the source, so what was compiled in an earlier copy then serves again.
func (s *Scratch) Beside(path string, lastResort string) (dir string, same bool) {
	cache, _ := os.UserCacheDir()
	name := fmt.Sprintf(".petri-%.3x", sha256.Sum256([]byte(path))) // go passes over a folder of such a name
	for _, parent := range []string{os.TempDir(), "/var/tmp", cache, lastResort} {
		real, _ := filepath.Abs(parent)
		real, err := filepath.EvalSymlinks(real)
		if err != nil || parent == "" || !sameDevice(real, path) {
			continue
		}
		dir, err := claim(filepath.Join(real, name), func(dir string) error { return os.Mkdir(dir, 0o700) })
		if err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.others = append(s.others, dir)
			return dir, true
		}
	}
	return s.Dir, false
}

// Temp makes the temporary folder of one process, which the caller removes. Its path is only four bytes longer than
// the system's own, since that of a Unix socket may have little over a hundred.
func Temp() (dir string, err error) {
	const triesForEachLength = 20
	for tries := 0; ; tries++ {
		dir = filepath.Join(os.TempDir(), "p"+rand.Text()[:2+tries/triesForEachLength])
		err = os.Mkdir(dir, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// TempSettings make a folder the temporary one, on any system.
func TempSettings(dir string) []string {
	return []string{"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir, "GOTMPDIR=" + dir}
}

// Holds reports whether a clean, full path lies in one of the folders.
func (s *Scratch) Holds(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	holds := func(dir string) bool { return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator)) }
	return holds(s.Dir) || slices.ContainsFunc(s.others, holds)
}

// OwnFiles returns whether a path of the user's holds only what petri writes. The results go
// to out, which is not petri's own if it holds code, or one of some folders.
func (s *Scratch) OwnFiles(out string, folders ...string) func(path string) bool {
	if out != "" {
		out, _ = filepath.Abs(out)
		out, _ = filepath.EvalSymlinks(out)
	}
	sources, _ := fs.Glob(os.DirFS(out), "*.go")
	if sources != nil || slices.ContainsFunc(folders, func(folder string) bool { return Within(out, folder) }) {
		out = ""
	}
	return func(path string) bool { return filepath.Base(path) == RunsFolder || path == out || s.Holds(path) }
}

// Remove deletes them all.
func (s *Scratch) Remove() {
	var removals sync.WaitGroup
	for _, dir := range append(s.others, s.Dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries { // each may be the copy of a large tree
			removals.Go(func() { RemoveAll(filepath.Join(dir, entry.Name())) })
		}
		defer RemoveAll(dir)
	}
	removals.Wait()
}

// RemoveAll is for a folder in which a user's code has run. That may have left folders that cannot be
// written to, and the children of a process that was killed may write for a moment more.
func RemoveAll(dir string) {
	for tries := 0; os.RemoveAll(dir) != nil && tries < 10; tries++ {
		filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				os.Chmod(path, 0o700)
			}
			return nil
		})
		time.Sleep(time.Duration(tries) * 10 * time.Millisecond)
	}
}
