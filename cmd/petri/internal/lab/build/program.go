package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Program is a binary that can be linked again in other layouts.
type Program struct {
	Path string

	source *Source
	dir    string
	verb   []string
	target string
	// built holds the times of its source files, which a relink would read again.
	built map[string]time.Time
	// step is nil until the go command has shown it.
	step *linkStep
}

// Command builds a main package, as seen from one of this side's folders.
func (s *Source) Command(ctx context.Context, dir, pkg string) (*Program, error) {
	matched, err := s.List(ctx, dir, pkg)
	if err != nil {
		return nil, err
	}
	return s.build(ctx, dir, []string{"build", "-buildvcs=false"}, matched[0])
}

// Tests builds the test binary of a package.
func (s *Source) Tests(ctx context.Context, pkg *Package) (*Program, error) {
	return s.build(ctx, pkg.seenFrom, []string{"test", "-c", "-vet=off", "-buildvcs=false"}, pkg)
}

func (s *Source) build(ctx context.Context, dir string, verb []string, pkg *Package) (*Program, error) {
	s.programs++
	p := &Program{source: s, dir: dir, verb: verb, target: pkg.ImportPath, built: map[string]time.Time{}}
	p.Path = filepath.Join(s.scratch, fmt.Sprintf("%s%04d.exe", s.label, s.programs))
	for _, part := range pkg.parts {
		if s.InWorkingTree(part.Dir) && part.editable() {
			return nil, fmt.Errorf("it would use %s from the working tree; make the replace or use that points there relative", part.Dir)
		}
		for _, file := range part.files() {
			p.built[file] = modified(file)
		}
	}
	_, err := s.Go(ctx, dir, p.args("")...)
	return p, err
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// args leave out the debugger's tables, which take most of a link's time.
// Profiles do not need them.
func (p *Program) args(layout string, flags ...string) []string {
	ldflags := "-ldflags=" + strings.TrimSpace(p.source.ldflags+" -w "+layout)
	return slices.Concat(p.verb, p.source.flags, flags, []string{ldflags, "-o", p.Path, p.target})
}

// Shuffle links the program with its functions in the order that a seed gives.
func (p *Program) Shuffle(ctx context.Context, seed uint32) error {
	if !p.source.canShuffle() {
		return nil
	}
	err := p.relink(ctx, fmt.Sprint(layoutFlag, seed))
	for file, then := range p.built {
		if !modified(file).Equal(then) {
			return fmt.Errorf("%s changed during the race, so later samples would be of other code", file)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot link %s in %s: %w", p.target, p.source.Name, err)
	}
	return nil
}
