package count

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ToolCommand is the first argument under which petri stands between go and its tools.
const ToolCommand = "count-statements"

//go:embed blocks.go
var blocksSource string

//go:embed instrument.go
var instrumentSource string

const markPrefix = "-petri.count="

// Mark is the compiler's flag for a package that is to be counted. It never reaches the compiler. But
// go's cache goes by it, and so keeps apart what has counters, and what another petri has given them.
func Mark() string {
	return fmt.Sprintf("%s%.8x", markPrefix, sha256.Sum256([]byte(blocksSource+instrumentSource)))
}

// RunTool runs one of go's tools, and returns its exit status.
func RunTool(argv []string) int {
	argv, err := withCounters(argv)
	tool := exec.Command(argv[0], argv[1:]...)
	tool.Stdin, tool.Stdout, tool.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err == nil {
		err = tool.Run()
	}
	if tool.ProcessState != nil {
		return tool.ProcessState.ExitCode()
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}

// withCounters replaces the sources in a marked call of the compiler. The copies lie
// beside its output, and go removes them with that.
func withCounters(argv []string) ([]string, error) {
	mark := slices.IndexFunc(argv, func(word string) bool { return strings.HasPrefix(word, markPrefix) })
	if mark < 0 {
		return argv, nil
	}
	argv = slices.Delete(argv, mark, mark+1)
	value := func(flag string) string { return argv[slices.Index(argv, flag)+1] }
	work := filepath.Dir(value("-o"))
	names := overlaidNames(value("-trimpath"))
	in := instrumenter{importPath: value("-p")}
	for i := len(argv) - 1; strings.HasSuffix(argv[i], ".go"); i-- {
		path, _ := filepath.Abs(argv[i])
		s := source{path: path, name: filepath.Base(path), generated: filepath.Dir(path) == work}
		if name, overlaid := names[path]; overlaid {
			s.name = name
		}
		if strings.HasSuffix(s.name, "_test.go") || strings.HasPrefix(s.name, "_") { // cgo's and go test's own start so
			continue
		}
		argv[i] = filepath.Join(work, fmt.Sprintf("counted%d.go", i))
		err := in.rewrite(s, argv[i])
		if err != nil {
			return argv, err
		}
	}
	if in.table == nil {
		return argv, nil
	}
	added := filepath.Join(work, "counters.go")
	return append(argv, added), os.WriteFile(added, in.declare(), 0o644)
}

func (in *instrumenter) rewrite(s source, to string) (err error) {
	s.text, err = os.ReadFile(s.path)
	if err != nil {
		return err
	}
	text, err := in.addFile(s)
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o644)
}

// overlaidNames reads -trimpath, in which go tells the compiler what each file of an overlay stands for.
func overlaidNames(rewrites string) map[string]string {
	names := map[string]string{}
	for rewrite := range strings.SplitSeq(rewrites, ";") {
		if from, to, ok := strings.Cut(rewrite, "=>"); ok {
			names[from] = filepath.Base(to)
		}
	}
	return names
}
