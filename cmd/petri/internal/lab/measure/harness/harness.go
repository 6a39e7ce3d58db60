// Package harness puts a few hooks into the testing package, through go's -overlay.
//
// They are called where a benchmark's timer starts and stops, and do their work
// outside the time that it measures. There the processes of a duet wait for each other, and
// counts and memory profiles leave out what is not timed. The user's code, and
// b.Loop, compile just as they would without, and no file of Go's is changed.
package harness

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

//go:embed hooks/timer.go.txt
var timerHooks []byte

// shared are the files that work both here and in package testing.
//
//go:embed wait_linux.go load_linux.go system_other.go
var shared embed.FS

//go:embed hooks/count.go.txt
var countHooks []byte

// CountInto is the setting under which a binary with counters reports to a file.
func CountInto(path string) string { return "PETRI_COUNTS=" + path }

// MemoryProfile is the setting under which a binary records allocations only while its timer runs.
const MemoryProfile = "PETRI_MEMORY_PROFILE=1"

// OwnFunction is the one whose allocations in such a profile are the harness's.
const OwnFunction = "testing.petriTimerStopped"

// WarmHeap is the setting for a sample that will allocate so many bytes.
func WarmHeap(bytes float64) string {
	const reused = 4 << 20 // at this size the collector begins to reuse pages
	return fmt.Sprintf("PETRI_WARM_HEAP=%.0f", min(bytes, reused))
}

//go:embed hooks/tests.go.txt
var testsHooks []byte

// Confined is the setting for a binary that may open no file. WeighTests has each test report its cost in
// the notes, and NoteHeap has each benchmark note what stays alive.
const Confined, WeighTests, NoteHeap = "PETRI_CONFINED=1", "PETRI_WEIGH_TESTS=1", "PETRI_NOTE_HEAP=1"

// A hook joins a line that is there, so that no line's number changes.
type hook struct {
	place *lazy.Regexp
	with  string
}

var testHooks = []hook{
	{lazy.Compile(`(?m)^\tfn\(t\)$`), "petriTestStarts(t); $0; petriTestEnds(t)"},
	{lazy.Compile(`(?m)^func \(t \*T\) Parallel\(\) \{`), "$0 if petriWeighs { return };"},
}

// hooked is nil if a hook has no place in the file.
func hooked(path string, hooks []hook) []byte {
	source, _ := os.ReadFile(path)
	for _, hook := range hooks {
		if !hook.place.Match(source) {
			return nil
		}
		source = hook.place.ReplaceAll(source, []byte(hook.with))
	}
	return source
}

var hooks = []hook{
	{lazy.Compile(`(?m)^func \(b \*B\) runN\(n int\) \{`), "$0 petriRunBegins()"},
	{lazy.Compile(`(?m)^\tb\.previousN = n\b`), "petriRunEnds(b); $0"},
	{lazy.Compile(`(?m)^func \(b \*B\) ResetTimer\(\) \{`), "$0 petriTimerResets()"},
	{lazy.Compile(`(?m)^\t\truntime\.ReadMemStats\(&memStats\)\n\t\tb\.startAllocs`), "petriTimerWillStart(); $0"},
	{lazy.Compile(`(?m)^\t\tb\.start = [\w.]+\(\)`), "petriTimerStarts(); $0; petriTimerRuns()"},
	{lazy.Compile(`(?m)^\t\tb\.duration \+= [\w.]+\(b\.start\)`), "petriTimerWillStop(); $0"},
	{lazy.Compile(`(?m)^\t\tb\.timerOn = false`), "$0; petriTimerStopped()"},
}

// Files are the overlay for a Go root. They are nil if its testing package is not as expected.
func Files(goroot string) map[string][]byte {
	dir := filepath.Join(goroot, "src", "testing")
	source := hooked(filepath.Join(dir, "benchmark.go"), hooks)
	if source == nil {
		return nil
	}
	files := map[string][]byte{
		filepath.Join(dir, "benchmark.go"): source, filepath.Join(dir, "petri.go"): timerHooks, filepath.Join(dir, "petri_count.go"): countHooks,
	}
	if tests := hooked(filepath.Join(dir, "testing.go"), testHooks); tests != nil { // without, no test gives a weight
		files[filepath.Join(dir, "testing.go")] = tests
		files[filepath.Join(dir, "petri_tests.go")] = testsHooks
	}
	entries, _ := shared.ReadDir(".")
	for _, entry := range entries {
		text, _ := shared.ReadFile(entry.Name())
		files[filepath.Join(dir, "petri_"+entry.Name())] = bytes.Replace(text, []byte("package harness"), []byte("package testing"), 1)
	}
	return files
}
