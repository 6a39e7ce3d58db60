package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestEveryHookFindsItsPlaceAndMovesNoLine(t *testing.T) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	goroot := strings.TrimSpace(string(out))
	path := filepath.Join(goroot, "src", "testing", "benchmark.go")
	original, _ := os.ReadFile(path)
	patched := Files(goroot)[path]
	if bytes.Count(patched, []byte("petriTimerStarts()")) != 2 || bytes.Count(patched, []byte("\n")) != bytes.Count(original, []byte("\n")) {
		t.Errorf("this release of Go has changed %s", path)
	}
	if Files(t.TempDir()) != nil {
		t.Error("an unknown testing package was patched")
	}
}

// The benchmarks have the two kinds of loop, and each with a set-up of its own.
const shapes = `package p

import "testing"

func BenchmarkN(b *testing.B) {
	for range b.N {
	}
}

func BenchmarkReset(b *testing.B) {
	b.Run("below", func(b *testing.B) {
		b.ResetTimer()
		for range b.N {
			kept = make([]byte, 8)
		}
	})
}

func BenchmarkLoop(b *testing.B) {
	for b.Loop() {
	}
}

func BenchmarkStartsOne(b *testing.B) {
	done := make(chan bool)
	go close(done)
	<-done
}

func BenchmarkHasWorker(b *testing.B) {
	work := make(chan int)
	go func() {
		for range work {
		}
	}()
	for b.Loop() {
		work <- 1
	}
	close(work)
}

var kept []byte
`

func TestNotesSayWhereTheTimerStartsForGood(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	dir := t.TempDir()
	goroot, _ := exec.Command("go", "env", "GOROOT").Output()
	files := map[string]string{"go.mod": "module p\ngo 1.24\n", "p_test.go": shapes}
	overlay := map[string]string{}
	for path, text := range Files(strings.TrimSpace(string(goroot))) {
		files["_"+filepath.Base(path)] = string(text)
		overlay[path] = filepath.Join(dir, "_"+filepath.Base(path))
	}
	encoded, _ := json.Marshal(map[string]any{"Replace": overlay})
	files["overlay.json"] = string(encoded)
	for name, text := range files {
		os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
	}
	notes := filepath.Join(dir, "notes")
	test := exec.Command("go", "test", "-vet=off", "-overlay=overlay.json", "-bench=.", "-benchtime=1000x")
	test.Dir = dir
	test.Env = append(os.Environ(), NotesInto(notes))
	if out, err := test.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	written, _ := os.ReadFile(notes)
	for name, want := range map[string]Shape{"N": {3, 1}, "Reset/below": {6, 2}, "Loop": {7, 2}} {
		got, _ := ReadNotes(string(written), "Benchmark"+name)
		if got.Shape != want || runtime.GOOS == "linux" && got.Peak == 0 || name == "Reset/below" && got.Allocs < 1000 {
			t.Errorf("%s: got %+v, want %v", name, got, want)
		}
	}
	for name, want := range map[string]bool{"N": true, "Reset/below": true, "Loop": true, "StartsOne": false, "HasWorker": false} {
		if got, _ := ReadNotes(string(written), "Benchmark"+name); runtime.GOOS == "linux" && got.Serial != want {
			t.Errorf("%s: got %+v, want serial %t", name, got, want)
		}
	}
}
