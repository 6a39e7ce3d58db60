package gotest

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// Name gives a written test or benchmark one that no file or test in a folder has, so that it can be copied there.
// It ends in a checksum of some text, so that another run's has another, and go takes it for no system's.
func Name(dir, subject, text string) string {
	for sum := crc32.ChecksumIEEE([]byte(text)); ; sum++ {
		if name := fmt.Sprintf("Petri_%.40s_%06x", syntax.Letters(subject), sum%(1<<24)); !isTaken(dir, name) {
			return name
		}
	}
}

// FileOf is the name of its file.
func FileOf(name string) string { return strings.ToLower(name) + "_test.go" }

// isTaken looks at the tests of every platform.
func isTaken(dir, name string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		var text []byte
		if strings.HasSuffix(entry.Name(), "_test.go") {
			text, _ = os.ReadFile(filepath.Join(dir, entry.Name()))
		}
		return strings.EqualFold(entry.Name(), FileOf(name)) || bytes.Contains(text, []byte(name))
	})
}
