package revision

// Git may change a file on its way into a working tree: its line endings, or all of it, as
// Git LFS does. It may not have done so for the user's tree, under the settings of that day.
// The two sides would then read different data, so a checkout follows the working tree.

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// undoConversions takes the working tree's copy of each file that git has changed, where that
// copy is byte for byte what the commit holds. So it can never take an edit along.
func (x extraction) undoConversions(ctx context.Context) error {
	var suspects []entry
	var paths []string
	for _, e := range x.entries {
		theirs, err := os.Lstat(filepath.Join(x.original, e.path))
		ours, missing := os.Lstat(filepath.Join(x.top, e.path))
		if err == nil && missing == nil && theirs.Mode().IsRegular() && ours.Mode().IsRegular() && theirs.Size() != ours.Size() &&
			!strings.Contains(e.path, "\n") {
			suspects = append(suspects, e)
			paths = append(paths, filepath.Join(x.original, e.path))
		}
	}
	if suspects == nil {
		return nil
	}
	list, err := feed(ctx, x.git(nil, "hash-object", "--no-filters", "--stdin-paths"), paths)
	for i, object := range strings.Fields(list) {
		if object == suspects[i].object && err == nil {
			own := filepath.Join(x.top, suspects[i].path)
			os.Remove(own)
			err = disk.Copy(paths[i], own)
		}
	}
	return err
}

// fillLargeFiles gives a file of Git LFS its content, unless the working tree has only its pointer.
func (c *Checkout) fillLargeFiles(ctx context.Context, x extraction, objects string) error {
	list, err := x.git(nil, "ls-files", "-z", "--", ":(attr:filter=lfs)").Output(ctx)
	var wanted, vanished []string
	for path := range strings.SplitSeq(list, "\x00") {
		original := filepath.Join(x.original, path)
		switch ours, theirs := start(filepath.Join(x.top, path)), start(original); {
		case ours == nil:
		case theirs == nil:
			vanished = append(vanished, path)
		case bytes.Equal(ours, theirs) || bytes.HasPrefix(theirs, []byte("version https://git-lfs.")):
			pointer, _ := filepath.Rel(c.Root, original)
			c.Pointers = append(c.Pointers, pointer)
		default:
			wanted = append(wanted, path)
		}
	}
	if c.Pointers == nil {
		wanted = slices.Concat(wanted, vanished)
	}
	if err != nil || wanted == nil {
		return err
	}
	for _, path := range wanted {
		os.Remove(filepath.Join(x.top, path))
	}
	// Git LFS looks for content beside the objects that a repository borrows, before it fetches any.
	env := []string{"GIT_LFS_SKIP_SMUDGE=", "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + objects}
	_, err = feed(ctx, x.git(env, "-c", "lfs.fetchexclude=", "-c", "lfs.fetchinclude=", "checkout-index", "--stdin"), wanted)
	return err
}

// start is as much of a file as a pointer can be, or nil if it cannot be read or is empty.
func start(path string) []byte {
	const longestPointer = 1024
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, longestPointer))
	if len(text) == 0 {
		return nil
	}
	return text
}
