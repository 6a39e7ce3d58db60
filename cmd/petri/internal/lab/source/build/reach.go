package build

// A package need not be measured if no changed file can reach it. The burden of
// proof is on that claim, since a wrong one passes a slowdown unseen.
//
// What is compiled is known exactly, from go list. What is read at run time is
// not, so a changed file counts unless it is of a kind that programs do not read,
// or is another package's own, and the code does not name it either:
//
//	a changed file that is         reaches the package if
//	compiled into it               always
//	prose, or other Go code        a string in its code names the file, or its kind
//	data in another package        a string in its code names that package's folder
//	any other data                 always
//
// A program that the package starts may build or read anything, so then all but prose counts.

import (
	"go/ast"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Reach is what a package's test binary could read, by all that its source says.
type Reach struct {
	source *Source
	// dir is the package's folder, and folders are those of all its editable parts, from the root.
	dir     string
	folders map[string]bool
	// compiled are its files, from the root.
	compiled map[string]bool
	// words are the parts of every string that could be a path, and kinds their extensions.
	words, kinds map[string]bool
	// lists is set if the code lists folders, and so finds files that it does not name.
	lists bool
	// execs is set if it starts programs, and native if it has C or assembly.
	execs, native bool
}

// ReachOf reads a package's code. The arguments are those of its test binary, and the same every time.
func (s *Source) ReachOf(p *Package, arguments []string) *Reach {
	if p.reach != nil {
		return p.reach
	}
	r := &Reach{
		source: s, dir: s.Relative(p.Dir),
		folders: map[string]bool{}, compiled: map[string]bool{}, words: map[string]bool{}, kinds: map[string]bool{},
	}
	for _, argument := range arguments {
		r.addPath(argument)
	}
	for _, input := range s.inputs {
		r.compiled[s.Relative(input)] = s.Relative(input) != ""
	}
	for _, part := range p.parts {
		r.execs = r.execs || slices.Contains(part.Imports, "plugin")
		if !part.Editable() { // a library may start the program, as testscript does
			r.execs = r.execs || slices.Contains(part.Imports, "os/exec")
			continue
		}
		r.folders[s.Relative(part.Dir)] = true
		r.native = r.native || part.native()
		for _, file := range part.files() {
			if name := s.Relative(file); !r.compiled[name] {
				r.compiled[name] = name != ""
				r.scan(file)
			}
		}
	}
	r.addLinks(p.Dir)
	p.reach = r
	return r
}

var listers = []string{"ReadDir", "Readdir", "Readdirnames", "Walk", "WalkDir", "Glob", "ParseDir", "ParseGlob", "CopyFS"}

// starts reports whether a name is one by which programs are started.
func starts(name *ast.SelectorExpr) bool {
	pkg, _ := name.X.(*ast.Ident)
	inExec := pkg != nil && pkg.Name == "exec" && slices.Contains([]string{"Command", "CommandContext", "Cmd"}, name.Sel.Name)
	return inExec || name.Sel.Name == "StartProcess" || name.Sel.Name == "ForkExec"
}

// asksGit spots the one program that is known to build nothing. Tests use it to find their root.
func asksGit(call *ast.CallExpr) bool {
	name, _ := call.Fun.(*ast.SelectorExpr)
	if name == nil || name.Sel.Name != "Command" || len(call.Args) == 0 {
		return false
	}
	program, _ := call.Args[0].(*ast.BasicLit)
	return program != nil && program.Value == `"git"`
}

func (r *Reach) scan(file string) {
	if filepath.Ext(file) != ".go" {
		return
	}
	syntax, _ := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
	if syntax == nil {
		return
	}
	var git ast.Expr
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			r.execs = r.execs || n.Path.Value == `"os/exec"` && n.Name != nil // its calls cannot be told
			return false
		case *ast.CallExpr:
			if asksGit(n) {
				git = n.Fun
			}
		case *ast.SelectorExpr:
			r.lists = r.lists || slices.Contains(listers, n.Sel.Name)
			r.execs = r.execs || n != git && starts(n)
		case *ast.BasicLit:
			if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING {
				r.addPath(text)
				r.addPath(os.Getenv(text))
			}
		}
		return true
	})
}

