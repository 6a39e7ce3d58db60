package build

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A Program is a binary that can be linked again in other layouts.
type Program struct {
	Path string
	// Uncounted are the files that were to get counters, and that petri cannot parse.
	Uncounted []string
	// Layouts counts the times that it has been shuffled.
	Layouts int

	source    *Source
	toolchain *Toolchain
	dir       string
	// command is go's arguments, but for the linker's flags and the target.
	command []string
	target  string
	// realNames has, in pairs, each file that stands in for another and the name that the user knows.
	realNames []string
	// step is nil if the go command has not shown it.
	step *linkStep
}

// Command builds a main package, as seen from one of this side's folders.
func (s *Source) Command(ctx context.Context, dir, pkg string) (*Program, error) {
	matched, err := s.List(ctx, dir, pkg)
	if err != nil {
		return nil, err
	}
	return s.build(ctx, dir, []string{"build"}, matched[0], Extra{})
}

// Beside builds a main package that exists only in some files, and imports one of this side's.
func (s *Source) Beside(ctx context.Context, pkg *Package, target string, extra Extra) (*Program, error) {
	extra.target = target
	return s.buildReturning(ctx, []string{"build"}, pkg, extra)
}

// PlainTests builds the test binary of a package with some other files, and without the harness.
func (s *Source) PlainTests(ctx context.Context, pkg *Package, extra Extra) (*Program, error) {
	return s.buildReturning(ctx, []string{"test", "-c", "-vet=off"}, pkg, extra)
}

// RunTests runs go test as the user would, but for something extra. All that it prints goes to one writer.
func (s *Source) RunTests(ctx context.Context, pkg *Package, extra Extra, output io.Writer) error {
	p := &Program{source: s, Path: filepath.Join(s.dir, fmt.Sprintf("%04d.exe", s.programs.Add(1)))}
	own, err := s.ownCommand("test", extra.Flags...)
	if err == nil {
		err = p.addOverlay(extra.Files)
	}
	if err != nil {
		return err
	}
	own = append(append(own, p.command...), pkg.ImportPath) // of two overlays, the later one counts
	command := s.goCommand(pkg.seenFrom, own...)
	command.Stdout, command.Stderr = output, output
	_, err = command.Run(ctx)
	return err
}

// Main builds a main package into a folder of its own, under the name that go build gives it.
func (s *Source) Main(ctx context.Context, pkg *Package, extra Extra) (*Program, error) {
	extra.name = path.Base(versionSuffix.ReplaceAllString(pkg.ImportPath, "")) + pkg.Go.settings["GOEXE"]
	return s.buildReturning(ctx, []string{"build"}, pkg, extra)
}

var versionSuffix = lazy.Compile(`/v([2-9]|[1-9]\d+)$`)

// An Extra is more for one build: flags, and files that stand in for others or are added. A nil one is taken away.
type Extra struct {
	Flags []string
	Files map[string][]byte
	// target is what to build, if not the package itself. name is that of its file, if that matters.
	target, name string
}

// Tests builds the test binary of a package, with the harness's hooks if this Go takes them.
func (s *Source) Tests(ctx context.Context, pkg *Package, extra Extra) (*Program, error) {
	files := map[string][]byte{}
	maps.Copy(files, pkg.Go.hooks())
	maps.Copy(files, extra.Files)
	extra.Files = files
	return s.buildReturning(ctx, []string{"test", "-c", "-vet=off"}, pkg, extra)
}

// buildReturning tries again without each borrowed file that is in the way.
func (s *Source) buildReturning(ctx context.Context, verb []string, pkg *Package, extra Extra) (*Program, error) {
	for {
		p, err := s.build(ctx, pkg.seenFrom, verb, pkg, extra)
		if err == nil || !s.returnBorrowed(err.Error()) {
			return p, err
		}
	}
}

// returnBorrowed removes the generated files that the compiler complains of. They
// were made for the working tree, and the revision may do without them.
func (s *Source) returnBorrowed(complaint string) bool {
	for i, path := range s.Borrowed {
		if filepath.Ext(path) == ".go" && strings.Contains(complaint, filepath.Base(path)+":") {
			s.Borrowed = slices.Delete(s.Borrowed, i, i+1)
			s.returned = append(s.returned, path)
			return os.Remove(filepath.Join(s.Root(), path)) == nil
		}
	}
	return false
}

