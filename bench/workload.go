// Package bench holds the workloads that both go test -bench and petri bench
// run, and gives an engine in any module its benchmarks with one call.
package bench

import (
	"fmt"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// A Puzzle names one of the two simulations.
type Puzzle string

// The puzzles.
const (
	Virus  Puzzle = "virus"
	Combat Puzzle = "combat"
)

// A Workload is a job for every engine of a puzzle. Unless Bursts or Rounds is
// set, the job is to go from the input's bytes to the answers of both parts.
// It is plain data, so that it can be sent to another process.
type Workload struct {
	Puzzle Puzzle `json:"puzzle"`
	Name   string `json:"name"`
	Input  []byte `json:"input"`
	// Rule and Bursts make the job one walk on the parsed map.
	Rule   virus.Rule `json:"rule,omitempty"`
	Bursts int64      `json:"bursts,omitempty"`
	// Rounds makes the job so many rounds of one fight between the parsed armies.
	Rounds int64 `json:"rounds,omitempty"`
	// Size, if set, places the workload in its puzzle's series of growing jobs.
	// It counts bursts, or groups a side.
	Size int64 `json:"size,omitempty"`
}

// BothParts reports whether the job is the puzzle itself.
func (w Workload) BothParts() bool { return w.Bursts == 0 && w.Rounds == 0 }

// Seeds whose inputs are typical of real ones in the work that they take.
const virusSeed, combatSeed = 1, 5

// Workloads returns the puzzles' examples, a puzzle-like input of each, and
// then the jobs on which the ranking differs.
func Workloads() []Workload {
	grid := []byte(virus.Generate(25, virusSeed).String())
	workloads := []Workload{
		{Puzzle: Virus, Name: "example", Input: []byte(virus.Example().String())},
		{Puzzle: Virus, Name: "puzzle", Input: grid},
		{Puzzle: Virus, Name: "highway", Input: grid, Rule: "LR", Bursts: 200_000},
	}
	for exponent, bursts := 5, int64(100_000); exponent <= 8; exponent, bursts = exponent+1, bursts*10 {
		workloads = append(workloads,
			Workload{Puzzle: Virus, Name: fmt.Sprint("walk_1e", exponent), Input: grid, Rule: "LNRU", Bursts: bursts,
				Size: bursts})
	}
	workloads = append(workloads,
		Workload{Puzzle: Combat, Name: "example", Input: []byte(combat.Example().String())},
		Workload{Puzzle: Combat, Name: "puzzle", Input: []byte(combat.Generate(10, combatSeed).String())},
	)
	for _, groups := range []int{10, 100, 1000} {
		armies := []byte(combat.Generate(groups, combatSeed).String())
		workloads = append(workloads,
			Workload{Puzzle: Combat, Name: fmt.Sprint("groups_", groups), Input: armies, Rounds: 50, Size: int64(groups)})
	}
	return workloads
}
