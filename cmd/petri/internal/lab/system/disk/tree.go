package disk

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Within reports whether a path is a folder itself, or lies below it.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Copy copies a file or a folder, and links as links. Unlike os.CopyFS, it passes
// over sockets and pipes.
func Copy(from, to string) error { return copyTree(from, to, copyFile) }

func copyTree(from, to string, copyFile func(from, to string) error) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + path[len(from):]
		switch {
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		case entry.Type() == fs.ModeSymlink:
			link, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case entry.Type().IsRegular():
			return copyFile(path, target)
		}
		return nil
	})
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if os.IsPermission(err) { // so no benchmark reads it
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}

// Differences lists the files that are not the same in two trees, from their
// tops. It looks at the files themselves, since git can be told to overlook a change.
func Differences(a, b string, skip func(path string) bool) (paths []string) {
	ours, theirs := files(a, skip), files(b, skip)
	all := maps.Clone(ours)
	maps.Copy(all, theirs)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		one, other := ours[path], theirs[path]
		if one == nil || other == nil || one.Size() != other.Size() || one.Mode().Type() != other.Mode().Type() ||
			!bytes.Equal(digest(filepath.Join(a, path), one), digest(filepath.Join(b, path), other)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func files(top string, skip func(string) bool) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	filepath.WalkDir(top, func(full string, entry fs.DirEntry, err error) error {
		path, _ := filepath.Rel(top, full)
		switch {
		case err != nil || path == ".":
		case (entry.Name() == ".git" || skip(path)) && entry.IsDir():
			return fs.SkipDir
		case entry.Name() != ".git" && !skip(path) && !entry.IsDir():
			found[path], _ = entry.Info()
		}
		return nil
	})
	return found
}

func digest(path string, info fs.FileInfo) []byte {
	if !info.Mode().IsRegular() {
		link, _ := os.Readlink(path)
		return []byte(link)
	}
	file, err := os.Open(path)
	if err != nil {
		return []byte(path) // what cannot be read is not known to be the same
	}
	defer file.Close()
	h := sha256.New()
	io.Copy(h, file)
	return h.Sum(nil)
}

// Twin is Copy by hard links, which take no room. A file that cannot be linked is copied.
func Twin(from, to string) error {
	return copyTree(from, to, func(from, to string) error {
		if os.Link(from, to) == nil {
			return nil
		}
		return copyFile(from, to)
	})
}

// A Watch is the files of a folder as they were at some moment.
type Watch struct {
	top   string
	skip  func(path string) bool
	files map[string]fs.FileInfo
}

// NewWatch passes over what is to be skipped, by its path from the top.
func NewWatch(top string, skip func(path string) bool) Watch {
	return Watch{top, skip, files(top, skip)}
}

// Written returns the files that have been written since, from the top, and
// whether each has another size for it. A new file has.
func (w Watch) Written() (resized map[string]bool) {
	resized = map[string]bool{}
	now := files(w.top, w.skip)
	all := maps.Clone(now)
	maps.Copy(all, w.files)
	for path := range all {
		before, after := w.files[path], now[path]
		if before == nil || after == nil || before.Size() != after.Size() {
			resized[path] = true
		} else if !before.ModTime().Equal(after.ModTime()) {
			resized[path] = false
		}
	}
	return resized
}
