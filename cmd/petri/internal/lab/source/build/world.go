package build

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// Both sides have to meet the same files, or a difference between them is not the change's.

// Changes lists the files that differ in another source, from the Root. What git
// ignores is the same in both.
func (s *Source) Changes(other *Source) []string {
	ignored := map[string]bool{}
	for _, path := range slices.Concat(s.Borrowed, s.returned, other.Borrowed, other.returned) {
		ignored[path] = true
	}
	changes := disk.Differences(s.Root(), other.Root(), func(path string) bool {
		return ignored[path] || s.builder.isPetris(filepath.Join(s.checkout.Root, path))
	})
	for i, path := range changes {
		changes[i] = filepath.ToSlash(path)
	}
	// A copy's absolute links have been turned to the copy.
	return slices.DeleteFunc(changes, func(path string) bool {
		ours, _ := os.Readlink(filepath.Join(s.Root(), path))
		theirs, _ := os.Readlink(filepath.Join(other.Root(), path))
		return ours != "" && s.Original(ours) == other.Original(theirs)
	})
}

// Linked lists the originals that the side has only links to: large paths that git ignores, and the folders beside its own.
func (s *Source) Linked() (originals []string) {
	for _, path := range s.Borrowed {
		originals = append(originals, filepath.Join(s.checkout.Root, path))
	}
	parent := filepath.Dir(s.checkout.Root)
	neighbours, _ := os.ReadDir(parent)
	for _, entry := range neighbours {
		originals = append(originals, filepath.Join(parent, entry.Name()))
	}
	return slices.DeleteFunc(originals, func(original string) bool {
		own := s.checkout.Path(original)
		target, _ := os.Readlink(own)
		return target != original || disk.Within(original, own) || s.builder.Scratch.Holds(original)
	})
}

// Unlink puts a copy in the place of one of those. A walk does not follow a link, and a write does.
func (s *Source) Unlink(original string) error {
	os.Remove(s.checkout.Path(original))
	shared, err := s.checkout.Copy(original, disk.Copier{Room: disk.UsualRoom})
	if err != nil {
		return fmt.Errorf("cannot give %s its own %s: %w", s.Name, original, err)
	}
	s.checkout.Shared = append(s.checkout.Shared, shared...)
	return nil
}

// Shared are the user's files that the side's code can still write to: those that are too
// large to copy, and those that a link in the tree names outside it.
func (s *Source) Shared() []string { return s.checkout.Shared }

// InTestdata takes a path with slashes.
func InTestdata(file string) bool { return slices.Contains(strings.Split(file, "/"), "testdata") }
