package race

import (
	"context"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestOneStallDoesNotHideThatABenchmarkIgnoresItsCount(t *testing.T) {
	for stalled := 3; stalled < 12; stalled++ {
		probes := 0
		take := func(_ context.Context, runs int) (taken Taken, _ error) {
			taken.Wall = 1500 * time.Microsecond
			if probes++; probes == stalled {
				taken.Wall *= 3
			}
			taken.Sample = record.Sample{Runs: runs, Values: []record.Value{{Amount: float64(taken.Wall) / float64(runs), Unit: record.Time}}}
			return taken, nil
		}
		if p, err := measurePace(t.Context(), &Arm{Take: take}, 5*time.Millisecond); err != nil || !p.ignoresCount() {
			t.Errorf("with a stall in probe %d, it stops at %d runs (%v)", stalled, p.runs, err)
		}
	}
}
