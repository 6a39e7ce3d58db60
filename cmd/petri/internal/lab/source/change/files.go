package change

import (
	"bytes"
	"go/ast"
	gobuild "go/build"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// The parts that are not Go: assembly and C, data, and dependencies.

var (
	nativeCode = lazy.Compile(`\.(s|S|sx|c|cc|cpp|cxx|h|hh|hpp|hxx|m|f|F|for|f90|syso|swig|swigcxx)$`)
	// tooling is read by other programs. Only code that names such a file is taken to read it.
	tooling = lazy.Compile(`(?i)(^|/)(\.[^/]*|(gnu)?makefile|dockerfile[^/]*|justfile|taskfile\.ya?ml|codecov\.ya?ml|renovate\.json5?|flake\.(nix|lock))(/|$)` +
		`|\.(sh|bash|ps1|bat|mk|bazel|bzl|proto|y|rl|peg)$`)
	opener = lazy.Compile(`\b(Open|OpenFile|OpenRoot|ReadFile|ReadDir|DirFS|Glob|Walk|WalkDir|ParseFiles|ParseGlob|ServeFile) \(`)
)

// partsOfFile has one part or none.
func (c *Change) partsOfFile(name string) []*Part {
	p := &Part{File: name, Line: 1, Name: path.Base(name), side: New}
	t := c.new
	if c.new.read(name) == nil {
		p.side, t = Old, c.old
	}
	var code []*file
	builder := "" // the folder of the package that has the file built in
	for _, folder := range slices.Sorted(maps.Keys(t.compiled)) {
		code = append(code, t.parse(t.compiled[folder]...)...)
		if slices.Contains(t.compiled[folder], name) {
			builder = folder
		}
	}
	code = slices.DeleteFunc(code, (*file).isTest)
	isPlain := !prose.MatchString(name) && !tooling.MatchString(name) && !build.InTestdata(name)
	switch {
	case builder != "":
		p.readers = t.usersOfBuiltIn(name, builder)
		if p.readers == nil && !nativeCode.MatchString(name) { // only the tests embed it
			return nil
		}
	case goCode.MatchString(name) && !isModuleFile(name):
		return nil
	case isPlain && (t.isLeftOut(name) || nativeCode.MatchString(name)):
		p.hopeless = c.whyNotBuilt(name)
	case isModuleFile(name):
		return nil // partsOfModules has what comes of it
	default:
		reached := func(pkg *build.Package) bool { return ReachOf(t.Source, pkg, c.arguments).Reaches(name) }
		p.readers = readersOf(name, code)
		if p.readers == nil || !slices.ContainsFunc(t.Listed, reached) {
			return nil
		}
	}
	return []*Part{p}
}

// usersOfBuiltIn are the variables that embed a file or, for assembly and C, the functions that lead into it.
func (t *tree) usersOfBuiltIn(name, folder string) []*declaration {
	all := declarationsOf(slices.DeleteFunc(t.parse(t.compiled[folder]...), (*file).isTest))
	where := func(holds func(*declaration) bool) (found []*declaration) {
		for _, d := range all {
			if holds(d) {
				found = append(found, d)
			}
		}
		return found
	}
	if !nativeCode.MatchString(name) {
		return where(func(d *declaration) bool { return embeds(d, strings.TrimPrefix(name, folder+"/")) })
	}
	isNative := func(d *declaration) bool {
		function, ok := d.node.(*ast.FuncDecl)
		return ok && function.Body == nil || strings.Contains(d.meaning, `<"C">`)
	}
	text := t.read(name)
	if own := where(func(d *declaration) bool { return isNative(d) && bytes.Contains(text, []byte("·"+d.title+"(")) }); own != nil {
		return own
	}
	return where(isNative)
}

var embedLine = lazy.Compile(`//go:embed\s(.*)`)

// embeds takes a file's name from the declaration's folder.
func embeds(d *declaration, name string) bool {
	for _, line := range embedLine.FindAllStringSubmatch(d.source(), -1) {
		for _, pattern := range build.Words(strings.ReplaceAll(line[1], "`", `"`)) {
			for within := name; within != "."; within = path.Dir(within) {
				if matches, _ := path.Match(strings.TrimPrefix(pattern, "all:"), within); matches {
					return true
				}
			}
		}
	}
	return false
}

// readersOf are the declarations that are likeliest to read a file at run time. The first
// are those that name it, then those that name its kind or its folder, and then any that open a file.
func readersOf(name string, files []*file) []*declaration {
	var byName, byKind, byOpening []*declaration
	for _, d := range declarationsOf(files) {
		clues := newClues()
		clues.scan(d.node)
		pattern := func(word string) bool {
			matches, _ := path.Match(word, path.Base(name))
			return matches && strings.Trim(word, "*") != "" || word == path.Ext(name) || word == path.Base(path.Dir(name)) && word != "."
		}
		switch {
		case d.kind == token.IMPORT:
		case clues.words[path.Base(name)]:
			byName = append(byName, d)
		case slices.ContainsFunc(slices.Collect(maps.Keys(clues.words)), pattern):
			byKind = append(byKind, d)
		case opener.MatchString(d.meaning):
			byOpening = append(byOpening, d)
		}
	}
	switch {
	case byName != nil || goCode.MatchString(name) || tooling.MatchString(name):
		return byName
	case byKind != nil || prose.MatchString(name) || build.InTestdata(name):
		return byKind
	}
	return byOpening
}

// partsOfModules are the dependencies that are not the same, and the settings of the language.
func (c *Change) partsOfModules() (parts []*Part) {
	at := slices.IndexFunc(c.Files, func(name string) bool { return isModuleFile(name) || isVendored(name) })
	if at < 0 {
		return nil
	}
	users := map[string][]symbol{}
	for _, listed := range c.new.Listed {
		libraries := listed.WithoutTests().Parts
		for _, pkg := range libraries {
			old := c.old.packages[pkg.PlainPath()]
			switch {
			case old == nil: // the code that imports it has changed
			case c.new.isOwn(pkg) && c.old.isOwn(old) && c.new.nameOf(pkg.Dir) == c.old.nameOf(old.Dir):
				if pkg.Language() != old.Language() {
					users["the settings of Go"] = append(users["the settings of Go"], symbol{c.new.nameOf(pkg.Dir), ""})
				}
			case pkg.Version() != old.Version() || pkg.Version() == "" && c.differsAsFolder(old, pkg):
				for _, user := range libraries {
					if key, _ := c.new.resolve(user.PlainPath()); user == pkg || !c.new.isOwn(user) && slices.Contains(user.Deps, pkg.PlainPath()) {
						users[pkg.ModulePath()] = append(users[pkg.ModulePath()], symbol{key, ""})
					}
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		p := &Part{File: c.Files[at], Line: 1, Name: name, symbols: users[name], side: New}
		if before, _, found := bytes.Cut(c.new.read(p.File), []byte(name+" ")); found {
			p.Line += bytes.Count(before, []byte("\n"))
		}
		parts = append(parts, p)
	}
	return parts
}

// differsAsFolder is for a library that has no version, as one that is vendored or replaced.
func (c *Change) differsAsFolder(old, new *build.Package) bool {
	folder := c.new.nameOf(new.Dir)
	return folder != c.old.nameOf(old.Dir) || slices.ContainsFunc(c.Files, func(name string) bool { return path.Dir(name) == folder })
}

// moduleOf is the folder of the nearest go.mod above a file, or "".
func (t *tree) moduleOf(name string) string {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		if t.read(path.Join(folder, "go.mod")) != nil {
			return folder
		}
		if folder == "." {
			return ""
		}
	}
}

func (t *tree) lacksModuleOf(name string) bool {
	module := t.moduleOf(name)
	for folder := range t.compiled {
		if !filepath.IsAbs(folder) && t.moduleOf(path.Join(folder, "any")) == module {
			return false
		}
	}
	return module != ""
}

// isLeftOut reports whether a file belongs to a module, or lies in a package, that was not asked for.
func (t *tree) isLeftOut(name string) bool {
	owner := ownerOf(t.Root(), name)
	return t.lacksModuleOf(name) || owner != "." && t.compiled[owner] == nil
}

// whyNotBuilt is for a file that is compiled into none of the packages.
func (c *Change) whyNotBuilt(name string) string {
	t := c.new
	if t.read(name) == nil {
		t = c.old
	}
	matches, _ := gobuild.Default.MatchFile(filepath.Join(t.Root(), path.Dir(name)), path.Base(name))
	switch {
	case t.lacksModuleOf(name):
		return "the pattern leaves out its module, " + path.Join(t.moduleOf(name), "go.mod")
	case t.compiled[path.Dir(name)] != nil || !matches:
		return "it is built only for another platform or tag"
	}
	return "the pattern leaves out its package"
}
