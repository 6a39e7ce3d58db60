package gotest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
)

func TestPlainOutputWithWhatBenchmarksPrint(t *testing.T) {
	const figures = "     100\t  12.5 ns/op\t  3.00 hits\t 0 B/op\t 0 allocs/op\n"
	const want = "map[A/x:{100 [{12.5 ns/op} {3 hits} {0 B/op} {0 allocs/op}]}]"
	for name, output := range map[string]string{
		"clean":                  "goos: linux\nBenchmarkA/x-2   \t" + figures + "PASS\n",
		"split":                  "BenchmarkA/x-2   \twarming up\nno newline" + figures,
		"CRLF":                   "BenchmarkA/x-2   \t" + figures[:len(figures)-1] + "\r\n",
		"a result of its own":    "BenchmarkA/x-2   \tBenchmarkInner-2\t 5\t 1 ns/op\n" + figures,
		"a result in its log":    "BenchmarkA/x-2   \t" + figures + "--- BENCH: BenchmarkA/x-2\n    a_test.go:9: 7\t 1 ns/op\t 0 B/op\t 0 allocs/op\n",
		"much before its name":   strings.Repeat("x", 200_000) + "BenchmarkA/x-2   \t" + figures,
		"much after its name":    "BenchmarkA/x-2   \t" + strings.Repeat("x", 200_000) + figures,
		"a value that is no use": "BenchmarkA/x-2   \t 100\t 12.5 ns/op\t NaN ratio\t 3 hits\t 0 B/op\t 0 allocs/op\n",
	} {
		r := newResults(2)
		for part := range slices.Chunk([]byte(output), 1000) {
			r.lines.Write(part)
		}
		if got := fmt.Sprint(r.samples); got != want || r.failed {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAllocationsAreThoseOfALongRun(t *testing.T) {
	for name, c := range map[string]struct {
		runs                  int
		allocs, bytes         float64
		firstAllocs, firstB   float64
		wantAllocs, wantBytes float64
	}{
		"nine in ten":          {1000, 900, 57_600, 1, 64, 0.9, 57},
		"made once":            {100_000, 1, 262_144, 1, 262_144, 0, 0},
		"once, and every time": {100_000, 301_000, 1_862_144, 1006, 262_176, 3, 16},
		"the runtime's own":    {100, 305, 1600, 6, 32, 3, 16},
		"too few to tell":      {4, 40, 4000, 40, 4000, 10, 1000},
	} {
		b := &Benchmark{firstTwo: &harness.Notes{Allocs: c.firstAllocs, Bytes: c.firstB}}
		runs := float64(c.runs)
		s := sampleOf(fmt.Sprint(c.runs), fmt.Sprintf("200 ns/op %d B/op %d allocs/op", int(c.bytes/runs), int(c.allocs/runs)))
		b.refine(&s, harness.Notes{Allocs: c.allocs, Bytes: c.bytes})
		if s.Values[1].Amount != c.wantBytes || s.Values[2].Amount != c.wantAllocs {
			t.Errorf("%s: got %v", name, s.Values)
		}
	}
}
