// Package build makes programs from a working tree or from its revisions, with
// the user's own go command, and writes nothing into either.
package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Builder makes the sources of variants of the code around one folder.
type Builder struct {
	Dir string
	// Scratch takes all that is made. Out, if set, holds petri's results.
	Scratch *disk.Scratch
	Out     string
	// Tags are added to those of every variant.
	Tags string

	// repository and ignored are known once a revision was asked for.
	repository *revision.Repository
	ignored    []string
	sources    int
}

// A Source is the code of one variant, ready to be built.
type Source struct {
	Variant
	Commit string
	// Borrowed are the working tree's ignored paths that a revision was given.
	Borrowed []string
	// Aside is a folder on the file system of a revision's checkout.
	Aside string
	// Runner, TestFlags and Skip are what GOFLAGS has for a test binary.
	Runner, TestFlags []string
	Skip              string

	builder *Builder
	// checkout is nil for the working tree.
	checkout *revision.Checkout
	// elsewhere is set if that could not be put on the working tree's file system.
	elsewhere bool
	// dir holds its programs. Those of all sources are as long, which keeps their stacks aligned alike.
	dir      string
	env      []string
	flags    []string
	ldflags  []string
	gcflags  string
	overlay  map[string]string
	toolexec []string
	// inputs are the files that its flags name, and profile is that of -pgo.
	inputs  []string
	profile string
	// top is the Go of the builder's folder. toolchains are by folder, and used by release.
	top        *Toolchain
	toolchains sync.Map
	used       map[string]*Toolchain
	programs   atomic.Int64
	// returned were borrowed, but did not compile.
	returned []string
}

// Repository is the one around the builder's folder.
func (b *Builder) Repository(ctx context.Context) (revision.Repository, error) {
	if b.repository != nil {
		return *b.repository, nil
	}
	r, err := revision.Open(ctx, b.Dir)
	if err != nil {
		return r, err
	}
	b.repository = &r
	b.ignored, err = r.Ignored(ctx)
	return r, err
}

// Sides returns the variants of a range as the user wrote it, the new one first.
func (b *Builder) Sides(ctx context.Context, against string) (revision.Range, []Variant, error) {
	spec, err := revision.ParseSpec(against)
	var repository revision.Repository
	if err == nil {
		repository, err = b.Repository(ctx)
	}
	var rng revision.Range
	if err == nil {
		rng, err = repository.Range(ctx, spec)
	}
	if err != nil {
		return rng, nil, fmt.Errorf("--against: %w", err)
	}
	return rng, []Variant{At(rng.New), At(&rng.Old)}, nil
}

// Source checks a variant out, if it is a revision.
func (b *Builder) Source(ctx context.Context, v Variant) (*Source, error) {
	b.sources++
	s := &Source{Variant: v, builder: b, overlay: map[string]string{}, used: map[string]*Toolchain{}}
	s.dir = filepath.Join(b.Scratch.Dir, fmt.Sprintf("%04d", b.sources))
	s.env = append(slices.Clone(v.Env), "GOTMPDIR="+s.dir) // a go command that is killed leaves its files
	err := os.Mkdir(s.dir, 0o755)
	switch {
	case err != nil:
	case v.Revision == nil:
		s.Commit = revision.Describe(ctx, b.Dir)
	default:
		err = s.checkOut(ctx)
	}
	if err == nil {
		err = s.readEnv(ctx)
	}
	return s, err
}

func (s *Source) checkOut(ctx context.Context) error {
	repository, err := s.builder.Repository(ctx)
	if err != nil {
		return err
	}
	beside, same := s.builder.Scratch.Beside(repository.Root, s.builder.Out)
	s.elsewhere = !same
	s.Aside = filepath.Join(beside, filepath.Base(s.dir))
	checkout, err := repository.CheckOut(ctx, *s.Revision, filepath.Join(s.Aside, "src"))
	if err != nil {
		return err
	}
	s.checkout = &checkout
	s.Commit = s.Revision.Commit
	s.Borrowed, err = checkout.Borrow(slices.DeleteFunc(slices.Clone(s.builder.ignored), s.builder.isPetris))
	if err != nil {
		return fmt.Errorf("cannot give %s the files that git ignores: %w", s.Name, err)
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		s.env = append(s.env, "GOWORK="+s.Path(work))
	}
	return s.shareWorkspace(ctx)
}

