package change

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// changeOf takes an archive with the folders old and new. It asks go for the packages, and builds nothing.
func changeOf(t *testing.T, archive string) *Change {
	t.Helper()
	dir := t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	var trees []Tree
	for _, side := range []string{"old", "new"} {
		builder := &build.Builder{Dirs: []string{filepath.Join(dir, side)}, Scratch: &disk.Scratch{Dir: t.TempDir()}}
		t.Cleanup(builder.Scratch.Remove)
		var sources []*build.Source
		if err == nil {
			sources, err = builder.Sources(t.Context(), build.WorkingTree)
		}
		if err != nil {
			t.Fatal(err)
		}
		listed, _ := sources[0].List(t.Context(), sources[0].Root(), "./...") // a patch needs none
		trees = append(trees, Tree{sources[0], listed})
	}
	return Between(trees[0], trees[1], nil)
}

// edited makes both sides of one archive. Each «old|new» in it differs between them, and a file that comes out empty is left out.
func edited(t *testing.T, archive string) *Change {
	t.Helper()
	var both txtar.Archive
	for side, choice := range map[string]string{"old/": "$1", "new/": "$2"} {
		for _, f := range txtar.Parse([]byte("-- go.mod --\nmodule m\n\ngo 1.24\n" + archive)).Files {
			text := regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`).ReplaceAll(f.Data, []byte(choice))
			both.Files = slices.DeleteFunc(both.Files, func(known txtar.File) bool { return known.Name == side+f.Name })
			if len(bytes.TrimSpace(text)) > 0 {
				both.Files = append(both.Files, txtar.File{Name: side + f.Name, Data: text})
			}
		}
	}
	return changeOf(t, string(txtar.Format(&both)))
}

func TestIdenticalNeedsProof(t *testing.T) {
	cases := map[string]struct {
		files     string
		identical bool
	}{
		"comments": {"func F(«a, b|\na,\nb» int«|,\n») { «|/* none */» }", true},
		"prose":    {"-- @/README.md --\n«a|b»", true},
		"operator": {"const Page, Power = \"x.md\", \"**\"\n-- @/README.md --\n«a|b»", true},
		"tests":    {"-- @/a_test.go --\npackage p\nvar x = «1|2»", true},
		"unread":   {"-- @/rules.txt --\n«a|b»", true},
		"imports":  {"import \"«html|text»/template\"\nvar _ = template.New\n-- @/b.go --\npackage p\nimport (_ \"html/template\"; _ \"text/template\")", false},
		"order":    {"«func init() { print(1) }|»\n-- @/b.go --\npackage p\nfunc init() { print(2) }\n«|func init() { print(1) }»", false},
		"newline":  {"func F() (n int) { return« |\n»G() }\nfunc G() int", false},
		"swapped":  {"const N = «1|2»\n-- @/b/b.go --\npackage b\nconst N = «2|1»", false},
		"unparsed": {"func F() { ?? }\nfunc G() int { return «1|2» }", false},
		"generic":  {"type B int\n" + strings.Repeat("func (B) _[T any]() {}\n", 12) + "func G() int { return «1|2» }", false},
		"globbed":  {"import \"path/filepath\"\nvar _, _ = filepath.Glob(\"rules/*.txt\")\n-- @/rules/en.txt --\n«a|b»", false},
		"embedded": {"import _ \"embed\"\n//go:embed a.md\nvar s string\n-- @/a.md --\n«a|b»", false},
		"assembly": {"-- @/a.s --\n// «a|b»", false},
		"tags":     {"-- @/b.go --\n//go:build «plan9|!plan9»\n\npackage p\nfunc init() {}", false},
	}
	var archive string
	for name, c := range cases {
		archive += strings.ReplaceAll("-- @/a.go --\npackage p\n"+c.files+"\n", "@", name)
	}
	change := edited(t, archive)
	for i, new := range change.new.Listed {
		c, known := cases[path.Base(new.ImportPath)]
		if got := change.EditOf(change.old.Listed[i].WithoutTests(), new.WithoutTests()).Identical; known && got != c.identical {
			t.Errorf("%s: identical is %t", new.ImportPath, got)
		}
	}
	if len(change.new.Listed) != len(cases)+1 {
		t.Errorf("go listed %d packages", len(change.new.Listed))
	}
}
