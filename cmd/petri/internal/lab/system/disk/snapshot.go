package disk

import (
	"hash/maphash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Snapshot is some files and folders as they were at one moment, by their full paths.
// It follows no link.
type Snapshot map[string]fs.FileInfo

// Snap looks at some paths and all below them. Unless skip is nil, it chooses what to leave out.
func Snap(skip func(path string) bool, tops ...string) Snapshot {
	s := Snapshot{}
	for _, top := range tops {
		filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if skip != nil && skip(path) {
				return passOver(entry)
			}
			if info, err := entry.Info(); err == nil {
				s[path] = info
			}
			return nil
		})
	}
	return s
}

// Untouched reports whether nothing has been written to a file between two looks at it. Either is nil if it was not there.
func Untouched(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == nil && after == nil
	}
	return before.Size() == after.Size() && before.Mode() == after.Mode() && before.ModTime().Equal(after.ModTime())
}

// Written lists the files, but not the folders, that a later snapshot has added, changed or lost.
func (s Snapshot) Written(later Snapshot) (paths []string) {
	all := maps.Clone(s)
	maps.Copy(all, later)
	for path, info := range all {
		if !info.IsDir() && !Untouched(s[path], later[path]) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Differences lists the files that are not the same in two trees, from their tops, and so does skip take them.
// It looks at the files themselves, since git can be told to overlook a change.
func Differences(a, b string, skip func(path string) bool) (paths []string) {
	found := map[string]bool{}
	for _, top := range []string{a, b} {
		fs.WalkDir(os.DirFS(top), ".", func(path string, entry fs.DirEntry, err error) error {
			switch path = filepath.FromSlash(path); {
			case err != nil || path == ".":
			case entry.Name() == ".git" || skip(path):
				return passOver(entry)
			case !entry.IsDir():
				found[path] = true
			}
			return nil
		})
	}
	paths = slices.Sorted(maps.Keys(found))
	var readers errgroup.Group
	readers.SetLimit(runtime.NumCPU())
	for i, path := range paths {
		readers.Go(func() error {
			if SameContent(filepath.Join(a, path), filepath.Join(b, path)) {
				paths[i] = ""
			}
			return nil
		})
	}
	readers.Wait()
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// SameContent holds for two links to one name, and for two files of the same bytes. What cannot be read is not the same.
func SameContent(a, b string) bool {
	oneLink, oneErr := os.Readlink(a)
	otherLink, otherErr := os.Readlink(b)
	if oneErr == nil && otherErr == nil {
		return oneLink == otherLink
	}
	one, oneErr := os.Stat(a)
	other, otherErr := os.Stat(b)
	if oneErr != nil || otherErr != nil || !one.Mode().IsRegular() || !other.Mode().IsRegular() || one.Size() != other.Size() {
		return false
	}
	oneSum, oneErr := digest(a)
	otherSum, otherErr := digest(b)
	return oneErr == nil && otherErr == nil && oneSum == otherSum
}

var (
	digestSeed = maphash.MakeSeed()
	buffers    = sync.Pool{New: func() any { return new([128 << 10]byte) }}
)

func digest(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	var h maphash.Hash
	h.SetSeed(digestSeed)
	_, err = io.CopyBuffer(&h, struct{ io.Reader }{file}, buffer[:]) // a bare file would bring its own buffer
	return h.Sum64(), err
}
