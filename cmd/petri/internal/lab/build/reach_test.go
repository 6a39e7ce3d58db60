package build

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAChangedFileReaches(t *testing.T) {
	for _, c := range []struct {
		code, file string
		want       bool
	}{
		{``, "README.md", false},
		{``, "docs/picture.png", false},
		{``, ".github/workflows/ci.yml", false},
		{``, "other/other.go", false},
		{``, "other/testdata/input", false},
		{`import _ "m/other/x"; var _ = "other: no such thing"`, "other/testdata/input", false},
		{``, "lib/lib.go", true},
		{``, "lib/testdata/README.md", true},
		{``, "lib/testdata/input.go", true},
		{``, "lib/corpus/size", true},
		{``, "fixtures/size", true},
		{`var _ = "../README.md"`, "README.md", true},
		{`var _ = name + ".md"`, "CHANGELOG.md", true},
		{`var _, _ = os.ReadDir("../docs")`, "docs/deep/page.md", true},
		{`var _ = filepath.Walk("..", nil)`, "other/other.go", true},
		{`var _ = filepath.Join("..", "other", "testdata")`, "other/testdata/input", true},
	} {
		root := t.TempDir()
		for file, text := range map[string]string{
			"lib/lib.go": "package lib\n" + c.code, "other/other.go": "package other",
			"lib/corpus/gen.go": "//go:build ignore\n\npackage main",
		} {
			os.MkdirAll(filepath.Join(root, filepath.Dir(file)), 0o755)
			os.WriteFile(filepath.Join(root, file), []byte(text), 0o644)
		}
		pkg := &Package{Dir: filepath.Join(root, "lib"), GoFiles: []string{"lib.go"}}
		pkg.parts = []*Package{pkg}
		source := &Source{builder: &Builder{Dir: root}}
		if got := source.ReachOf(pkg, nil).Reaches(c.file); got != c.want {
			t.Errorf("%s, in a package with %q: got %t", c.file, c.code, got)
		}
	}
}
