package change

import (
	"bytes"
	"go/ast"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// liveness returns whether a declaration of a folder can matter to a program. It goes by the files of every platform.
// Unexported code is live if exported code or a test leads to it, and an exported type only if some code names it.
func (t *tree) liveness(folder string) func(*declaration) bool {
	entries, _ := os.ReadDir(filepath.Join(t.Root(), folder))
	var files []*file
	opaque := false // assembly, a directive or an unread file may call anything
	for _, entry := range entries {
		opaque = opaque || nativeCode.MatchString(entry.Name())
		files = append(files, t.parse(path.Join(folder, entry.Name()))...)
	}
	var roots []symbol
	selected := map[string]bool{}
	for _, f := range files {
		opaque = opaque || f.unparsed != nil || linksOut.Match(f.text)
		for _, d := range f.declarations {
			if token.IsExported(d.symbol.name) || d.initializes() || d.title == "main" {
				roots = append(roots, d.symbol)
			}
			for n := range ast.Preorder(d.node) {
				if selector, ok := n.(*ast.SelectorExpr); ok {
					selected[selector.Sel.Name] = true
				} else if methods, ok := n.(*ast.InterfaceType); ok { // a type assertion needs no call
					for _, word := range word.FindAllString(f.Between(methods.Pos(), methods.End()), -1) {
						selected[word] = true
					}
				}
			}
		}
	}
	code := codeOf(files)
	live := code.closure(mayUse, roots...)
	return func(d *declaration) bool {
		_, method, isMethod := strings.Cut(d.title, ".")
		switch {
		case opaque || d.kind == token.IMPORT:
			return true
		case isMethod:
			return live[d.symbol] && (token.IsExported(method) || selected[method])
		case d.kind == token.TYPE:
			return live[d.symbol] && (code.names(d) || t.namesElsewhere(d))
		}
		return live[d.symbol]
	}
}

var linksOut = lazy.Compile(`(?m)^//(go:linkname|export) `)

// names reports whether another declaration names one.
func (c code) names(d *declaration) bool {
	for _, others := range c {
		if slices.ContainsFunc(others, func(other *declaration) bool {
			return other != d && !other.isTest() && slices.Contains(mayUse(other), d.symbol)
		}) {
			return true
		}
	}
	return false
}

// namesElsewhere looks through the whole tree, since the packages that were asked for need not be all.
func (t *tree) namesElsewhere(d *declaration) (found bool) {
	mention := regexp.MustCompile(`\.` + regexp.QuoteMeta(d.title) + `\b|(?m)^(import)?\s+\. "`)
	fs.WalkDir(os.DirFS(t.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case found:
			return fs.SkipAll
		case err != nil || name == ".":
		case entry.IsDir() && build.PassesOver(entry.Name()):
			return fs.SkipDir
		case path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && path.Dir(name) != d.file.pkg:
			text := t.read(name)
			found = bytes.Contains(text, []byte(d.title)) && mention.Match(text)
		}
		return nil
	})
	return found
}
