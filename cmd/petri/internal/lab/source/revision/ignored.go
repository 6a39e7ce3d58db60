package revision

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Ignored lists what git ignores in the working tree and its submodules, from the
// root. A folder that is ignored whole is one entry.
func (r Repository) Ignored(ctx context.Context) ([]string, error) {
	list, err := r.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	var paths []string
	for path := range strings.SplitSeq(list, "\x00") {
		path = filepath.Clean(path)
		// git also lists a folder that is not ignored, if all in it is. Its contents follow.
		if last := len(paths) - 1; last >= 0 && disk.Within(paths[last], path) {
			paths = paths[:last]
		}
		if path != "." {
			paths = append(paths, path)
		}
	}
	submodules, _ := r.git(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `\.path$`)
	for entry := range strings.SplitSeq(submodules, "\x00") {
		_, folder, _ := strings.Cut(entry, "\n")
		if folder == "" {
			continue
		}
		inner, err := Open(ctx, filepath.Join(r.Root, folder))
		if err != nil || len(inner.Root) <= len(r.Root) { // it was never cloned
			continue
		}
		below, _ := inner.Ignored(ctx)
		for _, path := range below {
			paths = append(paths, filepath.Join(folder, path))
		}
	}
	return paths, err
}

// Borrow gives the checkout those of the working tree's ignored paths that it
// lacks, such as generated code and downloaded data, and returns them. They are
// copies, so that nothing which runs there can change the originals. Only what is
// too large for that is a link.
func (c Checkout) Borrow(ignored []string) (borrowed []string, err error) {
	room := int64(512 << 20)
	var borrow func(path string) error
	borrow = func(path string) error {
		from := filepath.Join(c.Root, path)
		to := c.Path(from)
		if own, err := os.Lstat(to); err == nil {
			entries, _ := os.ReadDir(from)
			for i := 0; i < len(entries) && own.IsDir() && err == nil; i++ {
				err = borrow(filepath.Join(path, entries[i].Name()))
			}
			return err
		}
		if os.MkdirAll(filepath.Dir(to), 0o755) != nil { // the revision has a file there
			return nil
		}
		borrowed = append(borrowed, path)
		size, small := disk.SizeOf(from)
		if small && size <= room || filepath.Ext(path) == ".go" || c.embeds(path) {
			room -= size
			return disk.Copy(from, to)
		}
		disk.Lend(from, to)
		return nil
	}
	for i := 0; i < len(ignored) && err == nil; i++ {
		err = borrow(ignored[i])
	}
	return borrowed, err
}

var embedLine = lazy.Compile(`(?m)^\s*//go:embed\s(.*)$`)

// embeds reports whether a go:embed line above a path may take it in. Those follow no link.
func (c Checkout) embeds(path string) bool {
	for ; path != "." && filepath.Base(path) != "node_modules"; path = filepath.Dir(path) {
		dir := c.Path(filepath.Join(c.Root, filepath.Dir(path)))
		sources, _ := fs.Glob(os.DirFS(dir), "*.go")
		for _, name := range sources {
			source, _ := os.ReadFile(filepath.Join(dir, name))
			for _, line := range embedLine.FindAllSubmatch(source, -1) {
				for pattern := range strings.FieldsSeq(string(line[1])) {
					first, _, _ := strings.Cut(strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"), "/")
					if matches, _ := filepath.Match(first, filepath.Base(path)); matches {
						return true
					}
				}
			}
		}
	}
	return false
}
