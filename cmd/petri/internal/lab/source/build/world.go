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

// isPetris reports whether a path from the root holds only what petri writes.
func (b *Builder) isPetris(path string) bool {
	full := filepath.Join(b.repository.Root, path)
	return filepath.Base(path) == disk.RunsFolder || full == b.Out || b.Scratch.Holds(full) ||
		disk.Within(full, b.Scratch.Dir) && slices.Contains(b.ignored, path)
}

// Changes lists the files that differ in another source, from the Root. What git
// ignores is the same in both.
func (s *Source) Changes(other *Source) []string {
	ignored := map[string]bool{}
	for _, path := range slices.Concat(s.Borrowed, s.returned, other.Borrowed, other.returned) {
		ignored[path] = true
	}
	changes := disk.Differences(s.Root(), other.Root(), func(path string) bool {
		return ignored[path] || s.builder.isPetris(path)
	})
	for i, path := range changes {
		changes[i] = filepath.ToSlash(path)
	}
	return changes
}

// Furnish turns the links that a package may look into from a checkout into real folders.
// A walk does not follow a link, so it would find nothing there on this side alone.
func (s *Source) Furnish(r *Reach) error {
	if s.checkout == nil {
		return nil
	}
	var wanted []string
	for _, path := range s.Borrowed {
		if r.Needs(filepath.ToSlash(path)) || r.lists && filepath.Base(path) != "node_modules" {
			wanted = append(wanted, filepath.Join(s.checkout.Root, path))
		}
	}
	parent := filepath.Dir(s.checkout.Root)
	neighbours, _ := os.ReadDir(parent)
	for _, entry := range neighbours {
		if path := filepath.Join(parent, entry.Name()); r.lists && r.words[".."] && r.words[entry.Name()] && !s.builder.Scratch.Holds(path) {
			wanted = append(wanted, path)
		}
	}
	for _, original := range wanted {
		own := s.checkout.Path(original)
		if target, _ := os.Readlink(own); target != original || disk.Within(original, own) {
			continue
		}
		os.Remove(own)
		err := disk.Twin(original, own)
		if err != nil {
			return fmt.Errorf("cannot give %s its own %s: %w", s.Name, original, err)
		}
	}
	return nil
}

// Watch notes the state of the files below one of this side's folders. Of what git ignores,
// it takes only testdata.
func (s *Source) Watch(dir string) disk.Watch {
	ignored := map[string]bool{}
	for _, path := range s.builder.ignored {
		ignored[filepath.Join(s.Root(), path)] = !InTestdata(filepath.ToSlash(path))
	}
	return disk.NewWatch(dir, func(path string) bool {
		full := filepath.Join(dir, path)
		return ignored[full] || filepath.Base(path) == disk.RunsFolder || full == s.builder.Out || s.checkout == nil && s.builder.Scratch.Holds(full)
	})
}

// InTestdata takes a path with slashes.
func InTestdata(file string) bool { return slices.Contains(strings.Split(file, "/"), "testdata") }
