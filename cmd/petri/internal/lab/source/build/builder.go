package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A Builder makes the sources of variants of the code around some folders.
type Builder struct {
	// Dirs are the user's. The first is the one whose repository counts.
	Dirs []string
	// Scratch takes all that is made. Out, if set, holds petri's results.
	Scratch *disk.Scratch
	Out     string
	// Tags are added to those of every variant.
	Tags string
	// OnlyBuilds spares the working tree its copy, since no code will run there.
	OnlyBuilds bool

	isPetris func(path string) bool
	// repository and ignored are known once a revision was asked for.
	repository *revision.Repository
	ignored    []string
	// tops are the folders that each source has a copy of, and copies holds those.
	tops   []string
	copies string
	// elsewhere is set if that is not on their file system.
	elsewhere bool
	// workspace is the user's go.work, or "".
	workspace string
	sources   int
}

// Repository is the one around the builder's folder.
func (b *Builder) Repository(ctx context.Context) (revision.Repository, error) {
	if b.repository != nil {
		return *b.repository, nil
	}
	r, err := revision.Open(ctx, b.Dirs[0])
	if err != nil {
		return r, err
	}
	b.repository = &r
	b.ignored, err = r.Ignored(ctx)
	return r, err
}

// Range resolves one as the user wrote it.
func (b *Builder) Range(ctx context.Context, against string) (rng revision.Range, err error) {
	spec, err := revision.ParseSpec(against)
	var repository revision.Repository
	if err == nil {
		repository, err = b.Repository(ctx)
	}
	if err == nil {
		rng, err = repository.Range(ctx, spec)
	}
	if err != nil {
		return rng, fmt.Errorf("--against: %w", err)
	}
	return rng, nil
}

// Sources makes those of some variants, all at once.
func (b *Builder) Sources(ctx context.Context, variants ...Variant) (sources []*Source, err error) {
	if b.tops == nil {
		b.findTops(ctx)
	}
	var copies errgroup.Group
	for _, v := range variants {
		b.sources++
		number := fmt.Sprintf("%02d", b.sources)
		s := &Source{Variant: v, builder: b, overlay: map[string]string{}, used: map[string]*Toolchain{}}
		s.dir = filepath.Join(b.Scratch.Dir, number+".bin")
		s.Aside = filepath.Join(b.copies, number+".aside")
		s.env = append(slices.Clone(v.Env), "GOTMPDIR="+s.dir) // a go command that is killed leaves its files
		sources = append(sources, s)
		copies.Go(func() error { return s.open(ctx, filepath.Join(b.copies, number)) })
	}
	return sources, copies.Wait()
}

// findTops takes the repository or, if no revision was asked for, each folder's workspace or module.
func (b *Builder) findTops(ctx context.Context) {
	var tops []string
	if b.repository != nil {
		tops = append(tops, b.repository.Root)
	}
	for i, dir := range b.Dirs {
		// A go that does not run is reported by the first source.
		answer, _ := child.Command{Argv: []string{"go", "env", "GOWORK", "GOMOD"}, Dir: dir}.Output(ctx)
		work, module, _ := strings.Cut(answer, "\n")
		if i == 0 && filepath.IsAbs(work) {
			b.workspace = work
		}
		if b.repository != nil {
			break
		}
		for _, file := range []string{module, work} {
			if filepath.IsAbs(file) && file != os.DevNull && disk.Within(filepath.Dir(file), dir) {
				dir = filepath.Dir(file)
			}
		}
		tops = append(tops, dir)
	}
	b.isPetris = b.Scratch.OwnFiles(b.Out, b.Dirs...)
	b.tops = disk.Outermost(tops)
	copies, same := b.Scratch.Beside(b.tops[0], b.Out)
	b.copies, b.elsewhere = copies, !same
}

// open makes the side's copy in a new folder.
func (s *Source) open(ctx context.Context, dir string) error {
	err := cmp.Or(os.Mkdir(s.dir, 0o755), os.Mkdir(s.Aside, 0o755))
	if err == nil {
		err = s.checkOut(ctx, dir)
	}
	if err == nil {
		err = s.shareWorkspace(ctx)
	}
	if err == nil {
		err = s.readEnv(ctx)
	}
	return err
}

func (s *Source) checkOut(ctx context.Context, dir string) (err error) {
	b := s.builder
	ignored := map[string]bool{}
	var borrowed []string
	for _, path := range b.ignored {
		full := filepath.Join(b.tops[0], path)
		ignored[full] = true
		if !b.isPetris(full) && !disk.Within(full, b.Scratch.Dir) {
			borrowed = append(borrowed, path)
		}
	}
	switch {
	case s.Revision != nil:
		s.checkout, err = b.repository.CheckOut(ctx, *s.Revision, dir)
		s.Commit = s.Revision.Commit
	case b.OnlyBuilds:
		s.checkout.Root = b.tops[0]
		borrowed = nil
	case b.repository != nil:
		s.checkout, err = b.repository.CopyTree(ctx, dir, func(path string) bool { return ignored[path] || b.isPetris(path) })
	default:
		s.checkout, err = revision.CopyFolders(dir, b.tops, func(path string) bool { return filepath.Base(path) == ".git" || b.isPetris(path) })
		s.checkout.Link(b.tops[0]) // for code that asks git where it is
	}
	if err != nil {
		return err
	}
	if s.Revision == nil {
		s.Commit = revision.Describe(ctx, b.Dirs[0])
	}
	s.Borrowed, err = s.checkout.Borrow(borrowed)
	if err != nil {
		return fmt.Errorf("cannot give %s the files that git ignores: %w", s.Name, err)
	}
	return nil
}

// shareWorkspace gives a revision the working tree's go.work if it has none of its own, since that
// file is often left out of git. Its absolute paths are turned to the copy.
func (s *Source) shareWorkspace(ctx context.Context) error {
	work, top := s.builder.workspace, s.checkout.Root
	if work == "" || s.checkout.Mirror == "" {
		return nil
	}
	own := s.checkout.Path(work)
	if filepath.IsAbs(os.Getenv("GOWORK")) {
		s.env = append(s.env, "GOWORK="+own)
	}
	borrowed := slices.ContainsFunc(s.Borrowed, func(path string) bool { return filepath.Join(top, path) == work })
	isOwn := s.Revision != nil && exists(own) && !borrowed
	if isOwn || !disk.Within(top, work) || !exists(filepath.Dir(own)) {
		return nil
	}
	text, err := os.ReadFile(work)
	if err != nil {
		return err
	}
	os.Remove(own) // it may be a link to the original
	absolute := regexp.MustCompile(`(\s"?)` + regexp.QuoteMeta(top) + `([/\s"])`)
	err = os.WriteFile(own, absolute.ReplaceAll(text, []byte("${1}"+s.Root()+"${2}")), 0o644)
	if err == nil && s.Revision != nil {
		// Without arguments, this drops the modules that the revision lacks.
		_, err = s.Go(ctx, filepath.Dir(own), "work", "use")
	}
	return err
}
