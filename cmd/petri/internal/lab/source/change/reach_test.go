package change

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

func TestWhatAChangedFileReaches(t *testing.T) {
	t.Setenv("PETRI_TEST_CORPUS", "../other/testdata")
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
		{`var _ = ast.Walk(nil, "..")`, "README.md", false},
		{`var _ = filepath.Join("..", "other", "testdata")`, "other/testdata/input", true},
		{`var _, _ = os.StartProcess("./build.sh", nil, nil)`, "other/other.go", true},
		{`var _, _ = os.StartProcess("./build.sh", nil, nil)`, "other/testdata/input", true},
		{`var _, _ = os.StartProcess("./build.sh", nil, nil)`, "README.md", false},
		{`var _ = exec.Command("./build.sh")`, "other/other.go", true},
		{`import run "os/exec"`, "other/other.go", true},
		{`var _ = exec.Command("git", "rev-parse")`, "other/other.go", false},
		{`// library`, "other/other.go", true},
		{`import "C"`, "other/testdata/input", true},
		{`var _ = "other.go"`, "other/other.go", true},
		{`var _ = "../LICENSE"`, "LICENSE", true},
		{`var _ = "../docs"`, "docs/page.md", true},
		{`var _ = os.Getenv("PETRI_TEST_CORPUS")`, "other/testdata/input", true},
		{`// link`, "other/testdata/input", true},
		{`// argument`, "other/testdata/input", true},
	} {
		root := t.TempDir()
		for file, text := range map[string]string{
			"lib/lib.go": "package lib\n" + c.code, "other/other.go": "package other",
			"lib/corpus/gen.go": "//go:build ignore\n\npackage main",
		} {
			os.MkdirAll(filepath.Join(root, filepath.Dir(file)), 0o755)
			os.WriteFile(filepath.Join(root, file), []byte(text), 0o644)
		}
		pkg := &build.Package{Dir: filepath.Join(root, "lib"), GoFiles: []string{"lib.go"}}
		pkg.Parts = []*build.Package{pkg}
		var arguments []string
		switch c.code {
		case `// library`:
			pkg.Parts = append(pkg.Parts, &build.Package{})
			json.Unmarshal([]byte(`{"Module": {"Version": "v1.0.0", "Dir": "cache"}, "Imports": ["os/exec"]}`), pkg.Parts[1])
		case `import "C"`:
			pkg.CgoFiles = pkg.GoFiles
		case `// link`:
			os.Symlink("../other/testdata", filepath.Join(pkg.Dir, "testdata"))
		case `// argument`:
			arguments = []string{"-corpus=../other/testdata"}
		}
		if got := newReach(root, pkg, arguments, nil).Reaches(c.file); got != c.want {
			t.Errorf("%s, in a package with %q: got %t", c.file, c.code, got)
		}
	}
}
