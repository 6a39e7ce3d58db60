package record

import (
	"strings"
	"testing"
)

func TestAFailureKeepsItsNameAndItsWords(t *testing.T) {
	for output, want := range map[string]string{
		"BenchmarkA-2   \tpanic: no such key\n\ngoroutine 7 [running]:\nexit status 2\nFAIL\tp\t0.1s":         "BenchmarkA-2: panic: no such key",
		"panic: boom\n\ngoroutine 7 [running]:\nexample.com/p.BenchmarkB.func1(0xc0)\n\t/p/x_test.go:9\nFAIL": "BenchmarkB: panic: boom",
		"--- FAIL: BenchmarkC\n    x_test.go:8: setting up\n    x_test.go:9: got 4, want 5\nFAIL":             "--- FAIL: BenchmarkC: x_test.go:9: got 4, want 5",
		"BenchmarkD\n    x_test.go:9: got 4\n--- FAIL: BenchmarkD\nFAIL":                                      "--- FAIL: BenchmarkD: x_test.go:9: got 4",
		"FAIL\tp [build failed]": "FAIL\tp [build failed]",
		"# petri-format: 3\n# warning: \"it said --- FAIL: BenchmarkE\"\nBenchmarkE 1 2 ns/op\n": "",
	} {
		run, err := Decode("out.txt", []byte(output))
		if err != nil || strings.Join(run.Failures, "|") != want {
			t.Errorf("got %+v, %v; want %q", run, err, want)
		}
	}
}
