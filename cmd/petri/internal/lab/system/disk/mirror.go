package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// A Mirror is a scratch folder that stands for the root of the file system. It gives a
// program a view in which a few files differ. The mirror "" is the file system itself.
type Mirror string

// Path returns the place in the mirror of an absolute path.
func (m Mirror) Path(original string) string {
	if m == "" {
		return original
	}
	return filepath.Join(string(m), strings.TrimPrefix(original, filepath.VolumeName(original)))
}

// Link fills the mirror of dir, and of every folder above it, with links to
// what they lack. So all files that are to differ must be written first.
func (m Mirror) Link(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		original := filepath.Join(dir, entry.Name())
		Lend(original, m.Path(original))
	}
	if parent := filepath.Dir(dir); parent != dir {
		m.Link(parent)
	}
}

// Original is the reverse of Path. It leaves a path outside the mirror as it is.
func (m Mirror) Original(path string) string {
	if m == "" || !Within(string(m), path) {
		return path
	}
	return filepath.Join(filepath.VolumeName(path), string(filepath.Separator), path[len(m):])
}

// Copy gives the mirror a private copy of an original, as a Copier makes it.
func (m Mirror) Copy(original string, c Copier) (shared []string, err error) {
	err = os.MkdirAll(filepath.Dir(m.Path(original)), 0o755)
	if err != nil {
		return nil, err
	}
	return c.Copy(original, m.Path(original))
}
