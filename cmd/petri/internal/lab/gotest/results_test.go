package gotest

import (
	"fmt"
	"strings"
	"testing"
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
		"a value that is no use": "BenchmarkA/x-2   \t 100\t 12.5 ns/op\t NaN ratio\t 3 hits\t 0 B/op\t 0 allocs/op\n",
	} {
		r := newResults(2)
		r.lines.Write([]byte(output))
		if got := fmt.Sprint(r.samples); got != want || r.failed {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOnlyABenchmarksOwnCodeChangesItsDigest(t *testing.T) {
	const before = "package p\nvar size = 10\nfunc fill() { _ = size + 1 }\nfunc BenchmarkA(b *B) { fill() }\nfunc BenchmarkB(b *B) {}\n"
	digest := func(text string) string {
		code := testCode{}
		code.parse(text)
		return code.sourceOf("A").digest
	}
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"{ fill() }", "{\n\t// why\n\tfill()\n}", true},
		{"(b *B) {}", "(b *B) { b.Skip() }", true},
		{"= 10", "= 20", false},
		{"+ 1", "- 1", false},
		{"package p", "package p\nfunc init() { size++ }", false},
	} {
		if same := digest(strings.Replace(before, c.old, c.new, 1)) == digest(before); same != c.same {
			t.Errorf("%q to %q: same is %t", c.old, c.new, same)
		}
	}
}
