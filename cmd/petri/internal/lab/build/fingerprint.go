package build

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// Fingerprint is the same on two sides if a package's code, its dependencies
// and its folder are. The folder out is where petri itself writes.
func (s *Source) Fingerprint(p *Package, out string) string {
	h := sha256.New()
	fmt.Fprintln(h, s.GoVersion, p.DefaultGODEBUG)
	for _, part := range p.parts {
		fmt.Fprintln(h, part.ImportPath, part.version())
		if part.Module != nil {
			fmt.Fprintln(h, part.Module.GoVersion)
		}
		for _, file := range part.files() {
			hashFile(h, file)
		}
	}
	hashFolder(h, p.Dir, nil, out)
	return fmt.Sprintf("%x", h.Sum(nil))
}

func hashFile(h io.Writer, path string) {
	file, err := os.Open(path)
	if err != nil {
		fmt.Fprintln(h, "unreadable", filepath.Base(path))
		return
	}
	defer file.Close()
	size, _ := io.Copy(h, file)
	fmt.Fprintln(h, filepath.Base(path), size)
}

// hashFolder covers what a benchmark is likely to read: all below its folder,
// but for other packages and what tools keep there.
func hashFolder(h io.Writer, dir string, below []string, out string) {
	const deepest = 16 // ends a cycle of links
	entries, _ := os.ReadDir(dir)
	isSource := func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") }
	isPackage := len(below) > 0 && !slices.Contains(below, "testdata") && slices.ContainsFunc(entries, isSource)
	if isPackage || len(below) > deepest {
		return
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil || entry.Name() == ".git" || entry.Name() == safefile.RunsFolder || path == out:
		case info.IsDir():
			hashFolder(h, path, append(below, entry.Name()), out)
		case info.Mode().IsRegular():
			fmt.Fprintln(h, below)
			hashFile(h, path)
		}
	}
}
