package gotest

import (
	"fmt"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestRowsAreChosenByTheirLossAndTheirCost(t *testing.T) {
	pair := func(name string, old, new time.Duration) Pair {
		of := func(d time.Duration) *Benchmark {
			took := record.Sample{Runs: 1, Values: []record.Value{{Amount: float64(d), Unit: record.Time}}}
			return &Benchmark{binary: binary{Pkg: &project.Package{}}, Name: name, InSuite: took, touched: true}
		}
		return Pair{of(old), of(new)}
	}
	for want, slowLoss := range map[string]time.Duration{"[worse level]": 300 * time.Millisecond, "[slow]": time.Second} {
		s := &Subject{Suite: &Suite{Project: &project.Project{Change: change.Whole(change.Tree{Source: &build.Source{}}, nil)}}, MostRows: 2, RowsLimit: 3 * quickRow}
		var got []string
		for _, p := range s.choose([]Pair{pair("better", 100, 50), pair("level", 100, 100), pair("worse", 100, 110), pair("slow", time.Second, time.Second+slowLoss)}) {
			got = append(got, p.New.Name)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("it races %v, want %s", got, want)
		}
	}
}
