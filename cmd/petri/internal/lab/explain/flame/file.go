package flame

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// OfFiles studies any pprof file, against an old one unless that is "". The
// mode is as in a Reading.
func OfFiles(path, old, mode string) (s Study, err error) {
	stem := func(path string) string {
		return disk.NamePart(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	s = Study{Title: path, Stem: stem(path)}
	s.New, err = readFile(path, mode)
	if err == nil {
		s.Date = s.New.code.Built
	}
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
		for _, f := range p.code.frames {
			f.identity = fmt.Sprint(f.offset)
		}
	}
	return s, nil
}

// MostBytes limits a profile, also once it is expanded. A large one has a tenth of that.
const MostBytes = 128 << 20

// Parse reads a pprof file.
func Parse(path string) (*profile.Profile, error) {
	data, err := disk.Read(path, MostBytes)
	if expander, notZipped := gzip.NewReader(bytes.NewReader(data)); notZipped == nil {
		data, err = disk.ReadAll(expander, "what "+path+" expands to", MostBytes)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		err = fmt.Errorf("%s is no pprof profile: it is cut off, damaged or compressed twice", path)
	}
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("%s is no pprof profile: %w", path, err)
	}
	return p, nil
}

func readFile(path, mode string) (*Profile, error) {
	p, err := Parse(path)
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd()
	r := Reading{Name: path, Mode: mode, Dir: here}
	if p.TimeNanos != 0 {
		r.Built = time.Unix(0, p.TimeNanos)
	}
	read, err := Read(p, r)
	if err == nil {
		read.raw = nil // the file is still there, and this is most of the memory
	}
	return read, err
}
