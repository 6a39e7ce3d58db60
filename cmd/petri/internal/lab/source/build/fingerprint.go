package build

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Fingerprint is the same on two sides if all that is compiled into a package's tests is.
func (s *Source) Fingerprint(p *Package) string {
	return s.fingerprint(p, func(string) bool { return true })
}

// Surroundings is Fingerprint without the Go files that can be edited.
func (s *Source) Surroundings(p *Package) string {
	return s.fingerprint(p, func(file string) bool { return filepath.Ext(file) != ".go" })
}

func (s *Source) fingerprint(p *Package, counts func(file string) bool) string {
	h := sha256.New()
	fmt.Fprintln(h, p.Go.Version, p.Go.Asked, p.DefaultGODEBUG)
	profile, _ := os.ReadFile(cmp.Or(s.profile, filepath.Join(p.Dir, "default.pgo")))
	h.Write(profile)
	for _, part := range p.Parts {
		fmt.Fprintln(h, part.ImportPath, part.Version())
		if part.Module != nil {
			fmt.Fprintln(h, part.Module.GoVersion)
		}
		for _, file := range part.Files() {
			if !counts(file) {
				continue
			}
			text, err := s.ReadFile(file)
			fmt.Fprintln(h, filepath.Base(file), len(text), err == nil)
			h.Write(text)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// ReadFile returns a source file as go sees it, through any overlay of the user's.
func (s *Source) ReadFile(path string) ([]byte, error) {
	return os.ReadFile(cmp.Or(s.overlay[path], path))
}