func (s *Source) build(ctx context.Context, dir string, verb []string, pkg *Package, extra Extra) (*Program, error) {
	p := &Program{source: s, toolchain: pkg.Go, dir: dir, target: cmp.Or(extra.target, pkg.ImportPath)}
	p.Path = filepath.Join(s.dir, fmt.Sprintf("%04d.exe", s.programs.Add(1)))
	if extra.name != "" {
		p.Path = filepath.Join(p.Path, extra.name)
		os.Mkdir(filepath.Dir(p.Path), 0o755)
	}
	files := map[string][]byte{}
	for _, part := range pkg.Parts {
		if s.inWorkingTree(part.Dir) && part.Editable() {
			return nil, fmt.Errorf("it would use %s from the working tree; make the replace or use that points there relative", part.Dir)
		}
		// go's cache does not see a header or a library in another folder, and would
		// serve an object that was made from an earlier one.
		if part.Editable() && part.Native() {
			files[filepath.Join(part.Dir, "petri_uncached.go")] = fmt.Appendf(nil, "package %s // %s\n", part.Name, s.nonce())
		}
	}
	p.command = slices.Concat(verb, []string{"-buildvcs=false"}, s.flags, extra.Flags)
	maps.Copy(files, extra.Files)
	err := p.addOverlay(files)
	if err == nil {
		err = p.link(ctx, 0)
	}
	if err != nil && s.returned != nil {
		err = fmt.Errorf("%w\nit lacks %s, which git ignores; the working tree's does not compile there",
			err, strings.Join(s.returned, ", "))
	}
	return p, err
}

// nonce is the same for all programs of one source, so that each package is compiled once.
func (s *Source) nonce() string { return processNonce + filepath.Base(s.dir) }

var processNonce = rand.Text()

func (p *Program) addOverlay(files map[string][]byte) error {
	overlay := maps.Clone(p.source.overlay)
	written := 0
	for path, text := range files {
		if text == nil {
			overlay[path] = ""
			continue
		}
		written++
		overlay[path] = fmt.Sprintf("%s.%d.%s", p.Path, written, filepath.Base(path))
		p.realNames = append(p.realNames, overlay[path], "./"+filepath.Base(path))
		err := os.WriteFile(overlay[path], text, 0o644)
		if err != nil {
			return err
		}
	}
	flag, err := overlayFlag(overlay, p.Path+".json")
	p.command = append(p.command, flag...)
	return err
}

// Shuffle links the program with its functions in the order that a seed gives.
func (p *Program) Shuffle(ctx context.Context, seed uint32) error {
	if !p.toolchain.canShuffle() {
		return nil
	}
	p.Layouts++
	err := p.relink(ctx, seed)
	if err != nil {
		return fmt.Errorf("cannot link %s in %s: %w", p.target, p.source.Name, err)
	}
	return nil
}

// Plainly builds a main package as go build alone would, for its size, and returns the file.
func (s *Source) Plainly(ctx context.Context, pkg *Package) (string, error) {
	path := filepath.Join(s.dir, fmt.Sprintf("%04d.exe", s.programs.Add(1)))
	args, err := s.ownCommand("build", "-o", path, pkg.ImportPath)
	if err != nil {
		return "", err
	}
	command := s.goCommand(pkg.seenFrom, args...)
	command.Env = append(command.Env, "GIT_OPTIONAL_LOCKS=0") // go asks git for the commit
	_, err = command.Output(ctx)
	return path, err
}

// ownCommand has the user's flags, and none of petri's.
func (s *Source) ownCommand(verb string, args ...string) ([]string, error) {
	overlay, err := overlayFlag(s.overlay, filepath.Join(s.dir, "overlay.json"))
	own := slices.Concat([]string{verb}, s.flags, overlay)
	for _, ldflags := range s.ldflags {
		own = append(own, "-ldflags="+ldflags)
	}
	return append(own, args...), err
}
