package verify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Nothing is written into the user's tree. The worker, its table and the counters reach the
// build through go's -overlay, in a folder below the package, from which even an internal
// package can be imported.

const workerFolder = "petriworker"

const workerMain = `package main

import (
	_ "unsafe"

	subject %q
	worker %q
)

//go:linkname heat petri.heat
var heat [2]uint32

%s
func main() {
	names := func() map[string]interface{} { return map[string]interface{}{} }
	t := worker.Table{Module: %q, Funcs: names(), Types: names(), Vars: names(), Consts: names(), Heat: &heat}
	t.Counters = [][]uint8{%s}
	subject.PetriTable(t.Funcs, t.Types, t.Vars, t.Consts)
	worker.Serve(t)
}
`

func (s *side) workerPath() string { return s.pkg.ImportPath + "/" + workerFolder }

// workerFiles each ask for the language that they are written in, whatever the module's is.
func (s *side) workerFiles() map[string][]byte {
	files := map[string][]byte{}
	entries, _ := worker.Source.ReadDir(".")
	for _, entry := range entries {
		text, _ := worker.Source.ReadFile(entry.Name())
		constraint, rest, _ := bytes.Cut(text, []byte("\n"))
		if !bytes.HasPrefix(constraint, []byte("//go:build")) {
			constraint, rest = nil, text
		}
		line := strings.Replace(cmp.Or(string(constraint), "//go:build gc"), "//go:build", "//go:build go1.21 &&", 1)
		files[filepath.Join(s.pkg.Dir, workerFolder, entry.Name())] = append([]byte(line+"\n\n"), rest...)
	}
	return files
}

// buildWorker returns the binary's path.
func (s *side) buildWorker(ctx context.Context, code instrumented, t *table) (string, error) {
	files := s.workerFiles()
	maps.Copy(files, code.files)
	var declarations, counters string
	for i, size := range code.sizes {
		declarations += fmt.Sprintf("//go:linkname hits%d petri.hits%[1]d\nvar hits%[1]d [%d]uint8\n", i, size)
		counters += fmt.Sprintf("hits%d[:], ", i)
	}
	main := fmt.Appendf(nil, workerMain, s.pkg.ImportPath, s.workerPath(), declarations, s.pkg.ModulePath(), counters)
	files[filepath.Join(s.pkg.Dir, workerFolder, "main", "main.go")] = main
	for {
		files[filepath.Join(s.pkg.Dir, tableFile)] = t.source()
		program, err := s.Beside(ctx, s.pkg, s.workerPath()+"/main", files)
		if err == nil {
			return program.Path, nil
		}
		if ctx.Err() != nil || !t.mend(err.Error()) {
			return "", fmt.Errorf("cannot build %s in %s:\n%w", s.pkg.ImportPath, s.Name, err)
		}
	}
}

// The memory that a worker may take, and that of a written test, which is meant to be run by hand too.
const workerMemory, testMemory = 1 << 30, 8 << 30

// command runs a binary of this side's, with some more variables.
func (s *side) command(binary string, env ...string) child.Command {
	// With one processor the runtime reads no file for its quota, and with one arena C reads none for its cores.
	own := []string{"GOMAXPROCS=1", "GOGC=400", "GOTRACEBACK=single", "MALLOC_ARENA_MAX=1", worker.WallVariable + "=", worker.PairsVariable + "="}
	return child.Command{Argv: []string{binary}, Dir: s.pkg.Dir, Env: slices.Concat(own, s.Env, env)}
}
