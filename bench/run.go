package bench

import (
	"errors"
	"fmt"
	"testing"

	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// RunVirus benchmarks the engines on every virus workload, as sub-benchmarks
// named input=NAME/engine=NAME. For benchstat, the first is the baseline.
func RunVirus(b *testing.B, ladder ...virus.Engine) {
	runPuzzle(b, Virus, "ns/burst", ladder, Workload.virusJob)
}

// RunCombat is RunVirus for combat.
func RunCombat(b *testing.B, ladder ...combat.Engine) {
	runPuzzle(b, Combat, "ns/round", ladder, Workload.combatJob)
}

func runPuzzle[P, R any](b *testing.B, puzzle Puzzle, unit string, ladder []engines.Engine[P, R],
	bind func(Workload, engines.Engine[P, R]) (Job, error)) {
	// This line gives each puzzle its own table, and so its own baseline.
	fmt.Printf("puzzle: %s\n", puzzle)
	for _, w := range Workloads() {
		if w.Puzzle != puzzle {
			continue
		}
		b.Run("input="+w.Name, func(b *testing.B) {
			want, work, err := w.Expect(b.Context())
			if err != nil {
				b.Fatal(err)
			}
			for _, e := range ladder {
				b.Run("engine="+e.Name(), func(b *testing.B) {
					job, err := bind(w, e)
					if err != nil {
						b.Fatal(err)
					}
					runJob(b, job, want)
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(work), unit)
				})
			}
		})
	}
}

func runJob(b *testing.B, job Job, want Answer) {
	b.ReportAllocs()
	var answer func() Answer
	for b.Loop() {
		var err error
		answer, err = job(b.Context())
		if errors.Is(err, errors.ErrUnsupported) {
			b.Skip(err)
		} else if err != nil {
			b.Fatal(err)
		}
	}
	if got := answer(); got != want {
		b.Fatalf("wrong answer: got %+v, want %+v", got, want)
	}
}
