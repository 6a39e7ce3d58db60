package host

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Nothing is written into the user's tree. The worker, its table and the counters reach the
// build through go's -overlay, in a folder below the package, from which even an internal
// package can be imported.

// A Subject is the package under test, on one side.
type Subject struct {
	Source  *build.Source
	Package *build.Package
}

// NoCover undoes a -cover in GOFLAGS, under which go looks for an overlay's files on the disk.
const NoCover = "-cover=false"

const workerFolder = "petriworker"

const workerMain = `package main

import (
	_ "unsafe"

	subject %q
	worker %q
)

//go:linkname heat petri.heat
var heat [2]bool

var others []worker.Other

%s
func main() {
	names := func() map[string]interface{} { return map[string]interface{}{} }
	t := worker.Table{Module: %q, Funcs: names(), Types: names(), Vars: names(), Consts: names(), Others: others, Heat: &heat}
	t.Counters = [][]uint8{%s}
	subject.PetriTable(t.Funcs, t.Types, t.Vars, t.Consts)
	worker.Serve(t)
}
`

func (s Subject) workerPath() string { return s.Package.ImportPath + "/" + workerFolder }

// workerFiles each ask for the language that they are written in, whatever the module's is.
func (s Subject) workerFiles() map[string][]byte {
	files := map[string][]byte{}
	entries, _ := worker.Source.ReadDir(".")
	for _, entry := range entries {
		text, _ := worker.Source.ReadFile(entry.Name())
		if filepath.Ext(entry.Name()) == ".s" && runtime.GOOS == "darwin" { // the assembler runs in the package's folder, which lies in a private copy
			os.MkdirAll(filepath.Join(s.Package.Dir, workerFolder), 0o755)
		}
		constraint, rest, _ := bytes.Cut(text, []byte("\n"))
		if !bytes.HasPrefix(constraint, []byte("//go:build")) {
			constraint, rest = nil, text
		}
		line := strings.Replace(cmp.Or(string(constraint), "//go:build gc"), "//go:build", "//go:build go1.21 &&", 1)
		files[filepath.Join(s.Package.Dir, workerFolder, entry.Name())] = append([]byte(line+"\n\n"), rest...)
	}
	return files
}

// BuildWorker returns the binary's path.
func (s Subject) BuildWorker(ctx context.Context, t *Table, flags ...string) (string, error) {
	files := s.workerFiles()
	maps.Copy(files, t.Counted)
	var declarations, counters string
	for i, size := range t.Sizes {
		declarations += fmt.Sprintf("//go:linkname hits%d petri.hits%[1]d\nvar hits%[1]d [%d]uint8\n", i, size)
		counters += fmt.Sprintf("hits%d[:], ", i)
	}
	main := fmt.Appendf(nil, workerMain, s.Package.ImportPath, s.workerPath(), declarations, s.Package.ModulePath(), counters)
	files[filepath.Join(s.Package.Dir, workerFolder, "main", "main.go")] = main
	for {
		files[filepath.Join(s.Package.Dir, tableFile)] = t.source(s.Package.Name)
		all := maps.Clone(files)
		all[filepath.Join(s.Package.Dir, "petri_borrowed.go")] = []byte("package " + s.Package.Name + "\n" + t.Borrowed.Internal)
		all[filepath.Join(s.Package.Dir, workerFolder, "main", "petri_borrowed.go")] = []byte("package main\n" + t.Borrowed.External)
		for i, extra := range t.Extras {
			all[filepath.Join(s.Package.Dir, workerFolder, "main", fmt.Sprintf("petri_extra%d.go", i))] = extra.source(s.workerPath())
		}
		program, err := s.Source.Beside(ctx, s.Package, s.workerPath()+"/main", build.Extra{Files: all, Flags: append(flags, NoCover)})
		if err == nil {
			return program.Path, nil
		}
		if ctx.Err() != nil || !t.mend(err.Error()) {
			return "", err
		}
	}
}

const wallTest = `package %s_test

import (
	"os"
	"testing"

	worker %q
)

func TestMain(m *testing.M) {
	if err := worker.Confine(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
`

// BuildTests makes a binary of some test files, which confines itself as a worker does. It leaves out the package's own,
// whose TestMain may need what the wall forbids, but for what was borrowed of them.
func (s Subject) BuildTests(ctx context.Context, tests [][]byte, b Borrowed, flags ...string) (string, error) {
	program, err := s.Source.PlainTests(ctx, s.Package, build.Extra{Files: s.TestFiles(tests, b), Flags: append(flags, NoCover)})
	if err != nil {
		return "", err
	}
	return program.Path, nil
}

// Command runs a binary of this side's, with some more variables.
func (s Subject) Command(binary string, env ...string) child.Command {
	// With one processor the runtime reads no file for its quota, and with one arena C reads none for its cores.
	own := []string{"GOMAXPROCS=1", "GOGC=400", "GOTRACEBACK=single", "MALLOC_ARENA_MAX=1", worker.WallVariable + "=", worker.PairsVariable + "="}
	own = append(own, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	return child.Command{Argv: []string{binary}, Dir: s.Package.Dir, Env: slices.Concat(own, s.Source.Env, env)}
}

// TestFiles are the overlay of such a binary.
func (s Subject) TestFiles(tests [][]byte, b Borrowed) map[string][]byte {
	files := s.workerFiles()
	for _, name := range slices.Concat(s.Package.TestGoFiles, s.Package.XTestGoFiles) {
		files[filepath.Join(s.Package.Dir, name)] = nil
	}
	tests = append(tests, []byte("package "+s.Package.Name+"\n"+b.Internal), []byte("package "+s.Package.Name+"_test\n"+b.External))
	for i, text := range append(tests, fmt.Appendf(nil, wallTest, s.Package.Name, s.workerPath())) {
		files[filepath.Join(s.Package.Dir, fmt.Sprintf("petri%d_test.go", i))] = text
	}
	return files
}
