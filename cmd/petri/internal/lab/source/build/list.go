package build

import (
	"context"
	"encoding/json"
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

	seenFrom string
	// parts are the packages in its test binary or, without tests, in its own.
	parts []*Package
	// linked has the standard ones too, and runtime names those that the runtime is made of.
	linked  []*Package
	runtime []string
	reach   *Reach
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
		p.parts = []*Package{p}
		p.linked = []*Package{p}
		root := p
		if tests := byPath[p.ImportPath+".test"]; tests != nil {
			root, p.DefaultGODEBUG = tests, tests.DefaultGODEBUG
		}
		for _, path := range root.Deps {
			part := byPath[path]
			if part != nil && !part.Standard {
				p.parts = append(p.parts, part)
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

// version is that of a downloaded module, or "".
func (p *Package) version() string {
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
func (p *Package) Editable() bool { return !p.Standard && p.version() == "" }

func (p *Package) native() bool {
	return len(p.CgoFiles)+len(p.SFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
}

// files are the sources that someone could have edited.
func (p *Package) files() (paths []string) {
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
	for _, part := range p.parts {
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
	plain := *p
	plain.reach = nil
	plain.parts = []*Package{&plain}
	seen := map[string]bool{}
	for _, part := range p.parts {
		if path := part.plainPath(); slices.Contains(p.Deps, path) && !seen[path] {
			seen[path] = true
			plain.parts = append(plain.parts, part)
		}
	}
	return &plain
}

// GoSources are the Go files of the package, and then of each other one that it has and that can be edited.
func (p *Package) GoSources() (byPackage [][]string) {
	for _, part := range p.parts {
		files := slices.DeleteFunc(part.files(), func(file string) bool { return filepath.Ext(file) != ".go" })
		if part == p || part.Editable() && !slices.Contains(strings.Split(filepath.ToSlash(part.Dir), "/"), "vendor") {
			byPackage = append(byPackage, files)
		}
	}
	return byPackage
}
