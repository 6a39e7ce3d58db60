package count

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	return fmt.Sprintf("%s%.8x", markPrefix, sha256.Sum256([]byte(blocksSource+instrumentSource+runtime.Version())))
}

// RunTool runs one of go's tools, and returns its exit status.
func RunTool(argv []string) int {
	argv, err := withCounters(argv, os.Stdout)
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
func withCounters(argv []string, remarks io.Writer) ([]string, error) {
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
		var err error
		s.text, err = os.ReadFile(s.path)
		if err != nil {
			return argv, err
		}
		text, unparsed := in.addFile(s)
		if unparsed != nil { // the compiler may be of a later release
			fmt.Fprintf(remarks, "%s%s/%s\n", uncountedRemark, in.importPath, s.name)
			continue
		}
		argv[i] = filepath.Join(work, fmt.Sprintf("counted%d.go", i))
		err = os.WriteFile(argv[i], text, 0o644)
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

// uncountedRemark goes among what the compiler prints, which go keeps in its cache and prints again.
const uncountedRemark = "petri cannot parse "

// Uncounted finds the files that have no counters, in what go has printed of a build.
func Uncounted(log string) (files []string) {
	for line := range strings.Lines(log) {
		if file, ok := strings.CutPrefix(strings.TrimSpace(line), uncountedRemark); ok {
			files = append(files, file)
		}
	}
	return files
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
