package count

import (
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const shapes = "\ufeff" + `package p

//line grammar.y:100
func (s *Set[T]) F(n int) int {
	a := 1

	a++
	if n > 0 {
		return 1
	} else if n < 0 {
		a--
	}
	for ; a < n; a++ {
	}
again:
	a--
outer:
	for range n {
		continue outer
	}
	goto again
}
`

func TestEachBlockHasOneCounterAtItsOwnLines(t *testing.T) {
	var in instrumenter
	text, err := in.addFile(source{path: "/p/x.go", name: "x.go", text: []byte(shapes)})
	if err == nil {
		_, err = parser.ParseFile(token.NewFileSet(), "", text, 0)
	}
	if err != nil || strings.Count(string(text), "\n") != 1+strings.Count(shapes, "\n") {
		t.Fatalf("%v in\n%s", err, text)
	}
	want := []string{"5:2 7:2 8:2", "13:2", "15:1", "16:2 17:1", "21:2", "9:3", "11:3", "19:3", "10:9", "13:19"}
	for i := range want {
		want[i] = "x.go\t(*Set[...]).F\t" + want[i]
	}
	if !slices.Equal(in.table, want) {
		t.Errorf("got %q", in.table)
	}
}

func TestCountsOutgrow32BitsAndSetUpFallsAway(t *testing.T) {
	report := "run\tBenchmarkX\t1\t1\n7\tp\tx.go\tsetUp\t3:2\n5000000000\tp\tx.go\tF\t8:2 9:2\n" +
		"run\tBenchmarkX\t3\t1\n7\tp\tx.go\tsetUp\t3:2\n15000000000\tp\tx.go\tF\t8:2 9:2\n"
	calls := Read(report)["BenchmarkX"]
	if c := calls[1].Beyond(calls[0]); c.PerOperation() != 1e10 || len(c.Times) != 2 {
		t.Errorf("got %+v", c)
	}
}

func TestAFileOfAnOverlayIsCountedUnderTheNameThatItStandsFor(t *testing.T) {
	dir, work := t.TempDir(), t.TempDir()
	var files []string
	for _, name := range []string{"other.go", "x_test.go"} {
		files = append(files, filepath.Join(dir, name))
		os.WriteFile(filepath.Join(dir, name), []byte("package p\nfunc F() { F() }\n"), 0o644)
	}
	compile := []string{"compile", "-o", filepath.Join(work, "_pkg_.a"), "-trimpath", files[0] + "=>/p/x.go", "-p", "m/p"}
	if argv, _ := withCounters(slices.Concat(compile, files), io.Discard); !slices.Equal(argv, slices.Concat(compile, files)) {
		t.Errorf("a package without the mark got %q", argv)
	}
	argv, err := withCounters(slices.Concat(compile, []string{Mark()}, files), io.Discard)
	declared, _ := os.ReadFile(argv[len(argv)-1])
	if err != nil || argv[len(argv)-2] != files[1] || !strings.Contains(string(declared), `"m/p", "x.go\tF\t2:12",`) {
		t.Errorf("%v; %q, with\n%s", err, argv, declared)
	}
}

func TestAFileThatCannotBeParsedIsCompiledAsItIsAndListed(t *testing.T) {
	dir := t.TempDir()
	argv := []string{"compile", "-o", filepath.Join(dir, "work", "a.a"), "-trimpath", "", "-p", "lib", Mark()}
	os.Mkdir(filepath.Join(dir, "work"), 0o755)
	for _, file := range [][2]string{{"generic.go", "func (b Box) To[T any]() { print() }"}, {"future.go", "func F() { a ?? b }"}} {
		argv = append(argv, filepath.Join(dir, file[0]))
		os.WriteFile(filepath.Join(dir, file[0]), []byte("package lib\n"+file[1]), 0o644)
	}
	var log strings.Builder
	argv, err := withCounters(argv, &log)
	generic, _ := os.ReadFile(argv[len(argv)-3])
	if err != nil || !strings.Contains(string(generic), "[T any]() { petriAdd") || filepath.Base(argv[len(argv)-2]) != "future.go" {
		t.Errorf("got %q, %v, and %s", argv, err, generic)
	}
	if got := Uncounted("# lib\n" + log.String()); !slices.Equal(got, []string{"lib/future.go"}) {
		t.Errorf("uncounted: %q", got)
	}
}