// shareWorkspace gives the revision the working tree's go.work if it has none of
// its own, since that file is often left out of git.
func (s *Source) shareWorkspace(ctx context.Context) error {
	work, err := child.Command{Argv: []string{"go", "env", "GOWORK"}, Dir: s.builder.Dir}.Output(ctx)
	if err != nil || !filepath.IsAbs(work) || !disk.Within(s.checkout.Root, work) {
		return nil // readEnv will report a go that does not run
	}
	own := s.Path(work)
	borrowed := slices.ContainsFunc(s.Borrowed, func(path string) bool { return filepath.Join(s.checkout.Root, path) == work })
	if exists(own) && !borrowed || !exists(filepath.Dir(own)) {
		return nil
	}
	text, err := os.ReadFile(work)
	if err != nil {
		return err
	}
	os.Remove(own) // it may be a link to the original
	err = os.WriteFile(own, text, 0o644)
	if err != nil {
		return err
	}
	// Without arguments, this drops the modules that the revision lacks.
	_, err = s.Go(ctx, filepath.Dir(own), "work", "use")
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *Source) readEnv(ctx context.Context) (err error) {
	dir := s.builder.Dir
	for !exists(s.Path(dir)) { // the folder may be new
		dir = filepath.Dir(dir)
	}
	s.top, err = s.toolchainAt(ctx, s.Path(dir))
	if err != nil {
		return err
	}
	err = s.readFlags(s.top.settings["GOFLAGS"])
	if tags := s.builder.Tags; tags != "" {
		for _, flag := range s.Flags {
			if name, value, _ := splitFlag(flag); name == "tags" {
				tags += "," + value
			}
		}
		s.flags = append(s.flags, "-tags="+strings.ReplaceAll(tags, " ", ","))
	}
	return err
}

// Path returns where this side has an absolute path of the working tree.
func (s *Source) Path(original string) string {
	if s.checkout == nil {
		return original
	}
	// Only the way to the repository is resolved: a link inside it may differ between revisions.
	if resolved, err := filepath.EvalSymlinks(original); err == nil && !disk.Within(s.checkout.Root, original) {
		original = resolved
	}
	return s.checkout.Path(original)
}

// Root is the top of this side's repository or, if none is known, the builder's folder.
func (s *Source) Root() string {
	if s.builder.repository == nil {
		return s.builder.Dir
	}
	return s.Path(s.builder.repository.Root)
}

// Relative returns one of this side's paths from its Root, with slashes, or "" if it lies outside.
func (s *Source) Relative(path string) string {
	relative, err := filepath.Rel(s.Root(), path)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// inWorkingTree reports whether a revision's build reaches into the working tree.
func (s *Source) inWorkingTree(path string) bool {
	return s.checkout != nil && disk.Within(s.checkout.Root, path) && !s.builder.Scratch.Holds(path)
}

// Describe notes in a run what built it, and what a reader should know of that.
func (s *Source) Describe(run *record.Run) {
	run.Setup.Commit = cmp.Or(s.Commit, "unknown")
	s.describeGo(run)
	if s.checkout == nil {
		return
	}
	if s.checkout.Sparse {
		run.Warn("this is a sparse checkout, so only the packages in it were compared")
	}
	if s.checkout.Pointers != nil {
		run.Warn("the working tree has only Git LFS pointers for %s, so both sides read those and not the content; run git lfs pull",
			human.Names(s.checkout.Pointers))
	}
	if s.elsewhere {
		run.Warn("%s is checked out on another file system than the working tree, so a benchmark that uses files "+
			"may differ for that alone; set TMPDIR to a folder on the same one", s.Name)
	}
}

// Remove frees the disk of the checkout and the programs.
func (s *Source) Remove() {
	os.RemoveAll(s.dir)
	os.RemoveAll(s.Aside)
}
