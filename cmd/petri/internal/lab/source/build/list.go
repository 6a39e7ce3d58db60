package build

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// A Package is what go list says of one.
type Package struct {
	ImportPath, Name, Dir, DefaultGODEBUG string
	Standard, DepOnly                     bool
	ForTest                               string
	Match, Deps, Imports                  []string
	Module                                *module
	Error                                 *struct{ Err string }

	GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, MFiles, FFiles, SFiles, SysoFiles, EmbedFiles []string
	SwigFiles, SwigCXXFiles                                                                    []string
	TestGoFiles, XTestGoFiles                                                                  []string

	// Go builds it.
	Go *Toolchain `json:"-"`

	// Parts are the packages in its test binary or, without tests, in its own. They leave out the standard ones.
	Parts []*Package `json:"-"`

	seenFrom string
	// linked has the standard ones too, and runtime names those that the runtime is made of.
	linked  []*Package
	runtime []string
	// plain is the package without its tests.
	plain *Package
}

type module struct {
	Path, Version, GoVersion, Dir string
	Replace                       *module
}

// listedFields spare go list from working out what is stale, which is half its time.
func listedFields() string {
	var names []string
	for field := range reflect.TypeFor[Package]().Fields() {
		if field.IsExported() && field.Tag == "" {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, ",")
}

// List finds the packages of a pattern, as seen from one of this side's folders.
// A package that cannot be loaded has its Error.
func (s *Source) List(ctx context.Context, dir, pattern string) (matched []*Package, err error) {
	overlay, err := overlayFlag(s.overlay, filepath.Join(s.dir, "overlay.json"))
	if err != nil {
		return nil, err
	}
	toolchain, err := s.toolchainAt(ctx, dir)
	if err != nil {
		return nil, err
	}
	// With a profile, go would list each package again for every main package that has one.
	args := slices.Concat([]string{"list", "-e", "-json=" + listedFields(), "-deps", "-test", "-buildvcs=false"},
		s.flags, overlay, []string{"-pgo=off", "--", pattern})
	out, err := s.Go(ctx, dir, args...)
	byPath := map[string]*Package{}
	for decoder := json.NewDecoder(strings.NewReader(out)); err == nil && decoder.More(); {
		p := &Package{Go: toolchain, seenFrom: dir}
		err = decoder.Decode(p)
		byPath[p.ImportPath] = p
		if len(p.Match) > 0 && p.ForTest == "" {
			matched = append(matched, p)
		}
	}
	for _, p := range matched {
		s.used[toolchain.Version] = toolchain
		p.Parts = []*Package{p}
		p.linked = []*Package{p}
		root := p
		if tests := byPath[p.ImportPath+".test"]; tests != nil {
			root, p.DefaultGODEBUG = tests, tests.DefaultGODEBUG
		}
		for _, path := range root.Deps {
			part := byPath[path]
			if part != nil && !part.Standard {
				p.Parts = append(p.Parts, part)
			}
			if part != nil {
				p.linked = append(p.linked, part)
			}
		}
		if runtime := byPath["runtime"]; runtime != nil {
			p.runtime = runtime.Deps
		}
	}
	slices.SortFunc(matched, func(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return matched, err
}

// Version is that of a downloaded module, or "".
func (p *Package) Version() string {
	m := p.Module
	if m != nil && m.Replace != nil {
		m = m.Replace
	}
	if m == nil || m.Version == "" || m.Dir == "" { // a vendored module has no folder of its own
		return ""
	}
	return m.Path + "@" + m.Version
}

// Editable reports whether the package is neither standard nor downloaded.
func (p *Package) Editable() bool { return !p.Standard && p.Version() == "" }

// Native reports whether the package has C or assembly.
func (p *Package) Native() bool {
	return len(p.CgoFiles)+len(p.SFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
}

// Files are the sources that someone could have edited.
func (p *Package) Files() (paths []string) {
	if !p.Editable() {
		return nil
	}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.MFiles, p.FFiles, p.SFiles,
		p.SysoFiles, p.EmbedFiles, p.SwigFiles, p.SwigCXXFiles) {
		if !filepath.IsAbs(name) { // the main function of the tests is in go's cache
			paths = append(paths, filepath.Join(p.Dir, name))
		}
	}
	return paths
}

// Root is the folder of the package's module, or else its own.
func (p *Package) Root() string {
	if p.Module == nil || p.Module.Dir == "" {
		return p.Dir
	}
	return p.Module.Dir
}

// Modules gives the folder of each that can be edited, by its path.
func (p *Package) Modules() map[string]string {
	modules := map[string]string{}
	for _, part := range p.Parts {
		if part.Editable() && part.Module != nil && part.Module.Dir != "" {
			modules[part.Module.Path] = part.Module.Dir
		}
	}
	return modules
}

// ModulePath is "" outside any module.
func (p *Package) ModulePath() string {
	if p.Module == nil {
		return ""
	}
	return p.Module.Path
}

// WithoutTests is the package as a program that imports it has it.
func (p *Package) WithoutTests() *Package {
	if p.plain != nil {
		return p.plain
	}
	plain := *p
	p.plain, plain.plain = &plain, &plain
	plain.Parts = []*Package{&plain}
	seen := map[string]bool{}
	for _, part := range p.Parts {
		if path := part.PlainPath(); slices.Contains(p.Deps, path) && !seen[path] {
			seen[path] = true
			plain.Parts = append(plain.Parts, part)
		}
	}
	return &plain
}

// GoSources are the Go files of the package, and then of each other one that it has and that can be edited.
func (p *Package) GoSources() (byPackage [][]string) {
	for _, part := range p.Parts {
		files := slices.DeleteFunc(part.Files(), func(file string) bool { return filepath.Ext(file) != ".go" })
		if part == p || part.Editable() && !slices.Contains(strings.Split(filepath.ToSlash(part.Dir), "/"), "vendor") {
			byPackage = append(byPackage, files)
		}
	}
	return byPackage
}

// Language is the same for two packages if the same release and settings of Go apply to them.
func (p *Package) Language() string {
	language := fmt.Sprintln(p.Go.Version, p.DefaultGODEBUG)
	if p.Module != nil {
		language += p.Module.GoVersion
	}
	return language
}

// PassesOver reports whether go leaves a folder of some name out of a pattern.
func PassesOver(name string) bool {
	return name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor"
}
