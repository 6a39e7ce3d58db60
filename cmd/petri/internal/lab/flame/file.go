package flame

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// OfFiles studies any pprof file, against an old one unless that is "". The
// mode is as in a Reading.
func OfFiles(path, old, mode string) (s Study, err error) {
	stem := func(path string) string {
		return safefile.NamePart(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	s = Study{Title: path, Stem: stem(path)}
	s.New, err = readFile(path, mode)
	if err != nil || old == "" {
		return s, err
	}
	s.Title, s.Stem = path+" vs "+old, s.Stem+"-vs-"+stem(old)
	s.Old, err = readFile(old, mode)
	if err != nil {
		return s, err
	}
	// The source on the disk fits one side at most, so match lines without it.
	for _, p := range s.profiles() {
		for _, stack := range p.Stacks {
			for i := range stack.Frames {
				stack.Frames[i].identity = fmt.Sprint(stack.Frames[i].offset)
			}
		}
	}
	return s, nil
}

func readFile(path, mode string) (*Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("%s is no pprof profile: %w", path, err)
	}
	here, _ := os.Getwd()
	r := Reading{Name: path, Mode: mode, Dir: here}
	if p.TimeNanos != 0 {
		r.Built = time.Unix(0, p.TimeNanos)
	}
	return Read(p, r)
}
