package gotest

import (
	"fmt"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestARowThatCostsAsLittleAsAnEmptyLoopIsNamed(t *testing.T) {
	s := &Subject{Suite: &Suite{Project: &project.Project{}}}
	s.begin(race.Entry{Fields: []*race.Field{{}}})
	for name, ns := range map[string]float64{"Dropped": 0.31, "Quick": 1.5, "Parallel": 0.2} {
		row := &record.Row{ID: record.ID{Name: name}, Samples: []record.Sample{{Values: []record.Value{{Amount: ns, Unit: record.Time}}}}}
		s.entry.Newest().Add(row)
		s.benchmarks[row] = &Benchmark{parallel: name == "Parallel"}
	}
	s.warnOfEmptyLoops(0.3)
	if got := fmt.Sprint(s.entry.Newest().Warnings); !strings.Contains(got, "the time of Dropped is about that of an empty loop") {
		t.Errorf("got %s", got)
	}
}
