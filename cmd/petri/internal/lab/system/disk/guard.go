package disk

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Guard watches some of the user's paths, which code that is about to run could reach. The function that it
// returns says which have been written since. It puts back those that were themselves given, and are small files.
func Guard(skip func(path string) bool, paths ...string) (check func() error) {
	saved := map[string][]byte{}
	paths = slices.Clone(paths)
	for _, path := range paths {
		end, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		paths = append(paths, end)
		if info, err := os.Stat(end); err == nil && info.Mode().IsRegular() && info.Size() < LargeFile {
			saved[end], _ = os.ReadFile(end)
		}
	}
	paths = Outermost(paths)
	before := Snap(skip, paths...)
	return func() error {
		var fates []string
		for _, path := range before.Written(Snap(skip, paths...)) {
			switch {
			case isOwnOutput(before[path]):
			case saved[path] != nil && before[path] != nil && putBack(path, saved[path], before[path]) == nil:
				fates = append(fates, path+" (which petri has put back)")
			default:
				fates = append(fates, path)
			}
		}
		if fates == nil {
			return nil
		}
		const mostNamed = 5
		return fmt.Errorf("has changed %s, outside its private copy", strings.Join(fates[:min(len(fates), mostNamed)], ", "))
	}
}

func isOwnOutput(info fs.FileInfo) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(own *os.File) bool {
		ours, err := own.Stat()
		return err == nil && info != nil && os.SameFile(info, ours)
	})
}

func putBack(path string, content []byte, was fs.FileInfo) error {
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, content) {
		err = Write(path, content)
		if err != nil {
			return err
		}
	}
	return cmp.Or(os.Chmod(path, was.Mode()), os.Chtimes(path, time.Time{}, was.ModTime()))
}
