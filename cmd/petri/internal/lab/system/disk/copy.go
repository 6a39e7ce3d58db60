package disk

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Within reports whether a path is a folder itself, or lies below it.
func Within(folder, path string) bool { return Relative(folder, path) != "" }

// Copy copies a file or a folder, and links as links. Files keep their times.
// Unlike os.CopyFS, it passes over sockets, pipes, and what cannot be read.
func Copy(from, to string) error {
	_, err := Copier{Room: math.MaxInt64}.Copy(from, to)
	return err
}

// A Copier makes a private copy, in which a user's code can run.
type Copier struct {
	// Skip, unless it is nil, chooses the paths to leave out.
	Skip func(from string) bool
	// Room is the bytes that large files may take together. Any more of them are symbolic links,
	// and so is node_modules.
	Room int64
	// Twin, unless it is nil, gives a file that can be linked in place of a copy, or "".
	Twin func(from string) string
}

// UsualRoom takes about a second to fill.
const UsualRoom = 1 << 30

// LargeFile is the least size that takes room.
const LargeFile = 16 << 20

// Copy returns the originals that the copy still leads to: those that found no room, and
// what the folder's own links name outside it.
func (c Copier) Copy(from, to string) (shared []string, err error) {
	var files errgroup.Group
	files.SetLimit(2 * runtime.NumCPU())
	err = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		target := to + path[len(from):]
		switch {
		case path != from && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)):
			return nil
		case err != nil:
			return err
		case c.Skip != nil && c.Skip(path):
			return passOver(entry)
		case !c.takeRoom(info):
			shared = append(shared, path)
			return cmp.Or(os.Symlink(path, target), passOver(entry))
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		case entry.Type() == fs.ModeSymlink:
			if end, err := filepath.EvalSymlinks(path); err == nil && !Within(from, end) {
				shared = append(shared, end)
			}
			return copyLink(path, target, from, to)
		case entry.Type().IsRegular():
			files.Go(func() error { return c.copyFile(path, target, info) })
		}
		return nil
	})
	return shared, cmp.Or(files.Wait(), err)
}

func passOver(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func (c *Copier) takeRoom(info fs.FileInfo) bool {
	switch {
	case c.Room == math.MaxInt64:
	case info.IsDir():
		return info.Name() != "node_modules"
	case info.Size() < LargeFile:
	case info.Size() > c.Room:
		return false
	default:
		c.Room -= info.Size()
	}
	return true
}

// copyLink turns an absolute link into the original folder to the copy.
func copyLink(path, target, from, to string) error {
	link, err := os.Readlink(path)
	if err != nil {
		return err
	}
	if filepath.IsAbs(link) && Within(from, link) {
		link = to + filepath.Clean(link)[len(from):]
	}
	return os.Symlink(link, target)
}

func (c Copier) copyFile(from, to string, info fs.FileInfo) error {
	if c.Twin != nil && os.Link(c.Twin(from), to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) { // so no code could read it
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// Relative returns a path from a folder, with slashes, or "" if it lies outside.
func Relative(folder, path string) string {
	relative, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// Outermost drops each path that lies in another.
func Outermost(paths []string) (tops []string) {
	for _, path := range paths {
		holdsIt := func(other string) bool { return other != path && Within(other, path) }
		if !slices.ContainsFunc(paths, holdsIt) && !slices.Contains(tops, path) {
			tops = append(tops, path)
		}
	}
	return tops
}

// SizeOf gives up on what is not small, and so not worth a copy that may never be used.
func SizeOf(path string) (size int64, small bool) {
	const mostBytes, mostFiles = 64 << 20, 2000
	files := 0
	small = true
	filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			size += info.Size()
			files++
		}
		if err != nil || size > mostBytes || files > mostFiles || entry.Name() == "node_modules" {
			small = false
			return fs.SkipAll
		}
		return nil
	})
	return size, small
}
