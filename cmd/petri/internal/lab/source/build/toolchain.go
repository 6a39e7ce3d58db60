package build

import (
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Toolchain is the Go that builds what is seen from one folder. Each module may ask for its own.
type Toolchain struct {
	Version string
	// Root is "" if it can take no overlay.
	Root string
	// Asked is the toolchain line of the go.work or the go.mod, if it has one.
	Asked string

	command  string
	env      []string
	settings map[string]string
}

// toolchainAt asks go only once for each folder.
func (s *Source) toolchainAt(ctx context.Context, dir string) (*Toolchain, error) {
	if known, ok := s.toolchains.Load(dir); ok {
		return known.(*Toolchain), nil
	}
	t := &Toolchain{command: "go"}
	text, err := s.Go(ctx, dir, "env", "-json", "GOVERSION", "GOFLAGS", "GOEXPERIMENT", "GOAMD64", "GOROOT", "GOMODCACHE", "GOMOD", "GOWORK",
		"GOCACHE", "GOPATH", "GOEXE")
	if err == nil {
		err = json.Unmarshal([]byte(text), &t.settings)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run go for %s: %w", s.Name, err)
	}
	t.Version = t.settings["GOVERSION"]
	t.Root = t.settings["GOROOT"]
	t.Asked = askedToolchain(t.settings["GOWORK"], t.settings["GOMOD"])
	if disk.Within(t.settings["GOMODCACHE"], t.Root) {
		t.linkInto(s.dir)
	}
	s.toolchains.Store(dir, t)
	return t, nil
}

var toolchainLine = lazy.Compile(`(?m)^\s*toolchain\s+(\S+)`)

// askedToolchain reads the first of some files that exists.
func askedToolchain(files ...string) string {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if line := toolchainLine.FindSubmatch(text); line != nil {
			return string(line[1])
		} else if err == nil {
			break
		}
	}
	return ""
}

// linkInto gives a toolchain that go has downloaded another path. It lies in the module
// cache, where go takes no overlay.
func (t *Toolchain) linkInto(dir string) {
	link := filepath.Join(dir, filepath.Base(t.Root))
	if !exists(link) && os.Symlink(t.Root, link) != nil {
		t.Root = ""
		return
	}
	t.Root = link
	t.command = filepath.Join(link, "bin", "go")
	t.env = []string{"GOROOT=" + link, "GOTOOLCHAIN=local"}
}

// AtLeast holds for a release that has no number, as one from Go's own repository.
func (t *Toolchain) AtLeast(oldest string) bool {
	release, _, _ := strings.Cut(t.Version, " ")
	return !version.IsValid(release) || version.Compare(release, oldest) >= 0
}

// canShuffle reports whether its linker can make other layouts.
func (t *Toolchain) canShuffle() bool { return t.AtLeast("go1.23") }

// hooks are nil if they do not fit its testing package.
func (t *Toolchain) hooks() map[string][]byte {
	if !t.AtLeast("go1.21") { // they use its built-in functions
		return nil
	}
	return harness.Files(t.Root)
}

// Go runs the go command in one of this side's folders.
func (s *Source) Go(ctx context.Context, dir string, args ...string) (string, error) {
	return s.goCommand(dir, args...).Output(ctx)
}

func (s *Source) goCommand(dir string, args ...string) child.Command {
	t := &Toolchain{command: "go"}
	if known, ok := s.toolchains.Load(dir); ok {
		t = known.(*Toolchain)
	}
	return child.Command{Argv: append([]string{t.command}, args...), Dir: dir, Env: slices.Concat(s.env, t.env)}
}

// describeGo names every release that has listed a package, or else the one at the top.
func (s *Source) describeGo(run *record.Run) {
	used := maps.Clone(s.used)
	if len(used) == 0 {
		used = map[string]*Toolchain{s.top.Version: s.top}
	}
	releases := slices.Sorted(maps.Keys(used))
	run.Setup.GoVersion = strings.Join(releases, ", ")
	for name, value := range s.top.settings { // go env -w may have set them
		if slices.Contains(record.SpeedSettings, name) && value != "" && value != "v1" {
			run.Setup.Settings[name] = value
		}
	}
	for _, release := range releases {
		if used[release].hooks() == nil {
			run.Warn("petri cannot hook the testing package of %s, so duets are noisier, allocations are rounded down, "+
				"and work cannot be counted", release)
		}
		if !used[release].canShuffle() {
			run.Warn("%s links in one layout only, so code that merely moved can look slower; use go1.23 or later", release)
		}
	}
}

// CacheSettings keep go's own caches where they are, for a program that is given another home.
func (t *Toolchain) CacheSettings() (settings []string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH"} {
		settings = append(settings, name+"="+t.settings[name])
	}
	return settings
}

// Release is the Go of the side's first folder.
func (s *Source) Release() string { return s.top.Version }
