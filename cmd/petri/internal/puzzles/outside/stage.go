package outside

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// stage puts the input where the solver expects it.
func (s Solver) stage(scratch string, input []byte) (c child.Command, err error) {
	c = child.Command{Argv: slices.Clone(s.argv), Stdin: input}
	path := filepath.Join(scratch, "input.txt")
	if s.InputName != "" {
		c.Dir, path, err = s.view(disk.Mirror(scratch), input)
	} else {
		err = os.WriteFile(path, input, 0o644)
	}
	for i, word := range c.Argv {
		if strings.Contains(word, "{}") {
			c.Argv[i], c.Stdin = strings.ReplaceAll(word, "{}", path), nil
		}
	}
	return c, err
}

// view mirrors the current folder, with the input in place of the solver's own file.
func (s Solver) view(m disk.Mirror, input []byte) (dir, path string, err error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return "", "", err
	}
	// A script that looks beside itself would follow a link back to the real folder.
	files := map[string][]byte{}
	for _, word := range s.argv {
		const largestScript = 1 << 20
		original := filepath.Join(here, word)
		info, err := os.Stat(original)
		if err == nil && info.Mode().IsRegular() && info.Size() < largestScript {
			files[original], _ = os.ReadFile(original)
		}
	}
	target := filepath.Join(here, s.InputName)
	files[target] = input
	err = os.MkdirAll(m.Path(here), 0o755)
	for original, data := range files {
		err = cmp.Or(err, disk.Write(m.Path(original), data), os.Chmod(m.Path(original), 0o755))
	}
	for original := range files {
		m.Link(filepath.Dir(original))
	}
	m.Link(here)
	return m.Path(here), m.Path(target), err
}
