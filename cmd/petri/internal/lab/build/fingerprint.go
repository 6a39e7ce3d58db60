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
	h := sha256.New()
	fmt.Fprintln(h, s.GoVersion, p.DefaultGODEBUG)
	for _, part := range p.parts {
		fmt.Fprintln(h, part.ImportPath, part.version())
		if part.Module != nil {
			fmt.Fprintln(h, part.Module.GoVersion)
		}
		for _, file := range part.files() {
			text, err := os.ReadFile(cmp.Or(s.overlay[file], file))
			fmt.Fprintln(h, filepath.Base(file), len(text), err == nil)
			h.Write(text)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
