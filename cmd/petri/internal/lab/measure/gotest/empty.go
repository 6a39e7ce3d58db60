package gotest

import (
	"math"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// warnOfEmptyLoops names the rows that time nothing. The compiler drops a call whose result is not
// used, and the row is then cleared whatever happens to the function.
func (s *Subject) warnOfEmptyLoops(emptyLoop float64) {
	// A loop takes twice as long where it straddles two lines of the instruction cache.
	const leeway = 2.2
	var names []string
	for _, row := range s.entry.Newest().Rows {
		times := slices.Concat(row.Values(record.Time), record.Amounts(row.Alone, record.Time))
		if len(times) > 0 && !s.benchmarks[row].parallel && slices.Min(times) <= leeway*emptyLoop {
			names = append(names, row.Name)
		}
	}
	if names != nil {
		s.entry.Newest().Warn("the time of %s is about that of an empty loop (%s), so the compiler may have dropped the work; "+
			"loop with b.Loop, or store each result in a package-level variable", human.Names(names), human.Time(emptyLoop))
	}
}

// timeEmptyLoop returns the least nanoseconds that one turn has taken here.
func timeEmptyLoop() float64 {
	const tries, turns = 20, 200_000
	least := time.Duration(math.MaxInt64)
	for range tries {
		watch := child.StartStopwatch()
		for range turns {
		}
		least = min(least, watch.Elapsed())
	}
	return float64(least) / turns
}