func (r *Reach) addPath(text string) {
	const longest = 500
	if len(text) > longest || strings.Contains(text, "\n") || strings.Contains(text, "://") {
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(`/\=,`, c) }) {
		r.words[word] = true
		r.kinds[path.Ext(word)] = true
	}
}

// addLinks names the targets of the links in a package's folder and its testdata.
func (r *Reach) addLinks(dir string) {
	filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && filepath.Dir(file) == dir && entry.Name() != "testdata" {
			return fs.SkipDir
		}
		if target, err := os.Readlink(file); err == nil {
			r.addPath(target)
		}
		return nil
	})
}

var (
	goCode = regexp.MustCompile(`\.go$|(^|/)(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$`)
	prose  = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc)$|^docs?/` +
		`|(^|/)(readme|licen[cs]e|copying|notice|patents|authors|contributors|codeowners|changelog|changes)(\.txt)?$` +
		`|(^|/)\.(git(ignore|attributes|modules|lab-ci\.yml)|editorconfig|golangci\.\w+|travis\.yml|petri\.toml)$` +
		`|^\.(github|ci|circleci|vscode|idea)/`)
)

// Reaches reports whether a file, given from the root, could change what the package does.
func (r *Reach) Reaches(file string) bool {
	inTestdata := InTestdata(file)
	switch {
	case r.compiled[file]:
		return true
	case goCode.MatchString(file) && !inTestdata:
		return r.names(file) || r.execs || r.lists && r.namesFolder(path.Dir(file))
	case prose.MatchString(file) && !inTestdata:
		return r.names(file) || r.namesFolder(path.Dir(file))
	}
	owner := r.owner(file)
	foreign := owner != "." && !r.folders[owner] && !strings.HasPrefix(r.dir+"/", owner+"/")
	// C and assembly can include a file from anywhere.
	return !foreign || r.native || r.execs || r.namesFolder(owner)
}

// Needs is Reaches for what is only likely: a file or folder that is compiled, or named.
func (r *Reach) Needs(file string) bool {
	return r.Compiles(file) || r.words[path.Base(file)] || strings.HasPrefix(file+"/", path.Join(r.dir, "testdata")+"/")
}

// Compiles reports whether a file is built into the package. It also takes a folder, which is how git names a submodule.
func (r *Reach) Compiles(file string) bool {
	for compiled := range r.compiled {
		if strings.HasPrefix(compiled+"/", file+"/") {
			return true
		}
	}
	return false
}

func (r *Reach) names(file string) bool {
	kind := path.Ext(file)
	return r.words[path.Base(file)] || kind != "" && r.kinds[kind]
}

// namesFolder also holds if the code lists one above it.
func (r *Reach) namesFolder(dir string) bool {
	if r.lists && (r.words[".."] || r.words["."] || r.words["*"]) {
		return true
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if r.words[path.Base(dir)] {
			return true
		}
		if !r.lists {
			break
		}
	}
	return false
}

// owner is the folder of the nearest package above a file, or else ".".
func (r *Reach) owner(file string) string {
	dir, _, _ := strings.Cut("/"+path.Dir(file)+"/", "/testdata/")
	for dir = path.Clean("./" + dir); dir != "."; dir = path.Dir(dir) {
		_, err := gobuild.ImportDir(filepath.Join(r.source.Root(), dir), 0)
		if err == nil {
			break
		}
	}
	return dir
}

// MayEverReach is Reaches for a file of any commit, which this one may lack.
func (r *Reach) MayEverReach(file string) bool {
	dir := path.Dir(file)
	isCode := strings.HasSuffix(file, ".go")
	inPackage := r.folders[dir] && (dir == r.dir || !strings.HasSuffix(file, "_test.go"))
	return isCode && inPackage || !isCode && goCode.MatchString(file) || r.Compiles(file) || r.Reaches(file)
}

// ReachesAsData is Reaches for all but the Go code of its own packages, whose edits can be read.
func (r *Reach) ReachesAsData(file string) bool {
	ownCode := path.Ext(file) == ".go" && r.folders[path.Dir(file)] && !r.execs && !r.native && !r.words[path.Base(file)]
	return !ownCode && r.Reaches(file)
}

// NamesData reports whether the code names a file that is not Go.
func (r *Reach) NamesData(file string) bool {
	return path.Ext(file) != ".go" && r.words[path.Base(file)]
}
