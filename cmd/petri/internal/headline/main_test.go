package main

import (
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
)

func TestTheCommandIsSetAgainstTheFastestOfItsPuzzle(t *testing.T) {
	commands := []rank.Peer{
		{Suite: "virus", Solver: "other", SolverNs: 1e5},
		{Suite: "combat", Solver: "slow", SolverNs: 9e6},
		{Suite: "combat", Solver: "petri-solve", SolverNs: 1e6},
		{Suite: "combat", Solver: "quick", SolverNs: 3e6},
	}
	got := strings.Join(fastestCommand(commands, "combat", 2)[0], "|")
	if want := "combat, start to exit|3.00x faster|quick|plain|2|1.00 ms (petri-solve)|3.00 ms"; got != want {
		t.Errorf("got %s", got)
	}
	if got := fastestCommand(commands, "virus", 2); got != nil {
		t.Errorf("got %v without a time for petri-solve", got)
	}
}
