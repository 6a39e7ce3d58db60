package change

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
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A Reach is what a package's test binary could read, by all that its source says.
type Reach struct {
	root string
	// dir is the package's folder, and folders are those of all its editable parts, from the root.
	dir     string
	folders map[string]bool
	// compiled are its files, from the root.
	compiled map[string]bool
	// native is set if it has C or assembly, and libraries if it has any that are downloaded.
	native, libraries bool
	clues
}

// clues are what some code shows of the files that it uses.
type clues struct {
	// words are the parts of every string that could be a path, and kinds their extensions.
	words, kinds map[string]bool
	// lists is set if the code lists folders, and so finds files that it does not name.
	lists bool
	// writes is set if it writes files, and execs if it starts programs.
	writes, execs bool
}

func newClues() clues { return clues{words: map[string]bool{}, kinds: map[string]bool{}} }

var reaches sync.Map

// ReachOf reads a package's code. The arguments are those of its test binary, and the same every time.
func ReachOf(s *build.Source, p *build.Package, arguments []string) *Reach {
	known, ok := reaches.Load(p)
	if !ok {
		known, _ = reaches.LoadOrStore(p, newReach(s.Root(), p, arguments, s.Inputs()))
	}
	return known.(*Reach)
}

// newReach also takes the files that the flags of the build name.
func newReach(root string, p *build.Package, arguments, inputs []string) *Reach {
	r := &Reach{root: root, dir: disk.Relative(root, p.Dir), folders: map[string]bool{}, compiled: map[string]bool{}, clues: newClues()}
	for _, argument := range arguments {
		r.addPath(argument)
	}
	for _, input := range inputs {
		r.compiled[disk.Relative(root, input)] = disk.Within(root, input)
	}
	for _, part := range p.Parts {
		r.execs = r.execs || slices.Contains(part.Imports, "plugin")
		if !part.Editable() { // a library may start the program, as testscript does
			r.execs = r.execs || slices.Contains(part.Imports, "os/exec")
			r.libraries = true
			continue
		}
		r.folders[disk.Relative(root, part.Dir)] = true
		r.native = r.native || part.Native()
		for _, file := range part.Files() {
			if name := disk.Relative(root, file); !r.compiled[name] {
				r.compiled[name] = name != ""
				r.scanFile(file)
			}
		}
	}
	r.addLinks(p.Dir)
	return r
}

var listers = []string{"ReadDir", "Readdir", "Readdirnames", "Walk", "WalkDir", "Glob", "ParseDir", "ParseGlob", "CopyFS"}

var writers = []string{"WriteFile", "Create", "CreateTemp", "OpenFile", "Mkdir", "MkdirAll", "Rename", "Remove", "RemoveAll"}

// lists reports whether a name is one by which folders are listed. A syntax tree is walked too, and has none.
func lists(name *ast.SelectorExpr) bool {
	pkg, _ := name.X.(*ast.Ident)
	return slices.Contains(listers, name.Sel.Name) && (pkg == nil || pkg.Name != "ast")
}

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

func (r *clues) scanFile(name string) {
	if filepath.Ext(name) != ".go" {
		return
	}
	text, _ := os.ReadFile(name)
	parsed, err := syntax.Parse(name, text)
	if err != nil {
		r.execs = true // so it may read anything
		return
	}
	r.scan(parsed.File)
}

func (r *clues) scan(node ast.Node) {
	var git ast.Expr
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			r.execs = r.execs || n.Path.Value == `"os/exec"` && n.Name != nil // its calls cannot be told
			return false
		case *ast.CallExpr:
			if asksGit(n) {
				git = n.Fun
			}
		case *ast.SelectorExpr:
			r.lists = r.lists || lists(n)
			r.writes = r.writes || slices.Contains(writers, n.Sel.Name)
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

func (r *clues) addPath(text string) {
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
	goCode = lazy.Compile(`\.go$|(^|/)(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$`)
	prose  = lazy.Compile(`(?i)\.(md|markdown|rst|adoc)$|^docs?/` +
		`|(^|/)(readme|licen[cs]e|copying|notice|patents|authors|contributors|codeowners|changelog|changes)(\.txt)?$` +
		`|(^|/)\.(git(ignore|attributes|modules|lab-ci\.yml)|editorconfig|golangci\.\w+|travis\.yml|petri\.toml)$` +
		`|^\.(github|ci|circleci|vscode|idea)/`)
)

// Reaches reports whether a file, given from the root, could change what the package does.
func (r *Reach) Reaches(file string) bool {
	inTestdata := build.InTestdata(file)
	switch {
	case r.compiled[file]:
		return true
	case goCode.MatchString(file) && !inTestdata:
		return r.names(file) || r.execs || r.lists && r.namesFolder(path.Dir(file))
	case prose.MatchString(file) && !inTestdata:
		return r.names(file) || r.namesFolder(path.Dir(file))
	}
	owner := ownerOf(r.root, file)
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

// ownerOf is the folder of the nearest package above a file, or else ".".
func ownerOf(root, file string) string {
	dir, _, _ := strings.Cut("/"+path.Dir(file)+"/", "/testdata/")
	for dir = path.Clean("./" + dir); dir != "."; dir = path.Dir(dir) {
		_, err := gobuild.ImportDir(filepath.Join(root, dir), 0)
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
	ownCode := path.Ext(file) == ".go" && r.folders[path.Dir(file)] && !isVendored(file) && !r.execs && !r.native && !r.words[path.Base(file)]
	return !ownCode && r.Reaches(file)
}

// Enters reports whether the code is likely to walk or to write in a folder, given as one of the side's own paths.
func (r *Reach) Enters(folder string) bool {
	if name := disk.Relative(r.root, folder); name != "" {
		return r.Needs(name) || r.lists && path.Base(name) != "node_modules"
	}
	return (r.lists || r.writes) && r.words[".."] && r.words[filepath.Base(folder)]
}

// MayWrite reports whether the code shows any way to write a file.
func (r *Reach) MayWrite() bool { return r.writes || r.execs || r.native || r.libraries }
