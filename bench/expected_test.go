package bench

import (
	"os"
	"testing"
)

// The digests in the table are those of every release, so this also holds them still.
func TestExpectationsAreTheReferences(t *testing.T) {
	if len(expectations) != len(Workloads()) {
		t.Errorf("%d expectations for %d workloads", len(expectations), len(Workloads()))
	}
	for _, w := range Workloads() {
		t.Run(string(w.Puzzle)+"/"+w.Name, func(t *testing.T) {
			if os.Getenv("PETRI_LONG_TESTS") == "" && w.Bursts > 10_000_000 {
				t.Skip("the reference takes many seconds, which scripts/check has")
			}
			t.Parallel()
			answer, work, err := w.askReference(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if expectations[w.fingerprint()] != (expectation{answer, work}) {
				t.Errorf("the table should have\n%#016x: {Answer{%q, %q, %#016x}, %d},",
					w.fingerprint(), answer.Part1, answer.Part2, answer.State, work)
			}
		})
	}
}
