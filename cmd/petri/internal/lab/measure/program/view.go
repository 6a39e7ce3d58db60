package program

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A view is one private copy of the current folder.
type view struct {
	disk.Mirror
	// files are as every run has to find them.
	files disk.Snapshot
}

// changed returns those of some paths that are not as they were, with all that has been added or lost below them.
func (v *view) changed(paths iter.Seq[string]) []string {
	changed := map[string]bool{}
	for path := range paths {
		before := v.files[path]
		now, _ := os.Lstat(path)
		if disk.Untouched(before, now) && (now == nil || os.SameFile(before, now)) {
			continue
		}
		changed[path] = true
		if before != nil && before.IsDir() && (now == nil || !now.IsDir()) {
			for below := range v.files {
				changed[below] = changed[below] || strings.HasPrefix(below, path+string(filepath.Separator))
			}
		}
		if now == nil || !now.IsDir() {
			continue
		}
		isKnown := func(below string) bool { return below != path && v.files[below] != nil }
		for added := range disk.Snap(isKnown, path) {
			changed[added] = true
		}
	}
	maps.DeleteFunc(changed, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(changed))
}

// restore takes paths in order, so that a folder comes before what is in it.
func (v *view) restore(paths []string) error {
	var parents []string
	for _, path := range paths {
		parents = append(parents, filepath.Dir(path))
		err := v.restoreOne(path)
		if err != nil {
			return fmt.Errorf("cannot put %s back for the next run: %w", v.Original(path), err)
		}
	}
	v.settle(append(parents, paths...)...)
	return nil
}

func (v *view) restoreOne(path string) error {
	before, original := v.files[path], v.Original(path)
	if now, err := os.Lstat(path); err == nil && now.IsDir() && before != nil && before.IsDir() {
		return os.Chmod(path, before.Mode())
	}
	disk.RemoveAll(path)
	theirs, err := os.Lstat(original)
	switch {
	case before == nil:
		return nil
	case before.IsDir():
		return os.Mkdir(path, before.Mode())
	case err != nil:
		return err
	case before.Mode().Type() != theirs.Mode().Type():
		return os.Symlink(original, path)
	case before.Mode().IsRegular() && (before.Size() != theirs.Size() || before.ModTime().Unix() != theirs.ModTime().Unix()) && !isGits(path):
		return errors.New("it has changed during the race")
	}
	return disk.Copy(original, path)
}

// settle notes some of the known paths anew. A folder is dated back, since a change in this very tick of the clock would not show.
func (v *view) settle(paths ...string) {
	past := time.Now().Add(-time.Minute)
	for _, path := range paths {
		if v.files[path] == nil {
			continue
		}
		if v.files[path].IsDir() {
			os.Chtimes(path, time.Time{}, past)
		}
		if info, err := os.Lstat(path); err == nil {
			v.files[path] = info
		}
	}
}

// outputs reads the files among some changed paths, unless they have the content that they had. One that is gone has nil.
func (v *view) outputs(paths []string, nameOf func(string) string, hide *strings.Replacer) map[string]*output {
	outputs := map[string]*output{}
	for _, path := range paths {
		now, _ := os.Lstat(path)
		original := v.Original(path)
		switch {
		case isGits(path) || now == nil && v.files[path] != nil && v.files[path].IsDir():
		case now == nil:
			outputs[nameOf(original)] = nil
		case now.Mode().Type() == fs.ModeSymlink:
			target, _ := os.Readlink(path)
			outputs[nameOf(original)] = (&output{hide: hide, pending: []byte("a link to " + target + "\n")}).end()
		case now.Mode().IsRegular() && (v.files[path] == nil || !disk.SameContent(path, original)):
			content := &output{hide: hide}
			if file, err := os.Open(path); err == nil {
				io.Copy(content, file)
				file.Close()
			}
			outputs[nameOf(original)] = content.end()
		}
	}
	return outputs
}
