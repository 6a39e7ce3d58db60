// Package build makes programs from a working tree or from one of its revisions,
// with the user's own go command, and writes nothing into either.
package build

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/revision"
)

// A Source is one side's code: the working tree, or a revision's checkout.
type Source struct {
	// Name is what messages call it.
	Name      string
	Commit    string
	GoVersion string

	checkout *revision.Checkout
	scratch  string
	// label starts the names of its programs. Labels of one length keep the two
	// sides' stacks aligned alike.
	label    string
	env      []string
	flags    []string
	ldflags  string
	programs int
}

// Tree returns the working tree around dir. Programs go into scratch, and flags
// go to every go command.
func Tree(ctx context.Context, dir, scratch string, flags ...string) (*Source, error) {
	s := &Source{Name: "the working tree", scratch: scratch, label: "tree", flags: flags}
	s.env = []string{"GOTMPDIR=" + scratch} // a go command that is killed leaves its files
	s.Commit = revision.Describe(ctx, dir)
	return s, s.readEnv(ctx, dir)
}

// At returns a revision of the working tree around dir.
func (s *Source) At(ctx context.Context, dir, name string) (*Source, error) {
	rev, err := revision.Find(ctx, dir, name)
	if err != nil {
		return nil, err
	}
	checkout, err := rev.CheckOut(ctx, s.scratch)
	if err != nil {
		return nil, err
	}
	base := *s
	base.Name, base.Commit, base.checkout, base.label = name, rev.Commit, &checkout, "base"
	err = base.shareWorkspace(ctx, s, dir)
	if err != nil {
		return nil, err
	}
	for !exists(base.Path(dir)) { // the folder may be new
		dir = filepath.Dir(dir)
	}
	return &base, base.readEnv(ctx, base.Path(dir))
}

// shareWorkspace gives the revision the working tree's go.work if it has none,
// since that file is often left out of git.
func (s *Source) shareWorkspace(ctx context.Context, tree *Source, dir string) error {
	work, err := tree.Go(ctx, dir, "env", "GOWORK")
	if err != nil || !filepath.IsAbs(work) {
		return err
	}
	if os.Getenv("GOWORK") != "" {
		s.env = append(s.env, "GOWORK="+s.Path(work))
	}
	if exists(s.Path(work)) || !exists(filepath.Dir(s.Path(work))) {
		return nil
	}
	text, err := os.ReadFile(work)
	if err == nil {
		err = os.WriteFile(s.Path(work), text, 0o644)
	}
	if err != nil {
		return err
	}
	// Without arguments, this drops the modules that the revision lacks.
	_, err = s.Go(ctx, filepath.Dir(s.Path(work)), "work", "use")
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *Source) readEnv(ctx context.Context, dir string) error {
	values, err := s.Go(ctx, dir, "env", "GOVERSION", "GOFLAGS")
	if err != nil {
		return fmt.Errorf("cannot run go: %w", err)
	}
	var flags string
	s.GoVersion, flags, _ = strings.Cut(values, "\n")
	words, _ := shellquote.Split(flags) // go itself refuses bad quoting
	for _, word := range words {
		// A flag on the command line would replace this one, so it has to be repeated there.
		if value, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), "ldflags="); ok {
			s.ldflags = value
		}
	}
	return nil
}

// Path returns where this side has an absolute path of the working tree.
func (s *Source) Path(original string) string {
	if s.checkout == nil {
		return original
	}
	resolved, err := filepath.EvalSymlinks(original)
	if err != nil {
		resolved = original
	}
	return s.checkout.Path(resolved)
}

// InWorkingTree reports whether a revision's build reaches into the working tree.
func (s *Source) InWorkingTree(path string) bool {
	if s.checkout == nil {
		return false
	}
	inside, err := filepath.Rel(s.checkout.Root, path)
	return err == nil && filepath.IsLocal(inside) && !strings.HasPrefix(path, s.scratch)
}

// Go runs the go command in one of this side's folders.
func (s *Source) Go(ctx context.Context, dir string, args ...string) (string, error) {
	return s.goCommand(dir, args...).Output(ctx)
}

func (s *Source) goCommand(dir string, args ...string) child.Command {
	return child.Command{Argv: append([]string{"go"}, args...), Dir: dir, Env: s.env}
}

// Describe notes in a run what built it, and what a reader should know of that.
func (s *Source) Describe(run *record.Run) {
	run.Setup.Commit, run.Setup.GoVersion = cmp.Or(s.Commit, "unknown"), s.GoVersion
	if s.checkout != nil && s.checkout.Note != "" {
		run.Warnings = append(run.Warnings, s.checkout.Note)
	}
	if !s.canShuffle() {
		run.Warnings = append(run.Warnings,
			s.GoVersion+" links in one layout only, so code that merely moved can look slower; use go1.23 or later")
	}
}

// canShuffle reports whether this side's linker can make other layouts.
func (s *Source) canShuffle() bool {
	release, _, _ := strings.Cut(s.GoVersion, " ")
	return !version.IsValid(release) || version.Compare(release, "go1.23") >= 0
}
