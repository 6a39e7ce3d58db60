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
	ImportPath, Dir, DefaultGODEBUG string
	Standard, DepOnly               bool
	ForTest                         string
	Match, Deps                     []string
	Module                          *module
	Error                           *struct{ Err string }

	GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
	TestGoFiles, XTestGoFiles                                                  []string

	seenFrom string
	// parts are the packages in its test binary or, without tests, in its own.
	parts []*Package
}

type module struct {
	Path, Version, GoVersion, Dir string
	Replace                       *module
}

// listedFields spare go list from working out what is stale, which is half its time.
func listedFields() string {
	var names []string
	for field := range reflect.TypeFor[Package]().Fields() {
		if field.IsExported() {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, ",")
}

// List finds the packages of a pattern, as seen from one of this side's folders.
// A package that cannot be loaded has its Error.
func (s *Source) List(ctx context.Context, dir, pattern string) (matched []*Package, err error) {
	args := slices.Concat([]string{"list", "-e", "-json=" + listedFields(), "-deps", "-test", "-buildvcs=false"}, s.flags,
		[]string{"--", pattern})
	out, err := s.Go(ctx, dir, args...)
	byPath := map[string]*Package{}
	for decoder := json.NewDecoder(strings.NewReader(out)); err == nil && decoder.More(); {
		p := &Package{seenFrom: dir}
		err = decoder.Decode(p)
		byPath[p.ImportPath] = p
		if len(p.Match) > 0 && p.ForTest == "" {
			matched = append(matched, p)
		}
	}
	for _, p := range matched {
		p.parts = []*Package{p}
		root := p
		if tests := byPath[p.ImportPath+".test"]; tests != nil {
			root, p.DefaultGODEBUG = tests, tests.DefaultGODEBUG
		}
		for _, path := range root.Deps {
			if part := byPath[path]; part != nil && !part.Standard {
				p.parts = append(p.parts, part)
			}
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

func (p *Package) editable() bool { return !p.Standard && p.version() == "" }

// files are the sources that someone could have edited.
func (p *Package) files() (paths []string) {
	if !p.editable() {
		return nil
	}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.SysoFiles,
		p.EmbedFiles) {
		paths = append(paths, filepath.Join(p.Dir, name))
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
