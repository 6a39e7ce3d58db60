package harness

import (
	"fmt"
	"strings"
)

// A Load is what a process asked of the machine while its timer ran.
type Load struct {
	// Cores is how many it ran on or was waiting for, on average.
	Cores float64 `json:"cores"`
	// Queued is the share of the time that its busiest thread spent waiting for one.
	Queued float64 `json:"queued"`
	// Peak is its own largest resident set so far, in bytes.
	Peak int64 `json:"peak"`
	// Serial is set if it is known to have run on one goroutine. Any further Cores were then the collector's.
	Serial bool `json:"serial,omitempty"`
}

// StartLoad returns the function that tells this process's load from now on.
func StartLoad() func() Load {
	meter := petriReadMeter()
	return func() (l Load) {
		l.Cores, l.Queued, l.Peak, l.Serial = meter.since(1)
		return l
	}
}

// A Shape says where in a process the timer starts for good. A benchmark that loops on b.N is
// called twice and one with b.Loop once, and either may reset its timer after a set-up.
type Shape struct {
	// Run counts the calls of benchmark functions, and Starts those of the timer in the last.
	Run, Starts int
}

// Setting makes a process of this shape meet the others of its duet there.
func (s Shape) Setting() string { return fmt.Sprintf("PETRI_MEET=%d %d", s.Run, s.Starts) }

// Notes are what the hooks know of a run, and go test does not print.
type Notes struct {
	Shape
	Load
	// Allocs and Bytes are those of all its operations together.
	Allocs, Bytes float64
	// Heap is the bytes that are alive at its end, under NoteHeap.
	Heap float64
}

// NotesInto is the setting under which a binary writes its notes to a file.
func NotesInto(path string) string { return "PETRI_NOTES=" + path }

// ReadNotes returns those on the last run of a benchmark, whose name includes "Benchmark".
func ReadNotes(text, name string) (n Notes, found bool) {
	for line := range strings.Lines(text) {
		if figures, ok := strings.CutPrefix(line, name+"\t"); ok {
			_, err := fmt.Sscan(figures, &n.Run, &n.Starts, &n.Allocs, &n.Bytes, &n.Cores, &n.Queued, &n.Peak, &n.Heap, &n.Serial)
			found = err == nil
		}
	}
	return n, found
}

// A Weight is what one test has cost. Blocks are those of statements, in the code that has counters.
type Weight struct{ Blocks, Allocs, Bytes, Nanoseconds float64 }

// ReadWeights takes the notes under WeighTests. A test that ran several times has the least of each cost.
func ReadWeights(text string) map[string]Weight {
	weights := map[string]Weight{}
	for line := range strings.Lines(text) {
		var w Weight
		name, figures, _ := strings.Cut(line, "\t")
		if _, err := fmt.Sscan(figures, &w.Blocks, &w.Allocs, &w.Bytes, &w.Nanoseconds); err != nil {
			continue
		}
		if known, ok := weights[name]; ok {
			w = Weight{min(w.Blocks, known.Blocks), min(w.Allocs, known.Allocs), min(w.Bytes, known.Bytes), min(w.Nanoseconds, known.Nanoseconds)}
		}
		weights[name] = w
	}
	return weights
}
