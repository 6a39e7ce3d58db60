package outside

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A stage is the private copy of the current folder in which one solver runs. What it builds there stays for its next run.
type stage struct {
	sync.Mutex
	disk.Mirror
	here string
}

// Stage gives the solver its copy, below a folder that is petri's to fill. Large folders, such as a compiler's, are only linked.
func (s *Solver) Stage(scratch *disk.Scratch) error {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(scratch.Dir, "")
	if err != nil {
		return err
	}
	s.stage = &stage{Mirror: disk.Mirror(dir), here: here}
	input := filepath.Join(here, s.InputName)
	// A link on the way to the input would lead to the user's own.
	copier := disk.Copier{Room: disk.UsualRoom, Skip: func(path string) bool {
		_, notLink := os.Readlink(path)
		_, missing := os.Lstat(s.stage.Path(path))
		return scratch.Holds(path) || missing == nil || notLink == nil && disk.Within(path, input)
	}}
	for _, path := range s.worthCopying(here) {
		_, failure := s.stage.Copy(path, copier)
		err = cmp.Or(err, failure)
	}
	folders := []string{here}
	if s.InputName != "" {
		err = cmp.Or(err, disk.Write(s.stage.Path(input), nil))
		folders = append(folders, filepath.Dir(input))
	}
	for _, word := range s.argv {
		folders = append(folders, filepath.Dir(filepath.Join(here, word)))
	}
	err = cmp.Or(err, os.MkdirAll(s.stage.Path(here), 0o755))
	for _, folder := range folders {
		if own, _ := filepath.EvalSymlinks(s.stage.Path(folder)); own == s.stage.Path(folder) {
			s.stage.Link(folder)
		}
	}
	return err
}

// worthCopying ends with the solver's own files, since a script that looks beside itself would follow a link back to the real folder.
func (s *Solver) worthCopying(here string) (paths []string) {
	const mostEntries = 1000
	room := int64(256 << 20)
	entries, _ := os.ReadDir(here)
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		path := filepath.Join(here, entry.Name())
		if size, small := disk.SizeOf(path); small && size <= room && entry.Name() != ".git" && entry.Type() != fs.ModeSymlink {
			room -= size
			paths = append(paths, path)
		}
	}
	for _, word := range s.argv {
		path := filepath.Join(here, word)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// command puts the input where the solver expects it.
func (s Solver) command(temp string, input []byte) (c child.Command, err error) {
	c = child.Command{Argv: slices.Clone(s.argv), Stdin: input, Dir: s.stage.Path(s.stage.here)}
	path := filepath.Join(temp, "input.txt")
	if s.InputName != "" {
		path = s.stage.Path(filepath.Join(s.stage.here, s.InputName))
	}
	for i, word := range c.Argv {
		if strings.Contains(word, "{}") {
			c.Argv[i], c.Stdin = strings.ReplaceAll(word, "{}", path), nil
		}
	}
	return c, disk.Write(path, input)
}
