package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

func TestGoQuotesItsLinkStep(t *testing.T) {
	step := findLinkStep(`WORK=/tmp/a b/go-build1
cat >/tmp/a b/go-build1/b001/importcfg.link << 'EOF' # internal
CC='cc -m64' GOROOT="/o'neil/go" /o'neil/go/link -o "$WORK/b001/x" -importcfg "$WORK/cfg" -X "a=\"\\" -randlayout=7 /c/d
`)
	want := &linkStep{
		env: []string{"CC=cc -m64", "GOROOT=/o'neil/go"},
		argv: []string{"/o'neil/go/link", "-o", "/tmp/a b/go-build1/b001/x", "-importcfg", "/tmp/a b/go-build1/cfg",
			"-X", `a="\`, "-randlayout=7", "/c/d"},
	}
	if diff := cmp.Diff(want, step, cmp.AllowUnexported(linkStep{})); diff != "" {
		t.Error(diff)
	}
}

// placed prints how far apart two functions are, and a text that the linker sets.
const placed = `package main

import "reflect"

var text string

func a() {}
func b() {}

func main() { println(reflect.ValueOf(a).Pointer()-reflect.ValueOf(b).Pointer(), text) }
`

// shuffled builds that program, and returns a function that runs it in a layout.
func shuffled(t *testing.T) (p *Program, run func(seed uint32) string) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "o'neil's (work)")
	must(os.Mkdir(dir, 0o755))
	must(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module placed\n"), 0o644))
	must(os.WriteFile(filepath.Join(dir, "main.go"), []byte(placed), 0o644))
	t.Setenv("GOFLAGS", `"-ldflags=-X 'main.text=two words'"`)
	t.Setenv("TMPDIR", dir)
	scratch, err := disk.NewScratch()
	must(err)
	trees, err := (&Builder{Dirs: []string{dir}, Scratch: scratch}).Sources(t.Context(), WorkingTree)
	must(err)
	p, err = trees[0].Command(t.Context(), trees[0].Root(), ".")
	must(err)
	return p, func(seed uint32) string {
		must(p.Shuffle(t.Context(), seed))
		out, err := exec.Command(p.Path).CombinedOutput()
		must(err)
		return string(out)
	}
}

func TestTheLinkStepMakesWhatGoWould(t *testing.T) {
	p, run := shuffled(t)
	p.step = nil
	byGo := run(1)
	step := p.step
	other, again := run(2), run(1)
	if step == nil || p.step != step {
		t.Error("go had to link again")
	}
	if again != byGo || other == byGo || !strings.Contains(other, "two words") {
		t.Errorf("layouts 1, 2 and 1 printed %q, %q and %q", byGo, other, again)
	}

	step.argv[len(step.argv)-1] += "-cleaned-away"
	if relinked := run(2); relinked != other {
		t.Errorf("without the cached package, layout 2 printed %q, not %q", relinked, other)
	}
}

func TestLinkerFlagsForOtherPackagesLeaveTheLayouts(t *testing.T) {
	p, run := shuffled(t)
	p.source.ldflags = []string{"other/...=-X main.text=theirs"}
	p.step = nil
	if one, other := run(1), run(2); one == other || strings.Contains(one, "theirs") {
		t.Errorf("layouts 1 and 2 printed %q and %q", one, other)
	}
}
